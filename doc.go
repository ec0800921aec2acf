// Package skills is a runtime for agent skills. It finds SKILL.md folders and plugins where Claude Code
// does, lists them to a model within a context budget, and renders an invocation. It calls no model: it
// returns values, and the host acts.
//
// If you are writing an agent harness, load a [Catalog] here and go on with package
// [github.com/skills/skills/loop], which makes the other calls for you in a safe order.
//
// # The parts
//
// A [Loader] reads frontmatter and settings into a [Catalog], which never changes. A [Lister] turns
// the catalog into what the model sees at each turn, and a [Renderer] turns one [Skill] into what it
// gets when the skill runs. Each works alone. [Parse] reads a skill that has no file.
//
// A [Session] joins the three, and keeps what happens in one conversation: the turn's grants and
// restrictions, the hooks, and which skills the model has seen. The loop is built on it.
//
// On a server, [Catalog.With] derives each tenant's catalog from a shared one, and [Renderer.Observe]
// hears of all that happens.
//
// # Which way to invoke
//
// The loop chooses for you. Without it:
//
//   - [Renderer.Render] suits a tool that has no conversation. It remembers nothing.
//   - [Session.Slash] takes a line that the user typed, and begins a turn.
//   - [Session.InvokeAsUser] takes the user's choice from a menu or a form. It also begins a turn, and
//     looks for no further skill in the arguments.
//   - [Session.CallTool] takes the model's call of the Skill tool. If you define that tool yourself, call
//     [Session.Invoke] with its name and arguments.
//
// # Where to set trust
//
// An untrusted skill gives the model its text, and runs, grants and attaches nothing. Managed and personal
// skills, installed plugins and [Loader.PluginDirs] are trusted. For the rest, say so where the skill comes in:
//
//   - [Loader.Trust] decides for a project, a nested or an added directory, with its settings and plugins.
//     Most hosts need only this one.
//   - [Source.Trusted] decides for a source of your own, such as an embedded folder or a database.
//   - [ParseOptions.Trusted] decides for a skill that has no file.
//
// Two more apply when a skill is used:
//
//   - [Renderer.Trust] decides skill by skill, in place of those three. Use it with [Skill.Digest] to keep
//     the user's approvals.
//   - [Renderer.Withhold] takes powers from every skill, however trusted.
//
// # Safe by default
//
// Without a [Runner] no command or hook runs. [LocalShell] runs them with this process's rights, and package
// [github.com/skills/skills/sandbox] confines them. An argument never changes how a command parses,
// and nothing that is put into a body is expanded again. A skill carries the settings it was loaded
// under, so a Renderer used alone obeys them too.
//
// # Bad input
//
// A file that is not quite YAML is read as its author typed it, with a [Diagnostic]. One bad file
// never costs another skill. Refusals are of type [*Error], and [errors.Is] finds their [ErrorCode].
package skills
