package inspect

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/skills/skills"
	"github.com/skills/skills/inspect/internal/place"
	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/discover"
	"github.com/skills/skills/internal/skillfile"
	"github.com/skills/skills/internal/text"
	"github.com/skills/skills/internal/tree"
)

// An Explanation is all that bears on one name.
type Explanation struct {
	Name string `json:"name"` // as asked, without a slash
	// Skill is the one that the name means, or will once it is loaded. It is nil if there is none.
	Skill *Status `json:"skill"`
	// Agent is the agent of that name, if there is one.
	Agent *skills.Agent `json:"agent,omitempty"`
	// Plugin is the plugin of that name, or the one that Skill or Agent belongs to.
	Plugin *Plugin `json:"plugin,omitempty"`
	// Origin says how Skill comes to be there, if it does not lie where one would look first.
	Origin string `json:"origin,omitempty"`
	// Reasons say why the model or the user does not get all of Skill or, if that is nil, why each
	// file that may have been meant does not load.
	Reasons []Reason `json:"reasons"`
	// Others are the files that also ask for the name, each with why it does not have it: those that
	// are shadowed, misplaced, or loaded under another name.
	Others []Reason `json:"others"`
	// Diagnostics are those of Skill's file, with the rules of [Lint], of settings that name it, and of Agent and Plugin.
	Diagnostics []skills.Diagnostic `json:"diagnostics"`
	Candidates  []string            `json:"candidates"` // what may have been meant, if Skill is nil
	// Partial says that the project was too large to look through to its end.
	Partial bool `json:"partial"`
}

// Explain says which file a name means, which others want it, and why the model or the user does not
// see it. It looks through a bounded part of the project and of the user's folders for skills that are
// nested or misplaced. A name that means nothing is an answer too: Explain fails only if the name is
// empty or ctx is done.
func Explain(ctx context.Context, catalog *skills.Catalog, lister skills.Lister, name string) (*Explanation, error) {
	name = norm.NFC.String(strings.TrimPrefix(strings.TrimSpace(name), "/"))
	if name == "" {
		return nil, &skills.Error{Code: skills.ErrRequest, Message: "the name to explain is empty"}
	}
	s, err := newSurvey(ctx, catalog, everywhere)
	if err != nil {
		return nil, err
	}
	e := &Explanation{
		Name:        name,
		Reasons:     []Reason{},
		Others:      []Reason{},
		Diagnostics: []skills.Diagnostic{},
		Candidates:  []string{},
		Partial:     s.cutOff,
	}
	skill, err := catalog.Lookup(name)
	if err != nil {
		skill, _ = s.touched.Lookup(name)
	}
	others := slices.Concat(s.rivals(name, skill), s.unloaded(name, skill == nil))
	if skill == nil {
		e.Reasons = append(e.Reasons, others...)
		e.Candidates = s.candidates(name)
	} else {
		e.Others = append(e.Others, others...)
		e.describe(s, lister, skill)
	}
	parts, err := s.readParts()
	if err != nil {
		return nil, err
	}
	e.addParts(s, parts)
	if !e.Found() && len(e.Reasons) == 0 {
		e.Reasons = append(e.Reasons, s.absentPlugins(name)...)
	}
	return e, nil
}

// Found reports whether the name means a skill, an agent or a plugin.
func (e *Explanation) Found() bool { return e.Skill != nil || e.Agent != nil || e.Plugin != nil }

func (e *Explanation) addParts(s *survey, parts *parts) {
	e.Agent = parts.agent(e.Name)
	switch {
	case e.Skill != nil && e.Skill.Scope == skills.ScopePlugin:
		e.Plugin = parts.plugin(e.Skill.Name)
	case e.Agent != nil && e.Agent.Scope == skills.ScopePlugin, !strings.Contains(e.Name, ":"):
		e.Plugin = parts.plugin(e.Name)
	}
	if e.Skill == nil && e.Found() { // nothing is missing, so there is nothing to give reasons for
		e.Others, e.Reasons = e.Reasons, e.Others
		e.Candidates = []string{}
	}
	diagnostics := parts.diagnostics
	if e.Skill == nil { // then the faults of a plugin's skills and hooks are asked about too
		diagnostics = slices.Concat(s.diagnostics, diagnostics)
	}
	for _, d := range diagnostics {
		aboutAgent := e.Agent != nil && d.Path == e.Agent.Path
		aboutPlugin := e.Plugin != nil && e.Plugin.isSubjectOf(d)
		if aboutAgent || aboutPlugin {
			e.Diagnostics = append(e.Diagnostics, d)
		}
	}
	e.Diagnostics = sorted(e.Diagnostics, bySeverity)
}

