package skills

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/permission"
	"github.com/skills/skills/internal/settings"
	"github.com/skills/skills/internal/skillfile"
	"github.com/skills/skills/internal/text"
)

// An Override is a skill's state in the skillOverrides setting. It never lifts a restriction in
// the frontmatter, and does not apply to a plugin's skills.
type Override string

// The states, from the most to the least visible.
const (
	OverrideOn       Override = "on"
	OverrideNameOnly Override = "name-only"           // listed without its description
	OverrideUserOnly Override = "user-invocable-only" // hidden from the model
	OverrideOff      Override = "off"                 // hidden from the model and the user
)

func (o Override) validate() error {
	if !slices.Contains(settings.States(), string(o)) {
		return newError(ErrRequest, "", "%q is not a state: use one of %s", string(o), strings.Join(settings.States(), ", "))
	}
	return nil
}

// A Cause is the kind of a [Restriction].
type Cause string

// The causes of a restriction.
const (
	CauseBroken      Cause = "broken"      // the file is unreadable or past a limit
	CauseFrontmatter Cause = "frontmatter" // disable-model-invocation or user-invocable
	CauseOverride    Cause = "override"    // skillOverrides
	CauseSetting     Cause = "setting"     // disableBundledSkills
	CauseDenied      Cause = "denied"      // a Skill rule in permissions.deny
	CausePaths       Cause = "paths"       // no touched file has matched yet
)

// A Restriction is one reason why the model or the user cannot invoke a skill.
type Restriction struct {
	Cause   Cause  `json:"cause"`
	Model   bool   `json:"model"` // it stops the model
	User    bool   `json:"user"`  // it stops the user
	Path    string `json:"path"`  // the file to change
	Line    int    `json:"line"`
	Message string `json:"message"`
}

func (x *index) applyPolicy() {
	found := x.catalog.found
	judge := permission.NewJudge(permission.Places{}, permission.Rules{Deny: found.Policy.Deny})
	for i := range x.all {
		s := &x.all[i]
		if len(found.Policy.Overrides) > 0 && s.origin.Plugin.Name == "" {
			s.override = found.Policy.Override(s.name, s.file.Name, x.links[s.file]...)
		}
		if len(found.Policy.Deny) > 0 {
			s.denied = judge.SkillRestriction(permission.Deny, s.ruleNames())
		}
		s.waiting = found.Waits(s.origin, s.file)
	}
}

// idleOverrides finds those that were meant for a loaded skill and miss it.
// One for a skill that is not here at all is usual: it may be meant for another project.
func (c *Catalog) idleOverrides() (notes diag.List) {
	var folded map[string]*Skill
	for _, name := range slices.Sorted(maps.Keys(c.found.Policy.Overrides)) {
		s := c.named(name)
		override := c.found.Policy.Overrides[name]
		if s == nil {
			if folded == nil {
				folded = map[string]*Skill{}
				for _, s := range c.indexed().winners {
					folded[strings.ToLower(s.name)] = s
				}
			}
			s = folded[strings.ToLower(name)]
		}
		switch {
		case s == nil || s.override != nil:
		case s.origin.Plugin.Name != "":
			notes.Add(diag.Warning, diag.CodeIgnoredSetting, override.Path, override.Line,
				"skillOverrides does not apply to %s, which a plugin supplies", s.name).
				About(s.name).WithFix("use enabledPlugins, or deny Skill(%s)", s.name)
		default:
			notes.Add(diag.Warning, diag.CodeIgnoredSetting, override.Path, override.Line,
				"skillOverrides goes by a skill's exact name, so %q has no effect", name).
				About(s.name).WithFix("write %q", s.name)
		}
	}
	return notes
}

// Override returns the skill's state and the settings file that sets it, which is empty if none does.
func (s *Skill) Override() (state Override, path string) {
	s = s.orEmpty()
	if s.override == nil {
		return OverrideOn, ""
	}
	return Override(s.override.Value), s.override.Path
}

func (s *Skill) overridden(states ...Override) bool {
	return s.override != nil && slices.Contains(states, Override(s.override.Value))
}

// doctorSkill is the bundled skill that a user keeps when the rest are off, to find out why they are.
const doctorSkill = "doctor"

func (s *Skill) bundledOff() bool {
	return s.Scope() == ScopeBundled && s.catalog.found.Policy.DisableBundled.Value
}

// ModelInvocable reports whether the model may call the skill now.
func (s *Skill) ModelInvocable() bool {
	s = s.orEmpty()
	return s.file.Broken == nil && !s.waiting && !s.barredFromModel()
}

func (s *Skill) barredFromModel() bool {
	return s.file.UserOnly || s.denied != nil || s.overridden(OverrideUserOnly, OverrideOff) || s.bundledOff()
}

