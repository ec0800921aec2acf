package rules

import "slices"

// The codes that only lint gives; package diag has those of a load. docs/authoring.md lists them.
const (
	CodeMisspeltKey     = "misspelt-key"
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
	CodeConflict        = "conflict-marker"
	CodeHomePath        = "home-path"
	CodeUnrunnable      = "unrunnable-script"
	CodeInertCommand    = "inert-command"
	CodeDeniedGrant     = "denied-grant"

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
		CodeMissingFile, CodeSecret, CodeInvisible, CodeHomePath, CodeUnrunnable, CodeInertCommand, CodeDeniedGrant,
	}, code)
}
