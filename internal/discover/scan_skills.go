package discover

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/plugin"
	"github.com/skills/skills/internal/skillfile"
	"github.com/skills/skills/internal/tree"
)

// scanSkills reads each <name>/SKILL.md of a folder. rel is the folder's place in its source.
func (s scanner) scanSkills(p tree.Path, rel string) { s.scanCategory(p, rel, 0) }

// scanCategory is scanSkills for a folder that lies depth levels below a skills folder.
func (s scanner) scanCategory(p tree.Path, rel string, depth int) {
	dir, entries, again := s.list(p, false, "")
	if len(entries) == 0 {
		return
	}
	s.anchor = dir.target.Anchor()
	defer s.anchor.Close()
	isCategory := make([]bool, len(entries))
	s.each(p, len(entries), func(i int, buffer []byte, into *scanResult) {
		name := entries[i].Name()
		spec := fileSpec{name: name, rel: name, buffer: buffer}
		if rel != "" {
			spec.rel = rel + "/" + name
		}
		spec.direct = entries[i].IsDir() && depth == 0 && !again && s.into.Scope != ScopeNested
		folder, isDir := s.enter(dir.child(name), entries[i], &into.diagnostics)
		switch {
		case folder.path.IsZero() && s.into.Scope == ScopeManaged: // a lower scope must not take the name
			into.file = brokenFile(dir.child(name), spec, tree.ErrBrokenLink)
		case folder.path.IsZero():
		case !isDir:
			s.reportLooseFile(folder.path, depth, &into.diagnostics)
		case name == reservedFolder && depth == 0:
			if folder.target.Child(skillFileName).Exists(s.ctx) {
				into.diagnostics.Add(diag.Warning, diag.CodeReservedName, folder.path.Child(skillFileName).String(), 0,
					"the folder name %s is reserved", reservedFolder).WithFix("rename the folder")
			}
		case s.seemsPlugin(folder) && s.foundPlugin(folder, into):
		default:
			into.file = s.readSkill(folder, spec)
			if into.file == nil && into.plugin == nil && into.diagnostics == nil {
				isCategory[i] = s.isCategory(folder, depth)
				s.reportNoSkill(folder, isCategory[i], &into.diagnostics)
			}
		}
	})
	for i, entry := range entries {
		if isCategory[i] {
			s.scanCategory(p.Child(entry.Name()), path.Join(rel, entry.Name()), depth+1)
		}
	}
}

func (s scanner) seemsPlugin(folder resolved) bool {
	return s.probe && (s.anchor.Holds(s.ctx, folder.target, plugin.ManifestPath) || s.mayStillBePlugin(folder.path))
}

// reportLooseFile points at a file that stands where a skill's folder should. In a category, Markdown is shared material.
func (s scanner) reportLooseFile(file tree.Path, depth int, problems *diag.List) {
	name := file.Base()
	switch {
	case !strings.EqualFold(path.Ext(name), ".md"):
		if name[0] != '.' && s.isLinkAsText(file) {
			*problems = append(*problems, skillfile.LinkAsText(file.String()))
		}
	case depth == 0 && !isDocumentation(name):
		problems.Add(diag.Warning, diag.CodeMisplaced, file.String(), 0, "a skill needs a folder of its own").
			WithFix("move this file to %s", tree.JoinShown(file.Parent().String(), "<name>/"+skillFileName))
	}
}

func isDocumentation(name string) bool {
	stem, _, _ := strings.Cut(strings.ToUpper(name), ".")
	return slices.Contains([]string{"", "README", "CLAUDE", "AGENTS", "LICENSE", "CHANGELOG", "CONTRIBUTING", "INDEX"}, stem)
}

// enter follows an entry that is a link. It returns the zero path if that fails.
func (s scanner) enter(at resolved, entry fs.DirEntry, problems *diag.List) (_ resolved, isDir bool) {
	if entry.Type()&(fs.ModeSymlink|fs.ModeIrregular) == 0 { // a junction on Windows is irregular
		return at, entry.IsDir()
	}
	at, err := s.resolve(at.path, problems)
	return at, err == nil && at.target.IsDir(s.ctx)
}

// reportNoSkill points at a file that was probably meant to be a skill.
func (s scanner) reportNoSkill(folder resolved, isCategory bool, problems *diag.List) {
	entries, _ := folder.target.SortedDir(s.ctx) // readSkill has reported a folder that cannot be read
	for _, entry := range entries {
		switch name := strings.ToLower(entry.Name()); {
		case entry.IsDir() && isCategory:
		case entry.IsDir():
			if deep, found := folder.path.Child(entry.Name()).AnyCase(s.ctx, skillFileName); found {
				problems.Add(diag.Warning, diag.CodeMisplaced, deep.String(), 0, "the skill is one level too deep").
					WithFix("move its folder to %s", folder.path.Parent().Child(entry.Name()))
			}
		case strings.EqualFold(name, skillFileName):
			problems.Add(diag.Warning, diag.CodeUnreadable, folder.path.Child(entry.Name()).String(), 0,
				"the file came or went while it was being read").
				WithFix("refresh the skills")
		case strings.HasPrefix(name, "skill."), name == "skill", name == "skills.md", name == strings.ToLower(folder.path.Base())+".md":
			problems.Add(diag.Warning, diag.CodeMisplaced, folder.path.Child(entry.Name()).String(), 0, "only %s is read", skillFileName).
				WithFix("rename this file")
		}
	}
}
