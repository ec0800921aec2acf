package install

import (
	"bytes"
	"cmp"
	"io/fs"
	"iter"
	"path"
	"strings"

	"github.com/skills/skills/internal/folder"
	"github.com/skills/skills/internal/repo"
	"github.com/skills/skills/internal/skillfile"
	"github.com/skills/skills/internal/text"
	"github.com/skills/skills/internal/tree"
)

// needOfPlugin says why a plugin's skill would not work without the plugin, or returns "".
func (o offer) needOfPlugin(skill repo.Skill, files []folder.File) string {
	words := o.pluginWords(skill.Plugin)
	for _, data := range heads(files) {
		for _, word := range words {
			if bytes.Contains(data, []byte(word)) {
				return "uses " + strings.TrimSuffix(word, ".")
			}
		}
	}
	if name := cmp.Or(o.namedOutside(skill, skill.Plugin.Dir, files), o.namedFromPlugin(skill, files)); name != "" {
		return "names the file " + name
	}
	parsed, err := parseSkill(files)
	if err != nil || !o.isBeside(skill, skill.Plugin.Dir, path.Join(skill.Plugin.Dir, "agents")) {
		return ""
	}
	if agent := parsed.Frontmatter().Agent; agent != "" && !skillfile.IsBuiltinAgent(agent) {
		return "runs in the agent " + agent
	}
	return ""
}

// pluginWords are the words by which a skill uses a plugin's variables, servers, agents and programs.
func (o offer) pluginWords(p *repo.Plugin) []string {
	words := []string{"CLAUDE_PLUGIN_ROOT", "CLAUDE_PLUGIN_DATA", "user_config.", "mcp__plugin_" + p.Name + "_"}
	agents, _ := fs.ReadDir(o.files, path.Join(p.Dir, "agents"))
	for _, agent := range agents {
		words = append(words, p.Name+":"+strings.TrimSuffix(agent.Name(), ".md"))
	}
	programs, _ := fs.ReadDir(o.files, path.Join(p.Dir, "bin")) // most plugins have none
	for _, program := range programs {
		if !strings.HasPrefix(program.Name(), ".") {
			words = append(words, program.Name()) // they are on the PATH of a skill's commands
		}
	}
	return words
}

// heads yields the path and the start of each file, with one in memory at a time.
func heads(files []folder.File) iter.Seq2[string, []byte] {
	return func(yield func(string, []byte) bool) {
		for _, f := range files {
			data, _ := f.Head(folder.MaxText) // copying the file reports a failure
			if !yield(f.Path, data) {
				return
			}
		}
	}
}

// upwardPath matches a path that starts by going up, in prose or in a script.
var upwardPath = text.Pattern(`\.\./[\pL\pN_./-]*[\pL\pN]`)

// namedOutside returns the first path that a skill's files name in dir and outside the skill's folder, or "".
func (o offer) namedOutside(skill repo.Skill, dir string, files []folder.File) string {
	for file, data := range heads(files) {
		for _, written := range upwardPath().FindAll(data, -1) {
			for _, from := range []string{path.Dir(file), "."} {
				if name := path.Join(skill.Dir, from, string(written)); o.isBeside(skill, dir, name) {
					return name
				}
			}
		}
	}
	return ""
}

// resourcePath matches a path in one of the folders where skills usually keep their files.
var resourcePath = text.Pattern(`\b(?:scripts|references|assets)/[\w./-]*\w`)

// namedFromPlugin returns the first such path that is not in the skill's folder but in its plugin's, or "".
func (o offer) namedFromPlugin(skill repo.Skill, files []folder.File) string {
	for _, data := range heads(files) {
		if bytes.IndexByte(data, 0) >= 0 { // this search is slow, and a binary file names nothing
			continue
		}
		for _, written := range resourcePath().FindAll(data, -1) {
			name := path.Join(skill.Plugin.Dir, string(written))
			if !o.has(path.Join(skill.Dir, string(written))) && o.isBeside(skill, skill.Plugin.Dir, name) {
				return name
			}
		}
	}
	return ""
}

// isBeside reports whether there is something at a path of the source that dir has and the skill lacks.
func (o offer) isBeside(skill repo.Skill, dir, name string) bool {
	return isWithin(dir, name) && !isWithin(skill.Dir, name) && o.has(name)
}

// isWithin is for two paths of a source.
func isWithin(dir, name string) bool {
	_, inside := tree.Below(path.Join("/", dir), path.Join("/", name))
	return inside
}
