package install

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/skills/skills/internal/text"
)

// String returns the plan for a terminal: the audit, the changes with their diffs, and the notes. A plan that does not
// fit on a screen ends with its totals and its worst findings.
func (p *Plan) String() string {
	var w planWriter
	if p.Audit != nil {
		w.WriteString(p.Audit.String() + "\n")
	}
	var moved []string
	for _, c := range p.Changes {
		if c.PinOnly {
			moved = append(moved, c.Name+inDir(c.Dir))
		} else {
			w.change(c)
		}
	}
	for _, note := range p.Notes {
		w.line("", "Note: %s", note)
	}
	if len(moved) > 0 {
		w.line("", "No file changes, and only the pin is new: %s.", firstOf(moved))
	}
	if len(p.Changes) == 0 {
		w.line("", "Nothing to change.")
	}
	const screen = 24
	if strings.Count(w.String(), "\n") > screen {
		w.summary(p)
	}
	return w.String()
}

type planWriter struct{ strings.Builder }

func (w *planWriter) line(indent, format string, args ...any) {
	w.WriteString(indent + text.OneLine(fmt.Sprintf(format, args...)) + "\n")
}

func (w *planWriter) change(c Change) {
	name := c.Name + inDir(c.Dir)
	switch c.Action {
	case ActionRemove:
		w.line("", "remove %s", name)
	case ActionUpdate:
		w.line("", "update %s from %s: %s to %s", name, c.Source, short(c.From), short(c.To))
	default:
		w.line("", "%s %s from %s at %s", c.Action, name, c.Source, short(c.To))
	}
	for _, f := range c.Files {
		if f.Remark != "" {
			w.line("  ", "%s %s (%s)", f.Action, f.Path, f.Remark)
		} else {
			w.line("  ", "%s %s", f.Action, f.Path)
		}
		w.diff(f.Diff)
	}
	for _, gain := range c.Gains {
		w.line("  ", "gains %s", gain)
	}
	if c.Action == ActionUpdate && len(c.Gains) == 0 {
		w.line("  ", "The audit sees no new power, but it cannot judge what a text asks for.")
	}
}

// diff leaves out the two lines that name the file, and shows as escapes the characters that a terminal would hide or obey.
func (w *planWriter) diff(diff string) {
	_, hunks, found := strings.Cut(diff, "\n@@")
	if !found {
		return
	}
	for line := range strings.Lines("@@" + hunks) {
		w.WriteString("    ")
		for _, r := range strings.TrimSuffix(line, "\n") {
			if r == '\t' || unicode.IsGraphic(r) {
				w.WriteRune(r)
			} else {
				fmt.Fprintf(w, `\u%04x`, r)
			}
		}
		w.WriteString("\n")
	}
}

func (w *planWriter) summary(p *Plan) {
	counts := map[Action]int{}
	gains := 0
	for _, c := range p.Changes {
		if !c.PinOnly {
			counts[c.Action]++
		}
		gains += len(c.Gains)
	}
	var totals []string
	for _, action := range []Action{ActionAdd, ActionUpdate, ActionRestore, ActionRemove} {
		if counts[action] > 0 {
			totals = append(totals, fmt.Sprintf("%s %d", action, counts[action]))
		}
	}
	if len(totals) == 0 {
		return
	}
	w.line("\n", "In all: %s.", strings.Join(totals, ", "))
	if gains > 0 {
		w.line("", "Powers gained: %d.", gains)
	}
	if p.Audit == nil {
		return
	}
	w.line("", "%s", p.Audit.Totals())
	const maxShown = 5
	for _, f := range p.Audit.Worst(maxShown) {
		w.line("  ", "%s", f)
	}
}

func short(revision string) string {
	return fmt.Sprintf("%.12s", strings.TrimPrefix(revision, "sha256:"))
}
