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
	Hooks                             any // as in [Fields]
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
	var misplaced []string // lines that were meant as entries
	for _, r.entry = range entries {
		if r.entry.Kind == frontmatter.Repaired {
			misplaced = append(misplaced, r.entry.Below())
		}
		switch key := agentKey(r.entry.Key); key {
		case "name":
			name, _, _ := strings.Cut(r.word(), "\n")
			a.Name = text.CleanName(name)
		case keyTools:
			a.Tools = r.agentTools()
		case keyDisallowed:
			a.DisallowedTools = r.rules(true)
		case "hooks":
			a.Hooks = r.entry.RepairedValue()
		case "skills":
			a.Skills = r.entry.Split(" \t", "()")
		case "model", "effort":
			_ = r.set(key) // only paths can fail
		}
	}
	strays, _ := document.Strays()
	for _, stray := range strays {
		misplaced = append(misplaced, string(stray.Text))
	}
	for _, lines := range misplaced {
		a.restrictFrom(lines, &r)
	}
	a.Model, a.Effort, a.Problems = r.fields.Model, r.fields.Effort, r.problems
	return a, nil
}

const keyTools, keyDisallowed = "tools", "disallowedtools"

func agentKey(written string) string {
	key := strings.ToLower(strings.NewReplacer("-", "", "_", "").Replace(strings.TrimSpace(written)))
	if key == "allowedtools" { // a skill's key, and a common slip
		return keyTools
	}
	return key
}

// restrictFrom applies the limits in lines that stand inside another entry or in the prompt.
func (a *Agent) restrictFrom(lines string, r *fieldReader) {
	var atMargin strings.Builder
	for line := range strings.Lines(lines) {
		if key, _, found := strings.Cut(line, ":"); found && !strings.ContainsAny(strings.TrimSpace(key), " (") {
			line = strings.TrimLeft(line, " \t")
		}
		atMargin.WriteString(line)
	}
	entries, _ := frontmatter.Read(nil, atMargin.String(), nil) // more than a frontmatter may hold is prose
	for _, r.entry = range entries {
		switch key := agentKey(r.entry.Key); {
		case key == keyTools && a.Tools == nil:
			a.Tools = r.agentTools()
		case key == keyDisallowed:
			a.DisallowedTools = append(a.DisallowedTools, r.rules(true)...)
		default:
			continue
		}
		r.problems.Add(diag.Error, diag.CodeBadValue, a.Path, 0, "%s is misplaced, but it applies", r.entry.Key).
			WithFix("start it at the margin, in one frontmatter at the top of the file")
	}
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
