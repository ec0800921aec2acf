// Package settings reads and edits the keys of a settings.json that concern skills.
package settings

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/hook"
	"github.com/skills/skills/internal/text"
)

// A written text has the line that it stands on.
type written struct {
	Value string
	Line  int
}

// A file holds what one settings file sets. A nil or zero field was not set.
type file struct {
	Overrides        map[string]written // by name in NFC; each a valid state
	EnabledPlugins   map[string]bool
	Allow, Ask, Deny []written
	BudgetFraction   float64
	MaxDescChars     int
	DisableShell     *bool
	DisableBundled   *bool
	DisableHooks     *bool
	Hooks            []node
	Env              []variable
	PluginOptions    map[string]map[string]string // by name@marketplace
	Managed          managedKeys

	path  string
	notes *diag.List
}

// managedKeys count only in managed settings.
type managedKeys struct {
	PluginsOnly, PluginAgentsOnly, PluginHooksOnly, HooksOnly, RulesOnly *bool
	// Whether blockedMarketplaces names the plugins in skills folders, and whether strictKnownMarketplaces omits them.
	FolderPluginsBlocked, FolderPluginsUnlisted *bool

	written []written // the keys themselves
}

type variable struct{ name, value string }

// States lists what skillOverrides accepts, from the most to the least visible.
func States() []string { return []string{"on", "name-only", "user-invocable-only", "off"} }

const overridesKey = "skillOverrides"

// FolderMarketplace is the marketplace of the plugins that lie in skills folders.
const FolderMarketplace = "skills-dir"

// parse reads a text that document accepts. Keys match in any letter case, and a bad value costs only itself.
func parse(path string, data []byte, notes *diag.List) *file {
	root, _ := document(data)
	f := &file{
		Overrides:      map[string]written{},
		EnabledPlugins: map[string]bool{},
		PluginOptions:  map[string]map[string]string{},
		path:           path,
		notes:          notes,
	}
	for _, n := range f.members(root) {
		switch strings.ToLower(n.key) {
		case "skilloverrides":
			f.readOverrides(n)
		case "enabledplugins":
			for _, plugin := range f.members(n) {
				if enabled := f.flag(plugin, false); enabled != nil {
					f.EnabledPlugins[plugin.key] = *enabled
				}
			}
		case "permissions":
			f.readPermissions(n)
		case "skilllistingbudgetfraction":
			if json.Unmarshal(n.raw, &f.BudgetFraction) != nil || f.BudgetFraction <= 0 || f.BudgetFraction > 1 {
				f.BudgetFraction = 0
				f.reject(n, "a number above 0 and at most 1, such as 0.02")
			}
		case "skilllistingmaxdescchars":
			var number float64 // JSON has no integers: 10.0 is 10
			if json.Unmarshal(n.raw, &number) != nil || number < 1 || number != math.Trunc(number) {
				number = 0
				f.reject(n, "a whole number above 0, without quotes")
			}
			f.MaxDescChars = int(min(number, math.MaxInt32))
		case "disableskillshellexecution":
			f.DisableShell = f.flag(n, true)
		case "disablebundledskills":
			f.DisableBundled = f.flag(n, true)
		case "disableallhooks":
			f.DisableHooks = f.flag(n, true)
		case "hooks":
			f.Hooks = append(f.Hooks, n)
		case "env":
			f.readEnv(n)
		case "pluginconfigs":
			f.readPluginConfigs(n)
		case "deny", "ask", "permissions.deny", "permissions.ask":
			f.notes.Add(diag.Warning, diag.CodeBadSettings, f.path, n.line,
				"%q applies here, but Claude Code reads such rules only inside \"permissions\"", n.key).WithFix("move them there")
			f.readRules(n, n.key[strings.IndexByte(n.key, '.')+1:])
		case "disallowedtools", "disallowed-tools": // as a flag, an agent and a skill have it
			f.notes.Add(diag.Warning, diag.CodeBadSettings, f.path, n.line,
				"%q denies here, but Claude Code has no such setting", n.key).WithFix(`move the rules to "deny" in "permissions"`)
			f.readRules(n, "deny")
		default:
			f.readManagedKey(n)
		}
	}
	return f
}

