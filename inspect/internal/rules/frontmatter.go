package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/skills/skills"
	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/skillfile"
	"github.com/skills/skills/internal/text"
)

// checkFrontmatter applies the rules that need no body.
func (s *subject) checkFrontmatter() {
	misspelt := s.checkKeys()
	s.checkValues()
	s.checkPaths()
	s.checkDeniedGrants()
	// A description that was written and not read has been reported as that.
	if s.front.Description == "" && !misspelt["description"] && !s.has(diag.CodeUnclosed, diag.CodeBelowTitle) {
		severity := skills.SeverityWarning
		if s.Command && strings.HasPrefix(s.body.Text, "#") { // a user picks a command, and its title serves for that
			severity = skills.SeverityInfo
		}
		s.add(severity, CodeNoDescription, max(s.keyLine("description"), 1),
			"there is no description, so the model has only the first line of the body to go by: "+
				"add one that says what it does and when to use it")
	}
	listed := text.Inline(s.skill.Description())
	what := "the description has"
	if when := text.Inline(s.front.WhenToUse); when != "" {
		listed += " - " + when
		what = "description and when_to_use have"
	}
	if length := utf8.RuneCountInString(listed); length > s.DescriptionCap {
		s.warn(CodeLongDescription, cmp.Or(s.keyLine("description"), s.keyLine("when_to_use")),
			"%s %d characters, and the listing cuts at %d: put what matters first, and move the rest to the body",
			what, length, s.DescriptionCap)
	}
}

// checkDeniedGrants finds a tool that is both allowed and disallowed. To disallow part of what is allowed is sound.
func (s *subject) checkDeniedGrants() {
	denied := map[skills.Rule]bool{}
	for _, rule := range s.front.DisallowedTools {
		denied[rule] = true
	}
	for _, rule := range s.front.AllowedTools {
		isDenied := func(pattern string) bool { return denied[skills.Rule{Tool: rule.Tool, Pattern: pattern}] }
		if slices.ContainsFunc(coveringPatterns(rule.Pattern), isDenied) {
			s.warn(CodeDeniedGrant, s.lineFrom(s.keyLine("allowed-tools"), rule.Tool),
				"%s is allowed, but disallowed-tools forbids it and wins: remove it from one of them", rule)
		}
	}
}

// coveringPatterns returns patterns that match all that one does, such as "git *" for "git push *".
func coveringPatterns(pattern string) []string {
	const mostWords = 8
	covering := []string{pattern, "", "*"}
	words := strings.Fields(strings.TrimSuffix(pattern, ":*"))
	for i := range min(len(words), mostWords) {
		start := strings.Join(words[:i+1], " ")
		covering = append(covering, start+" *", start+":*")
	}
	return covering
}

// checkKeys returns the known keys that were meant and missed.
func (s *subject) checkKeys() map[string]bool {
	front := s.front
	present, missed := map[string]bool{}, map[string]bool{}
	for _, key := range front.Keys {
		present[key.Known] = true
	}
	for _, key := range front.Keys {
		if key.Known != "" {
			if key.Name != key.Known && !s.hasDefault(key.Known) {
				s.warn(CodeMisspeltKey, key.Line, "%s is read here, but other runtimes may ignore it: write %s", key.Name, key.Known)
			}
			continue
		}
		meant, severity := nearKey(key.Name), skills.SeverityError
		if meant == "" {
			meant, severity = borrowedKey(key.Name, front.Extra), skills.SeverityWarning
		}
		ignored := s.Command && (meant == "name" || meant == "paths")
		if meant != "" && !present[meant] && !ignored {
			missed[meant] = true
			s.add(severity, CodeMisspeltKey, key.Line, "the key %q has no effect: write %s", key.Name, meant)
		}
	}
	return missed
}

// hasDefault reports a switch that is set as it would be anyway, so that it does no harm to ignore it.
func (s *subject) hasDefault(key string) bool {
	return key == "user-invocable" && s.front.UserInvocable || key == "disable-model-invocation" && !s.front.DisableModelInvocation
}

