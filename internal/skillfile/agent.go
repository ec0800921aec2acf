package skillfile

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/frontmatter"
	"github.com/skills/skills/internal/permission"
	"github.com/skills/skills/internal/text"
)

// DefaultAgent is the agent of a fork that names none.
const DefaultAgent = "general-purpose"

// ErrNotAgent reports a file that can be read, but defines no agent.
var ErrNotAgent = errors.New("no agent")

// An Agent is a Markdown file in an agents folder.
type Agent struct {
	Path, Name, Description, Prompt string
	Model, Effort                   string
	MaxTurns                        int
	Tools                           []permission.Rule // nil for all of them
	DisallowedTools                 []permission.Rule
	Skills                          []string
	Hooks                           any // as in [Fields]
	Problems                        diag.List
}

// BuiltinAgents lists the agents that need no file.
func BuiltinAgents() []string { return []string{DefaultAgent, "Explore", "Plan"} }

// OnlyReads reports whether name is that of a built-in agent which must not change anything.
func OnlyReads(name string) bool {
	return name != DefaultAgent && slices.Contains(BuiltinAgents(), name)
}

// BuiltinAgent returns one of [BuiltinAgents].
func BuiltinAgent(name string) Agent {
	agent := Agent{Name: name}
	if OnlyReads(name) {
		agent.DisallowedTools = []permission.Rule{{Tool: "Agent"}, {Tool: "Edit"}, {Tool: "NotebookEdit"}, {Tool: "Write"}}
	}
	return agent
}

// IsBuiltinAgent reports whether name is one of [BuiltinAgents], however it is spelt.
func IsBuiltinAgent(name string) bool {
	return slices.ContainsFunc(BuiltinAgents(), func(builtin string) bool { return text.LooseName(builtin) == text.LooseName(name) })
}

// ParseAgent reads an agent's file, whose frontmatter is as forgiving as a skill's. plugin is the one
// that the file belongs to, if any. Only there may it lack a name.
func ParseAgent(path string, data []byte, plugin string) (Agent, error) {
	data = text.Decode(data)
	if len(bytes.TrimSpace(data)) == 0 {
		return Agent{}, fmt.Errorf("%w: it is empty", ErrNotAgent)
	}
	document := frontmatter.Split(data)
	if document.Form == frontmatter.Absent && bytes.IndexByte(data, 0) >= 0 {
		return Agent{}, errNotText
	}
	entries, err := frontmatter.Read(nil, string(document.Front), nil)
	if err != nil {
		return Agent{}, err
	}
	a := Agent{Path: path, Prompt: string(document.Body)}
	r := fieldReader{file: &File{memory: &memoryFile{path: path}, FrontLine: document.Line}, depth: forRendering}
	var misplaced []string // lines that were meant as entries
	for _, r.entry = range entries {
		if r.entry.Kind == frontmatter.Repaired {
			misplaced = append(misplaced, r.entry.Below())
		}
		a.set(&r, plugin)
	}
	if a.Name == "" && plugin == "" {
		return Agent{}, fmt.Errorf("%w: it has no frontmatter with a name", ErrNotAgent)
	}
	strays, _ := document.Strays()
	for _, stray := range strays {
		misplaced = append(misplaced, string(stray.Text))
	}
	for _, lines := range misplaced {
		a.restrictFrom(lines, &r)
	}
	if plugin != "" {
		a.Description = cmp.Or(a.Description, "An agent of the plugin "+plugin)
	}
	a.Model, a.Effort = r.fields.Model, r.fields.Effort
	a.Problems = r.problems
	return a, nil
}

// set takes the entry that r is at.
func (a *Agent) set(r *fieldReader, plugin string) {
	switch key := agentKey(r.entry.Key); key {
	case "name":
		name, _, _ := strings.Cut(r.word(), "\n")
		a.Name = text.CleanName(text.OneLine(name))
	case "description":
		a.Description = r.word()
	case keyTools:
		a.Tools = r.agentTools()
	case keyDisallowed:
		a.DisallowedTools = r.rules(true)
	case "skills":
		a.Skills = r.entry.Split(" \t", "()")
	case "model", "effort":
		_ = r.set(key) // only paths can fail
	case "maxturns":
		a.MaxTurns = r.count()
	case keyHooks:
		if plugin == "" {
			a.Hooks = r.entry.RepairedValue()
		} else {
			r.report(diag.Warning, diag.CodeIgnoredKey, "the hooks of a plugin's agent do not run: move them to hooks/hooks.json")
		}
	case "permissionmode", "isolation", "mcpservers", "memory", "background":
		severity := diag.Info
		if key == "isolation" || slices.Contains([]string{"plan", "dontask"}, text.LooseName(r.word())) { // these restrict
			severity = diag.Warning
		}
		r.report(severity, diag.CodeLeftToHost,
			"this library does not act on %s, so it has no effect unless the host reads it", r.entry.Key)
	}
}

const keyTools, keyDisallowed, keyHooks = "tools", "disallowedtools", "hooks"

func agentKey(written string) string {
	key := text.LooseName(strings.TrimSpace(written))
	if key == "allowedtools" { // a skill's key, and a common slip
		return keyTools
	}
	return key
}

// count reads a whole number above 0, or else gives 0.
func (r *fieldReader) count() int {
	n, err := strconv.Atoi(r.word())
	if err != nil || n < 1 {
		r.report(diag.Error, diag.CodeBadValue, "%s is %.40q, which is ignored: write a whole number above 0", r.entry.Key, r.word())
		return 0
	}
	return n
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
		outcome := "but it applies"
		switch key := agentKey(r.entry.Key); {
		case key == keyTools && a.Tools == nil:
			a.Tools = r.agentTools()
		case key == keyDisallowed:
			a.DisallowedTools = append(a.DisallowedTools, r.rules(true)...)
		case key == keyHooks:
			outcome = "so they do not run"
		default:
			continue
		}
		r.problems.Add(diag.Error, diag.CodeBadValue, a.Path, 0, "%s is misplaced, %s", r.entry.Key, outcome).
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