func (e *Explanation) describe(s *survey, lister skills.Lister, skill *skills.Skill) {
	listing := lister.List(s.catalog)
	var entry skills.Entry
	for _, listed := range listing.Entries {
		if listed.Skill.ID() == skill.ID() {
			entry = listed
		}
	}
	status := s.status(skill, entry, s.trusts(s.roots.Top))
	e.Skill = &status
	e.Origin = s.origin(skill)
	if s.catalog.ByID(skill.ID()) == nil {
		status.Model, status.User = false, false
		e.Reasons = append(e.Reasons, s.notLoaded(skill))
	}
	e.Reasons = append(e.Reasons, s.reasons(skill)...)
	if omitted := entry.Skill == nil && status.Model; entry.Dropped || omitted {
		message := fmt.Sprintf("it is listed by name alone: its description needs %d characters, and %d of the budget of %d are left",
			entry.FullCost-entry.Cost, max(listing.Budget-listing.Cost, 0), listing.Budget)
		if omitted {
			message = "it is left out of the listing to keep that within its budget, so the model must search for it"
		}
		r := skills.Restriction{Cause: CauseBudget, Path: skill.Path(), Message: message}
		fix := s.fit(s.catalog, lister, listing).Message + "; or set other skills to name-only or off under skillOverrides"
		e.Reasons = append(e.Reasons, reasonOf(skill, r, fix))
	}
	var diagnostics []skills.Diagnostic
	for _, d := range s.diagnostics {
		namesIt := d.Name == skill.Name() || slices.Contains(skill.Aliases(), d.Name)
		bearsOnAny := d.Code == diag.CodeBadSettings && d.Name == ""
		if d.Path == skill.Path() || namesIt || bearsOnAny {
			diagnostics = append(diagnostics, d)
		}
	}
	e.Diagnostics = s.lint(diagnostics, skill)
}

// origin explains a skill that comes from another checkout, or from an unusual place in its plugin.
func (s *survey) origin(skill *skills.Skill) string {
	if !s.roots.Main.IsZero() && skill.Scope() == skills.ScopeProject {
		if slices.ContainsFunc(s.folders, func(name string) bool {
			rel, ok := place.Below(s.roots.Main.Child(name).String(), skill.Path())
			return ok && !strings.HasPrefix(rel, "worktrees/")
		}) {
			return fmt.Sprintf("It comes from the main checkout, %s, because this worktree has no such folder.", s.roots.Main)
		}
	}
	for _, p := range s.plugins {
		rel, ok := place.Below(p.Root.String(), skill.Path())
		inSkills := strings.HasPrefix(rel, "skills/") && (strings.Count(rel, "/") == 2 || s.OpenLayout)
		isDefault := inSkills || place.IsSkillFile(rel) || strings.HasPrefix(rel, "commands/")
		if ok && !isDefault && strings.HasPrefix(skill.Name(), p.Name+":") {
			return fmt.Sprintf("The manifest or the marketplace entry of the plugin %s adds it.", p.Name)
		}
	}
	return ""
}

// absentPlugins gives what the load said about the plugin that a name is from. A name without
// a prefix may be from any plugin whose files are not here to look through.
func (s *survey) absentPlugins(name string) []Reason {
	var reasons []Reason
	prefix, _, qualified := strings.Cut(name, ":")
	for _, d := range s.diagnostics {
		isLoaded := slices.ContainsFunc(s.plugins, func(p discover.Plugin) bool { return p.Name == d.Name })
		switch r := fromDiagnostic(name, d); {
		case d.Name == prefix && (d.Code == diag.CodeBadPlugin || d.Code == diag.CodeSkipped):
			reasons = append(reasons, r)
		case d.Name != "" && d.Code == diag.CodeBadPlugin && !qualified && !isLoaded:
			r.Message += ", and may be the one that has it"
			reasons = append(reasons, r)
		}
	}
	return reasons
}

