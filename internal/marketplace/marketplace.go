// Package marketplace reads the file in which a repository lists plugins, its own and other people's.
package marketplace

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/tidwall/jsonc"

	"github.com/skills/skills/internal/plugin"
	"github.com/skills/skills/internal/settings"
	"github.com/skills/skills/internal/text"
	"github.com/skills/skills/internal/tree"
)

// Path is where a repository keeps the file.
const Path = ".claude-plugin/marketplace.json"

// A Marketplace is a marketplace.json.
type Marketplace struct {
	Name, Owner string
	Entries     []Entry
}

// An Entry is one plugin of a marketplace.
type Entry struct {
	Name             string
	Line             int
	Source           Source
	Skills, Commands plugin.Paths    // clean, and within the plugin
	JSON             json.RawMessage // the whole entry, which may hold any key of a plugin's manifest
}

// A Kind says how a plugin is fetched.
type Kind string

// The kinds of source. The file's github, url and git-subdir are all Git.
const (
	Local   Kind = "local"
	Git     Kind = "git"
	NPM     Kind = "npm"
	Archive Kind = "archive"
	Command Kind = "command"
)

// A Source says where a plugin is.
type Source struct {
	Kind Kind
	// Location is a URL, owner/repo, a package or a command. It is empty for a Local source.
	Location string
	// Dir is the plugin's folder, a clean path within the marketplace's folder or the Git repository.
	Dir      string
	Ref, SHA string
}

// Read reads UTF-8 text. A bad entry costs only itself.
func Read(data []byte) (m Marketplace, problems []*settings.SyntaxError) {
	data = jsonc.ToJSON(data) // here too, so that each entry's text can be found in data
	var file struct {
		Name, Owner, Metadata json.RawMessage
		Plugins               []json.RawMessage
	}
	if problem := settings.Unmarshal(data, &file); problem != nil {
		return m, []*settings.SyntaxError{problem}
	}
	if file.Plugins == nil {
		return m, []*settings.SyntaxError{{Message: `it lists no plugins: add "plugins": [...]`}}
	}
	// The plugins can be read without these, so one of the wrong type counts as absent.
	var owner struct{ Name string }
	var metadata struct{ PluginRoot string }
	_ = json.Unmarshal(file.Name, &m.Name)
	_ = json.Unmarshal(file.Owner, &owner)
	_ = json.Unmarshal(file.Metadata, &metadata)
	m.Owner = owner.Name

	offset, line := 0, 1
	for _, raw := range file.Plugins {
		if gap := bytes.Index(data[offset:], raw); gap >= 0 {
			line += bytes.Count(data[offset:offset+gap], []byte("\n"))
			offset += gap + 1
		}
		entry, err := readEntry(raw, metadata.PluginRoot)
		if err != nil {
			message := fmt.Sprintf("the plugin %q is left out: %v", entry.Name, err)
			problems = append(problems, &settings.SyntaxError{Line: line, Message: message})
			continue
		}
		entry.Line = line
		m.Entries = append(m.Entries, entry)
	}
	return m, problems
}

func readEntry(raw json.RawMessage, pluginRoot string) (Entry, error) {
	var written struct {
		Name             string
		Source           json.RawMessage
		Skills, Commands plugin.Paths
	}
	problem := settings.Unmarshal(raw, &written)
	entry := Entry{Name: written.Name, Skills: written.Skills, Commands: written.Commands, JSON: raw}
	err := cleanPaths(entry.Skills, entry.Commands)
	var dir string
	switch {
	case problem != nil:
		err = errors.New(problem.Message)
	case err != nil:
	case entry.Name == "" || !text.IsTypable(entry.Name):
		err = errors.New("give it a name without spaces")
	case written.Source == nil || string(written.Source) == "null":
		err = errors.New(`give it a source, such as "./plugins/name"`)
	case json.Unmarshal(written.Source, &dir) == nil:
		if dir != "." && !strings.ContainsAny(dir, `/\`) {
			dir = path.Join(pluginRoot, dir)
		}
		entry.Source.Kind = Local
		entry.Source.Dir, err = cleanPath(dir)
	default:
		entry.Source, err = readRemote(written.Source)
	}
	return entry, err
}

func readRemote(raw json.RawMessage) (Source, error) {
	var written struct{ Source, Repo, URL, Path, Ref, SHA, Package, Command string }
	if problem := settings.Unmarshal(raw, &written); problem != nil {
		return Source{}, errors.New("its source must be a path or an object of texts")
	}
	source := Source{Ref: written.Ref, SHA: written.SHA}
	switch written.Source {
	case "github", "url", "git-subdir":
		source.Kind, source.Location = Git, cmp.Or(written.Repo, written.URL)
	case "npm":
		source.Kind, source.Location = NPM, written.Package
	case "archive":
		source.Kind, source.Location = Archive, written.URL
	case "command":
		source.Kind, source.Location = Command, written.Command
	default:
		return source, fmt.Errorf("%q is not a kind of source: use github, url, git-subdir, npm, archive or command", written.Source)
	}
	if source.Location == "" {
		return source, fmt.Errorf("its %s source does not say where the plugin is", written.Source)
	}
	var err error
	source.Dir, err = cleanPath(written.Path)
	return source, err
}

// cleanPaths cleans the lists in place.
func cleanPaths(lists ...plugin.Paths) (err error) {
	for _, paths := range lists {
		for i := range paths {
			if paths[i], err = cleanPath(paths[i]); err != nil {
				return err
			}
		}
	}
	return nil
}

func cleanPath(written string) (string, error) {
	dir, inside := tree.Inside(written)
	if !inside {
		return "", fmt.Errorf("the path %q must stay inside the repository", written)
	}
	return dir, nil
}
