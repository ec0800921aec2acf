package content

import (
	"slices"
	"strings"
)

// The variables from which a [Reference] may start.
const (
	SkillDir   = "CLAUDE_SKILL_DIR"
	PluginRoot = "CLAUDE_PLUGIN_ROOT"
)

// A Reference is a path in a text that starts at a variable, or with "../".
type Reference struct {
	Variable string // empty for "../"
	Rel      string
	Offset   int
}

// References returns them in order. It leaves out patterns and stand-ins, such as scripts/<name>.sh.
func References(text string) []Reference {
	found := referencesAfter(text, "../", "")
	if strings.Contains(text, "CLAUDE_") {
		for _, name := range []string{SkillDir, PluginRoot} {
			for _, start := range []string{"${" + name + "}/", "${" + name + `}"/`, "$" + name + "/", "$" + name + `"/`} {
				found = append(found, referencesAfter(text, start, name)...)
			}
		}
	}
	slices.SortFunc(found, func(a, b Reference) int { return a.Offset - b.Offset })
	return found
}

// referencesAfter finds the references that begin with start, which is one way to write a variable, or else "../".
func referencesAfter(text, start, variable string) []Reference {
	var found []Reference
	for at := 0; ; {
		next := strings.Index(text[at:], start)
		if next < 0 {
			return found
		}
		offset := at + next
		at = offset
		if variable != "" {
			at += len(start)
		}
		end := at + WordEnd(text[at:], ",;:|&#")
		written := text[at:end]
		at = end
		rel := strings.TrimRight(written, ".*!?")
		isPattern := strings.ContainsAny(written, "${}*…") || strings.Contains(written, "...")
		isStandIn := strings.HasPrefix(text[end:], "<") || strings.HasPrefix(text[end:], "[")
		startsWord := variable != "" || offset == 0 || strings.IndexByte(" \t\n\"'`(@=[", text[offset-1]) >= 0
		if rel != "" && startsWord && !isPattern && !isStandIn {
			found = append(found, Reference{Variable: variable, Rel: rel, Offset: offset})
		}
	}
}
