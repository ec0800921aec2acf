// Package plugin reads a plugin's manifest and the record of installed plugins.
package plugin

import (
	"bytes"
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/jsonc"

	"github.com/skills/skills/internal/settings"
)

// ManifestPath is where a plugin keeps its manifest.
const ManifestPath = ".claude-plugin/plugin.json"

// Paths is a path or a list of them. It is nil if the key is absent.
type Paths []string

// UnmarshalJSON also takes the form of commands that maps names to {"source": path}.
func (p *Paths) UnmarshalJSON(data []byte) error {
	switch data[0] {
	case '"':
		*p = Paths{""}
		return json.Unmarshal(data, &(*p)[0])
	case '{':
		var named map[string]struct{ Source string }
		err := json.Unmarshal(data, &named)
		*p = Paths{}
		for _, name := range slices.Sorted(maps.Keys(named)) {
			if source := named[name].Source; source != "" {
				*p = append(*p, source)
			}
		}
		return err
	}
	return json.Unmarshal(data, (*[]string)(p))
}

// A Manifest is a plugin.json, or the same keys in a marketplace's entry.
type Manifest struct {
	Name     string
	Skills   Paths     // beside the skills folder
	Commands []Command // instead of the commands folder; nil if the key is absent
	Agents   Paths     // instead of the agents folder
	Hooks    []Part    // beside hooks/hooks.json
	Servers  []Part    // beside .mcp.json
	Options  map[string]Option
	Keys     []string // all that it has, in order
}

// A Part is an item of a manifest's hooks or mcpServers: the path of a file, or the object itself.
type Part struct {
	Path   string
	Inline json.RawMessage
}

// Unwrap returns the object that data holds under key or, if it has no such key, data itself.
// The result is strict JSON.
func Unwrap(data []byte, key string) (json.RawMessage, *settings.SyntaxError) {
	var members map[string]json.RawMessage
	if problem := settings.Unmarshal(data, &members); problem != nil {
		return nil, problem
	}
	object, wrapped := members[key]
	switch {
	case !wrapped:
		return jsonc.ToJSON(data), nil
	case object[0] != '{':
		return nil, &settings.SyntaxError{Message: key + " must be an object: write it as {...}"}
	}
	return object, nil
}

// readParts reads a path, an object or a list of both. It leaves out any other item, and then reports false.
func readParts(value json.RawMessage) (parts []Part, ok bool) {
	var items []json.RawMessage
	if value != nil && json.Unmarshal(value, &items) != nil {
		items = []json.RawMessage{value}
	}
	for _, item := range items {
		var part Part
		if item[0] == '{' {
			parts = append(parts, Part{Inline: item})
		} else if json.Unmarshal(item, &part.Path) == nil {
			parts = append(parts, part)
		}
	}
	return parts, len(parts) == len(items)
}

// A Command is an entry of a manifest's commands: a path, or the text of a command file.
type Command struct {
	Name        string `json:"-"` // empty if the path gives it
	Source      string
	Content     string
	Description string
}

// CommandsAt returns the commands of these paths.
func CommandsAt(paths []string) []Command {
	commands := make([]Command, len(paths))
	for i, source := range paths {
		commands[i].Source = source
	}
	return commands
}

// An Option is an entry of a manifest's userConfig.
type Option struct {
	Default   json.RawMessage
	Sensitive any // whatever is not false counts, so that "true" hides a secret too
}

// IsSensitive reports whether the option's value must stay out of a skill's text.
func (o Option) IsSensitive() bool { return o.Sensitive != nil && o.Sensitive != false }

// ReadManifest reads each key by itself, so that a bad one costs no other.
func ReadManifest(data []byte) (m Manifest, problem *settings.SyntaxError) {
	var raw struct{ Name, Skills, Commands, Agents, Hooks, MCPServers, UserConfig json.RawMessage }
	if problem = settings.Unmarshal(data, &raw); problem != nil {
		return m, problem
	}
	var all map[string]json.RawMessage
	_ = settings.Unmarshal(data, &all) // it has just been read as an object
	m.Keys = slices.Sorted(maps.Keys(all))
	var faults []string
	read := func(key string, value json.RawMessage, into any, want string) {
		if value != nil && json.Unmarshal(value, into) != nil {
			faults = append(faults, key+" is ignored: it must be "+want)
		}
	}
	parts := func(key string, value json.RawMessage) []Part {
		parts, ok := readParts(value)
		if !ok {
			faults = append(faults, "an item of "+key+" is ignored: it must be a path or an object")
		}
		return parts
	}
	m.Hooks = parts("hooks", raw.Hooks)
	m.Servers = parts("mcpServers", raw.MCPServers)
	read("agents", raw.Agents, &m.Agents, "a path or a list of paths")
	read("name", raw.Name, &m.Name, "text")
	read("skills", raw.Skills, &m.Skills, "a path or a list of paths")
	read("userConfig", raw.UserConfig, &m.Options, "an object that describes each option")
	var paths Paths
	var named map[string]Command
	if bytes.HasPrefix(raw.Commands, []byte("{")) {
		read("commands", raw.Commands, &named, "an object that gives each name a source or content")
	} else {
		read("commands", raw.Commands, &paths, "a path or a list of paths")
	}
	if paths != nil || named != nil {
		m.Commands = CommandsAt(paths)
	}
	for _, name := range slices.Sorted(maps.Keys(named)) {
		command := named[name]
		command.Name = name
		m.Commands = append(m.Commands, command)
	}
	if faults != nil {
		problem = &settings.SyntaxError{Message: strings.Join(faults, "; ")}
	}
	return m, problem
}

