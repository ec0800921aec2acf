// Package diag holds the diagnostics and the failures that every other package reports.
// The root package gives both their public form.
package diag

import (
	"fmt"
	"strconv"
)

// Severity says how much a [Diagnostic] matters.
type Severity string

// The severities, from the worst.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
	Info    Severity = "info"
)

// The codes of diagnostics.
const (
	CodeRepaired       = "repaired"
	CodeCommentCut     = "comment-cut"
	CodeRepeatedKey    = "repeated-key"
	CodeBadValue       = "bad-value"
	CodeBadPattern     = "bad-pattern"
	CodeUnclosed       = "unclosed-frontmatter"
	CodeBelowTitle     = "frontmatter-not-first"
	CodeEncoding       = "encoding"
	CodeUnreadable     = "unreadable"
	CodeLimit          = "limit"
	CodeLinkOutside    = "link-outside"
	CodeMisplaced      = "misplaced"
	CodeReservedName   = "reserved-name"
	CodeUntypableName  = "untypable-name"
	CodeDuplicate      = "duplicate"
	CodeSkipped        = "skipped"
	CodeNotAttached    = "not-attached"
	CodeNotPreloaded   = "not-preloaded"
	CodeBadPlugin      = "bad-plugin"
	CodeBadSettings    = "bad-settings"
	CodeIgnoredSetting = "ignored-setting"
)

// A Diagnostic reports something about a file that cost no other skill.
type Diagnostic struct {
	Path     string
	Line     int // from 1, or 0 for the file as a whole
	Severity Severity
	Code     string
	Message  string
}

// A List collects diagnostics in the order in which they were found.
type List []Diagnostic

// Add appends a diagnostic.
func (l *List) Add(severity Severity, code, path string, line int, format string, args ...any) {
	*l = append(*l, Diagnostic{path, line, severity, code, fmt.Sprintf(format, args...)})
}

// Position returns "path:line", or the path alone for line 0.
func Position(path string, line int) string {
	if line == 0 {
		return path
	}
	return path + ":" + strconv.Itoa(line)
}
