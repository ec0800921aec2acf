package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/skills/skills"
	"github.com/skills/skills/internal/diag"
)

// findings are the diagnostics of one file.
type findings struct {
	path  string
	keyed string // the start of the file that has its keys: a frontmatter, or all of some JSON
	list  []skills.Diagnostic
}

func (f *findings) add(severity skills.Severity, code string, line int, format string, args ...any) {
	message := fmt.Sprintf(format, args...)
	f.list = append(f.list, skills.Diagnostic{Path: f.path, Line: line, Severity: severity, Code: code, Message: message})
}

func (f *findings) fail(code string, line int, format string, args ...any) {
	f.add(skills.SeverityError, code, line, format, args...)
}

func (f *findings) warn(code string, line int, format string, args ...any) {
	f.add(skills.SeverityWarning, code, line, format, args...)
}

func (f *findings) note(code string, line int, format string, args ...any) {
	f.add(skills.SeverityInfo, code, line, format, args...)
}

// adopt adds diagnostics that are about this file, whatever path they give.
func (f *findings) adopt(diagnostics []skills.Diagnostic) {
	for _, d := range diagnostics {
		d.Path = f.path
		f.list = append(f.list, d)
	}
}

// adoptPlain is adopt for the diagnostics of an internal package.
func (f *findings) adoptPlain(diagnostics diag.List) {
	for _, d := range diagnostics {
		f.add(skills.Severity(d.Severity), d.Code, d.Line, "%s", d.Message)
	}
}

func (f *findings) has(codes ...string) bool {
	return slices.ContainsFunc(f.list, func(d skills.Diagnostic) bool { return slices.Contains(codes, d.Code) })
}

// lineFrom returns the first line, from the line of a key on, that holds a word.
func (f *findings) lineFrom(line int, word string) int {
	start := len(firstLines(f.keyed, line-1))
	if at := strings.Index(f.keyed[start:], word); at >= 0 {
		return max(line, 1) + strings.Count(f.keyed[start:start+at], "\n")
	}
	return line
}
