package inspect

import (
	"fmt"
	"slices"
	"strings"

	"github.com/skills/skills"
	"github.com/skills/skills/inspect/internal/content"
	"github.com/skills/skills/internal/discover"
	"github.com/skills/skills/internal/settings"
	"github.com/skills/skills/internal/skillfile"
)

// The causes of a [Reason], beside those of package skills.
const (
	CauseBudget    skills.Cause = "budget"     // its description does not fit in the listing
	CauseShadowed  skills.Cause = "shadowed"   // another skill has its name
	CauseUntrusted skills.Cause = "untrusted"  // its source is not trusted
	CauseNotLoaded skills.Cause = "not-loaded" // it is nested, and no file near it has been touched
	CauseMisplaced skills.Cause = "misplaced"  // its file is where no load looks
	CauseSkipped   skills.Cause = "skipped"    // the load left out its folder or plugin
)

// A Reason is one thing that keeps a skill from the model or the user, and what to do about it.
// If it stops neither, the skill can be invoked but is not all that its author wrote.
type Reason struct {
	Name string `json:"name"` // of the skill
	skills.Restriction
	Fix string `json:"fix"`
}

const (
	trustFix     = "read the skill, then trust its directory (skillctl: --trust)"
	outrankedFix = "no file of yours can undo that: ask whoever runs the host or manages its settings"
)

// blocked is a reason that stops both the model and the user.
func blocked(name string, why skills.Cause, path, problem, fix string) Reason {
	r := skills.Restriction{Cause: why, Model: true, User: true, Path: path, Message: problem}
	return Reason{Name: name, Restriction: r, Fix: fix}
}

func reasonOf(skill *skills.Skill, r skills.Restriction, fix string) Reason {
	return Reason{Name: skill.Name(), Restriction: r, Fix: fix}
}

// reasons are those of a skill that has its name, the budget aside.
func (s *survey) reasons(skill *skills.Skill) []Reason {
	var all []Reason
	for _, r := range skill.Restrictions() {
		all = append(all, reasonOf(skill, r, s.fixFor(skill, r)))
	}
	if state, origin := skill.Override(); state == skills.OverrideNameOnly {
		const message = `skillOverrides sets it to "name-only", so it is listed without its description`
		r := skills.Restriction{Cause: skills.CauseOverride, Path: origin, Message: message}
		all = append(all, reasonOf(skill, r, s.fixFor(skill, r)))
	}
	all = append(all, s.withheld(skill)...)
	exempt := skill.Scope() == skills.ScopeManaged || skill.Scope() == skills.ScopeBundled
	commandsOff := s.found.Policy.DisableShell.Value && !exempt
	if content.IsBroken(skill) || skill.Trusted() && !commandsOff {
		return all
	}
	body, _ := skill.Body(s.ctx) // a failure is among the skill's diagnostics
	commands := body.Commands()
	if commandsOff && len(commands) > 0 {
		const message = "disableSkillShellExecution is set, so a note stands in for the output of its commands"
		r := skills.Restriction{Cause: skills.CauseSetting, Path: skill.Path(), Line: commands[0].Line, Message: message}
		all = append(all, reasonOf(skill, r, "remove disableSkillShellExecution from the settings"))
		commands = nil
	}
	if r, ok := s.withoutTrust(skill, commands, content.FileMentions(body)); ok {
		all = append(all, reasonOf(skill, r, trustFix))
	}
	return all
}

// withheld gives the settings that take a skill's hooks or grants away.
func (s *survey) withheld(skill *skills.Skill) []Reason {
	var all []Reason
	check := func(name string, setting settings.Setting[bool], key string) {
		if !setting.Value || content.KeyLine(skill.Frontmatter(), key) == 0 {
			return
		}
		fix := "remove it from that file"
		if s.outranksLocal(setting.Path) {
			fix = outrankedFix
		}
		message := name + " is set, so there is no effect from " + key
		all = append(all, reasonOf(skill, skills.Restriction{Cause: skills.CauseSetting, Path: setting.Path, Message: message}, fix))
	}
	policy := s.found.Policy
	managed := skill.Scope() == skills.ScopeManaged
	if !managed || s.outranksLocal(policy.DisableHooks.Path) {
		check("disableAllHooks", policy.DisableHooks, "hooks")
	}
	if !managed {
		check("allowManagedHooksOnly", policy.ManagedHooksOnly, "hooks")
		check("allowManagedPermissionRulesOnly", policy.ManagedRulesOnly, "allowed-tools")
	}
	return all
}

