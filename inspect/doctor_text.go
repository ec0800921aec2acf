package inspect

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/skills/skills"
	"github.com/skills/skills/inspect/internal/rules"
	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/text"
)

const (
	summaryLines   = 80
	chartRows      = 10
	chartWidth     = 40
	chartNameWidth = 36
	namesPerLine   = 4 // roughly
)

// String returns a summary of at most 80 lines for a terminal or a model, with the worst first. Where
// that cannot hold everything, it gives the first few findings of each kind and counts the rest.
func (r *Report) String() string {
	for _, limit := range []int{summaryLines, 20, 10, 5, 3, 2, 1} {
		if text := r.text(limit); strings.Count(text, "\n") <= summaryLines {
			return text
		}
	}
	// There are more kinds than lines. The last three are a gap, the hint and the totals.
	lines := slices.Collect(strings.Lines(r.text(0)))
	return strings.Join(slices.Delete(lines, min(len(lines), summaryLines)-3, len(lines)-3), "")
}

// Full is [Report.String] with nothing left out.
func (r *Report) Full() string { return r.text(math.MaxInt32 / namesPerLine) }

// A summary is a page that shows no more than limit items of one kind.
type summary struct {
	page
	limit int
	cut   bool
}

// show returns how many of n items there is room for, if each takes a share of a line.
func (s *summary) show(n, perLine int) int {
	s.cut = s.cut || n > s.limit*perLine
	return min(n, s.limit*perLine)
}

func (r *Report) text(limit int) string {
	s := &summary{limit: limit}
	r.writeListing(&s.page)
	s.writeDiagnostics(r.Diagnostics)
	s.writeReasons(r.Reasons)
	s.writeParts(r)
	if len(r.Dropped) > 0 {
		s.heading("Listed by name alone, for lack of room (%d):", len(r.Dropped))
		names := slices.Clone(r.Dropped[:s.show(len(r.Dropped), namesPerLine)])
		if more := len(r.Dropped) - len(names); more > 0 {
			names = append(names, fmt.Sprintf("and %d more", more))
		}
		s.names("  ", names)
	}
	r.writeChart(&s.page, min(chartRows, max(limit, chartRows/2)))
	s.line("")
	if s.cut {
		s.line("This is a summary: skillctl doctor --all prints everything.")
	}
	isAdvice := func(d skills.Diagnostic) bool { return rules.IsAdvice(d.Code) }
	isForHost := func(d skills.Diagnostic) bool { return d.Code == diag.CodeLeftToHost }
	switch {
	case r.OK && slices.ContainsFunc(r.Diagnostics, isAdvice):
		s.line("The skills load and fit, but read the notes: skillctl lint warns of them.")
	case r.OK && slices.ContainsFunc(r.Diagnostics, isForHost):
		s.line("The skills load and fit, but read the notes: some parts are left to the host.")
	case r.OK:
		s.line("No problems found.")
	default:
		s.line("%s, %s, %s dropped.", plural(count(r.Diagnostics, skills.SeverityError), "error"),
			plural(count(r.Diagnostics, skills.SeverityWarning), "warning"), plural(len(r.Dropped), "description"))
	}
	return s.String()
}

// grouped divides items by a key. The groups are in the order of their first items.
func grouped[T any, K comparable](items []T, key func(T) K) [][]T {
	var groups [][]T
	index := map[K]int{}
	for _, item := range items {
		i, ok := index[key(item)]
		if !ok {
			i = len(groups)
			index[key(item)] = i
			groups = append(groups, nil)
		}
		groups[i] = append(groups[i], item)
	}
	return groups
}

// writeDiagnostics takes them in the order of [bySeverity].
func (s *summary) writeDiagnostics(diagnostics []skills.Diagnostic) {
	for _, alike := range grouped(diagnostics, func(d skills.Diagnostic) skills.Severity { return d.Severity }) {
		s.heading("%s:", severityTitle(alike[0].Severity))
		weight := 1
		if alike[0].Severity == skills.SeverityError {
			weight = 3
		}
		kinds := grouped(alike, func(d skills.Diagnostic) string { return d.Code })
		slices.SortStableFunc(kinds, func(a, b []skills.Diagnostic) int { return urgency(a[0].Code) - urgency(b[0].Code) })
		for _, kind := range kinds {
			shown := s.show(len(kind), weight)
			for _, d := range kind[:shown] {
				s.line("  %s", d)
			}
			if rest := kind[shown:]; len(rest) > 0 {
				files := grouped(rest, func(d skills.Diagnostic) string { return d.Path })
				s.line("  … and %d more %s in %s", len(rest), kind[0].Code, plural(len(files), "file"))
			}
		}
	}
}

