// Package install gets other people's skills, shows what they can do, and pins them so that every
// machine has the same files. It runs nothing that it fetches.
//
// # Sources
//
// A source is written as one of these:
//
//	./skills                          a folder
//	https://example.com/skills.git    a git repository; also ssh, git and file URLs, and user@host:path
//	owner/repo                        a repository on GitHub, perhaps with /a/folder after it
//	https://example.com               a site with a well-known index of skills
//
// A repository may end in #ref, for a branch, a tag or a commit. Its skills are found wherever they
// lie: in category folders, in any agent's folder, in plugins, and through a marketplace.
//
// # Installing
//
// An [Installer] copies skills and whole plugins into a skills folder and records each in skills.lock beside it, with
// its source, its commit and a digest of its files. [Installer.Add] and [Installer.Update] first show a [Plan] to the
// host, with an audit of the very files that would be written and, for an update, a diff. [Installer.Sync] restores
// what the lock pins. [Installer.Check], [Installer.Installed] and [Installer.PlanUpdate] only look. A call changes
// a skills folder wholly or not at all, and none replaces a folder that a person has edited unless it is forced to.
//
// # Reading and publishing
//
// [LoadFrom] loads a repository's skills where they lie. [Fetcher.Open] fetches a source, which can then be listed
// by [Source.List], go to [inspect.Audit], or be written out as a site by [Source.Publish].
package install
