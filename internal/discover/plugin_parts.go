package discover

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/hook"
	"github.com/skills/skills/internal/plugin"
	"github.com/skills/skills/internal/settings"
	"github.com/skills/skills/internal/tree"
)

// A Part is one of the JSON objects in which a plugin declares its hooks or its servers.
type Part struct {
	Path      string          // the file that holds it
	JSON      json.RawMessage // the map of events or of servers, without the key that wraps it
	FromEntry bool            // the marketplace's entry declares it
}

// A partKind says where a plugin keeps one kind of [Part].
type partKind struct {
	key         string // in the manifest, and around the map in a file
	defaultFile string
	declared    func(plugin.Manifest) []plugin.Part
}

var hookParts = partKind{
	key:         "hooks",
	defaultFile: "hooks/hooks.json",
	declared:    func(m plugin.Manifest) []plugin.Part { return m.Hooks },
}

// pluginScanner is for the parts of a plugin that a load does not read.
func (s *Snapshot) pluginScanner(ctx context.Context, o *Origin) scanner {
	d := s.newDiscovery(ctx)
	d.pluginFiles = map[tree.Key][]byte{}
	return d.newScanner(*o, o.Plugin.Root)
}

// readParts reads the default file, then what the manifest declares, and then what the marketplace's entry does.
func (s scanner) readParts(kind partKind) []Part {
	var parts []Part
	p := s.into.Plugin
	defaultFile := p.Root.Child(kind.defaultFile)
	if object := s.readPartFile(kind, defaultFile); object != nil {
		parts = append(parts, Part{Path: defaultFile.String(), JSON: object})
	}
	for _, d := range p.declarations {
		for _, declared := range kind.declared(d.Manifest) {
			part := Part{Path: d.in, FromEntry: d.isEntry}
			if declared.Inline != nil {
				part.JSON, _ = plugin.Unwrap(declared.Inline, kind.key) // the manifest has been parsed
			} else if rel, ok := s.locate(d, declared.Path); ok && (rel != kind.defaultFile || d.isEntry) {
				part.Path = p.Root.Child(rel).String()
				part.JSON = s.readPartFile(kind, p.Root.Child(rel))
			}
			if part.JSON != nil {
				parts = append(parts, part)
			}
		}
	}
	return parts
}

// readPartFile returns nil for a file that is missing or at fault.
func (s scanner) readPartFile(kind partKind, file tree.Path) json.RawMessage {
	data, err := s.readPluginFile(file, s.into.Boundary(), checkObject)
	if err != nil {
		if inTransit(file, err) {
			s.into.outage = cmp.Or(s.into.outage, err)
		}
		return nil
	}
	object, problem := plugin.Unwrap(data, kind.key)
	if problem != nil {
		s.into.Diagnostics.Add(diag.Error, diag.CodeBadPlugin, file.String(), problem.Line,
			"its %s do not apply: %s", kind.key, problem.Message).About(s.into.Plugin.Name)
		return nil
	}
	settings.WarnOfComments(file.String(), data, &s.into.Diagnostics, diag.CodeBadPlugin)
	if kind.key == hookParts.key {
		s.reportEventsBesideHooks(file, data)
	}
	return object
}

// reportEventsBesideHooks points at what a misplaced brace has left outside the key that wraps the events.
func (s scanner) reportEventsBesideHooks(file tree.Path, data []byte) {
	var members map[string]json.RawMessage
	_ = settings.Unmarshal(data, &members) // it has just been read as an object
	for _, event := range hook.Events() {
		if members[event] != nil && members[hookParts.key] != nil {
			s.into.Diagnostics.Add(diag.Error, diag.CodeBadPlugin, file.String(), 0, "%q is ignored", event).
				About(s.into.Plugin.Name).WithFix(`put it inside "hooks"`)
		}
	}
}

// UnsupportedParts returns the keys of those [plugin.UnsupportedParts] that the plugin has.
func (p Plugin) UnsupportedParts(ctx context.Context) []string {
	var keys []string
	for _, part := range plugin.UnsupportedParts() {
		if p.hasPart(ctx, part.Key, part.Path) {
			keys = append(keys, part.Key)
		}
	}
	return keys
}

// PartsNeedingTrust returns the keys of the plugin's parts that are read only if it is trusted.
func (p Plugin) PartsNeedingTrust(ctx context.Context) []string {
	var keys []string
	for _, kind := range []partKind{{key: "agents", defaultFile: agentsFolder}, serverParts} {
		if p.hasPart(ctx, kind.key, kind.defaultFile) {
			keys = append(keys, kind.key)
		}
	}
	return keys
}

func (p Plugin) hasPart(ctx context.Context, key, defaultPath string) bool {
	if slices.ContainsFunc(p.declarations, func(d declaration) bool { return slices.Contains(d.Keys, key) }) {
		return true
	}
	return len(p.declarations) > 0 && defaultPath != "" && p.Root.Child(defaultPath).Exists(ctx)
}
