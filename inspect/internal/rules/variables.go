package rules

import (
	"slices"
	"strings"

	"github.com/skills/skills/inspect/internal/content"
	"github.com/skills/skills/inspect/internal/place"
	"github.com/skills/skills/internal/expand"
	"github.com/skills/skills/internal/markdown"
	"github.com/skills/skills/internal/text"
)

// The variables that an invocation fills in, beside those of package content.
const (
	projectDir    = "CLAUDE_PROJECT_DIR"
	pluginDataDir = "CLAUDE_PLUGIN_DATA"
	sessionID     = "CLAUDE_SESSION_ID"
	effort        = "CLAUDE_EFFORT"
)

// anyVariable matches what may be meant as one of ours, and captures its name.
var anyVariable = text.Pattern(`\$\{?((?i:CL[AU]{1,2}DE?)_\w+|(?i:ARGU\w+))\}?`)

// checkVariables finds placeholders that stay as they are written, where the author expects a value.
func (s *subject) checkVariables() {
	lines := markdown.Counter{Text: s.source, First: 1}
	reported := map[string]bool{}
	for _, match := range anyVariable().FindAllStringSubmatchIndex(s.source, -1) {
		written, name := s.source[match[0]:match[1]], s.source[match[2]:match[3]]
		hasDefault := strings.HasPrefix(written, "${") != strings.HasSuffix(written, "}") // as in ${CLAUDE_SKILL_DIR:-.}
		if reported[written] || hasDefault || strings.HasSuffix(s.source[:match[0]], `\`) {
			continue
		}
		line := lines.At(match[0])
		if problem := s.variableProblem(written, name, line); problem != "" {
			reported[written] = true
			s.warn(CodeBadVariable, line, "%s %s", written, problem)
		}
	}
}

// variableProblem says what is wrong with one use of a variable, or returns "".
func (s *subject) variableProblem(written, name string, line int) string {
	block := s.blockAt(line)
	isBraced := strings.HasPrefix(written, "${")
	switch meant := meantVariable(name); {
	case name != strings.ToUpper(name) && (block.Fenced || slices.Contains(s.front.Arguments, name)):
		// It is the code's own, or a named argument.
	case written != "$ARGUMENTS" && text.Nearest(name, []string{"ARGUMENTS"}) != "":
		return "is not a placeholder: write $ARGUMENTS"
	case meant != "" && meant != name:
		return "is not a variable: write ${" + meant + "}"
	case meant == "" || isSample(block):
	case s.isInHooks(line): // hooks get these in their environment, with or without braces, and outside a plugin too
	case name == content.SkillDir && s.Command:
		return "is not filled in, since a command file has no folder: make it a skill, in a folder of its own"
	case !isBraced && (name == content.SkillDir || name == sessionID || name == effort):
		return "is filled in only with braces: write ${" + name + "}"
	case isBraced && (name == content.PluginRoot || name == pluginDataDir) && s.isOutsidePlugin():
		return "is filled in only in a plugin: for the skill's own folder, write ${" + content.SkillDir + "}"
	}
	return ""
}

func (s *subject) isInHooks(line int) bool {
	if line >= s.body.Line {
		return false
	}
	for _, key := range slices.Backward(s.front.Keys) {
		if key.Line <= line {
			return key.Known == "hooks"
		}
	}
	return false
}

// guessedVariable matches a name that an author may guess for one of ours, and captures its subject.
var guessedVariable = text.Pattern(`^CLAUDE_([A-Z]+?)S?(?:_(?:DIR|DIRECTORY|ROOT|PATH|FOLDER|HOME|UUID|LEVEL))?$`)

// meantVariable returns the known variable that name is, or is a slip for. Many others are set in the environment.
func meantVariable(name string) string {
	if near := text.Nearest(name, append(expand.FolderVariables(), sessionID, effort)); near != "" {
		return near
	}
	match := guessedVariable().FindStringSubmatch(strings.ToUpper(name))
	if match == nil {
		return ""
	}
	return map[string]string{
		"SKILL":     content.SkillDir,
		"PROJECT":   projectDir,
		"WORKING":   projectDir,
		"WORKSPACE": projectDir,
		"PLUGIN":    content.PluginRoot,
		"SESSION":   sessionID,
		"EFFORT":    effort,
	}[match[1]]
}

// isOutsidePlugin is certain only for a file that really lies in a config folder: elsewhere, a plugin needs no manifest.
func (s *subject) isOutsidePlugin() bool {
	if !s.Plugin.IsZero() || s.File.IsZero() {
		return false
	}
	_, steps, ok := s.Folders.ConfigOf(place.Real(s.ctx, s.File))
	return ok && place.IsSkillsLike(steps[0])
}
