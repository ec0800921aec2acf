package inspect

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/skills/skills"
	"github.com/skills/skills/internal/text"
)

func knownKeys() []string {
	return []string{
		"name", "description", "when_to_use", "argument-hint", "license", "compatibility", "arguments", "allowed-tools",
		"disallowed-tools", "paths", "disable-model-invocation", "user-invocable", "background", "model", "effort",
		"context", "agent", "shell", "metadata", "hooks",
	}
}

// keyLine returns the line of the entry that counts for a known key, or 0 if there is none.
func keyLine(front skills.Frontmatter, known string) int {
	for _, key := range slices.Backward(front.Keys) {
		if key.Known == known {
			return key.Line
		}
	}
	return 0
}

// checkFrontmatter applies the rules that need no body. f holds what parsing found.
func checkFrontmatter(f *findings, skill *skills.Skill, descriptionCap int) {
	front := skill.Frontmatter()
	for _, key := range front.Keys {
		if meant := text.Nearest(key.Name, knownKeys()); key.Known == "" && meant != "" && keyLine(front, meant) == 0 {
			f.add(skills.SeverityError, codeMisspeltKey, key.Line, "the key %q has no effect: write %s", key.Name, meant)
		}
	}
	if front.Description == "" && !f.has(codeUnclosed, codeBelowTitle) {
		f.add(skills.SeverityWarning, codeNoDescription, 1, "there is no description: add one that says what the skill does and when to use it")
	}
	if length := utf8.RuneCountInString(text.Inline(strings.TrimSuffix(front.Description+" - "+front.WhenToUse, " - "))); length > descriptionCap {
		f.add(skills.SeverityWarning, codeLongDescription, keyLine(front, "description"), "the description has %d characters and the listing cuts it at %d: shorten it", length, descriptionCap)
	}
}
