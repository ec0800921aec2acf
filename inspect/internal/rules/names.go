package rules

import (
	"cmp"
	"slices"
	"strings"

	"github.com/skills/skills"
	"github.com/skills/skills/inspect/internal/content"
	"github.com/skills/skills/inspect/internal/place"
	"github.com/skills/skills/internal/skillfile"
	"github.com/skills/skills/internal/text"
	"github.com/skills/skills/internal/tree"
)

// checkNames finds misspelt tools, models and agents. A host may have others than Claude Code does,
// so only a name that is close to a known one is reported.
func (s *subject) checkNames() {
	s.keyed = firstLines(s.source, s.body.Line-1)
	for key, rules := range map[string][]skills.Rule{"allowed-tools": s.front.AllowedTools, "disallowed-tools": s.front.DisallowedTools} {
		for _, rule := range rules {
			s.checkTool(rule.Tool, content.KeyLine(s.front, key))
		}
	}
	s.checkModel()
	if line := content.KeyLine(s.front, "agent"); line > 0 && s.front.Fork {
		s.misspelt("agent", s.front.Agent, line, s.agents())
	}
	s.checkHooks(s.front.Hooks, content.KeyLine(s.front, "hooks"))
}

func firstLines(source string, n int) string {
	end := 0
	for line := range strings.Lines(source) {
		if n--; n < 0 {
			break
		}
		end += len(line)
	}
	return source[:end]
}

func (f *findings) misspelt(kind, name string, line int, known []string) {
	const shortestStart = 4
	meant := text.Nearest(name, known)
	if i := slices.IndexFunc(known, func(k string) bool { return strings.HasPrefix(k, name) }); meant == "" && i >= 0 && len(name) >= shortestStart {
		meant = known[i] // as in "general" for "general-purpose"
	}
	if meant != "" && !slices.Contains(known, name) {
		f.warn(CodeMisspeltValue, f.lineFrom(line, name), "there is no %s %q: write %s", kind, name, meant)
	}
}

// lineFrom returns the first line, from the line of a key on, that holds a word.
func (f *findings) lineFrom(line int, word string) int {
	number := 0
	for text := range strings.Lines(f.keyed) {
		if number++; number >= line && strings.Contains(text, word) {
			return number
		}
	}
	return line
}

func (f *findings) checkTool(name string, line int) {
	known := []string{
		"Agent", "Artifact", "AskUserQuestion", "Bash", "CronCreate", "CronDelete", "CronList", "Edit", "EnterPlanMode", "EnterWorktree",
		"ExitPlanMode", "ExitWorktree", "Glob", "Grep", "ListAgents", "ListMcpResourcesTool", "LSP", "Monitor", "NotebookEdit", "PowerShell",
		"PushNotification", "Read", "ReadMcpResourceTool", "RemoteTrigger", "ScheduleWakeup", "SendMessage", "Skill", "TaskCreate", "TaskGet",
		"TaskList", "TaskOutput", "TaskStop", "TaskUpdate", "TodoWrite", "ToolSearch", "WebFetch", "WebSearch", "Workflow", "Write",
		skills.ToolSkillFile, skills.ToolSkillSearch,
		"Task", "MultiEdit", "LS", "BashOutput", "KillShell", "SlashCommand", // older ones
	}
	switch {
	case strings.Contains(name, "*") || strings.HasPrefix(name, "mcp__"):
	case strings.HasPrefix(strings.ToLower(name), "mcp") && strings.ContainsAny(name, "_-:"):
		f.warn(CodeMisspeltValue, f.lineFrom(line, name), "there is no tool %q: write mcp__server__tool, with two underscores each time", name)
	default:
		f.misspelt("tool", name, line, known)
	}
}

func (s *subject) checkModel() {
	line, families := content.KeyLine(s.front, "model"), []string{"sonnet", "opus", "haiku", "fable"}
	name, _, _ := strings.Cut(s.front.Model, "[") // as in sonnet[1m]
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return r == '-' || r == ' ' })
	family := slices.IndexFunc(words, func(word string) bool { return slices.Contains(families, word) })
	switch {
	case len(words) == 1:
		s.misspelt("model", words[0], line, append(families, "inherit"))
	case family == 0, family > 0 && words[0] == "claude" && strings.ContainsAny(name, " ."): // as a model is called in prose
		s.warn(CodeMisspeltValue, line, "there is no model %q: write %s, or a full id such as claude-%[2]s-4-5", name, words[family])
	default:
		for _, word := range words {
			s.misspelt("model", word, line, append(families, "claude"))
		}
	}
}

// agents are those of Claude Code, and those in the agents folders near the skill.
func (s *subject) agents() []string {
	names := []string{skillfile.DefaultAgent, "Explore", "Plan"}
	var dirs []tree.Path
	if !s.File.IsZero() {
		dirs, _ = place.Ancestors(s.ctx, s.File.Parent())
	}
	if !s.Personal.IsZero() {
		dirs = append(dirs, s.Personal)
	}
	prefix := s.front.Agent[:strings.LastIndexByte(s.front.Agent, ':')+1]
	for _, dir := range dirs {
		for _, folder := range []tree.Path{dir.Child("agents"), dir.Child(s.Folders[0] + "/agents")} {
			for file := range s.Folders.FilesBelow(s.ctx, folder) {
				data, _ := place.ReadFile(s.ctx, file) // one that cannot be read still goes by its file's name
				if agent, err := skillfile.ReadAgent("", data); err == nil && place.IsMarkdown(file.Base()) {
					names = append(names, prefix+cmp.Or(agent.Name, place.Stem(file.Base())))
				}
			}
		}
	}
	return names
}
