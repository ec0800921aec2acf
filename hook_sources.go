package skills

import (
	"cmp"
	"slices"

	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/discover"
	"github.com/skills/skills/internal/hook"
)

// A hookOwner is the settings file, plugin, skill or agent that declares some hooks.
type hookOwner struct {
	source   HookSource
	scope    Scope
	id       string // of a skill or an agent
	pluginID string // that of its plugin's origin, if it belongs to one
	trusted  bool   // its source was trusted when the hooks began to apply
	skill    *Skill
}

func (s *Skill) hookOwner() *hookOwner {
	s = s.orEmpty()
	owner := &hookOwner{
		source:  HookSource{Kind: HookOfSkill, Name: s.name, Path: s.Path()},
		scope:   s.Scope(),
		id:      s.ID(),
		trusted: s.Trusted(),
		skill:   s,
	}
	if s.origin.Plugin.Name != "" {
		owner.pluginID = s.origin.ID
	}
	return owner
}

// parse reads the value of a hooks key that stands at a line of the owner's file. It tells problems what is wrong.
func (o *hookOwner) parse(declared any, line int, problems *diag.List) []hook.Hook {
	hooks, faults := hook.Parse(declared)
	code := diag.CodeBadValue
	switch o.source.Kind {
	case HookOfSettings:
		code = diag.CodeBadSettings
	case HookOfPlugin:
		code = diag.CodeBadPlugin
	}
	for _, fault := range faults {
		problems.Add(diag.Error, code, o.source.Path, line, "%s", fault).About(o.source.Name)
	}
	for _, h := range hooks {
		if doubt := cmp.Or(h.Doubt(), h.MisspeltTool()); doubt != nil {
			problems.Add(diag.Warning, code, o.source.Path, line, "a hook of %s: %v", h.Event, doubt).About(o.source.Name)
		}
	}
	return hooks
}

// declaredHooks returns the hooks in the skill's frontmatter.
func (s *Skill) declaredHooks(problems *diag.List) []hook.Hook {
	s = s.orEmpty()
	if !s.file.Fields().HasHooks {
		return nil
	}
	return s.hookOwner().parse(s.Frontmatter().Hooks, s.file.FrontLine, problems)
}

// plugin returns the origin of a plugin whose hooks may apply, or nil.
func (c *Catalog) plugin(id string) *discover.Origin {
	for _, origin := range c.found.PluginsForHooks() {
		if origin.ID == id {
			return origin
		}
	}
	return nil
}

// standingHooks parses the hooks that apply from the start of a session: those of the settings and the plugins.
func (c *Catalog) standingHooks() (hooks []activeHook, problems diag.List) {
	add := func(owner *hookOwner, declared any, line int) {
		if key, path := c.found.Policy.HooksOff(owner.scope == ScopeManaged, owner.scope == ScopePlugin); key != "" {
			problems.Add(diag.Info, diag.CodeSkipped, owner.source.Path, line, "its hooks do not run, because of %s in %s", key, path).
				About(owner.source.Name)
			return
		}
		for _, h := range owner.parse(declared, line, &problems) {
			hooks = append(hooks, owner.activate(h))
		}
	}
	for _, file := range c.found.Policy.Hooks {
		owner := &hookOwner{source: HookSource{Kind: HookOfSettings, Path: file.Path}, scope: ScopePersonal, trusted: true}
		if file.Managed {
			owner.scope = ScopeManaged
		}
		add(owner, hook.Decode(file.JSON), file.Line)
	}
	for _, origin := range c.found.PluginsForHooks() {
		for _, part := range origin.Plugin.Hooks {
			source := HookSource{Kind: HookOfPlugin, Name: origin.Plugin.Name, Path: part.Path}
			if !origin.Trusted() {
				problems.Add(diag.Info, diag.CodeSkipped, part.Path, 0, "its hooks do not run, because the plugin is not trusted").
					About(source.Name).Untrusted = true
				continue
			}
			declared := hook.Decode(part.JSON)
			if part.FromEntry { // the marketplace's entry comes last, and replaces the events that it names
				named := hook.NamedEvents(declared)
				hooks = slices.DeleteFunc(hooks, func(h activeHook) bool {
					return h.owner.pluginID == origin.ID && h.owner.source.Path != part.Path && slices.Contains(named, h.Event)
				})
			}
			add(&hookOwner{source: source, scope: ScopePlugin, pluginID: origin.ID, trusted: true}, declared, 0)
		}
	}
	return hooks, problems
}

// hookDiagnostics says what is wrong with the hooks of the settings and the plugins.
func (c *Catalog) hookDiagnostics() diag.List {
	_, problems := c.standingHooks()
	return problems
}
