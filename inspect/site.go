package inspect

import (
	"context"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/skills/skills"
	"github.com/skills/skills/inspect/internal/place"
	"github.com/skills/skills/internal/discover"
	"github.com/skills/skills/internal/settings"
	"github.com/skills/skills/internal/tree"
)

// A site is the directories that a catalog was loaded from, as package discover resolves them.
type site struct {
	*discover.Layout
	roots discover.Roots

	ctx     context.Context
	fsys    fs.FS // holds the paths that are not on disk
	loader  *skills.Loader
	folders place.Folders
}

func newSite(ctx context.Context, catalog *skills.Catalog) site {
	l := catalog.Loader()
	layout, _ := discover.NewLayout(discover.Config{ // the catalog's load has accepted these
		Dir: l.Dir, ProjectFS: l.ProjectFS, ProjectFSPath: l.ProjectFSPath, HomeDir: l.HomeDir, PersonalDir: l.PersonalDir, ManagedDir: l.ManagedDir,
		PluginDirs: l.PluginDirs, SkipInstalledPlugins: l.SkipInstalledPlugins, Folders: l.Folders, Trust: l.Trust,
		Settings: settings.Host{EnabledPlugins: l.Settings.EnabledPlugins},
		// The catalog has these skills already. A survey loads only the policy and the plugins.
		Skip: []discover.Scope{discover.ScopeManaged, discover.ScopePersonal, discover.ScopeProject},
	})
	return site{layout, layout.Roots(ctx), ctx, l.ProjectFS, l, layout.Folders}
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
	if s.loader.ProjectFS != nil {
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
	if i := slices.IndexFunc(s.roots.Settings, func(file tree.Path) bool { return place.Same(file.Parent(), config) }); i >= 0 {
		return s.roots.Settings[i].String()
	}
	return ""
}

// outranksLocal reports whether the settings that come from origin are the host's or managed ones.
func (s site) outranksLocal(origin string) bool {
	return origin != "" && !slices.ContainsFunc(s.roots.Settings, func(file tree.Path) bool { return file.String() == origin })
}
