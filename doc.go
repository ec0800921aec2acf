// Package skills is a runtime for agent skills. It finds SKILL.md folders where Claude Code does,
// lists them to a model within a context budget, and renders an invocation. It calls no model and
// starts no subagent: it returns values, and the host acts.
//
// # One way through
//
// A [Loader] reads frontmatter and settings into a [Catalog], which never changes. A [Lister] turns
// the catalog into what the model sees at each turn, and a [Renderer] turns one [Skill] into what it
// gets when the skill runs. Each works alone. [Parse] reads a skill that has no file.
//
// # A conversation
//
// A [Session] joins the three and keeps what happens between turns. In an agent loop:
//
//   - put [Session.Prompt] in the system prompt and [Session.Tools] among the tools;
//   - pass each user message to [Session.Slash], and each tool call to [Session.CallTool];
//   - ask [Session.Turn] before a request, and [Session.Permit] before running a tool of your own;
//   - report events to [Session.RunHooks], so that skills' hooks can guard your tools;
//   - run an invocation that has a [Fork] in a subagent, on the session that [Session.Fork] returns;
//   - call [Session.Touch] when the agent reads or edits a file, and [Session.Compact] after a summary.
//
// # A server
//
// [Catalog.With] derives each tenant's catalog from a shared one. [Session.Save] and [ResumeSession]
// carry a conversation between requests, [Session.Plan] says what needs the user's approval before
// anything runs, and [Renderer.Observe] hears of all that happens.
//
// # Safe by default
//
// Without a [Runner] no command runs. Until [Loader.Trust] says otherwise, a project's skills are
// text only: they run, grant and attach nothing. An argument never changes how a command parses, and
// nothing that is put into a body is expanded again. A skill carries the settings it was loaded
// under, so a Renderer used alone obeys them too.
//
// # Bad input
//
// A file that is not quite YAML is read as its author typed it, with a [Diagnostic]. One bad file
// never costs another skill. Refusals are of type [*Error], and [errors.Is] finds their [ErrorCode].
package skills
