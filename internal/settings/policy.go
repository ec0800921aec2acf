package settings

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/permission"
	"github.com/skills/skills/internal/text"
)

// What applies where no layer says otherwise.
const (
	defaultBudgetFraction = 0.01
	defaultDescriptionCap = 1536
)

// The variables that are read from the environment and from the env of the settings.
const (
	EnvBudget         = "SLASH_COMMAND_TOOL_CHAR_BUDGET"
	EnvDisableBundled = "CLAUDE_CODE_DISABLE_BUNDLED_SKILLS"
	EnvSkipManaged    = "CLAUDE_CODE_DISABLE_POLICY_SKILLS"
)

// ParseBudget reads the value of [EnvBudget]. It is 0 unless that is a number above 0.
func ParseBudget(value string) int {
	budget, _ := strconv.Atoi(strings.TrimSpace(value))
	return max(budget, 0)
}

// HostOrigin stands for a path where a setting comes from the host.
const HostOrigin = "the host's settings"

// A Setting is a value with where it stands.
type Setting[T any] struct {
	Value T
	Path  string
	Line  int
	layer int // counts the files that were applied before
}

// A Policy is the settings in force. The zero Policy is that of no settings at all.
type Policy struct {
	Overrides      map[string]*Setting[string]
	EnabledPlugins map[string]Setting[bool]
	Withheld       map[string]bool // enabled plugins that only an untrusted project turns off
	AwaitsTrust    map[string]bool // plugins that only an untrusted project enables
	permission.Rules

	Budget int // of the listing, in characters; 0 if it follows from the context

	// Env holds KEY=value for commands and hooks: each key once, in the order in which they were first set.
	Env []string

	Hooks []Hooks // of the trusted files

	DisableShell, DisableBundled, DisableHooks Setting[bool]
	// Only managed settings set these. With ManagedRulesOnly, Allow holds only their rules.
	PluginsOnly, PluginAgentsOnly, ManagedHooksOnly, ManagedRulesOnly Setting[bool]

	// SkipManaged leaves the managed skills out, and NoFolderPlugins the plugins in skills folders.
	SkipManaged, NoFolderPlugins Setting[bool]

	envDisablesBundled, folderPluginsBlocked, folderPluginsUnlisted, pluginHooksOnly Setting[bool]

	managedDisablesHooks bool // DisableHooks comes from a managed file

	options        map[pluginOption]string
	maxDescription int
	fraction       float64
	files          []applied
	layers         int
}

type pluginOption struct{ plugin, key string }

// PluginOption returns what the personal or managed settings give for an option of name@marketplace.
func (p *Policy) PluginOption(plugin, key string) (string, bool) {
	value, ok := p.options[pluginOption{plugin, key}]
	return value, ok
}

// BudgetFraction is the listing's share of the context.
func (p *Policy) BudgetFraction() float64 { return cmp.Or(p.fraction, defaultBudgetFraction) }

// DescriptionCap is the most characters of one description that are listed.
func (p *Policy) DescriptionCap() int { return cmp.Or(p.maxDescription, defaultDescriptionCap) }

func strictness(state string) int { return slices.Index(States(), state) }

// keepRestrictions removes from file what would loosen p, and names it.
func (p *Policy) keepRestrictions(file *file) (dropped []string) {
	drop := func(loosens bool, key string) bool {
		if loosens {
			dropped = append(dropped, key)
		}
		return loosens
	}
	maps.DeleteFunc(file.Overrides, func(name string, state written) bool {
		return drop(strictness(state.Value) < strictness(p.strictest(name)), "skillOverrides."+name)
	})
	maps.DeleteFunc(file.EnabledPlugins, func(key string, enabled bool) bool {
		before, set := p.EnabledPlugins[key]
		wasEnabled := before.Value || !set && strings.HasSuffix(key, "@"+FolderMarketplace)
		if wasEnabled && !enabled {
			p.Withheld[key] = true
		}
		if drop(enabled && !wasEnabled, "enabledPlugins."+key) {
			p.AwaitsTrust[key] = true
		}
		return enabled
	})
	if file.DisableShell != nil && drop(!*file.DisableShell && p.DisableShell.Value, "disableSkillShellExecution") {
		file.DisableShell = nil
	}
	if file.DisableBundled != nil && drop(!*file.DisableBundled && p.DisableBundled.Value, "disableBundledSkills") {
		file.DisableBundled = nil
	}
	drop(len(file.Allow) > 0, "permissions.allow")
	drop(file.BudgetFraction != 0, "skillListingBudgetFraction")
	drop(file.MaxDescChars != 0, "skillListingMaxDescChars")
	drop(len(file.Env) > 0, "env")
	drop(len(file.Hooks) > 0, "hooks")
	// Hooks are guards as often as they are commands, so turning them either way may loosen.
	drop(file.DisableHooks != nil && *file.DisableHooks != p.DisableHooks.Value, "disableAllHooks")
	file.Allow = nil
	file.BudgetFraction = 0
	file.MaxDescChars = 0
	file.Env = nil
	file.Hooks = nil
	file.DisableHooks = nil
	slices.Sort(dropped)
	return dropped
}

// strictest is the override that a skill listed under name would have, qualified or not.
func (p *Policy) strictest(name string) string {
	if override := p.Override(name, name[strings.LastIndexByte(name, ':')+1:]); override != nil {
		return override.Value
	}
	return "on"
}

