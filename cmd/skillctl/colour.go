package main

import (
	"io"
	"os"
	"strings"

	"github.com/skills/skills"
	"github.com/skills/skills/inspect"
	"github.com/skills/skills/internal/cli"
	"github.com/skills/skills/internal/text"
)

// A colour is the escape sequence that starts it.
type colour string

const (
	red    colour = "\x1b[1;31m"
	yellow colour = "\x1b[33m"
	cyan   colour = "\x1b[36m"
)

func (c colour) paint(word string) string { return string(c) + word + "\x1b[0m" }

var (
	severityColours = map[skills.Severity]colour{
		skills.SeverityError:   red,
		skills.SeverityWarning: yellow,
		skills.SeverityInfo:    cyan,
	}
	riskColours = map[inspect.Risk]colour{
		inspect.RiskHigh:   red,
		inspect.RiskMedium: yellow,
		inspect.RiskLow:    cyan,
	}
)

// colourFor returns a report as it should be written to a stream: in colour for a terminal, unless the user wants none.
func colourFor(stream io.Writer, report string, diagnostics ...skills.Diagnostic) string {
	unwanted := os.Getenv("NO_COLOR") != "" || os.Getenv("TERM") == "dumb"
	if unwanted || !cli.IsTerminal(stream) {
		return report
	}
	return colourSeverities(report, diagnostics)
}

// colourSeverities colours the labels of an audit's findings, and the code of each of the diagnostics.
func colourSeverities(report string, diagnostics []skills.Diagnostic) string {
	var pairs []string
	for risk, colour := range riskColours {
		label := "[" + string(risk) + "]"
		pairs = append(pairs, "  "+label, "  "+colour.paint(label))
	}
	for _, d := range diagnostics {
		message := ": " + text.OneLine(d.Message)
		pairs = append(pairs, d.Code+message, severityColours[d.Severity].paint(d.Code)+message)
	}
	return strings.NewReplacer(pairs...).Replace(report)
}
