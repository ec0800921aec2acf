// Package settings reads and edits the keys of a settings.json that concern skills.
package settings

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/skills/skills/internal/text"
)

// A Text is a string with the line it stands on.
type Text struct {
	Value string
	Line  int
}

// A File holds what one settings file sets. A nil or zero field was not set.
type File struct {
	Overrides        map[string]Text // by name in NFC; each a valid state
	EnabledPlugins   map[string]bool
	Allow, Ask, Deny []Text
	BudgetFraction   float64
	MaxDescChars     int
	DisableShell     *bool
	DisableBundled   *bool
	DisableHooks     *bool
	Env              []Variable
	PluginOptions    map[string]map[string]string // by name@marketplace
	Managed          ManagedKeys
	Problems         []Text // values that were left out
}

// ManagedKeys count only in managed settings.
type ManagedKeys struct {
	PluginsOnly, HooksOnly, RulesOnly *bool

	written []Text // the keys themselves
}

// A Variable is one entry of env.
type Variable struct{ Name, Value string }

// States lists what skillOverrides accepts, from the most to the least visible.
func States() []string { return []string{"on", "name-only", "user-invocable-only", "off"} }

const overridesKey = "skillOverrides"

// Parse reads UTF-8 text. Keys match in any letter case, and a bad value costs only itself.
func Parse(data []byte) (*File, *SyntaxError) {
	root, err := document(data)
	if err != nil {
		return nil, err
	}
	f := &File{Overrides: map[string]Text{}, EnabledPlugins: map[string]bool{}, PluginOptions: map[string]map[string]string{}}
	for _, n := range f.members(root) {
		switch strings.ToLower(n.key) {
		case "skilloverrides":
			f.readOverrides(n)
		case "enabledplugins":
			for _, plugin := range f.members(n) {
				if enabled := f.boolean(plugin); enabled != nil {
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
			f.DisableShell = f.boolean(n)
		case "disablebundledskills":
			f.DisableBundled = f.boolean(n)
		case "disableallhooks":
			f.DisableHooks = f.boolean(n)
		case "env":
			f.readEnv(n)
		case "pluginconfigs":
			f.readPluginConfigs(n)
		default:
			f.readManagedKey(n)
		}
	}
	return f, nil
}

func (f *File) readManagedKey(n node) {
	switch m := &f.Managed; strings.ToLower(n.key) {
	case "strictpluginonlycustomization":
		m.PluginsOnly = f.pluginsOnly(n)
	case "allowmanagedhooksonly":
		m.HooksOnly = f.boolean(n)
	case "allowmanagedpermissionrulesonly":
		m.RulesOnly = f.boolean(n)
	default:
		return
	}
	f.Managed.written = append(f.Managed.written, Text{n.key, n.line})
}

func (f *File) readEnv(n node) {
	for _, member := range f.members(n) {
		value, ok := scalar(member.raw)
		if !ok || member.key == "" || strings.ContainsAny(member.key, "=\x00") || strings.Contains(value, "\x00") {
			// The value may be a secret, so it is not shown.
			f.Problems = append(f.Problems, Text{fmt.Sprintf("%q is ignored: an entry of env needs a name without = and a value that is text", member.key), member.line})
			continue
		}
		f.Env = append(f.Env, Variable{member.key, value})
	}
}

func (f *File) readPluginConfigs(n node) {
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

func (f *File) reject(n node, want string) {
	const shown = 60
	f.Problems = append(f.Problems, Text{fmt.Sprintf("%q is ignored: it is %.*s but must be %s",
		n.key, shown, strings.Join(strings.Fields(string(n.raw)), " "), want), n.line})
}

// members leaves out those set to null, which is how programs write "not set".
func (f *File) members(n node) []node {
	members, ok := n.children('{')
	if !ok {
		f.reject(n, "an object")
	}
	return slices.DeleteFunc(members, func(member node) bool { return string(member.raw) == "null" })
}

func (f *File) boolean(n node) *bool {
	var value bool
	if json.Unmarshal(n.raw, &value) != nil {
		f.reject(n, "true or false, without quotes")
		return nil
	}
	return &value
}

func (f *File) texts(n node) []Text {
	items, ok := n.children('[')
	if !ok {
		f.reject(n, "a list")
	}
	var texts []Text
	for _, item := range items {
		written := Text{Line: item.line}
		if item.key = n.key; json.Unmarshal(item.raw, &written.Value) != nil {
			f.reject(item, "text")
			continue
		}
		texts = append(texts, written)
	}
	return texts
}

func (f *File) readOverrides(n node) {
	for _, member := range f.members(n) {
		var state string
		_ = json.Unmarshal(member.raw, &state) // any other type leaves it empty, which is refused next
		if state = strings.ToLower(strings.TrimSpace(state)); !slices.Contains(States(), state) {
			f.reject(member, `one of "`+strings.Join(States(), `", "`)+`"`)
			continue
		}
		f.Overrides[text.CleanName(member.key)] = Text{state, member.line}
	}
}

func (f *File) readPermissions(n node) {
	lists := map[string]*[]Text{"allow": &f.Allow, "ask": &f.Ask, "deny": &f.Deny}
	for _, member := range f.members(n) {
		if list := lists[strings.ToLower(member.key)]; list != nil {
			*list = append(*list, f.texts(member)...)
		}
	}
}

func (f *File) pluginsOnly(n node) *bool {
	if n.raw[0] != '[' {
		return f.boolean(n)
	}
	listed := slices.ContainsFunc(f.texts(n), func(t Text) bool { return strings.EqualFold(t.Value, "skills") })
	return &listed
}
