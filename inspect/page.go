package inspect

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/skills/skills"
	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/text"
)

const pageWidth = 100

// A page is text for a terminal. What goes onto it cannot add a line or move the cursor.
type page struct{ strings.Builder }

// line keeps the spaces that format starts with as an indent.
func (p *page) line(format string, args ...any) {
	rest := strings.TrimLeft(format, " ")
	p.WriteString(format[:len(format)-len(rest)] + text.OneLine(fmt.Sprintf(rest, args...)) + "\n")
}

func (p *page) heading(format string, args ...any) {
	p.WriteString("\n")
	p.line(format, args...)
}

// block writes several lines, the first after a label and the rest below it.
func (p *page) block(label, lines string) {
	for line := range strings.Lines(lines) {
		p.line(label+"%s", line)
		label = strings.Repeat(" ", len(label))
	}
}

// names writes a list after an indent or a label, wrapped.
func (p *page) names(indent string, names []string) {
	row := ""
	for i, name := range names {
		if i < len(names)-1 {
			name += ","
		}
		if row != "" && len(indent)+text.Width(row+name) >= pageWidth {
			p.line(indent+"%s", row)
			indent = strings.Repeat(" ", len(indent))
			row = ""
		}
		row += " " + name
	}
	p.line(indent+"%s", row)
}

// reasons gives a fix once for neighbours that share it.
func (p *page) reasons(reasons []Reason, named bool) {
	for i, r := range reasons {
		label := string(r.Cause)
		if named {
			label = r.Name
		}
		p.line("  %s: %s (%s)", label, r.Message, diag.Position(r.Path, r.Line))
		if i == len(reasons)-1 || reasons[i+1].Fix != r.Fix {
			p.line("    Fix: %s.", r.Fix)
		}
	}
}

// diagnostics takes them in the order of [bySeverity].
func (p *page) diagnostics(diagnostics []skills.Diagnostic) {
	for i, d := range diagnostics {
		if i == 0 || diagnostics[i-1].Severity != d.Severity {
			p.heading("%s:", severityTitle(d.Severity))
		}
		p.line("  %s", d)
	}
}

func severityTitle(severity skills.Severity) string {
	switch severity {
	case skills.SeverityError:
		return "Errors"
	case skills.SeverityWarning:
		return "Warnings"
	}
	return "Notes"
}

func plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}
