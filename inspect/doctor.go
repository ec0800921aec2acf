package inspect

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/skills/skills"
	"github.com/skills/skills/inspect/internal/place"
	"github.com/skills/skills/inspect/internal/rules"
	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/discover"
	"github.com/skills/skills/internal/skillfile"
	"github.com/skills/skills/internal/tree"
)

// A Report is the state of a catalog and of its listing. Costs are in characters.
type Report struct {
	// OK says that the listing fits and that no diagnostic is an error or a warning. Finding no skill
	// but the bundled ones is a warning.
	OK       bool           `json:"ok"`
	Budget   int            `json:"budget"`   // or skills.NoBudget
	Cost     int            `json:"cost"`     // of the listing as the model gets it
	FullCost int            `json:"fullCost"` // with no description dropped
	Dropped  []string       `json:"dropped"`  // the skills whose descriptions did not fit
	Fit      *Fit           `json:"fit"`      // nil if the listing fits
	Skills   []Status       `json:"skills"`   // as from [Statuses]
	Plugins  []Plugin       `json:"plugins,omitempty"`
	Hooks    []skills.Hook  `json:"hooks,omitempty"`  // those of the settings, without their Fields
	Agents   []skills.Agent `json:"agents,omitempty"` // those outside the plugins
	// Reasons say which skills are hidden, shadowed, not loaded yet or held back by a lack of trust.
	// Much of that is meant, so it does not count against OK.
	Reasons []Reason `json:"reasons"`
	// Diagnostics are those of the load and of [Lint], the skills in places that no load looks at, and
	// the parts that this library does not run. The worst come first.
	// Lint's warnings about a skill's commands, hooks, names and files are notes here.
	Diagnostics []skills.Diagnostic `json:"diagnostics"`
}

// Doctor reports on a catalog as lister would list it. It reads each skill's body, and looks through
// a bounded part of the project for skills that are nested or misplaced. It fails only if ctx is done.
func Doctor(ctx context.Context, catalog *skills.Catalog, lister skills.Lister) (*Report, error) {
	s, err := newSurvey(ctx, catalog, nearby)
	if err != nil {
		return nil, err
	}
	parts, err := s.readParts()
	if err != nil {
		return nil, err
	}
	listing := lister.List(catalog)
	inPlugin := func(a skills.Agent) bool { return a.Scope == skills.ScopePlugin }
	r := &Report{
		Budget:   listing.Budget,
		Cost:     listing.Cost,
		FullCost: listing.FullCost,
		Dropped:  append([]string{}, listing.Dropped()...),
		Fit:      s.fit(catalog, lister, listing),
		Skills:   s.menu(catalog, listing),
		Plugins:  parts.plugins,
		Hooks:    parts.settingsHooks,
		Agents:   slices.DeleteFunc(parts.agents, inPlugin),
		Reasons:  s.allReasons(),
	}
	beyondLint := slices.Concat(s.withMisplaced(), s.emptiness(), parts.diagnostics)
	r.Diagnostics = s.lint(beyondLint, slices.Concat(catalog.Skills(), s.nested)...)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	for i, d := range r.Diagnostics {
		if rules.IsAdvice(d.Code) {
			r.Diagnostics[i].Severity = skills.SeverityInfo
		}
	}
	r.Diagnostics = sorted(r.Diagnostics, bySeverity)
	r.OK = r.Fit == nil && count(r.Diagnostics, skills.SeverityInfo) == len(r.Diagnostics)
	return r, nil
}

// isSampleFolder reports a folder whose skills are a project's test data, or someone else's.
func isSampleFolder(name string) bool {
	samples := []string{"testdata", "fixtures", "__fixtures__", "test", "tests", "__tests__", "examples", "vendor", "third_party"}
	return slices.Contains(samples, name)
}

// unreadSkills counts the project's skill files that do not load, other than samples.
func (s *survey) unreadSkills() int {
	unread := 0
	for _, file := range s.strays {
		rel, inProject := place.Below(s.roots.Top.Shown(), file.String())
		isSample := slices.ContainsFunc(strings.Split(path.Dir(path.Dir(rel)), "/"), isSampleFolder)
		if inProject && place.IsSkillFile(file.Base()) && !isSample {
			unread++
		}
	}
	return unread
}

