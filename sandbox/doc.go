// Package sandbox runs a skill's commands, hooks and scripts in bubblewrap, so that the kernel enforces
// the permission rules. Rules read a command's text: with Read(./.env) denied they stop "cat .env", but
// not a script that reads the file. In the sandbox the script cannot open it.
//
// A [Runner] takes the place of [skills.LocalShell], and gets the rules from the session that calls it:
//
//	runner, err := sandbox.New(ctx, sandbox.Options{})
//	if err != nil {
//		return err // it says what to install or to change
//	}
//	session := skills.NewSession(catalog, &skills.SessionOptions{Renderer: skills.Renderer{Runner: runner}})
//
// [skills.Session.RunShell] sends the model's own shell calls through the same Runner.
//
// # What a command sees
//
// It sees the system's folders, the programs on PATH, the working and added directories, and the folder
// of its skill or plugin. It has a private /tmp, an empty home directory and no network. Its variables are
// those that the settings, the library and [Options] name.
//
// Everything is read-only but /tmp, a plugin's data and [Options.Write]. A file that a Read rule denies
// cannot be opened. One that an Edit rule denies, and each protected path such as .git or .claude, stays
// read-only. An ask rule counts as a deny rule, unless the user was asked about that very command.
//
// When a command ends or is cancelled, so does everything that it started.
//
// # Requirements
//
// The package works on Linux, with the program bwrap on PATH and user namespaces allowed. Elsewhere
// [New] fails, so no command ever runs unconfined.
package sandbox
