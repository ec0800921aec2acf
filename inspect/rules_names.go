package inspect

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/skills/skills"
	"github.com/skills/skills/internal/hook"
	"github.com/skills/skills/internal/permission"
	"github.com/skills/skills/internal/skillfile"
	"github.com/skills/skills/internal/text"
	"github.com/skills/skills/internal/tree"
)

// checkNames finds misspelt tools, models and agents. A host may have others than Claude Code does,
// so only a name that is close to a known one is reported.
func (s *subject) checkNames() {
	for key, rules := range map[string][]skills.Rule{"allowed-tools": s.front.AllowedTools, "disallowed-tools": s.front.DisallowedTools} {
		for _, rule := range rules {
			s.checkTool(rule.Tool, keyLine(s.front, key))
		}
	}
	s.checkModel()
	if line := keyLine(s.front, "agent"); line > 0 && s.front.Fork {
		s.misspelt("agent", s.front.Agent, line, s.agents())
	}
	s.checkHooks()
}

func (s *subject) misspelt(kind, name string, line int, known []string) {
	if meant := text.Nearest(name, known); meant != "" && !slices.Contains(known, name) {
		s.warn(codeMisspeltValue, s.lineFrom(line, name), "there is no %s %q: write %s", kind, name, meant)
	}
}

// lineFrom returns the first line of the frontmatter, from the line of a key on, that holds a word.
func (s *subject) lineFrom(line int, word string) int {
	number := 0
	for text := range strings.Lines(s.source) {
		if number++; number >= s.body.Line {
			break
		} else if number >= line && strings.Contains(text, word) {
			return number
		}
	}
	return line
}

func (s *subject) checkTool(name string, line int) {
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
		s.warn(codeMisspeltValue, s.lineFrom(line, name), "there is no tool %q: write mcp__server__tool, with two underscores each time", name)
	default:
		s.misspelt("tool", name, line, known)
	}
}

func (s *subject) checkModel() {
	line, families := keyLine(s.front, "model"), []string{"sonnet", "opus", "haiku", "fable"}
	name, _, _ := strings.Cut(s.front.Model, "[") // as in sonnet[1m]
	if words := strings.Split(strings.ToLower(name), "-"); len(words) > 1 {
		for _, word := range words {
			s.misspelt("model", word, line, append(families, "claude"))
		}
	} else if name != "" {
		s.misspelt("model", strings.ToLower(name), line, append(families, "inherit"))
	}
}

// agents are those of Claude Code, and those in the agents folders near the skill.
func (s *subject) agents() []string {
	names := []string{skillfile.DefaultAgent, "Explore", "Plan"}
	var dirs []tree.Path
	if !s.file.IsZero() {
		dirs, _ = ancestors(s.ctx, s.file.Parent())
	}
	if !s.Personal.IsZero() {
		dirs = append(dirs, s.Personal)
	}
	prefix := s.front.Agent[:strings.LastIndexByte(s.front.Agent, ':')+1]
	for _, dir := range dirs {
		for _, folder := range []tree.Path{dir.Child("agents"), dir.Child(s.folders[0] + "/agents")} {
			for file := range s.filesBelow(folder) {
				data, _ := readFile(s.ctx, file) // one that cannot be read still goes by its file's name
				if agent, err := skillfile.ReadAgent("", data); err == nil && isMarkdown(file.Base()) {
					names = append(names, prefix+cmp.Or(agent.Name, stem(file.Base())))
				}
			}
		}
	}
	return names
}

