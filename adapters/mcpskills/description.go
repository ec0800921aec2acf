package mcpskills

import (
	"cmp"
	"strings"

	"github.com/skills/skills"
)

// clientsCut is how many characters of a tool's description Claude Code and other clients pass on to their model.
// It is counted in bytes here, which are never fewer.
const clientsCut = 2048

const searchAdvice = "The list below may be cut short. Before you start on a task that no description in it covers, " +
	"call the " + skills.ToolSkillSearch + " tool to see whether another skill does."

// describeSkillTool puts the listing after the tool's own description. complete reports whether a model then
// sees every skill with its description. If a client may cut the listing, what comes before the cut points to
// the search tool, and names every skill where there is room for that.
func describeSkillTool(own string, session *skills.Session) (description string, complete bool) {
	listing := session.Listing()
	prompt := cmp.Or(session.Prompt(), "There are no skills at present.")
	if whole := own + "\n\n" + prompt; len(whole) <= clientsCut {
		return whole, listing.Cost == listing.FullCost
	}
	var names []string
	for _, entry := range listing.Entries {
		names = append(names, entry.Name)
	}
	head := own + "\n\n" + searchAdvice
	if withNames := head + " The skills are: " + strings.Join(names, ", "); len(withNames) <= clientsCut {
		head = withNames
	}
	return head + "\n\n" + prompt, false
}
