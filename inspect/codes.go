package inspect

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/skills/skills"
)

// The codes that only this package gives; package diag has those of a load. docs/authoring.md lists them.
const (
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
	codeMisspeltValue   = "misspelt-value"
	codeBadVariable     = "bad-variable"
	codeBadHook         = "bad-hook"
	codeMissingGrant    = "missing-grant"
	codeShellSyntax     = "shell-syntax"
	codeFirstArgument   = "first-argument"
	codeMissingFile     = "missing-file"
	codeDuplicateName   = "duplicate-name"
	codeSecret          = "secret"
	codeNoSkills        = "no-skills"
	codeInvisible       = "invisible-characters"

	codeSpecFile          = "spec-file"
	codeSpecYAML          = "spec-yaml"
	codeSpecUpload        = "spec-upload"
	codeSpecKey           = "spec-key"
	codeSpecName          = "spec-name"
	codeSpecDescription   = "spec-description"
	codeSpecCompatibility = "spec-compatibility"
)

// findings are the diagnostics of one file.
type findings struct {
	path  string
	keyed string // the start of the file that has its keys: a frontmatter, or all of some JSON
	list  []skills.Diagnostic
}

func (f *findings) add(severity skills.Severity, code string, line int, format string, args ...any) {
	f.list = append(f.list, skills.Diagnostic{Path: f.path, Line: line, Severity: severity, Code: code, Message: fmt.Sprintf(format, args...)})
}

func (f *findings) warn(code string, line int, format string, args ...any) {
	f.add(skills.SeverityWarning, code, line, format, args...)
}

// adopt adds diagnostics that are about this file, whatever path they give.
func (f *findings) adopt(diagnostics []skills.Diagnostic) {
	for _, d := range diagnostics {
		d.Path = f.path
		f.list = append(f.list, d)
	}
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