func (p *Policy) apply(file *file, from applied, notes *diag.List) {
	path := from.path
	p.layers++
	for name, state := range file.Overrides {
		p.Overrides[name] = &Setting[string]{Value: state.Value, Path: path, Line: state.Line, layer: p.layers}
	}
	for key, enabled := range file.EnabledPlugins {
		p.EnabledPlugins[key] = Setting[bool]{Value: enabled, Path: path}
		if from.trusted {
			delete(p.Withheld, key)
		}
	}
	addRules := func(list *[]permission.Placed, texts []written) {
		for _, t := range texts {
			rule, applies, err := permission.ReadRule(t.Value, list != &p.Allow)
			if err != nil {
				notes.Add(diag.Error, diag.CodeBadSettings, path, t.Line, "%v", err)
			}
			if applies {
				*list = append(*list, permission.Placed{Rule: rule, Origin: path, Line: t.Line, Base: from.base, Root: from.root})
			}
		}
	}
	addRules(&p.Allow, file.Allow)
	addRules(&p.Ask, file.Ask)
	addRules(&p.Deny, file.Deny)
	p.fraction = cmp.Or(file.BudgetFraction, p.fraction)
	p.maxDescription = cmp.Or(file.MaxDescChars, p.maxDescription)
	set := func(flag *Setting[bool], value *bool) {
		if value != nil {
			*flag = Setting[bool]{Value: *value, Path: path}
		}
	}
	set(&p.DisableShell, file.DisableShell)
	set(&p.DisableBundled, file.DisableBundled)
	set(&p.DisableHooks, file.DisableHooks)
	set(&p.PluginsOnly, file.Managed.PluginsOnly)
	set(&p.PluginAgentsOnly, file.Managed.PluginAgentsOnly)
	set(&p.pluginHooksOnly, file.Managed.PluginHooksOnly)
	set(&p.ManagedHooksOnly, file.Managed.HooksOnly)
	set(&p.ManagedRulesOnly, file.Managed.RulesOnly)
	set(&p.folderPluginsBlocked, file.Managed.FolderPluginsBlocked)
	set(&p.folderPluginsUnlisted, file.Managed.FolderPluginsUnlisted)
	p.NoFolderPlugins = cmp.Or(p.folderPluginsBlocked, p.folderPluginsUnlisted)
	for plugin, options := range file.PluginOptions {
		for key, value := range options {
			p.options[pluginOption{plugin, key}] = value
		}
	}
	p.applyEnv(file.Env, path)
	p.applyHooks(file, from)
}

func (p *Policy) applyEnv(env []variable, path string) {
	place := map[string]int{}
	for i, pair := range p.Env {
		name, _, _ := strings.Cut(pair, "=")
		place[name] = i
	}
	for _, v := range env {
		if _, known := place[v.name]; !known {
			place[v.name] = len(p.Env)
			p.Env = append(p.Env, "")
		}
		p.Env[place[v.name]] = v.name + "=" + v.value
		on, _ := text.ParseBool(v.value)
		switch v.name {
		case EnvDisableBundled:
			p.envDisablesBundled = Setting[bool]{Value: on, Path: path}
		case EnvSkipManaged:
			p.SkipManaged = Setting[bool]{Value: on, Path: path}
		case EnvBudget:
			p.Budget = cmp.Or(ParseBudget(v.value), p.Budget)
		}
	}
}

// Override finds a skill's state by its listed name or else its own, so that a clash which
// qualifies the name does not lift it. Nor does the listed name lift what a later layer says.
// Of that and the states of the links to the skill, the strictest holds.
func (p *Policy) Override(name, own string, links ...string) *Setting[string] {
	state, general := p.Overrides[name], p.Overrides[own]
	if state == nil || general != nil && general.layer > state.layer && strictness(general.Value) > strictness(state.Value) {
		state = general
	}
	for _, link := range links {
		if other := p.Overrides[link]; other != nil && (state == nil || strictness(other.Value) > strictness(state.Value)) {
			state = other
		}
	}
	return state
}

// Host holds the host's own settings. The root package documents its public twin.
type Host struct {
	Overrides        map[string]string
	EnabledPlugins   map[string]bool
	Allow, Ask, Deny []permission.Rule

	Budget         int
	BudgetFraction float64
	MaxDescChars   int

	DisableShell, DisableBundled bool
}

func (p *Policy) applyHost(h Host) {
	file := &file{
		Overrides:      map[string]written{},
		EnabledPlugins: h.EnabledPlugins,
		BudgetFraction: h.BudgetFraction,
		MaxDescChars:   h.MaxDescChars,
	}
	for name, state := range h.Overrides {
		file.Overrides[norm.NFC.String(name)] = written{Value: state}
	}
	if h.DisableShell {
		file.DisableShell = &h.DisableShell
	}
	if h.DisableBundled {
		file.DisableBundled = &h.DisableBundled
	}
	p.apply(file, applied{path: HostOrigin}, nil)
	p.Budget = cmp.Or(h.Budget, p.Budget)
	p.Allow = append(p.Allow, permission.Place(h.Allow, HostOrigin)...)
	p.Ask = append(p.Ask, permission.Place(h.Ask, HostOrigin)...)
	p.Deny = append(p.Deny, permission.Place(h.Deny, HostOrigin)...)
}
