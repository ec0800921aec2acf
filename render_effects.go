package skills

import (
	"strings"

	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/skillfile"
)

// describe sets what the invocation asks of the host, and returns the powers of the skill, whose file holds data.
func (r *rendering) describe(data []byte) (Powers, error) {
	s := r.skill
	fields := s.file.Fields()
	inv := &Invocation{Skill: s, Name: s.name, Args: strings.TrimSpace(r.Args), Variants: r.variants()}
	r.inv = inv
	trust, err := r.trust(r.ctx, s, data)
	if err != nil {
		return 0, err
	}
	r.reportIgnoredKeys(trust)
	powers := trust &^ r.withheld(s)
	if r.keepsRestrictions() {
		inv.DisallowedTools = s.fillRules(fields.DisallowedTools)
	}
	inv.Model, inv.Effort = fields.Model, Effort(fields.Effort)
	if fields.Fork && !r.inline {
		err = r.fork(trust)
	}
	if powers&PowerModel == 0 {
		inv.Model, inv.Effort = "", ""
	}
	if powers&PowerGrants != 0 {
		inv.AllowedTools = s.fillRules(fields.AllowedTools)
	}
	if powers&PowerHooks != 0 && fields.HasHooks {
		inv.Hooks = s.Frontmatter().Hooks
		r.hooks = s.hookOwner().parse(inv.Hooks, s.file.FrontLine, &r.problems)
	}
	return powers, err
}

func (r *rendering) variants() []string {
	return names(r.skill.catalog.index.variants[r.skill], func(variant *Skill) bool {
		return variant.ModelInvocable() || r.Caller == CallerUser && variant.UserInvocable()
	})
}

// keepsRestrictions reports whether the skill's disallowed-tools applies. It needs no trust, except
// in a project's own folders, where Claude Code documents that it waits for that.
func (r *rendering) keepsRestrictions() bool {
	return r.Trust != nil || r.skill.Trusted() || !r.skill.origin.InProject()
}

// agentName is the agent that a skill with these powers forks into. Without any it can only choose one that restricts it.
func (r *rendering) agentName(trust Powers) string {
	name := r.skill.file.Fields().Agent
	if trust == 0 && !skillfile.IsBuiltinAgent(name) {
		return skillfile.DefaultAgent
	}
	return name
}

// reportIgnoredKeys names, in one warning, the keys that have no effect for lack of trust.
func (r *rendering) reportIgnoredKeys(trust Powers) {
	if trust == AllPowers {
		return
	}
	fields := r.skill.file.Fields()
	var ignored []string
	note := func(key string, declared, applies bool) {
		if declared && !applies {
			ignored = append(ignored, key)
		}
	}
	note("allowed-tools", len(fields.AllowedTools) > 0, trust&PowerGrants != 0)
	note("disallowed-tools", len(fields.DisallowedTools) > 0, r.keepsRestrictions())
	note("model", fields.Model != "", trust&PowerModel != 0)
	note("effort", fields.Effort != "", trust&PowerModel != 0)
	note("agent", fields.Fork && !r.inline, r.agentName(trust) == fields.Agent)
	note("hooks", fields.HasHooks, trust&PowerHooks != 0)
	if ignored != nil {
		warning := r.problems.Add(diag.Warning, diag.CodeIgnoredKey, r.skill.Path(), r.skill.file.FrontLine,
			"the skill lacks the trust for these keys, so they have no effect: %s", strings.Join(ignored, ", "))
		warning.Untrusted = true
	}
}

func reportBadHooks(declared any, path string, line int, problems *diag.List) {
	owner := hookOwner{source: HookSource{Kind: HookOfAgent, Path: path}}
	owner.parse(declared, line, problems)
}