// UserInvocable reports whether the user may type the skill.
func (s *Skill) UserInvocable() bool {
	s = s.orEmpty()
	return s.file.Broken == nil && !s.file.ModelOnly && !s.overridden(OverrideOff) && (!s.bundledOff() || s.name == doctorSkill)
}

// Restrictions returns every reason why the model or the user cannot invoke the skill.
func (s *Skill) Restrictions() []Restriction {
	s = s.orEmpty()
	if s.file.Broken != nil {
		return []Restriction{{Cause: CauseBroken, Model: true, User: true, Path: s.Path(), Message: s.file.Broken.Message}}
	}
	var all []Restriction
	fields := s.Frontmatter()
	if s.bundledOff() {
		r := Restriction{Cause: CauseSetting, Model: true, User: s.name != doctorSkill}
		all = append(all, r.at(s.catalog.found.Policy.DisableBundled.Path, 0, "bundled skills are turned off"))
	}
	if fields.DisableModelInvocation {
		r := Restriction{Cause: CauseFrontmatter, Model: true}
		if policy := s.file.Policy; policy != nil {
			r = r.at(policy.Path, 0, "its policy does not set "+skillfile.KeyImplicit+" to true")
		} else {
			r = r.at(s.Path(), s.keyLine(skillfile.KeyDisableModel), "its frontmatter sets "+skillfile.KeyDisableModel)
		}
		all = append(all, r)
	}
	if !fields.UserInvocable {
		r := Restriction{Cause: CauseFrontmatter, User: true}
		const key = skillfile.KeyUserInvocable
		all = append(all, r.at(s.Path(), s.keyLine(key), "its frontmatter sets "+key+" to false"))
	}
	if s.overridden(OverrideUserOnly, OverrideOff) {
		r := Restriction{Cause: CauseOverride, Model: true, User: s.overridden(OverrideOff)}
		all = append(all, r.at(s.override.Path, s.override.Line, fmt.Sprintf("skillOverrides sets it to %q", s.override.Value)))
	}
	if rule := s.denied; rule != nil {
		r := Restriction{Cause: CauseDenied, Model: true}
		all = append(all, r.at(rule.Origin, rule.Line, "permissions.deny has "+rule.String()))
	}
	if s.waiting {
		r := Restriction{Cause: CausePaths, Model: true}
		message := "it loads once a file that matches " + strings.Join(fields.Paths, ", ") + " is read or edited"
		all = append(all, r.at(s.Path(), s.keyLine(skillfile.KeyPaths), message))
	}
	return all
}

// at adds where a restriction is written, and what stands there.
func (r Restriction) at(path string, line int, message string) Restriction {
	r.Path, r.Line = path, line
	r.Message = message
	return r
}

// keyLine is the line of the last entry with a key, or else the frontmatter's first.
func (s *Skill) keyLine(key string) int {
	line := s.file.FrontLine
	for _, k := range s.file.AllFields().Keys {
		if k.Known == key {
			line = k.Line
		}
	}
	return line
}

// checkCaller says why a caller may not invoke the skill, or returns nil.
func (s *Skill) checkCaller(caller Caller) error {
	user := caller == CallerUser
	switch {
	case user && s.UserInvocable(), !user && s.ModelInvocable():
		return nil
	case s.file.Broken != nil:
		return publicError(s.file.Failure(), s.name)
	}
	who := "the model"
	stops := func(r Restriction) bool { return r.Model }
	if user {
		who = "the user"
		stops = func(r Restriction) bool { return r.User }
	}
	restrictions := s.Restrictions()
	r := restrictions[slices.IndexFunc(restrictions, stops)]
	code := ErrHidden
	switch r.Cause {
	case CauseDenied:
		code = ErrDenied
	case CausePaths, CauseSetting:
		code = ErrUnknown
	}
	return newError(code, s.name, "%s cannot invoke it: %s (%s)", who, r.Message, diag.Position(r.Path, r.Line))
}

// SetOverride writes a skill's state to settings.local.json at the root of the repository, and
// returns that file's path. The write is atomic, keeps the rest of the file as it is, and is
// refused if the file cannot be parsed. It takes effect at the next load or refresh, unless a later
// layer sets the name too or it would loosen the settings in an untrusted project: check
// [Skill.Override] then.
func (l *Loader) SetOverride(ctx context.Context, name string, state Override) (path string, err error) {
	places, err := l.layout()
	if err != nil {
		return "", err
	}
	if err := state.validate(); err != nil {
		return "", err
	}
	name = text.CleanName(name)
	if name == "" || places.Work.IsZero() || !places.Work.IsLocal() {
		return "", newError(ErrRequest, "", "an override needs a skill's name and a project on the local disk")
	}
	file, boundary := places.LocalSettings(ctx)
	if err := settings.SetOverride(ctx, file, boundary, name, string(state)); err != nil {
		return "", cmp.Or(ctx.Err(), publicError(err, name))
	}
	return file.Name(), nil
}