// emptiness keeps a report on nothing, or on none of the skills that are in plain sight, from reading as health.
func (s *survey) emptiness() []skills.Diagnostic {
	own := slices.DeleteFunc(s.touched.Skills(), func(skill *skills.Skill) bool { return skill.Scope() == skills.ScopeBundled })
	projectLoads := slices.ContainsFunc(own, func(skill *skills.Skill) bool {
		_, ok := place.Below(s.roots.Top.Shown(), skill.Path())
		return ok
	})
	// A host's sources are what is asked about, whatever else lies in the project.
	hasSources := slices.ContainsFunc(s.Sources, func(source discover.Source) bool { return source.Scope != discover.ScopeBundled })
	unread := s.unreadSkills()
	files := plural(unread, skillfile.FileName+" file")
	const from = "to check a repository's own layout, run skillctl doctor --from DIR"
	var message string
	switch {
	case len(own) == 0 && unread == 0 && len(s.plugins) == 0:
		message = fmt.Sprintf("no skill was found, so nothing was checked: add one at %s/skills/<name>/%s",
			s.folders[0], skillfile.FileName)
	case len(own) == 0 && unread > 0:
		message = fmt.Sprintf("no skill loads here, though the project has %s: %s", files, from)
	case unread > 0 && !projectLoads && !hasSources:
		message = fmt.Sprintf("no skill of this project loads, though it has %s: %s", files, from)
	default:
		return nil
	}
	return []skills.Diagnostic{{
		Path:     cmp.Or(s.Work.Shown(), "."),
		Severity: skills.SeverityWarning,
		Code:     rules.CodeNoSkills,
		Message:  message,
	}}
}

func (s *survey) allReasons() []Reason {
	reasons := []Reason{}
	for _, skill := range s.catalog.Skills() {
		for _, r := range s.reasons(skill) {
			// What a host ships for the user alone is nobody's mistake.
			if skill.Scope() != skills.ScopeBundled || r.Cause != skills.CauseFrontmatter {
				reasons = append(reasons, r)
			}
		}
	}
	for _, skill := range s.catalog.Shadowed() {
		reasons = append(reasons, shadowed(skill))
	}
	for _, skill := range s.nested {
		reasons = append(reasons, s.notLoaded(skill))
	}
	// The least likely to be meant come first.
	order := []skills.Cause{
		skills.CauseBroken, CauseShadowed, skills.CauseOverride, skills.CauseDenied, skills.CauseSetting,
		CauseNotLoaded, skills.CauseFrontmatter, skills.CausePaths, CauseUntrusted,
	}
	slices.SortStableFunc(reasons, func(a, b Reason) int {
		return cmp.Or(slices.Index(order, a.Cause)-slices.Index(order, b.Cause), cmp.Compare(a.Fix, b.Fix))
	})
	return reasons
}

// withMisplaced returns the diagnostics of the load, and the files that were probably meant to load and do not.
func (s *survey) withMisplaced() []skills.Diagnostic {
	found := map[string]skills.Diagnostic{}
	for _, file := range s.strays {
		stray := s.diagnose(file)
		_, _, inConfig := s.allFolders.ConfigOf(file)
		_, err := s.touched.Lookup(stray.Name)
		isCopy := err == nil && !inConfig // for another tool, since a skill of that name loads
		if stray.severity == "" || isCopy {
			continue
		}
		found[tree.Slash(file.String())] = skills.Diagnostic{
			Path:     file.String(),
			Severity: stray.severity,
			Code:     diag.CodeMisplaced,
			Message:  stray.Message + ": " + stray.Fix,
			Fix:      stray.Fix,
		}
	}
	// These name the very folder to move to, where the load may have only <name>.
	diagnostics := slices.DeleteFunc(slices.Clone(s.diagnostics), func(d skills.Diagnostic) bool {
		return d.Code == found[tree.Slash(d.Path)].Code
	})
	for _, d := range found {
		diagnostics = append(diagnostics, d)
	}
	return diagnostics
}