// nearKey returns the known key that name is a slip of the pen for, or "".
func nearKey(name string) string {
	known := skillfile.KnownKeys()
	// Unknown keys are allowed, and these are words in their own right.
	ordinary := []string{
		"mode", "modes", "modal", "models", "module", "content", "contents", "contact", "concept", "connect", "contexts", "convert",
		"export", "effect", "agents", "agency", "agenda", "books", "game", "names", "spell", "smell", "shelf", "maths", "licenses",
	}
	if name = text.LooseName(name); slices.Contains(ordinary, name) {
		return ""
	}
	squeezed := make([]string, len(known))
	for i, key := range known {
		squeezed[i] = text.LooseName(key)
	}
	if i := slices.Index(squeezed, text.Nearest(name, squeezed)); i >= 0 {
		return known[i]
	}
	return ""
}

// borrowedKey returns the key that does here what name does in other tools or in a subagent's file.
func borrowedKey(name string, extra map[string]any) string {
	switch strings.ReplaceAll(strings.ToLower(name), "_", "-") {
	case "desc":
		return "description"
	case "globs":
		if _, isForCursor := extra["alwaysApply"]; !isForCursor { // there it is meant for that editor alone
			return "paths"
		}
	case "hide-from-slash-command-tool", "disable-model-invoke", "disable-model", "disable-invocation":
		return "disable-model-invocation"
	case "tools":
		// The same key also lists the programs that a skill suits, in lower case.
		if first, _ := utf8.DecodeRuneInString(strings.TrimPrefix(fmt.Sprint(extra[name]), "[")); unicode.IsUpper(first) {
			return "allowed-tools"
		}
	}
	return ""
}

func (s *subject) checkValues() {
	front := s.front
	if line := s.keyLine("context"); line > 0 && !front.Fork && !s.saysInline() {
		s.warn(diag.CodeBadValue, line, "context is not fork, so the skill runs inline: write fork, or remove the key")
	} else if !front.Fork {
		for _, key := range []string{"agent", "background"} {
			if line := s.keyLine(key); line > 0 {
				s.warn(diag.CodeIgnoredKey, line, "%s counts only in a fork: add context: fork, or remove the key", key)
			}
		}
	}
	for _, key := range front.Keys {
		if _, kept := front.Extra[key.Name]; kept && key.Known == "metadata" {
			s.warn(diag.CodeBadValue, key.Line, "metadata is not a map: write key: value pairs on indented lines below it")
		}
	}
	if front.DisableModelInvocation && !front.UserInvocable {
		s.warn(CodeUninvocable, s.keyLine("user-invocable"),
			"neither the model nor the user may invoke it: remove disable-model-invocation or user-invocable")
	}
}

func (s *subject) checkPaths() {
	line := s.keyLine("paths")
	if s.Command && line > 0 {
		s.warn(diag.CodeIgnoredKey, line,
			"paths has no effect in a command file: make it a skill, in a folder of its own, or remove the key")
	}
	selects := false
	for _, written := range s.front.Paths {
		selects = selects || !strings.HasPrefix(written, "!")
		if strings.HasPrefix(written, "../") || strings.HasPrefix(written, "~/") {
			s.fail(diag.CodeBadPattern, line,
				"the pattern %q matches nothing: patterns are relative to the working directory, and stay within it", written)
		}
	}
	if len(s.front.Paths) > 0 && !selects {
		s.fail(diag.CodeBadPattern, line,
			`every pattern leaves files out, so none matches: put one that selects files first, such as "**"`)
	}
}

// saysInline reports a value of context that asks for what happens anyway.
func (s *subject) saysInline() bool {
	_, entry := lineAround(s.source, len(firstLines(s.source, s.keyLine("context")-1)))
	_, value, _ := strings.Cut(entry, ":")
	value, _, _ = strings.Cut(value, " #")
	return slices.Contains([]string{"", "inline", "inherit", "main", "default"}, strings.ToLower(strings.Trim(value, " \t\"'")))
}
