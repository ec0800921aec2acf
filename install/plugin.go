package install

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/skills/skills/internal/folder"
	"github.com/skills/skills/internal/plugin"
	"github.com/skills/skills/internal/repo"
	"github.com/skills/skills/internal/settings"
	"github.com/skills/skills/internal/text"
	"github.com/skills/skills/internal/tree"
	"github.com/skills/skills/internal/upload"
)

// A pluginPin marks a pin as a whole plugin's. A folder among the skills loads as a plugin only by
// its manifest, so what a marketplace declared for the plugin has to go into that.
type pluginPin struct {
	// Manifest holds the keys to add. If there are none, the plugin's own manifest is copied as it is.
	Manifest map[string]any `json:"manifest,omitempty"`
	// Without names the skills that are internal or another plugin's, by their folders or command files.
	// A manifest cannot take a skill away, so their main files are left out.
	Without []string `json:"without,omitempty"`
	// Merged says that hooks or servers in Manifest join the plugin's own even where either is written as an object.
	// Version 1 of the lock dropped them then.
	Merged bool `json:"merged,omitempty"`
}

// packPlugin packs a plugin whole, but for the skills in without.
func (o offer) packPlugin(ctx context.Context, p *repo.Plugin, without []string) (parcel, error) {
	packed, err := o.pack(ctx, p.Name, p.Dir, o.pinPlugin(p, without))
	for _, skill := range o.whole(p).skills {
		packed.skillDirs = append(packed.skillDirs, skill.Dir)
	}
	return packed, err
}

func (o offer) pinPlugin(p *repo.Plugin, without []string) *pluginPin {
	declared := map[string]any{}
	if p.Entry != nil {
		_ = settings.Unmarshal(p.Entry.JSON, &declared) // it has been read before
	}
	pinned := &pluginPin{Manifest: map[string]any{}, Without: slices.Concat(p.Foreign, without)}
	for _, key := range []string{"skills", "commands", "agents", "hooks", "mcpServers", "lspServers", "outputStyles", "userConfig"} {
		if value, ok := declared[key]; ok {
			pinned.Manifest[key] = value
		}
	}
	pinned.Merged = declared["hooks"] != nil || declared["mcpServers"] != nil
	if len(pinned.Manifest) > 0 || p.Renamed || !o.has(path.Join(p.Dir, plugin.ManifestPath)) {
		pinned.Manifest["name"] = p.Name
	}
	return pinned
}

// internalOf returns a plugin's internal skills, as [pluginPin.Without] names them.
func (o offer) internalOf(p *repo.Plugin) []string {
	var places []string
	for _, skill := range o.Skills {
		if skill.Plugin == p && skill.Aside == repo.Internal && skill.Inline == nil {
			place, _ := tree.Below(path.Join("/", p.Dir), path.Join("/", cmp.Or(skill.Dir, skill.File)))
			places = append(places, path.Clean(place))
		}
	}
	return places
}

// called returns the pin of the same plugin under another name, which is then the prefix of its skills.
func (p *pluginPin) called(name string) *pluginPin {
	renamed := &pluginPin{Manifest: map[string]any{}, Without: p.Without, Merged: p.Merged}
	maps.Copy(renamed.Manifest, p.Manifest)
	renamed.Manifest["name"] = name
	return renamed
}

// applyTo returns the plugin's files with the manifest completed. The result is part of the lock's format.
func (p *pluginPin) applyTo(files []folder.File) ([]folder.File, error) {
	files = slices.DeleteFunc(files, func(f folder.File) bool {
		isMain := strings.EqualFold(path.Base(f.Path), upload.SkillFile)
		return slices.Contains(p.Without, f.Path) || isMain && slices.Contains(p.Without, path.Dir(f.Path))
	})
	if len(p.Manifest) == 0 {
		return files, nil
	}
	var manifest map[string]any
	own, exists := fileAt(files, plugin.ManifestPath)
	if exists {
		data, err := own.Head(upload.MaxBytes)
		if err != nil {
			return nil, err
		}
		if problem := settings.Unmarshal(text.Decode(data), &manifest); problem != nil {
			return nil, errorf(ErrInvalid, "%s: %w", plugin.ManifestPath, problem)
		}
	}
	completed := folder.InMemory(plugin.ManifestPath, encodeJSON(p.complete(manifest)))
	completed.Executable = own.Executable
	files = slices.DeleteFunc(files, func(f folder.File) bool { return f.Path == plugin.ManifestPath })
	files = append(files, completed)
	folder.Sort(files)
	return files, nil
}

func (p *pluginPin) complete(manifest map[string]any) map[string]any {
	if manifest == nil {
		manifest = map[string]any{}
	}
	for key, added := range p.Manifest {
		own := manifest[key]
		switch {
		case own == nil || key == "name":
			manifest[key] = added
		case asList(own) != nil && asList(added) != nil:
			manifest[key] = slices.Concat(asList(own), asList(added))
		case p.Merged && (key == "hooks" || key == "mcpServers"):
			manifest[key] = slices.Concat(asItems(own), asItems(added))
		}
	}
	return manifest
}

// asList returns nil for a value that is neither a path nor a list.
func asList(value any) []any {
	if _, isPath := value.(string); isPath {
		return []any{value}
	}
	list, _ := value.([]any)
	return list
}

// asItems is asList that takes an object for one item too.
func asItems(value any) []any {
	if list := asList(value); list != nil {
		return list
	}
	return []any{value}
}
