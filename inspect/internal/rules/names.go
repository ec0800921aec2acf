package rules

import (
	"cmp"
	"slices"
	"strings"

	"github.com/skills/skills"
	"github.com/skills/skills/inspect/internal/place"
	"github.com/skills/skills/internal/skillfile"
	"github.com/skills/skills/internal/text"
	"github.com/skills/skills/internal/toolcall"
	"github.com/skills/skills/internal/tree"
)

// checkNames finds misspelt tools, models and agents. A host may have others than Claude Code does,
// so only a name that is close to a known one is reported.
func (s *subject) checkNames() {
	if s.isForAnotherHost() {
		return
	}
	for _, rule := range s.front.AllowedTools {
		s.checkTool(rule.Tool, s.keyLine("allowed-tools"))
	}
	for _, rule := range s.front.DisallowedTools {
		s.checkTool(rule.Tool, s.keyLine("disallowed-tools"))
	}
	s.checkModel(s.front.Model, s.keyLine("model"))
	if s.keyLine("agent") > 0 && s.front.Fork {
		s.checkAgentName()
	}
}

// isForAnotherHost reports a skill in the folder of a program that has its own names, such as .kiro/skills.
func (s *subject) isForAnotherHost() bool {
	if s.File.IsZero() || !s.Plugin.IsZero() && s.Plugin == collectionOf(s.File) {
		return false
	}
	holder := collectionOf(s.File)
	isHidden := len(holder.Base()) > 1 && strings.HasPrefix(holder.Base(), ".")
	isRead := s.Folders.IsConfig(holder) || holder == s.Personal || holder.Base() == ".agents"
	return isHidden && !isRead
}

// meantName returns the known name that name is a slip for, or the only one that it is the start of.
func meantName(name string, known []string) string {
	const shortestStart = 4
	if meant := text.Nearest(name, known); meant != "" || len(name) < shortestStart {
		return meant
	}
	longer := slices.DeleteFunc(slices.Clone(known), func(k string) bool { return !strings.HasPrefix(k, name) })
	if len(longer) == 1 {
		return longer[0] // as in "general" for "general-purpose"
	}
	return ""
}

func (f *findings) misspelt(kind, name string, line int, known []string) {
	if meant := meantName(name, known); meant != "" && !slices.Contains(known, name) {
		f.warn(CodeMisspeltValue, f.lineFrom(line, name), "there is no %s %q: write %s", kind, name, meant)
	}
}

func (f *findings) checkTool(name string, line int) {
	switch {
	case strings.Contains(name, "*") || strings.HasPrefix(name, "mcp__"):
	case strings.HasPrefix(strings.ToLower(name), "mcp") && strings.ContainsAny(name, "_-:"):
		f.warn(CodeMisspeltValue, f.lineFrom(line, name),
			"there is no tool %q: write mcp__server__tool, with two underscores each time", name)
	default:
		known := append(toolcall.Names(), skills.ToolSkillFile, skills.ToolSkillSearch, skills.ToolSkillScript)
		f.misspelt("tool", name, line, known)
	}
}

func (f *findings) checkModel(model string, line int) {
	families := []string{"sonnet", "opus", "haiku", "fable"}
	name, _, _ := strings.Cut(model, "[") // as in sonnet[1m]
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return r == '-' || r == ' ' })
	family := slices.IndexFunc(words, func(word string) bool { return slices.Contains(families, word) })
	switch {
	case len(words) == 1:
		f.misspelt("model", words[0], line, append(families, "inherit"))
	case family == 0, family > 0 && words[0] == "claude" && strings.ContainsAny(name, " ."): // as a model is called in prose
		f.warn(CodeMisspeltValue, line, "there is no model %q: write %s, or a full id such as claude-%[2]s-4-5", name, words[family])
	default:
		for _, word := range words {
			f.misspelt("model", word, line, append(families, "claude"))
		}
	}
}

// checkAgentName compares the last part of the name as a fork does: without case, spaces, - and _.
func (s *subject) checkAgentName() {
	name := s.front.Agent[strings.LastIndexByte(s.front.Agent, ':')+1:]
	known := s.agentNames()
	if !slices.ContainsFunc(known, func(k string) bool { return text.LooseName(k) == text.LooseName(name) }) {
		s.misspelt("agent", name, s.keyLine("agent"), known)
	}
}

// agentNames are the built-in ones, and those in the agents folders near the skill.
func (s *subject) agentNames() []string {
	names := skillfile.BuiltinAgents()
	var dirs []tree.Path
	if !s.File.IsZero() {
		dirs, _ = place.Ancestors(s.ctx, s.File.Parent())
	}
	if !s.Personal.IsZero() {
		dirs = append(dirs, s.Personal)
	}
	for _, dir := range dirs {
		for _, folder := range []tree.Path{dir.Child("agents"), dir.Child(s.Folders[0] + "/agents")} {
			for file := range s.Folders.FilesBelow(s.ctx, folder, nil) {
				if place.IsMarkdown(file.Base()) {
					names = append(names, cmp.Or(place.FrontmatterOf(s.ctx, file).Name, place.Stem(file.Base())))
				}
			}
		}
	}
	return names
}