func (s *subject) checkHooks() {
	line := keyLine(s.front, "hooks")
	declared := s.front.Hooks
	if events, ok := declared.(map[string]any); ok {
		maps.DeleteFunc(events, func(name string, _ any) bool {
			meant := cmp.Or(hook.KnownEvent(name), text.Nearest(name, hook.Events()))
			if meant != "" && meant != name {
				s.warn(codeMisspeltValue, s.lineFrom(line, name), "there is no hook event %q: write %s", name, meant)
			}
			return meant != "" && meant != name
		})
	}
	hooks, problems := hook.Parse(declared)
	for _, problem := range problems {
		s.warn(codeBadHook, line, "%s", problem)
	}
	for _, h := range hooks {
		if types := []string{hook.TypeCommand, "http", "prompt", "agent", "mcp_tool"}; !slices.Contains(types, h.Type) {
			s.warn(codeBadHook, s.lineFrom(line, h.Type), "there is no type of hook %q: write one of %s", h.Type, strings.Join(types, ", "))
		}
		if _, err := h.Matches(hook.Event{Name: h.Event, Tool: permission.Bash}); err != nil {
			s.warn(codeBadHook, s.lineFrom(line, h.Matcher), "%v: write tool names, or a regular expression", err)
		}
		if strings.Contains(h.Event, "Tool") || strings.HasPrefix(h.Event, "Permission") {
			for _, name := range strings.FieldsFunc(h.Matcher, func(r rune) bool { return strings.ContainsRune("|, ", r) }) {
				if regexp.QuoteMeta(name) == name {
					s.checkTool(name, line)
				}
			}
		}
		if rule, err := permission.ParseRule(h.If); err == nil {
			s.checkTool(rule.Tool, line)
		}
		if h.Type == hook.TypeCommand && h.Args == nil && h.Shell != string(skills.ShellPowerShell) {
			s.checkSyntax(h.Command, lineOf(s.source, h.Command))
		}
	}
}

// checkVariables finds placeholders that stay as they are written, where the author expects a value.
func (s *subject) checkVariables() {
	known := []string{skillDirVariable, "CLAUDE_PROJECT_DIR", pluginRootVariable, "CLAUDE_PLUGIN_DATA", "CLAUDE_SESSION_ID", "CLAUDE_EFFORT"}
	if !strings.Contains(s.source, "CLAUDE") && !strings.Contains(s.source, "ARGUMENT") {
		return
	}
	// Hooks get these in their environment, with or without braces, and outside a plugin too.
	inHooks := func(line int) bool {
		last := slices.IndexFunc(s.front.Keys, func(key skills.Key) bool { return key.Line > line })
		if last < 0 {
			last = len(s.front.Keys)
		}
		return line < s.body.Line && last > 0 && s.front.Keys[last-1].Known == "hooks"
	}
	line, counted, reported := 1, 0, map[string]bool{}
	for _, match := range s.patterns.variable.FindAllStringSubmatchIndex(s.source, -1) {
		line, counted = line+strings.Count(s.source[counted:match[0]], "\n"), match[0]
		written, name := s.source[match[0]:match[1]], s.source[match[2]:match[3]]
		isBraced := strings.HasPrefix(written, "${")
		problem := ""
		switch meant := meantVariable(name, known); {
		case reported[written] || isBraced != strings.HasSuffix(written, "}") || strings.HasSuffix(s.source[:match[0]], `\`):
		case written == "$ARGUMENT" || written == "${ARGUMENT}" || written == "${ARGUMENTS}":
			problem = "is not a placeholder: write $ARGUMENTS"
		case meant != "" && meant != name:
			problem = "is not a variable: write ${" + meant + "}"
		case meant == "" || inHooks(line) || s.isSample(line):
		case name == skillDirVariable && s.command:
			problem = "is not filled in, since a command file has no folder: make it a skill, in a folder of its own"
		case name == skillDirVariable && !isBraced:
			problem = "is filled in only with braces: write ${" + name + "}"
		case isBraced && strings.HasPrefix(name, "CLAUDE_PLUGIN_") && s.isOutsidePlugin():
			problem = "is filled in only in a plugin: for the skill's own folder, write ${" + skillDirVariable + "}"
		}
		if problem != "" {
			reported[written] = true
			s.warn(codeBadVariable, line, "%s %s", written, problem)
		}
	}
}

// meantVariable returns the known variable that name is, or is a slip for. Many others are set in the environment.
func meantVariable(name string, known []string) string {
	words := strings.Split(strings.ToUpper(name), "_")
	if near := text.Nearest(name, known); near != "" || len(words) != 3 || !slices.Contains([]string{"DIR", "DIRECTORY", "ROOT", "PATH", "FOLDER", "HOME"}, words[2]) {
		return near
	}
	return map[string]string{"SKILL": known[0], "PROJECT": known[1], "PLUGIN": known[2]}[strings.TrimSuffix(words[1], "S")]
}

// isOutsidePlugin is certain only for a file that really lies in a config folder: elsewhere, a plugin needs no manifest.
func (s *subject) isOutsidePlugin() bool {
	if s.inPlugin || s.file.IsZero() {
		return false
	}
	_, steps, ok := s.folders.configOf(realPath(s.ctx, s.file))
	return ok && isSkillsLike(steps[0])
}