// withoutTrust says what an untrusted skill loses, if anything.
func (s *survey) withoutTrust(skill *skills.Skill, commands, mentions []skills.Span) (r skills.Restriction, ok bool) {
	r = skills.Restriction{Cause: CauseUntrusted, Path: skill.Path()}
	front := skill.Frontmatter()
	var idle, losses []string
	note := func(key string, lost bool) {
		if lost {
			idle = append(idle, key)
			r.Line = content.KeyLine(front, key)
		}
	}
	note("allowed-tools", len(front.AllowedTools) > 0)
	note("disallowed-tools", len(front.DisallowedTools) > 0 && s.isInProject(skill))
	note("model", front.Model != "")
	note("effort", front.Effort != "")
	note("agent", front.Fork && !skillfile.IsBuiltinAgent(front.Agent))
	note("hooks", front.Hooks != nil)
	if len(mentions) > 0 {
		idle = append(idle, "@"+mentions[0].Text)
		r.Line = mentions[0].Line
	}
	if len(commands) > 0 {
		r.Model, r.User = true, true
		r.Line = commands[0].Line
		losses = append(losses, "invoking it fails, because it runs "+plural(len(commands), "command"))
	}
	if len(idle) > 0 {
		losses = append(losses, "there is no effect from "+strings.Join(idle, ", "))
	}
	r.Message = "it is not trusted, so " + strings.Join(losses, ", and ")
	return r, !skill.Trusted() && len(losses) > 0
}

// isInProject reports a skill of the project's own folders, whose restrictions wait for trust too.
func (s *survey) isInProject(skill *skills.Skill) bool {
	return slices.ContainsFunc(discover.Of(s.touched).Collections(), func(c *discover.Collection) bool {
		return c.InProject() && strings.HasPrefix(skill.ID(), c.ID+"/")
	})
}

func (s site) fixFor(skill *skills.Skill, r skills.Restriction) string {
	isSetting := r.Cause == skills.CauseOverride || r.Cause == skills.CauseDenied || r.Cause == skills.CauseSetting
	fix := ""
	switch {
	case r.Cause == skills.CauseSetting && s.Settings.DisableBundled:
		return "unset CLAUDE_CODE_DISABLE_BUNDLED_SKILLS, or change the host's settings"
	case isSetting && s.outranksLocal(r.Path):
		return outrankedFix
	case r.Cause == skills.CauseSetting:
		return "remove disableBundledSkills from that file"
	case r.Cause == skills.CauseOverride:
		return `set the skill to "on" under skillOverrides in that file`
	case r.Cause == skills.CauseDenied:
		return "remove the rule from permissions.deny in that file"
	case r.Cause == skills.CauseBroken:
		return "mend or remove the file: until then it keeps the name from any other skill"
	case r.Cause == skills.CausePaths:
		fix = "to list it from the start, remove paths"
	case r.Model && r.Path != skill.Path():
		fix = "to let the model call it, set policy." + skillfile.KeyImplicit + " to true in that file"
	case r.Model:
		fix = "to let the model call it, remove disable-model-invocation or set it to false"
	default:
		fix = "to let the user type it, remove user-invocable or set it to true"
	}
	switch skill.Scope() {
	case skills.ScopeBundled, skills.ScopePlugin:
		fix += ", in a copy among your own skills"
	case skills.ScopeManaged:
		fix += "; only an administrator can"
	}
	return fix
}

// shadowed is the reason of a skill that has lost its name.
func shadowed(skill *skills.Skill) Reason {
	winner := skill.ShadowedBy()
	if winner == nil {
		return blocked(skill.Name(), CauseShadowed, skill.Path(), "the first part of its name belongs to a plugin", "rename its folder")
	}
	problem := fmt.Sprintf("this %s is shadowed by the %s at %s", kind(skill), kind(winner), winner.Path())
	if skill.Scope() == skills.ScopeBundled {
		return blocked(skill.Name(), CauseShadowed, skill.Path(), problem, "to use the bundled one too, rename the other")
	}
	return blocked(skill.Name(), CauseShadowed, skill.Path(), problem, "rename or remove one of the two")
}

func kind(skill *skills.Skill) string {
	if skill.IsCommandFile() {
		return string(skill.Scope()) + " command"
	}
	return string(skill.Scope()) + " skill"
}

// notLoaded is the reason of a nested skill that waits for a touch.
func (s site) notLoaded(skill *skills.Skill) Reason {
	dir := "its directory"
	if file := s.locate(skill.Path()); !file.IsZero() {
		if config, _, ok := s.folders.ConfigOf(file); ok {
			dir = s.folders.Owner(config).String()
		}
	}
	problem := "it is not loaded yet: a nested skill loads once the agent reads or edits a file under " + dir
	own := s.Work.Child(s.folders[0] + "/skills")
	fix := "to have it from the start, start the agent in that directory, or move the skill to " + own.String()
	return blocked(skill.Name(), CauseNotLoaded, skill.Path(), problem, fix)
}
