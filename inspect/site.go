package inspect

import (
	"context"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/skills/skills"
	"github.com/skills/skills/inspect/internal/place"
	"github.com/skills/skills/internal/discover"
	"github.com/skills/skills/internal/tree"
)

// A site is the directories that a catalog was loaded from, as package discover resolves them.
type site struct {
	*discover.Layout
	found *discover.Snapshot
	roots discover.Roots

	ctx     context.Context
	fsys    fs.FS // holds the paths that are not on disk
	folders place.Folders
}

func newSite(ctx context.Context, catalog *skills.Catalog) site {
	found := discover.Of(catalog)
	layout := *found.Layout
	if len(layout.Folders) == 0 { // the catalog comes from no load
		layout.Folders = []string{place.DefaultFolder}
	}
	return site{
		Layout:  &layout,
		found:   found,
		roots:   layout.Roots(ctx),
		ctx:     ctx,
		fsys:    layout.ProjectFS,
		folders: layout.FoldersWithSkills(),
	}
}

func (s site) isHome(dir tree.Path) bool {
	return !s.Home.IsZero() && place.Same(place.Real(s.ctx, dir), place.Real(s.ctx, s.Home))
}

func (s site) trusts(dir tree.Path) bool { return !dir.IsZero() && s.Trusts(dir) }

// locate returns the file at a path as the model sees it, or the zero path if that is out of reach
// from here, as in an embedded source or a sandbox.
func (s site) locate(shown string) (file tree.Path) {
	if filepath.IsAbs(shown) {
		file = tree.Local(shown)
	}
	if s.fsys != nil {
		root := s.Work.Top()
		if rel, ok := place.Below(root.Shown(), shown); ok {
			file = root.Child(rel)
		}
	}
	if file.IsZero() || !file.Exists(s.ctx) {
		return tree.Path{}
	}
	return file
}

// localSettings is the file in which overrides are set, or "" if there is no project.
func (s site) localSettings() string {
	if s.Work.IsZero() {
		return ""
	}
	file, _ := s.LocalSettings(s.ctx)
	return file.String()
}

// settingsIn returns the first of the user's settings files that lies in a config folder.
func (s site) settingsIn(config tree.Path) string {
	for _, file := range s.roots.Settings {
		if place.Same(file.Parent(), config) {
			return file.String()
		}
	}
	return ""
}

// outranksLocal reports whether the settings that come from origin are the host's or managed ones.
func (s site) outranksLocal(origin string) bool {
	return origin != "" && !slices.ContainsFunc(s.roots.Settings, func(file tree.Path) bool { return file.String() == origin })
}
