package inspect

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/skills/skills"
	"github.com/skills/skills/internal/text"
)

const (
	chartRows      = 10
	chartWidth     = 40
	chartNameWidth = 36
	// More findings of one lesser kind than this are given as a list of names, so that they do not bury the rest.
	foldAbove = 5
)

// String returns the report for a terminal or a model.
func (r *Report) String() string {
	var p page
	r.writeListing(&p)
	r.writeChart(&p)
	if len(r.Dropped) > 0 {
		p.heading("Listed by name alone, for lack of room (%d):", len(r.Dropped))
		p.names("  ", r.Dropped)
	}
	diagnostics, folded := r.fold()
	p.diagnostics(diagnostics)
	r.writeReasons(&p)
	for _, code := range foldedCodes() {
		if names := folded[code]; len(names) > 0 {
			p.heading("%s in %s (lint and explain give each line and its fix):", plural(len(names), code+" warning"), plural(len(slices.Compact(slices.Clone(names))), "skill"))
			p.names("  ", slices.Compact(names))
		}
	}
	if r.OK {
		p.heading("No problems found.")
	} else {
		p.heading("%s, %s, %s dropped.", plural(count(r.Diagnostics, skills.SeverityError), "error"),
			plural(count(r.Diagnostics, skills.SeverityWarning), "warning"), plural(len(r.Dropped), "description"))
	}
	return p.String()
}

func (r *Report) writeListing(p *page) {
	listed := 0
	for _, row := range r.Skills {
		if row.Model {
			listed++
		}
	}
	p.line("%s loaded, %d listed to the model.", plural(len(r.Skills), "skill"), listed)
	if r.Budget == skills.NoBudget {
		p.line("The listing costs %d characters, and has no budget.", r.Cost)
		return
	}
	p.line("The listing costs %d characters of a budget of %d.", r.Cost, r.Budget)
	if r.Fit != nil {
		p.line("With every description it would cost %d, in each request.", r.FullCost)
		p.line("  To make it fit, %s.", r.Fit.Message)
		p.line("  Or free %d characters: shorten the largest descriptions, or set skills to name-only or off under skillOverrides.", r.FullCost-r.Budget)
	}
}

func (r *Report) writeChart(p *page) {
	rows := slices.DeleteFunc(slices.Clone(r.Skills), func(row Status) bool { return row.FullCost == 0 })
	if len(rows) == 0 {
		return
	}
	slices.SortStableFunc(rows, func(a, b Status) int { return b.FullCost - a.FullCost })
	rows = rows[:min(len(rows), chartRows)]
	labels, labelWidth := make([]string, len(rows)), 0
	for i, row := range rows {
		if labels[i] = text.OneLine(row.Name); text.Width(labels[i]) > chartNameWidth {
			labels[i] = text.FitWidth(labels[i], chartNameWidth-1) + "…"
		}
		labelWidth = max(labelWidth, text.Width(labels[i]))
	}
	p.heading("Largest entries, in characters:")
	largest := rows[0].FullCost
	for i, row := range rows {
		bar, note, cost := "█", "", strconv.Itoa(row.FullCost)
		if row.Dropped {
			bar, note = "░", " dropped"
		}
		gap := labelWidth - text.Width(labels[i]) + 2 + len(strconv.Itoa(largest)) - len(cost)
		p.WriteString("  " + labels[i] + strings.Repeat(" ", gap) + cost + " " + strings.Repeat(bar, max(1, row.FullCost*chartWidth/largest)) + note + "\n")
	}
}

func (r *Report) writeReasons(p *page) {
	var itemised []Reason
	var weakened []string
	for _, reason := range r.Reasons {
		if reason.Cause == CauseUntrusted && !reason.User {
			weakened = append(weakened, reason.Name)
		}
	}
	for _, reason := range r.Reasons {
		if reason.Cause != CauseUntrusted || reason.User || len(weakened) <= foldAbove {
			itemised = append(itemised, reason)
		}
	}
	if len(itemised) > 0 {
		p.heading("Hidden or held back:")
		p.reasons(itemised, true)
	}
	if len(weakened) > foldAbove {
		p.heading("Not trusted, so the tools, model, effort, agent or hooks that they set have no effect (%d):", len(weakened))
		p.names("  ", weakened)
		p.line("    Fix: %s.", trustFix)
	}
}

// foldedCodes are about a body, and never decide whether a skill shows up.
func foldedCodes() []string { return []string{codeShellParameter, codeDeadLink, codeLongBody} }

// fold takes out the diagnostics that are many and of a lesser kind, and returns their skills by code.
func (r *Report) fold() (rest []skills.Diagnostic, folded map[string][]string) {
	names := map[string]string{}
	for _, row := range r.Skills {
		names[row.Path] = row.Name
	}
	folded = map[string][]string{}
	for _, d := range r.Diagnostics {
		if slices.Contains(foldedCodes(), d.Code) {
			name, ok := names[d.Path]
			if !ok { // a nested skill
				name = path.Base(path.Dir(slashes(d.Path)))
			}
			folded[d.Code] = append(folded[d.Code], name)
		}
	}
	for code, skills := range folded {
		if len(skills) <= foldAbove {
			delete(folded, code)
		}
	}
	return slices.DeleteFunc(slices.Clone(r.Diagnostics), func(d skills.Diagnostic) bool { return folded[d.Code] != nil }), folded
}
