package discover

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/skillfile"
	"github.com/skills/skills/internal/tree"
)

// scanCommands reads the .md files in and below a folder, whose names start with prefix.
func (s scanner) scanCommands(p tree.Path, rel, prefix string, depth int) {
	if depth > maxCommandDepth {
		s.into.Diagnostics.Add(diag.Error, diag.CodeLimit, p.String(), 0,
			"the folder is over the limit of %d levels of command folders", maxCommandDepth).
			WithFix("move it up")
		return
	}
	dir, entries, _ := s.list(p, true, prefix)
	if len(entries) == 0 {
		return
	}
	s.above = append(slices.Clip(s.above), dir.target.Key())
	isGroup := make([]bool, len(entries))
	s.each(p, len(entries), func(i int, buffer []byte, into *scanResult) {
		name := entries[i].Name()
		r := fileSpec{name: prefix + name, rel: path.Join(rel, name), buffer: buffer}
		if stem, ok := commandName(name); ok && !entries[i].IsDir() {
			r.name = prefix + stem
			r.command = true
			into.file = s.read(dir.child(name), r)
		} else if folder, isDir := s.enter(dir.child(name), entries[i], &into.diagnostics); isDir && name != ".git" {
			if s.isSkillAmongCommands(folder.target) {
				into.file = s.readSkill(folder, r)
			}
			isGroup[i] = into.file == nil
		} else if !isDir && name[0] != '.' && entries[i].Type().IsRegular() && s.isLinkAsText(folder.path) {
			into.diagnostics = append(into.diagnostics, skillfile.LinkAsText(folder.path.String()))
		}
	})
	for _, isFolder := range []bool{true, false} { // a folder before any link to it
		if !isFolder {
			s.links++
		}
		for i, entry := range entries {
			if isGroup[i] && entry.IsDir() == isFolder {
				s.scanCommands(p.Child(entry.Name()), path.Join(rel, entry.Name()), prefix+entry.Name()+":", depth+1)
			}
		}
	}
}

// isSkillAmongCommands tells a skill's folder from a group of commands, one of which may be called skill.md.
func (s scanner) isSkillAmongCommands(folder tree.Path) bool {
	entries, _ := folder.ReadDir(s.ctx) // the scan of the group reports one that cannot be listed
	if slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == skillFileName }) {
		return true
	}
	return slices.ContainsFunc(entries, isSkillFile) && !slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		if !entry.IsDir() || slices.Contains([]string{"references", "scripts", "assets"}, entry.Name()) {
			return !isSkillFile(entry) && seemsCommand(entry)
		}
		below, _ := folder.Child(entry.Name()).ReadDir(s.ctx)
		return slices.ContainsFunc(below, seemsCommand)
	})
}

func isSkillFile(entry fs.DirEntry) bool { return strings.EqualFold(entry.Name(), skillFileName) }

// seemsCommand tells changelog.md from CHANGELOG.md.
func seemsCommand(entry fs.DirEntry) bool {
	stem, isMarkdown := commandName(entry.Name())
	return isMarkdown && !strings.EqualFold(stem, "readme") && (!isDocumentation(stem) || stem != strings.ToUpper(stem))
}

// commandName leaves out the ._ files that macOS writes beside others.
func commandName(fileName string) (string, bool) {
	extension := path.Ext(fileName)
	stem := strings.TrimSuffix(fileName, extension)
	return stem, strings.EqualFold(extension, ".md") && stem != "" && !strings.HasPrefix(stem, "._")
}
