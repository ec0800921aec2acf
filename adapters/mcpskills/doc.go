// Package mcpskills carries skills over the Model Context Protocol, in both directions, on the
// official Go SDK.
//
// # Serving
//
// [AddSkills] makes a server offer a catalog. A client with the skills extension fetches the skills'
// files and renders them itself. Any other client gets the Skill tool, whose description holds the
// listing, and one prompt for each skill. A skill that the model may not invoke is only a prompt.
// The command skills-mcp is such a server, ready to run.
//
// # Using a server's skills
//
// [Client.Source] makes a server one of a Loader's sources. A load needs only the server's list.
// Each file is fetched when it is needed, and checked against that list. The skills are text only
// until the host approves their content, through [Client.Trust].
package mcpskills
