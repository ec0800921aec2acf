package inspect

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/skills/skills"
)

// The codes of diagnostics. docs/authoring.md lists them.
const (
	// A load reports these too.
	codeBadValue       = "bad-value"
	codeBadPattern     = "bad-pattern"
	codeUnclosed       = "unclosed-frontmatter"
	codeBelowTitle     = "frontmatter-not-first"
	codeRepaired       = "repaired"
	codeRepeatedKey    = "repeated-key"
	codeEncoding       = "encoding"
	codeUnreadable     = "unreadable"
	codeLimit          = "limit"
	codeMisplaced      = "misplaced"
	codeLinkOutside    = "link-outside"
	codeReservedName   = "reserved-name"
	codeDuplicate      = "duplicate"
	codeIgnoredSetting = "ignored-setting"
	codeSkipped        = "skipped"
	codeBadSettings    = "bad-settings"

	codeMisspeltKey     = "misspelt-key"
	codeIgnoredKey      = "ignored-key"
	codeNoDescription   = "no-description"
	codeLongDescription = "long-description"
	codeUninvocable     = "uninvocable"
	codeEmptyBody       = "empty-body"
	codeEmptyFork       = "empty-fork"
	codeLongBody        = "long-body"
	codeDeadLink        = "dead-link"
	codeShellParameter  = "shell-parameter"
	codeExampleCommand  = "example-command"
	codeInvisible       = "invisible-characters"

	codeSpecFile          = "spec-file"
	codeSpecKey           = "spec-key"
	codeSpecName          = "spec-name"
	codeSpecDescription   = "spec-description"
	codeSpecCompatibility = "spec-compatibility"
)

// findings are the diagnostics of one file.
type findings struct {
	path string
	list []skills.Diagnostic
}

func (f *findings) add(severity skills.Severity, code string, line int, format string, args ...any) {
	f.list = append(f.list, skills.Diagnostic{Path: f.path, Line: line, Severity: severity, Code: code, Message: fmt.Sprintf(format, args...)})
}

func (f *findings) has(codes ...string) bool {
	return slices.ContainsFunc(f.list, func(d skills.Diagnostic) bool { return slices.Contains(codes, d.Code) })
}

func byPosition(a, b skills.Diagnostic) int {
	return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Line, b.Line))
}

func bySeverity(a, b skills.Diagnostic) int {
	order := []skills.Severity{skills.SeverityError, skills.SeverityWarning, skills.SeverityInfo}
	return cmp.Or(slices.Index(order, a.Severity)-slices.Index(order, b.Severity), byPosition(a, b))
}

func count(diagnostics []skills.Diagnostic, severity skills.Severity) int {
	n := 0
	for _, d := range diagnostics {
		if d.Severity == severity {
			n++
		}
	}
	return n
}

// sorted also drops repeats, and never returns nil, which JSON would give as null.
func sorted(diagnostics []skills.Diagnostic, order func(a, b skills.Diagnostic) int) []skills.Diagnostic {
	unique, seen := []skills.Diagnostic{}, map[skills.Diagnostic]bool{}
	for _, d := range diagnostics {
		if !seen[d] {
			unique, seen[d] = append(unique, d), true
		}
	}
	slices.SortStableFunc(unique, order)
	return unique
}
