package skillfile

import (
	"strings"

	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/frontmatter"
	"github.com/skills/skills/internal/permission"
	"github.com/skills/skills/internal/text"
)

// An Agent is a Markdown file in an agents folder.
type Agent struct {
	Path, Name, Prompt, Model, Effort string
	Tools                             []permission.Rule // nil for all of them
	DisallowedTools                   []permission.Rule
	Skills                            []string
	Problems                          diag.List
}

// ReadAgent reads an agent's file, whose frontmatter is as forgiving as a skill's.
func ReadAgent(path string, data []byte) (*Agent, error) {
	document := frontmatter.Split(text.Decode(data))
	entries, err := frontmatter.Read(nil, string(document.Front), nil)
	if err != nil {
		return nil, err
	}
	a := &Agent{Path: path, Prompt: string(document.Body)}
	r := fieldReader{file: &File{memory: &memoryFile{path: path}, FrontLine: document.Line}, depth: forRendering}
	for _, r.entry = range entries {
		switch key := strings.ToLower(strings.NewReplacer("-", "", "_", "").Replace(r.entry.Key)); key {
		case "name":
			a.Name = text.CleanName(r.word())
		case "tools", "allowedtools": // the second is a skill's key, and a common slip for the first
			a.Tools = r.agentTools()
		case "disallowedtools":
			a.DisallowedTools = r.rules(true)
		case "skills":
			a.Skills = r.entry.Split(" \t", "()")
		case "model", "effort":
			_ = r.set(key) // only paths can fail
		}
	}
	a.Model, a.Effort, a.Problems = r.fields.Model, r.fields.Effort, r.problems
	return a, nil
}

func (r *fieldReader) agentTools() []permission.Rule {
	if word := strings.ToLower(r.word()); r.entry.Kind == frontmatter.Null || word == "all" || word == "all tools" {
		return nil
	}
	tools := []permission.Rule{}
	for _, rule := range r.rules(false) {
		switch rule.Tool {
		case "*":
			return nil
		case "Agent", "Task": // Agent(a, b) lists the agents that it may start
			for name := range strings.SplitSeq(rule.Pattern, ",") {
				tools = append(tools, permission.Rule{Tool: rule.Tool, Pattern: strings.TrimSpace(name)})
			}
		default:
			tools = append(tools, rule)
		}
	}
	return tools
}
