package install

import (
	"bytes"
	"cmp"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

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
	// Without names the skills in its skills folder that are other plugins'. A manifest can only add to
	// that folder, so their SKILL.md files are left out.
	Without []string `json:"without,omitempty"`
}

func (o offer) pinPlugin(p *repo.Plugin) *pluginPin {
	declared, keys := map[string]any{}, map[string]any{}
	if p.Entry != nil {
		_ = settings.Unmarshal(p.Entry.JSON, &declared) // it has been read before
	}
	for _, key := range []string{"skills", "commands", "agents", "hooks", "mcpServers", "lspServers", "outputStyles", "userConfig"} {
		if value, ok := declared[key]; ok {
			keys[key] = value
		}
	}
	if _, err := o.root.Stat(path.Join(p.Dir, plugin.ManifestPath)); err != nil || len(keys) > 0 || p.Renamed {
		keys["name"] = p.Name
	}
	return &pluginPin{keys, p.Foreign}
}

// applyTo returns the plugin's files with the manifest completed. The result is part of the lock's format.
func (p *pluginPin) applyTo(files []upload.File) ([]upload.File, error) {
	if len(p.Manifest) == 0 {
		return files, nil
	}
	files = slices.DeleteFunc(files, func(f upload.File) bool {
		return slices.Contains(p.Without, path.Dir(f.Path)) && strings.EqualFold(path.Base(f.Path), upload.SkillFile)
	})
	i, exists := slices.BinarySearchFunc(files, plugin.ManifestPath, func(f upload.File, name string) int { return strings.Compare(f.Path, name) })
	var manifest map[string]any
	if !exists {
		files = slices.Insert(files, i, upload.File{Path: plugin.ManifestPath})
	} else if problem := settings.Unmarshal(text.Decode(files[i].Data), &manifest); problem != nil {
		return nil, errorf(ErrInvalid, "%s: %w", plugin.ManifestPath, problem)
	}
	if manifest == nil {
		manifest = map[string]any{}
	}
	for key, added := range p.Manifest {
		switch own := manifest[key]; {
		case own == nil || key == "name":
			manifest[key] = added
		case asList(own) != nil && asList(added) != nil:
			manifest[key] = slices.Concat(asList(own), asList(added))
		}
	}
	files[i].Data = encodeJSON(manifest)
	return files, nil
}

// asList returns nil for a value that is neither a path nor a list.
func asList(value any) []any {
	if _, isPath := value.(string); isPath {
		return []any{value}
	}
	list, _ := value.([]any)
	return list
}

// needOfPlugin says why a plugin's skill would not work without the plugin, or returns "".
func (o offer) needOfPlugin(skill repo.Skill, files []upload.File) string {
	words := []string{"CLAUDE_PLUGIN_ROOT", "CLAUDE_PLUGIN_DATA", "user_config.", "mcp__plugin_" + skill.Plugin.Name + "_"}
	agents, _ := fs.ReadDir(o.root.FS(), path.Join(skill.Plugin.Dir, "agents"))
	for _, agent := range agents {
		words = append(words, skill.Plugin.Name+":"+strings.TrimSuffix(agent.Name(), ".md"))
	}
	programs, _ := fs.ReadDir(o.root.FS(), path.Join(skill.Plugin.Dir, "bin")) // most plugins have none
	for _, program := range programs {
		if !strings.HasPrefix(program.Name(), ".") {
			words = append(words, program.Name()) // they are on the PATH of a skill's commands
		}
	}
	for _, f := range files {
		for _, word := range words {
			if bytes.Contains(f.Data, []byte(word)) {
				return "uses " + strings.TrimSuffix(word, ".")
			}
		}
	}
	if name := cmp.Or(o.namedOutside(skill, skill.Plugin.Dir, files), o.namedFromPlugin(skill, files)); name != "" {
		return "names the file " + name
	}
	if parsed, err := parseSkill(files); err == nil && o.isBeside(skill, skill.Plugin.Dir, path.Join(skill.Plugin.Dir, "agents")) {
		if agent := parsed.Frontmatter().Agent; !slices.Contains([]string{"", "Explore", "Plan", "general-purpose"}, agent) {
			return "runs in the agent " + agent
		}
	}
	return ""
}

// upwardPath matches a path that starts by going up, in prose or in a script.
var upwardPath = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\.\./[\pL\pN_./-]*[\pL\pN]`) })

// namedOutside returns the first path that a skill's files name in dir and outside the skill's folder, or "".
func (o offer) namedOutside(skill repo.Skill, dir string, files []upload.File) string {
	for _, f := range files {
		for _, written := range upwardPath().FindAll(f.Data, -1) {
			for _, from := range []string{path.Dir(f.Path), "."} {
				if name := path.Join(skill.Dir, from, string(written)); o.isBeside(skill, dir, name) {
					return name
				}
			}
		}
	}
	return ""
}

// resourcePath matches a path in one of the folders where skills usually keep their files.
var resourcePath = regexp.MustCompile(`\b(?:scripts|references|assets)/[\w./-]*\w`)

// namedFromPlugin returns the first such path that is not in the skill's folder but in its plugin's, or "".
func (o offer) namedFromPlugin(skill repo.Skill, files []upload.File) string {
	for _, f := range files {
		for _, written := range resourcePath.FindAll(f.Data, -1) {
			name := path.Join(skill.Plugin.Dir, string(written))
			if _, err := o.root.Stat(path.Join(skill.Dir, string(written))); err != nil && o.isBeside(skill, skill.Plugin.Dir, name) {
				return name
			}
		}
	}
	return ""
}

// isBeside reports whether there is something at a path of the source that dir has and the skill lacks.
func (o offer) isBeside(skill repo.Skill, dir, name string) bool {
	_, err := fs.Stat(o.root.FS(), name)
	return err == nil && isWithin(dir, name) && !isWithin(skill.Dir, name)
}

// isWithin is for two paths of a source.
func isWithin(dir, name string) bool {
	_, inside := tree.Below(path.Join("/", dir), path.Join("/", name))
	return inside
}
