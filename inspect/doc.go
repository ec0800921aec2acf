// Package inspect answers the questions of people who write and install skills.
//
//   - [Explain]: which file does this name mean, and why does it not show up?
//   - [Doctor]: does the listing fit its budget, and what is wrong with the skills that are here?
//   - [Lint]: are these files fit to publish?
//   - [Audit]: what can these skills do to my machine?
//   - [Statuses] and [SetOverride]: what does a /skills menu show, and did a change take effect?
//
// Nothing here runs a skill's commands. Each result marshals to JSON, and its String method gives
// text for a terminal, without the control characters that a skill's files may hold.
package inspect
