package rules

import (
	"slices"
	"strings"

	"github.com/skills/skills"
	"github.com/skills/skills/inspect/internal/content"
	"github.com/skills/skills/inspect/internal/place"
	"github.com/skills/skills/internal/text"
)

// checkVariables finds placeholders that stay as they are written, where the author expects a value.
func (s *subject) checkVariables() {
	known := []string{content.SkillDir, "CLAUDE_PROJECT_DIR", content.PluginRoot, "CLAUDE_PLUGIN_DATA", "CLAUDE_SESSION_ID", "CLAUDE_EFFORT"}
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
		case name != strings.ToUpper(name) && (s.blockAt(line).Fenced || slices.Contains(s.front.Arguments, name)): // the code's own, or a named argument
		case written != "$ARGUMENTS" && text.Nearest(name, []string{"ARGUMENTS"}) != "":
			problem = "is not a placeholder: write $ARGUMENTS"
		case meant != "" && meant != name:
			problem = "is not a variable: write ${" + meant + "}"
		case meant == "" || inHooks(line) || s.isSample(line):
		case name == content.SkillDir && s.Command:
			problem = "is not filled in, since a command file has no folder: make it a skill, in a folder of its own"
		case !isBraced && (name == content.SkillDir || name == "CLAUDE_SESSION_ID" || name == "CLAUDE_EFFORT"):
			problem = "is filled in only with braces: write ${" + name + "}"
		case isBraced && strings.HasPrefix(name, "CLAUDE_PLUGIN_") && s.isOutsidePlugin():
			problem = "is filled in only in a plugin: for the skill's own folder, write ${" + content.SkillDir + "}"
		}
		if problem != "" {
			reported[written] = true
			s.warn(CodeBadVariable, line, "%s %s", written, problem)
		}
	}
}

// meantVariable returns the known variable that name is, or is a slip for. Many others are set in the environment.
func meantVariable(name string, known []string) string {
	if near := text.Nearest(name, known); near != "" {
		return near
	}
	words := append(strings.Split(strings.ToUpper(name), "_"), "", "")
	if words[0] != "CLAUDE" || words[2] != "" && words[3] != "" || !slices.Contains([]string{"", "DIR", "DIRECTORY", "ROOT", "PATH", "FOLDER", "HOME", "UUID", "LEVEL"}, words[2]) {
		return ""
	}
	return map[string]string{
		"SKILL": known[0], "PROJECT": known[1], "WORKING": known[1], "WORKSPACE": known[1], "PLUGIN": known[2], "SESSION": known[4], "EFFORT": known[5],
	}[strings.TrimSuffix(words[1], "S")]
}

// isOutsidePlugin is certain only for a file that really lies in a config folder: elsewhere, a plugin needs no manifest.
func (s *subject) isOutsidePlugin() bool {
	if s.InPlugin || s.File.IsZero() {
		return false
	}
	_, steps, ok := s.Folders.ConfigOf(place.Real(s.ctx, s.File))
	return ok && place.IsSkillsLike(steps[0])
}
