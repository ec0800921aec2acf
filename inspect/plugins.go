package inspect

import (
	"fmt"
	"slices"
	"strings"

	"github.com/skills/skills"
	"github.com/skills/skills/inspect/internal/place"
	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/discover"
	"github.com/skills/skills/internal/hook"
	"github.com/skills/skills/internal/text"
)

// A Plugin is what one enabled plugin brings to a session. An untrusted one brings only its skills.
type Plugin struct {
	Name    string        `json:"name"`
	Path    string        `json:"path"`
	Trusted bool          `json:"trusted"`
	Skills  []string      `json:"skills"`
	Hooks   []skills.Hook `json:"hooks"` // without their Fields, which may hold secrets
	Agents  []string      `json:"agents"`
	Servers []string      `json:"servers"` // for the host to start
}

// parts are what a catalog has beside its skills.
type parts struct {
	plugins       []Plugin
	settingsHooks []skills.Hook
	agents        []skills.Agent // those of plugins too
	// diagnostics are about the agents and the servers, and name each part that this library does not run.
	diagnostics []skills.Diagnostic
}

func (s *survey) readParts() (*parts, error) {
	agents, ofAgents, err := s.catalog.Agents(s.ctx)
	if err != nil {
		return nil, err
	}
	servers, ofServers, err := s.catalog.Servers(s.ctx)
	if err != nil {
		return nil, err
	}
	hooks := s.catalog.Hooks()
	for i := range hooks {
		hooks[i].Fields = nil
	}
	p := &parts{
		settingsHooks: hooksFrom(hooks, skills.HookOfSettings, ""),
		agents:        agents,
		diagnostics:   slices.Concat(ofAgents, ofServers, hooksForHost(hooks), serversForHost(servers)),
	}
	for _, o := range s.found.Plugins() {
		name := o.Plugin.Name
		p.plugins = append(p.plugins, Plugin{
			Name:    name,
			Path:    o.Plugin.Root.String(),
			Trusted: o.Trusted(),
			Skills:  namesAfter(name+":", s.catalog.Skills(), (*skills.Skill).Name),
			Hooks:   hooksFrom(hooks, skills.HookOfPlugin, name),
			Agents:  namesAfter(name+":", agents, func(a skills.Agent) string { return a.Name }),
			Servers: namesAfter("plugin:"+name+":", servers, skills.Server.String),
		})
		p.diagnostics = append(p.diagnostics, s.unusedParts(o)...)
	}
	return p, s.ctx.Err()
}

func namesAfter[T any](prefix string, items []T, nameOf func(T) string) []string {
	names := []string{}
	for _, item := range items {
		if name := nameOf(item); strings.HasPrefix(name, prefix) {
			names = append(names, name)
		}
	}
	return names
}

func hooksFrom(hooks []skills.Hook, kind skills.HookKind, name string) []skills.Hook {
	return slices.DeleteFunc(append([]skills.Hook{}, hooks...), func(h skills.Hook) bool {
		return h.Source.Kind != kind || h.Source.Name != name
	})
}

func leftToHost(path, plugin, format string, args ...any) skills.Diagnostic {
	return skills.Diagnostic{
		Path:     path,
		Severity: skills.SeverityInfo,
		Code:     diag.CodeLeftToHost,
		Message:  fmt.Sprintf(format, args...),
		Name:     plugin,
	}
}

func hooksForHost(hooks []skills.Hook) []skills.Diagnostic {
	var notes []skills.Diagnostic
	for _, h := range hooks {
		note := leftToHost(h.Source.Path, h.Source.Name,
			"this library runs only command hooks, so it hands the %s hook of %s to the host", h.Type, h.Event)
		if h.Type != hook.TypeCommand && !slices.Contains(notes, note) {
			notes = append(notes, note)
		}
	}
	return notes
}

func serversForHost(servers []skills.Server) []skills.Diagnostic {
	var notes []skills.Diagnostic
	for _, server := range servers {
		notes = append(notes, leftToHost(server.Path, server.Plugin, "this library starts no server, so %s is left to the host", server))
	}
	return notes
}

// unusedParts names what a plugin has in vain: parts that this library does not support, or that need trust.
func (s *survey) unusedParts(o *discover.Origin) []skills.Diagnostic {
	var notes []skills.Diagnostic
	root, name := o.Plugin.Root.String(), o.Plugin.Name
	if unsupported := o.Plugin.UnsupportedParts(s.ctx); len(unsupported) > 0 {
		notes = append(notes, leftToHost(root, name, "this library does not support these parts of the plugin %s: %s",
			name, strings.Join(unsupported, ", ")))
	}
	if o.Trusted() {
		return notes
	}
	if idle := o.Plugin.PartsNeedingTrust(s.ctx); len(idle) > 0 {
		note := leftToHost(root, name, "the plugin %s is not trusted, so these parts are not used: %s", name, strings.Join(idle, ", "))
		note.Code = diag.CodeSkipped
		note.Untrusted = true
		notes = append(notes, note)
	}
	return notes
}

// plugin returns the one that a name means or has as its prefix, or nil.
func (p *parts) plugin(name string) *Plugin {
	prefix, _, _ := strings.Cut(name, ":")
	if i := slices.IndexFunc(p.plugins, func(plugin Plugin) bool { return plugin.Name == prefix }); i >= 0 {
		return &p.plugins[i]
	}
	return nil
}

func (p *parts) agent(name string) *skills.Agent {
	if i := slices.IndexFunc(p.agents, func(a skills.Agent) bool { return a.Name == name }); i >= 0 {
		return &p.agents[i]
	}
	return nil
}

func (p Plugin) isSubjectOf(d skills.Diagnostic) bool {
	_, within := place.Below(p.Path, d.Path)
	return within || d.Name == p.Name
}

// counts says in one line how much the plugin has.
func (p Plugin) counts() string {
	return strings.Join([]string{
		plural(len(p.Skills), "skill"), plural(len(p.Hooks), "hook"), plural(len(p.Agents), "agent"), plural(len(p.Servers), "server"),
	}, ", ")
}

// pluginParts writes all that a plugin has beside its skills.
func (p *page) pluginParts(plugin Plugin) {
	for _, h := range plugin.Hooks {
		p.line("    hook: %s", describeHook(h))
	}
	if len(plugin.Agents) > 0 {
		p.names("    agents:", plugin.Agents)
	}
	if len(plugin.Servers) > 0 {
		p.names("    servers:", plugin.Servers)
	}
}

func describeHook(h skills.Hook) string {
	event := h.Event
	if h.Matcher != "" {
		event += " (" + h.Matcher + ")"
	}
	if h.Type != hook.TypeCommand {
		return event + " has a hook of the type " + h.Type + ", for the host"
	}
	command, _ := text.Ellipsize(strings.Join(append([]string{h.Command}, h.Args...), " "), pageWidth, "…")
	return event + " runs " + command
}
