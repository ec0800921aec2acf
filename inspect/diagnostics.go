package inspect

import (
	"cmp"
	"slices"

	"github.com/skills/skills"
)

func byPosition(a, b skills.Diagnostic) int {
	return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Line, b.Line))
}

func bySeverity(a, b skills.Diagnostic) int {
	order := []skills.Severity{skills.SeverityError, skills.SeverityWarning, skills.SeverityInfo}
	return cmp.Or(slices.Index(order, a.Severity)-slices.Index(order, b.Severity), byPosition(a, b))
}

func count(diagnostics []skills.Diagnostic, severity skills.Severity) int {
	n := 0
	for _, d := range diagnostics {
		if d.Severity == severity {
			n++
		}
	}
	return n
}

// sorted also drops repeats, and never returns nil, which JSON would give as null.
func sorted(diagnostics []skills.Diagnostic, order func(a, b skills.Diagnostic) int) []skills.Diagnostic {
	unique := []skills.Diagnostic{}
	seen := map[skills.Diagnostic]bool{}
	for _, d := range diagnostics {
		if !seen[d] {
			seen[d] = true
			unique = append(unique, d)
		}
	}
	slices.SortStableFunc(unique, order)
	return unique
}
