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
	CodeLinkAsText     = "link-as-text"
	CodeMisplaced      = "misplaced"
	CodeReservedName   = "reserved-name"
	CodeUntypableName  = "untypable-name"
	CodeDuplicate      = "duplicate"
	CodeSkipped        = "skipped"
	CodeNotAttached    = "not-attached"
	CodeNotPreloaded   = "not-preloaded"
	CodeHostAgent      = "host-agent"
	CodeBadPlugin      = "bad-plugin"
	CodeBadSettings    = "bad-settings"
	CodeBadAgent       = "bad-agent"
	CodeIgnoredKey     = "ignored-key"
	CodeLeftToHost     = "left-to-host"
	CodeIgnoredSetting = "ignored-setting"
)

// A Diagnostic reports a problem or a notable fact about one file. Other skills load in spite of it.
type Diagnostic struct {
	Path     string
	Line     int // from 1, or 0 for the file as a whole
	Severity Severity
	Code     string
	Message  string

	Name      string // the skill or plugin concerned, where the path does not tell
	Fix       string // what to do; Message ends with it
	Untrusted bool   // trusting the folder or the source would mend it
}

// WithFix says what to do about d.
func (d *Diagnostic) WithFix(format string, args ...any) *Diagnostic {
	d.Fix = fmt.Sprintf(format, args...)
	d.Message += ": " + d.Fix
	return d
}

// About names the skill or plugin concerned.
func (d *Diagnostic) About(name string) *Diagnostic {
	d.Name = name
	return d
}

// A List collects diagnostics in the order in which they were found.
type List []Diagnostic

// Add appends a diagnostic, and returns it for the caller to complete before the next is added.
func (l *List) Add(severity Severity, code, path string, line int, format string, args ...any) *Diagnostic {
	*l = append(*l, Diagnostic{Path: path, Line: line, Severity: severity, Code: code, Message: fmt.Sprintf(format, args...)})
	return &(*l)[len(*l)-1]
}

// Position returns "path:line", or the path alone for line 0.
func Position(path string, line int) string {
	if line == 0 {
		return path
	}
	return path + ":" + strconv.Itoa(line)
}
