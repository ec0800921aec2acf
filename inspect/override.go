package inspect

import (
	"context"
	"fmt"
	"slices"

	"github.com/skills/skills"
)

// An OverrideResult is what came of [SetOverride].
type OverrideResult struct {
	Name      string          `json:"name"` // the skill's own, if an alias was given
	Requested skills.Override `json:"requested"`
	State     skills.Override `json:"state"` // in force afterwards
	Path      string          `json:"path"`  // the file that was written; empty for a plugin's skill
	// Effective says that the skill is now as visible as Requested asks. If not, Reasons say why.
	Effective bool     `json:"effective"`
	Reasons   []Reason `json:"reasons"`
}

// SetOverride writes a skill's state with [skills.Loader.SetOverride], loads the settings again and
// reports what is in force. A session sees the change at its next refresh.
//
// The name may be an alias, or that of a nested skill that is not loaded yet. One that means no
// skill fails with [skills.ErrUnknown]. Nothing is written for a plugin's skill, which has no state.
func SetOverride(ctx context.Context, catalog *skills.Catalog, name string, state skills.Override) (*OverrideResult, error) {
	states := []skills.Override{skills.OverrideOn, skills.OverrideNameOnly, skills.OverrideUserOnly, skills.OverrideOff}
	if !slices.Contains(states, state) {
		return nil, &skills.Error{Code: skills.ErrRequest, Message: fmt.Sprintf("%q is not a state: use one of %v", state, states)}
	}
	skill, err := catalog.Lookup(name)
	if err != nil {
		around, err := newSurvey(ctx, catalog, nearby)
		if err != nil {
			return nil, err
		}
		catalog = around.touched
		if skill, err = catalog.Lookup(name); err != nil {
			return nil, err
		}
	}
	result := &OverrideResult{Name: skill.Name(), Requested: state}
	if skill.Scope() != skills.ScopePlugin {
		if result.Path, err = catalog.Loader().SetOverride(ctx, skill.Name(), state); err != nil {
			return nil, err
		}
		if catalog, err = catalog.Refresh(ctx); err != nil {
			return nil, err
		}
		if skill, err = catalog.Lookup(skill.Name()); err != nil {
			return nil, err
		}
	}
	result.State, _ = skill.Override()
	result.Reasons = newSite(ctx, catalog).obstacles(skill, state)
	result.Effective = len(result.Reasons) == 0
	return result, nil
}

// obstacles are what keeps a skill from being as visible as wanted, once that has been written.
func (s site) obstacles(skill *skills.Skill, wanted skills.Override) []Reason {
	reasons := []Reason{}
	if state, origin := skill.Override(); state != wanted {
		r := skills.Restriction{Cause: skills.CauseOverride, Path: origin}
		r.Message = fmt.Sprintf("skillOverrides sets it to %q there, which outranks the local settings", state)
		fix := s.fixFor(skill, r)
		switch {
		case skill.Scope() == skills.ScopePlugin:
			r.Path = skill.Path()
			r.Message = "skillOverrides does not apply to a plugin's skills"
			fix = "turn the plugin off under enabledPlugins, " +
				"or keep the skill from the model with Skill(" + skill.Name() + ") under permissions.deny"
		case !s.outranksLocal(origin):
			r.Cause = CauseUntrusted
			r.Message = fmt.Sprintf("skillOverrides sets it to %q there, and a project that is not trusted cannot loosen that", state)
			fix = "change it in that file, or trust the project (skillctl: --trust)"
		}
		reasons = append(reasons, reasonOf(skill, r, fix))
	}
	forModel := wanted == skills.OverrideOn || wanted == skills.OverrideNameOnly
	for _, r := range skill.Restrictions() {
		// paths only delays a skill, and a skill that is for the model alone is as "on" as it can be.
		stops := r.Model && forModel || r.User && wanted == skills.OverrideUserOnly
		if stops && r.Cause != skills.CauseOverride && r.Cause != skills.CausePaths {
			r.Message += ", which no state lifts"
			reasons = append(reasons, reasonOf(skill, r, s.fixFor(skill, r)))
		}
	}
	return reasons
}

// String returns the result for a terminal.
func (r *OverrideResult) String() string {
	var p page
	switch {
	case r.Effective:
		p.line("%s is now %s.", r.Name, r.State)
	case r.State == r.Requested:
		p.line("%s is now %s, but that does not take effect.", r.Name, r.State)
	default:
		p.line("%s is %s, not %s.", r.Name, r.State, r.Requested)
	}
	if r.Path == "" {
		p.line("Nothing was written.")
	} else {
		p.line("Wrote %s to %s.", r.Requested, r.Path)
	}
	p.reasons(r.Reasons, false)
	return p.String()
}