// rivals are the loaded and nested skills that ask for name, or for the name of winner, and are not winner.
func (s *survey) rivals(name string, winner *skills.Skill) []Reason {
	wants := func(skill *skills.Skill) bool {
		return (winner == nil || skill.ID() != winner.ID()) &&
			(skill.Name() == name || strings.HasSuffix(skill.Name(), ":"+name) || slices.Contains(skill.Aliases(), name))
	}
	var reasons []Reason
	for _, skill := range s.touched.Shadowed() {
		if wants(skill) || winner != nil && skill.Name() == winner.Name() {
			reasons = append(reasons, shadowed(skill))
		}
	}
	for _, skill := range s.touched.Skills() {
		switch {
		case !wants(skill):
		case s.catalog.ByID(skill.ID()) == nil:
			r := s.notLoaded(skill)
			r.Message += ", and is then named " + skill.Name()
			reasons = append(reasons, r)
		default:
			message := fmt.Sprintf("this %s is named %s", kind(skill), skill.Name())
			r := skills.Restriction{Cause: CauseShadowed, Path: skill.Path(), Message: message}
			reasons = append(reasons, reasonOf(skill, r, "call it by that name"))
		}
	}
	return reasons
}

// unloaded explains the files and folders that may have been meant by name and give no skill. If
// the name is unknown, that takes in the files that have no name yet.
func (s *survey) unloaded(name string, unknown bool) []Reason {
	var reasons []Reason
	covers := func(shown string) bool {
		return slices.ContainsFunc(reasons, func(r Reason) bool { _, ok := place.Below(shown, r.Path); return ok })
	}
	for _, file := range s.strays {
		_, steps, inConfig := s.allFolders.ConfigOf(file)
		inFolderOfName := inConfig && len(steps) > 2 && steps[1] == name
		if own := s.strayName(file); s.answersTo(name, own, file) || unknown && (own == place.Unnamed || inFolderOfName) {
			reasons = append(reasons, s.diagnose(file).Reason)
		}
	}
	loaded := map[string]bool{}
	for _, skill := range slices.Concat(s.touched.Skills(), s.touched.Shadowed()) {
		loaded[tree.Slash(skill.Path())], loaded[tree.Slash(skill.Dir())] = true, true
	}
	for _, d := range s.diagnostics {
		shown := tree.Slash(d.Path)
		isAlias := d.Code == diag.CodeDuplicate && d.Name == name && !unknown
		leavesOut := d.Code == diag.CodeMisplaced || slices.Contains(s.problems, d)
		if isAlias || loaded[shown] || !leavesOut || covers(shown) {
			continue
		}
		own := path.Base(shown)
		if folder := path.Base(path.Dir(shown)); place.IsSkillFile(own) || d.Code == diag.CodeMisplaced && !place.IsSkillsLike(folder) {
			own = folder
		} else if place.IsMarkdown(own) {
			own = place.Stem(own)
		}
		if s.answersTo(name, norm.NFC.String(own), tree.Path{}) {
			reasons = append(reasons, fromDiagnostic(name, d))
		}
	}
	for _, config := range s.configs() {
		dir := config.Child("skills/" + name)
		if !place.IsPlainName(name) || loaded[tree.Slash(dir.String())] || covers(dir.String()) {
			continue
		}
		if dir.IsDir(s.ctx) && !place.HasSkillFile(s.ctx, dir) && !place.IsPlugin(s.ctx, dir) {
			fix := "put the skill's text in " + dir.Child(skillfile.FileName).String()
			reasons = append(reasons, blocked(name, CauseMisplaced, dir.String(), "the folder has no "+skillfile.FileName, fix))
		}
	}
	return reasons
}

// configs are the user's and the project's config folders.
func (s site) configs() []tree.Path {
	var configs []tree.Path
	if !s.Personal.IsZero() {
		configs = append(configs, s.Personal)
	}
	for _, dir := range s.roots.Dirs {
		for _, name := range s.folders {
			configs = append(configs, dir.Child(name))
		}
	}
	return configs
}

// candidates are names near one that means nothing: of a skill that is here, loaded or not.
func (s *survey) candidates(name string) []string {
	var names []string
	candidates := []string{}
	for _, skill := range s.touched.Skills() {
		names = append(names, skill.Name())
		if strings.HasSuffix(skill.Name(), ":"+name) {
			candidates = append(candidates, skill.Name())
		}
	}
	for _, file := range s.strays {
		if other := s.strayName(file); other != place.Unnamed && !strings.EqualFold(other, name) {
			names = append(names, other)
		}
	}
	if near := text.Nearest(name, names); near != "" && len(candidates) == 0 {
		candidates = append(candidates, near)
	}
	return candidates
}
