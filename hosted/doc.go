// Package hosted gives skills to agents that run on a server. Such an agent has
// no home folder: its skills are uploads that it attaches by id, and those in
// the repositories that its session mounts.
//
//	files ──▶ Bundle ──▶ Workspace ──┐
//	                                 ├──Mounter──▶ a skills.Catalog for each agent
//	YAML or JSON ──▶ Definition ─────┘
//
// # Uploads
//
// A [Bundle] is one validated skill, from a zip, a folder or loose files. A
// [Workspace] keeps bundles as the versions of skills, in a directory or in
// another [Store], such as that of the module adapters/pgstore. Package
// [github.com/skills/skills/hosted/skillsapi] serves it over HTTP.
//
// # Sessions
//
// A [Definition] lists agents with their attachments, and repositories.
// [Mounter.Mount] fixes the versions, writes the files below a root directory
// and loads the catalogs. Skills of one name all stay, each with a name of its
// own to call and its own path. Cloning needs git 2.31 or later.
//
// # Trust
//
// Nothing is trusted until the host sets [Attachment.Trusted] or
// [Repository.Trusted]. A repository's URL may name any server or local path
// that the process can reach, so check it first if it comes from a user.
package hosted
