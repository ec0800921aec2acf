package rules

import (
	"fmt"
	"slices"

	"github.com/skills/skills"
)

// The codes that only lint gives; package diag has those of a load. docs/authoring.md lists them.
const (
	CodeMisspeltKey     = "misspelt-key"
	CodeIgnoredKey      = "ignored-key"
	CodeNoDescription   = "no-description"
	CodeLongDescription = "long-description"
	CodeUninvocable     = "uninvocable"
	CodeEmptyBody       = "empty-body"
	CodeEmptyFork       = "empty-fork"
	CodeLongBody        = "long-body"
	CodeDeadLink        = "dead-link"
	CodeShellParameter  = "shell-parameter"
	CodeExampleCommand  = "example-command"
	CodeMisspeltValue   = "misspelt-value"
	CodeBadVariable     = "bad-variable"
	CodeBadHook         = "bad-hook"
	CodeMissingGrant    = "missing-grant"
	CodeShellSyntax     = "shell-syntax"
	CodeFirstArgument   = "first-argument"
	CodeMissingFile     = "missing-file"
	CodeDuplicateName   = "duplicate-name"
	CodeSecret          = "secret"
	CodeNoSkills        = "no-skills"
	CodeInvisible       = "invisible-characters"

	CodeSpecFile          = "spec-file"
	CodeSpecYAML          = "spec-yaml"
	CodeSpecUpload        = "spec-upload"
	CodeSpecKey           = "spec-key"
	CodeSpecName          = "spec-name"
	CodeSpecDescription   = "spec-description"
	CodeSpecCompatibility = "spec-compatibility"
)

// IsAdvice reports a code that a doctor gives as a note. A doctor has no threshold to choose, so a check
// that fails on these is lint --fail-on warning.
func IsAdvice(code string) bool {
	return slices.Contains([]string{
		CodeMisspeltValue, CodeBadVariable, CodeBadHook, CodeMissingGrant, CodeShellSyntax, CodeFirstArgument,
		CodeMissingFile, CodeSecret, CodeInvisible,
	}, code)
}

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