func (f *file) readManagedKey(n node) {
	switch m := &f.Managed; strings.ToLower(n.key) {
	case "strictpluginonlycustomization":
		m.PluginsOnly = f.pluginsOnly(n)
		m.PluginAgentsOnly = n.mentions("agent")
		m.PluginHooksOnly = n.mentions("hook")
		if n.raw[0] != '[' && n.mentions("skill") == nil { // true covers everything
			m.PluginAgentsOnly = cmp.Or(m.PluginAgentsOnly, m.PluginsOnly)
			m.PluginHooksOnly = cmp.Or(m.PluginHooksOnly, m.PluginsOnly)
		}
	case "allowmanagedhooksonly":
		m.HooksOnly = f.flag(n, true)
	case "allowmanagedpermissionrulesonly":
		m.RulesOnly = f.flag(n, true)
	case "blockedmarketplaces":
		if blocked := f.listsFolderPlugins(n); blocked { // another file's list does not lift this one's
			m.FolderPluginsBlocked = &blocked
		}
	case "strictknownmarketplaces":
		unlisted := !f.listsFolderPlugins(n)
		m.FolderPluginsUnlisted = &unlisted
	default:
		// A misspelt restriction must not lapse in silence. Other unknown keys are the host's.
		if near := nearKey(n, restrictingKeys()...); near != "" {
			f.ignore(n).WithFix("write %q", near)
		} else if slices.Contains(hook.Events(), n.key) {
			f.ignore(n).WithFix(`put it inside "hooks"`)
		}
		return
	}
	f.Managed.written = append(f.Managed.written, written{n.key, n.line})
}

// members leaves out those set to null, which is how programs write "not set".
func (f *file) members(n node) []node {
	members, ok := n.children('{')
	if !ok {
		f.reject(n, "an object")
	}
	return slices.DeleteFunc(members, func(member node) bool { return string(member.raw) == "null" })
}

func (f *file) readEnv(n node) {
	for _, member := range f.members(n) {
		value, ok := scalar(member.raw)
		if !ok || member.key == "" || strings.ContainsAny(member.key, "=\x00") || strings.Contains(value, "\x00") {
			// The value may be a secret, so it is not shown.
			f.notes.Add(diag.Error, diag.CodeBadSettings, f.path, member.line,
				"%q is ignored: an entry of env needs a name without = and a value that is text", member.key)
			continue
		}
		f.Env = append(f.Env, variable{member.key, value})
	}
}

func (f *file) readPluginConfigs(n node) {
	for _, plugin := range f.members(n) {
		values := map[string]string{}
		for _, member := range f.members(plugin) {
			if !strings.EqualFold(member.key, "options") {
				continue
			}
			for _, option := range f.members(member) {
				if value, ok := OptionText(option.raw); ok {
					values[option.key] = value
				} else {
					f.reject(option, "text, a number, true or false, or a list of those")
				}
			}
		}
		f.PluginOptions[plugin.key] = values
	}
}

func (f *file) readOverrides(n node) {
	want := `one of "` + strings.Join(States(), `", "`) + `"`
	for _, member := range f.restrictingMembers(n, func(member node) bool { return restrictingState(member) != "" }) {
		var state string
		_ = json.Unmarshal(member.raw, &state) // any other type leaves it empty, which is no state
		name := text.CleanName(member.key)
		if state = strings.ToLower(strings.TrimSpace(state)); !slices.Contains(States(), state) {
			if state = restrictingState(member); state == "" {
				f.reject(member, want).About(name)
				continue
			}
			f.readAs(member, quote(state), want).About(name)
		}
		f.Overrides[name] = written{state, member.line}
	}
}

func (f *file) readPermissions(n node) {
	for _, member := range f.restrictingMembers(n, func(member node) bool { return !strings.EqualFold(member.key, "allow") }) {
		f.readRules(member, member.key)
	}
}

func (f *file) readRules(n node, list string) {
	switch strings.ToLower(list) {
	case "allow":
		f.Allow = append(f.Allow, f.grants(n)...)
	case "ask":
		f.Ask = append(f.Ask, f.restrictions(n)...)
	case "deny":
		f.Deny = append(f.Deny, f.restrictions(n)...)
	case "additionaldirectories", "defaultmode", "disableautomode", "disablebypasspermissionsmode": // the host applies these
	default:
		fix := `write rules in "allow", "ask" or "deny", as in "deny": ["Read(./.env)"]`
		if near := nearKey(n, "deny", "ask", "allow"); near != "" {
			fix = fmt.Sprintf("write %q", near)
		} else if near := nearKey(n, restrictingKeys()...); near != "" {
			fix = fmt.Sprintf(`write %q outside "permissions"`, near)
		}
		f.ignore(n).WithFix("%s", fix)
	}
}

func (f *file) grants(n node) []written {
	items, ok := n.children('[')
	if !ok {
		f.reject(n, "a list")
	}
	var rules []written
	for _, item := range items {
		rule := written{Line: item.line}
		item.key = n.key
		if json.Unmarshal(item.raw, &rule.Value) != nil {
			f.reject(item, "text")
			continue
		}
		rules = append(rules, rule)
	}
	return rules
}