// urgency puts first the codes that mean harm, and last those that never keep a skill from working.
func urgency(code string) int {
	switch code {
	case rules.CodeSecret, rules.CodeInvisible, rules.CodeNoSkills:
		return 0
	case rules.CodeShellParameter, rules.CodeDeadLink, rules.CodeMissingFile, rules.CodeLongBody, rules.CodeLongDescription:
		return 2
	}
	return 1
}

func (s *summary) writeReasons(reasons []Reason) {
	if len(reasons) > 0 {
		s.heading("Hidden or held back:")
	}
	for _, kind := range grouped(reasons, func(r Reason) skills.Cause { return r.Cause }) {
		shown := s.show(len(kind), 1)
		s.reasons(kind[:shown], true)
		if shown < len(kind) {
			s.line("  … and %d more of the cause %q", len(kind)-shown, kind[0].Cause)
		}
	}
}

// writeParts gives the plugins, with their hooks, agents and servers where there is room, and those of the user.
func (s *summary) writeParts(r *Report) {
	writeSome(s, "Plugins:", r.Plugins, func(plugin Plugin) {
		s.line("  %s: %s", plugin.Name, plugin.counts())
		if n := len(plugin.Hooks) + len(plugin.Agents) + len(plugin.Servers); s.show(n, 1) == n {
			s.pluginParts(plugin)
		}
	})
	writeSome(s, "Hooks in the settings:", r.Hooks, func(h skills.Hook) { s.line("  %s (%s)", describeHook(h), h.Source.Path) })
	writeSome(s, "Agents:", r.Agents, func(a skills.Agent) { s.line("  %s (%s)", a.Name, a.Path) })
}

// writeSome writes as many items as there is room for, and counts the rest.
func writeSome[T any](s *summary, title string, items []T, write func(T)) {
	if len(items) == 0 {
		return
	}
	s.heading("%s", title)
	shown := s.show(len(items), 1)
	for _, item := range items[:shown] {
		write(item)
	}
	if shown < len(items) {
		s.line("  … and %d more", len(items)-shown)
	}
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
		p.line("  Or free %d characters: shorten the largest descriptions, or set skills to name-only or off under skillOverrides.",
			r.FullCost-r.Budget)
		if r.Cost > r.Budget {
			p.line("  The names alone are over the budget. " +
				"A host can list only some, and let the model search for the rest (skillctl list --fit).")
		}
	}
}

func (r *Report) writeChart(p *page, limit int) {
	rows := slices.DeleteFunc(slices.Clone(r.Skills), func(row Status) bool { return row.FullCost == 0 })
	if len(rows) == 0 {
		return
	}
	slices.SortStableFunc(rows, func(a, b Status) int { return b.FullCost - a.FullCost })
	rows = rows[:min(len(rows), limit)]
	labels := make([]string, len(rows))
	labelWidth := 0
	for i, row := range rows {
		labels[i] = text.OneLine(row.Name)
		if text.Width(labels[i]) > chartNameWidth {
			labels[i] = text.FitWidth(labels[i], chartNameWidth-1) + "…"
		}
		labelWidth = max(labelWidth, text.Width(labels[i]))
	}
	p.heading("Largest entries, in characters:")
	largest := rows[0].FullCost
	for i, row := range rows {
		cost := strconv.Itoa(row.FullCost)
		bar, note := "█", ""
		if row.Dropped {
			bar, note = "░", " dropped"
		}
		gap := labelWidth - text.Width(labels[i]) + 2 + len(strconv.Itoa(largest)) - len(cost)
		bar = strings.Repeat(bar, max(1, row.FullCost*chartWidth/largest))
		p.WriteString("  " + labels[i] + strings.Repeat(" ", gap) + cost + " " + bar + note + "\n")
	}
}
