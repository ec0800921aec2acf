package toolcall

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/text"
)

// A Definition describes one of the session's own tools. Its first property is always required.
type Definition struct {
	Name, Description string
	properties        []property
}

type property struct {
	name, kind, bounds, description string
	required                        bool
}

// Skill defines the tool that invokes a skill.
func Skill() Definition {
	return Definition{
		Name: "Skill",
		Description: "Invoke a skill: a set of instructions for one kind of task. The available skills are listed in the conversation. " +
			"When one fits the task, invoke it before you do anything else, and follow the instructions that come back. " +
			"Use only names that you were given.",
		properties: []property{
			{name: "skill", kind: "string", description: "The skill's name, exactly as listed."},
			{name: "args", kind: "string", description: "Arguments for the skill, as a user would type them."},
		},
	}
}

// File defines the tool that reads a skill's files.
func File() Definition {
	return Definition{
		Name: "SkillFile",
		Description: "Read a file that comes with a skill, such as a reference or a script that its instructions mention. " +
			"Leave out the path to list its files.",
		properties: []property{
			{name: "skill", kind: "string", description: "The skill's name."},
			{name: "path", kind: "string", description: "The file, relative to the skill's folder."},
			{
				name:        "offset",
				kind:        "integer",
				bounds:      `"minimum":0,`,
				description: "Where to go on in a long file, as the previous result said.",
			},
		},
	}
}

// Search defines the tool that finds skills.
func Search() Definition {
	return Definition{
		Name:        "SkillSearch",
		Description: "Search the full text of all skills for those that fit a task. Returns their names and descriptions, best first.",
		properties: []property{
			{
				name:        "query",
				kind:        "string",
				description: "The task in a sentence or two, with the tools, formats and terms that it involves.",
			},
			{
				name:        "limit",
				kind:        "integer",
				bounds:      `"minimum":1,"maximum":50,`,
				description: "How many results to return. The default is 10.",
			},
		},
	}
}

// Schema returns the JSON Schema of the tool's input. With allRequired, an optional property is a
// required one that may be null. With open, it does not say that other properties are refused.
func (d Definition) Schema(allRequired, open bool) json.RawMessage {
	var properties, required []string
	for i, p := range d.properties {
		kind := strconv.Quote(p.kind)
		optional := i > 0 && !p.required
		if !optional || allRequired {
			required = append(required, strconv.Quote(p.name))
		}
		if optional && allRequired {
			kind = "[" + kind + `,"null"]`
		}
		properties = append(properties, fmt.Sprintf(`%q:{"type":%s,%s"description":%q}`, p.name, kind, p.bounds, p.description))
	}
	schema := `{"type":"object","properties":{` + strings.Join(properties, ",") + `},"required":[` + strings.Join(required, ",") + `]`
	if !open {
		schema += `,"additionalProperties":false`
	}
	return json.RawMessage(schema + "}")
}

// Page returns as much of a file's text, from an offset on, as one result of the file tool holds.
func Page(content string, offset int) (string, error) {
	const pageLength = 50_000
	if offset < 0 || offset > len(content) {
		return "", diag.Fail(diag.Request, "the offset must be from 0 to %d", len(content))
	}
	page, cut := text.Ellipsize(content[offset:], pageLength, "")
	if cut {
		page += fmt.Sprintf("\n\n[There is more: call again with offset %d.]", offset+len(page))
	}
	return cmp.Or(strings.ToValidUTF8(page, ""), "[The file has nothing more.]"), nil
}
