package rules

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/skills/skills/inspect/internal/content"
	"github.com/skills/skills/inspect/internal/place"
	"github.com/skills/skills/internal/template"
	"github.com/skills/skills/internal/text"
	"github.com/skills/skills/internal/tree"
)

// A referenceCheck looks for the files that a skill names, and reports each missing one once.
type referenceCheck struct {
	*subject
	own      []tree.Path // the skill's folder
	roots    []tree.Path // of its plugin, project and repository, from where a model reads a path too
	reported map[string]bool
	called   map[call]bool
}

func (s *subject) newReferenceCheck() referenceCheck {
	r := referenceCheck{subject: s, reported: map[string]bool{}, called: map[call]bool{}}
	if !s.Plugin.IsZero() {
		r.roots = append(r.roots, s.Plugin)
	}
	// A link may lead to the folder or the file, and a path is then meant from where it really lies.
	r.own = slices.Compact([]tree.Path{s.File.Parent(), place.Real(s.ctx, s.File).Parent()})
	for _, folder := range r.own {
		dirs, inRepository := place.Ancestors(s.ctx, folder)
		for i, dir := range dirs {
			isTop := inRepository && i == len(dirs)-1
			holdsSkills := i > 0 && (place.IsSkillsLike(dirs[i-1].Base()) || s.Folders.IsConfig(dirs[i-1]))
			if isTop || holdsSkills || place.IsPlugin(s.ctx, dir) {
				r.roots = append(r.roots, dir)
			}
		}
	}
	return r
}

func (r referenceCheck) check() {
	r.checkLinks()
	r.checkCalls()
	r.checkAttachments()
	r.checkPathsFromVariables()
	if !r.Command {
		r.checkPlainPaths()
	}
}

// find returns the file that a path means from the folder of a variable or, with none, from the working directory.
func (r referenceCheck) find(variable, rel string) (file tree.Path, found bool) {
	dirs := r.roots
	switch variable {
	case content.SkillDir:
		dirs = r.own
	case content.PluginRoot: // outside a plugin, a hook gets the skill's folder
		dirs = slices.Concat(r.roots, r.own)
	}
	for _, dir := range dirs {
		if file = place.From(dir, rel); file.Exists(r.ctx) {
			return file, true
		}
	}
	return tree.Path{}, false
}

func (r referenceCheck) exists(variable, rel string) bool {
	_, found := r.find(variable, rel)
	return found
}

// isNew reports whether this is the first word on a name.
func (r referenceCheck) isNew(name string) bool {
	name = path.Clean(name)
	seen := r.reported[name]
	r.reported[name] = true
	return !seen
}

func (r referenceCheck) missing(line int, name string) {
	if !r.isNew(name) {
		return
	}
	fix := "add the file, or correct the path"
	if near := r.nearFile(name); near != "" {
		fix = "write " + near
	}
	r.warn(CodeMissingFile, line, "there is no file %.200q: %s", name, fix)
}

// nearFile returns the file of the skill that name is a slip for, or "".
func (r referenceCheck) nearFile(name string) string {
	dir := path.Dir(name)
	if !fs.ValidPath(dir) {
		return ""
	}
	entries, _ := r.own[0].Child(dir).SortedDir(r.ctx) // without the folder there is nothing to suggest
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	if near := text.Nearest(path.Base(name), names); near != "" {
		return path.Join(dir, near)
	}
	return ""
}

func (r referenceCheck) notInWorkingDirectory(line int, name string) {
	if r.isNew(name) {
		r.warn(CodeMissingFile, line, "a command runs in the working directory, where there is no %s: write ${%s}/%[1]s",
			name, content.SkillDir)
	}
}

// inProject reports a skill whose working directory is here. One that is published names the files of its user's project.
func (r referenceCheck) inProject() bool {
	_, _, inConfig := r.Folders.ConfigOf(r.File)
	return inConfig && !r.isPersonal()
}

func (s *subject) isPersonal() bool { return !s.Personal.IsZero() && s.Personal.Contains(s.File) }

func (r referenceCheck) checkAttachments() {
	mentions := content.FileMentions(r.body)
	for _, mention := range mentions[:min(len(mentions), maxPaths)] {
		name := mention.Text
		if tree.IsAbs(name) || strings.ContainsAny(name, "~$*{<") || r.blockAt(mention.Line).Fenced {
			continue
		}
		names := template.MentionedPaths(name)
		if slices.ContainsFunc(names, func(name string) bool { return r.exists("", name) }) {
			continue
		}
		// A name such as README.md is that of a file in the user's project.
		isOwnDocument := place.IsMarkdown(name) && !r.Command && name != strings.ToUpper(place.Stem(name))+".md"
		own := slices.IndexFunc(names, func(name string) bool { return r.exists(content.SkillDir, name) })
		switch {
		case own >= 0 && !r.Command:
			if r.isNew(names[own]) {
				r.warn(CodeMissingFile, mention.Line, "@%s is looked for in the working directory, not beside the skill: write @${%s}/%s",
					names[own], content.SkillDir, path.Clean(names[own]))
			}
		case r.inProject() || isOwnDocument:
			r.missing(mention.Line, name)
		}
	}
}
