// Package loop gives an agent harness skills, plugins' hooks and subagents through a handful of calls
// that cannot be put in an unsafe order. It knows no provider and calls no model: the host does that.
//
// # A conversation
//
// Make one [Loop] for each conversation, and tell it the host's tools. Give each message that the user
// types to [Loop.User]. Then repeat these steps until the model has finished:
//
//  1. [Loop.Request] returns the system prompt, the tools on offer, and the messages to add to the history.
//  2. The host calls its model.
//  3. If the model called tools, [Loop.Calls] runs them and returns their results.
//  4. Otherwise [Loop.Stop] says whether the answer stands, or a hook wants the model to go on.
//
// Every text for the model comes out of Request: the user's message, a skill's instructions, a hook's
// words, a subagent's task. The host never decides where a text goes, so none can go to the wrong place.
//
// # Tools
//
// Rules and hooks are written for Claude Code's tools, so each [Tool] says which of those it is:
//
//	loop.Tool{
//		Name:        "save",
//		InputSchema: schema, // with the properties path and text
//		As:          "Write",
//		Fields:      map[string]string{"path": "file_path", "text": "content"},
//		Run:         save,
//	}
//
// [New] compares that with the tool's schema. It fails if a path, a command or another text could pass
// a rule or a hook unseen, and the error names the field.
//
// A call runs if no rule or hook restricts it, and if it is granted by permissions.allow, a skill or a
// hook, or its tool is [Tool.Preapproved]. Unless it is denied, any other call is put to [Options.Ask].
//
// # Subagents
//
// A skill with "context: fork" and the Agent tool both start a subagent. The loop prepares a child Loop
// with the task, the agent's prompt and tools, and the caller's restrictions, and hands it to
// [Options.Subagent]. That is usually the function with the four steps above, on an empty history.
//
// # Failures and retries
//
// If the call of the model fails, send the same request again. A tool that fails, or that may not run,
// gives a [Result] for the model. No error and no cancelled context spoils the loop or grants anything.
//
// To undo a whole turn, call [Loop.Save] before it, and open that state again with the history as it was.
//
// # Frameworks
//
// A framework that runs tools by itself, or that pauses while the user is asked, uses [Loop.Admit] in
// place of Calls. The modules adapters/einoskills and adapters/fantasyskills serve two frameworks.
package loop
