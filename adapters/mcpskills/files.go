package mcpskills

import (
	"cmp"
	"context"
	"io/fs"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/skills/skills"
	"github.com/skills/skills/internal/git"
	"github.com/skills/skills/internal/tree"
	"github.com/skills/skills/internal/upload"
)

const notForModel = "it is a skill that the model may not invoke"

// ownFile returns the name of a skill's main file, in the letter case that it has.
func ownFile(skill *skills.Skill) string { return path.Base(tree.Slash(skill.Path())) }

// supportingFiles lists the files that may be served beside a skill's main one, and notes the rest.
// ignores keeps git's answers, so give it one for each request.
func (o *offer) supportingFiles(ctx context.Context, skill *skills.Skill, ignores *git.Ignores) ([]string, error) {
	if skill.IsCommandFile() {
		return nil, nil
	}
	f := folder{offer: o, skill: skill, ignores: ignores, links: map[string]bool{}, hiddenSkills: map[string]bool{}}
	if skill.Dir() != "" && tree.Local(skill.Path()).Exists(ctx) {
		var err error
		if f.onDisk, err = tree.Local(skill.Dir()).Real(ctx); err != nil {
			return nil, err
		}
	}
	names, err := skill.FilesExcept(ctx, func(name string, entry fs.DirEntry) bool { return f.skips(ctx, name, entry) })
	if err := cmp.Or(f.err, err); err != nil {
		return nil, err
	}
	// Only after the walk is it known which folders are hidden skills, and which files a link may lead to.
	names = slices.DeleteFunc(names, f.isInHiddenSkill)
	served := map[string]bool{norm.NFC.String(ownFile(skill)): true}
	for _, name := range names {
		served[norm.NFC.String(name)] = true
	}
	names = slices.DeleteFunc(names, func(name string) bool { return f.links[name] && !f.leadsTo(ctx, name, served) })
	return names, ctx.Err()
}

// A folder decides which files of one skill stay on the server.
type folder struct {
	*offer
	skill   *skills.Skill
	ignores *git.Ignores
	onDisk  tree.Path // with its links followed; zero for a source that is not on this disk

	// What the walk has found.
	links        map[string]bool
	hiddenSkills map[string]bool // the folders whose SKILL.md is not for the model
	err          error           // why git's rules are not known
}

// skips visits an entry during the walk, and reports whether it stays on the server.
func (f *folder) skips(ctx context.Context, name string, entry fs.DirEntry) bool {
	if strings.EqualFold(name, mainFile) {
		return true // it is served apart from the rest
	}
	if strings.EqualFold(entry.Name(), mainFile) && !f.isForModel(ctx, name) {
		f.hiddenSkills[path.Dir(name)] = true
	}
	if entry.Type()&fs.ModeSymlink != 0 {
		f.links[name] = true
	}
	reason, err := f.whyWithheld(ctx, name, entry.IsDir())
	if err != nil {
		f.err = err
		return true
	}
	if reason != "" {
		f.noteWithheld(name, reason)
	}
	return reason != ""
}

// whyWithheld returns no reason for a file that may be served, or a folder that may hold such files.
func (f *folder) whyWithheld(ctx context.Context, name string, isDir bool) (string, error) {
	if upload.IsLocalOnly(path.Base(name)) {
		return "its name is that of secrets or of what a tool has left", nil
	}
	if f.hidden[placeOf(f.skill)+"/"+name] {
		return notForModel, nil
	}
	if !f.onDisk.IsZero() {
		if ignored, err := f.ignores.Has(ctx, f.onDisk.Name(), name, isDir); ignored || err != nil {
			return "git ignores it", err
		}
	}
	if isDir {
		return "", nil
	}
	permission := f.rules.Permit(ctx, skills.ToolUse{Tool: "Read", Input: tree.Abs(f.skill.Dir(), name)})
	if permission.Decision != skills.DecisionNone {
		return permission.Rule.String() + " in " + permission.Origin + " restricts it", nil
	}
	return "", nil
}

// isForModel judges a skill inside this one's folder, which no load has read.
func (f *folder) isForModel(ctx context.Context, name string) bool {
	data, err := f.skill.ReadFile(ctx, name)
	if err != nil {
		return false
	}
	nested, err := skills.Parse(name, data, nil)
	return err == nil && !nested.Frontmatter().DisableModelInvocation
}

func (f *folder) isInHiddenSkill(name string) bool {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if f.hiddenSkills[dir] {
			f.noteWithheld(dir, notForModel)
			return true
		}
	}
	return false
}

// leadsTo reports whether a link leads to one of the files, so that no link is a way to one that is withheld.
// The files are named in NFC, since a link may spell its target otherwise than the folder does.
func (f *folder) leadsTo(ctx context.Context, link string, files map[string]bool) bool {
	if f.onDisk.IsZero() {
		f.noteWithheld(link, "it is a link in a source that is not on this disk")
		return false
	}
	if target, err := f.onDisk.Child(link).Real(ctx); err == nil {
		if name, inside := f.onDisk.Rel(target); inside && files[norm.NFC.String(name)] {
			return true
		}
	}
	f.noteWithheld(link, "it is a link to a file that is not served")
	return false
}

func (f *folder) noteWithheld(name, reason string) {
	f.note(f.skill, "%s is not served: %s", name, reason)
}