// An Installation is one entry of installed_plugins.json.
type Installation struct {
	Key         string `json:"-"` // name@marketplace
	InstallPath string
	ProjectPath string
	// EntryDeclarations is what the marketplace says of the plugin.
	EntryDeclarations struct {
		Skills         Paths
		RelativeSource string
	}
}

// IsWholeMarketplace reports a plugin whose folder is that of its marketplace, which other plugins share.
func (i Installation) IsWholeMarketplace() bool {
	return isRoot(i.EntryDeclarations.RelativeSource)
}

// Marketplaces reads known_marketplaces.json, and returns where each is kept. A bad entry costs only itself.
func Marketplaces(data []byte) (map[string]string, *settings.SyntaxError) {
	var known map[string]json.RawMessage
	problem := settings.Unmarshal(data, &known)
	locations := map[string]string{}
	for name, raw := range known {
		var entry struct{ InstallLocation string }
		if json.Unmarshal(raw, &entry) == nil {
			locations[name] = entry.InstallLocation
		}
	}
	return locations, problem
}

// A Listing is a marketplace's entry for a plugin.
type Listing struct {
	Name               string
	JSON               json.RawMessage // it may hold any key of a manifest
	IsWholeMarketplace bool
}

// ReadListing reads one entry of a marketplace.json. [ReadManifest] finds the faults in it.
func ReadListing(data json.RawMessage) Listing {
	var entry struct{ Name, Source string }
	_ = settings.Unmarshal(data, &entry) // a source that is an object stays empty
	return Listing{Name: entry.Name, JSON: data, IsWholeMarketplace: isRoot(entry.Source)}
}

// Listings reads a marketplace.json for the plugins that are installed from it, by name. So it
// asks nothing of an entry's source: where the files came from no longer matters.
func Listings(data []byte) (map[string]Listing, *settings.SyntaxError) {
	var file struct{ Plugins []json.RawMessage }
	problem := settings.Unmarshal(data, &file)
	listings := map[string]Listing{}
	for _, raw := range slices.Backward(file.Plugins) { // the first of a name wins
		listing := ReadListing(raw)
		listings[listing.Name] = listing
	}
	return listings, problem
}

func isRoot(source string) bool {
	return source != "" && path.Clean(strings.ReplaceAll(source, `\`, "/")) == "."
}

// Installed reads installed_plugins.json, in the order of its keys. A bad entry costs only itself.
func Installed(data []byte) (installations []Installation, problems []*settings.SyntaxError) {
	var record struct{ Plugins map[string]json.RawMessage }
	if err := settings.Unmarshal(data, &record); err != nil {
		return nil, []*settings.SyntaxError{err}
	}
	for _, key := range slices.Sorted(maps.Keys(record.Plugins)) {
		raw := record.Plugins[key]
		if bytes.HasPrefix(raw, []byte("{")) { // version 1 has one installation for each key
			raw = slices.Concat([]byte("["), raw, []byte("]"))
		}
		var entries []Installation
		if err := settings.Unmarshal(raw, &entries); err != nil {
			problems = append(problems, &settings.SyntaxError{Message: key + ": " + err.Message})
			continue
		}
		// What was installed for a project comes before what was installed for the user.
		slices.SortStableFunc(entries, func(a, b Installation) int { return len(b.ProjectPath) - len(a.ProjectPath) })
		for _, entry := range entries {
			entry.Key = key
			installations = append(installations, entry)
		}
	}
	return installations, problems
}

// DataFolder names the folder for a plugin's data, with nothing in it that a path would read.
func DataFolder(name, marketplace string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r > unicode.MaxASCII || unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return '-'
	}, name+"-"+marketplace)
}

// An Unsupported is a part of a plugin that this library neither runs nor reports to the host.
type Unsupported struct {
	Key  string // in the manifest
	Path string // where it lies by default, if anywhere
}

// UnsupportedParts lists them.
func UnsupportedParts() []Unsupported {
	return []Unsupported{
		{Key: "workflows", Path: "workflows"},
		{Key: "outputStyles", Path: "output-styles"},
		{Key: "lspServers", Path: ".lsp.json"},
		{Key: "monitors", Path: "monitors/monitors.json"},
		{Key: "themes", Path: "themes"},
		{Key: "settings", Path: "settings.json"},
		{Key: "channels"},
		{Key: "dependencies"},
		{Key: "experimental"},
	}
}
