package settings

import "encoding/json"

// Hooks is the value of the hooks key in one file. It is parsed when a session needs it.
type Hooks struct {
	Path    string
	Line    int
	Managed bool
	JSON    json.RawMessage
}

// HooksOff returns the key that keeps the hooks of a source from running, and the file that holds it.
// The key is "" if they run.
func (p *Policy) HooksOff(managed, ofPlugin bool) (key, path string) {
	switch {
	case p.DisableHooks.Value && (!managed || p.managedDisablesHooks):
		return "disableAllHooks", p.DisableHooks.Path
	case p.ManagedHooksOnly.Value && !managed:
		return "allowManagedHooksOnly", p.ManagedHooksOnly.Path
	case p.pluginHooksOnly.Value && !managed && !ofPlugin:
		return "strictPluginOnlyCustomization", p.pluginHooksOnly.Path
	}
	return "", ""
}

func (p *Policy) applyHooks(file *file, from applied) {
	for _, n := range file.Hooks {
		p.Hooks = append(p.Hooks, Hooks{Path: from.path, Line: n.line, Managed: from.managed, JSON: json.RawMessage(n.raw)})
	}
	if file.DisableHooks != nil {
		p.managedDisablesHooks = from.managed
	}
}
