package discover

import (
	"context"
	"slices"

	"github.com/skills/skills/internal/junk"
	"github.com/skills/skills/internal/plugin"
	"github.com/skills/skills/internal/tree"
)

// OpenFolder holds the skills of the open layout, which other agents read.
const OpenFolder = ".agents"

// MaxSkillDepth counts a skill's own folder, and the categories above it.
const MaxSkillDepth = 4

// FoldersWithSkills returns the names of the config folders, and that of the open layout if it is read.
func (l *Layout) FoldersWithSkills() []string {
	if !l.OpenLayout || slices.Contains(l.Folders, OpenFolder) {
		return l.Folders
	}
	return append(slices.Clip(l.Folders), OpenFolder)
}

// isCategory reports whether a folder that is no skill may hold skills. It lies below depth other categories.
func (s scanner) isCategory(folder resolved, depth int) bool {
	if !s.OpenLayout || depth+1 >= MaxSkillDepth || junk.IsFolder(folder.path.Base()) {
		return false
	}
	return !s.anchor.Holds(s.ctx, folder.target, plugin.ManifestPath)
}

// PassedOver returns the skills folders that are there, and that only the open layout reads.
func (s *Snapshot) PassedOver(ctx context.Context) []tree.Path {
	if s.Layout.OpenLayout {
		return nil
	}
	open := *s.Layout
	open.OpenLayout = true
	d := s.newDiscovery(ctx)
	d.Layout = &open
	var dirs []tree.Path
	for _, scope := range folderScopes() {
		for _, folder := range d.configFolders(scope) {
			if dir := folder.path.Child("skills"); folder.skillsOnly && dir.IsDir(ctx) {
				dirs = append(dirs, dir)
			}
		}
	}
	return dirs
}
