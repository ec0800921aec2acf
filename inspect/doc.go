// Package inspect answers the questions of people who write and install skills.
//
//   - [Doctor]: does the listing fit its budget, and what is wrong with the skills that are here?
//   - [Lint]: are these files fit to publish?
//
// Nothing here runs a skill's commands. Each result marshals to JSON, and its String method gives
// text for a terminal, without the control characters that a skill's files may hold.
package inspect
