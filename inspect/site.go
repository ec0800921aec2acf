package inspect

import (
	"context"
	"io/fs"
	"iter"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skills/skills"
	"github.com/skills/skills/internal/discover"
	"github.com/skills/skills/internal/tree"
	"github.com/skills/skills/internal/upload"
)

// A site is the directories that a catalog was loaded from. One that there is none of is the zero path.
type site struct {
	ctx     context.Context
	fsys    fs.FS // holds the paths that are not on disk
	loader  *skills.Loader
	folders folders

	dir, top tree.Path   // the working directory, and its repository or else itself
	dirs     []tree.Path // dir and the parents that belong to the project
	home     tree.Path
	personal tree.Path // the user's own .claude
}

func newSite(ctx context.Context, catalog *skills.Catalog) site {
	l := catalog.Loader()
	layout, _ := discover.NewLayout(discover.Config{ // the catalog's load has accepted these
		Dir: l.Dir, ProjectFS: l.ProjectFS, ProjectFSPath: l.ProjectFSPath, HomeDir: l.HomeDir, PersonalDir: l.PersonalDir,
		ManagedDir: l.ManagedDir, Folders: l.Folders, Trust: l.Trust,
	})
	s := site{ctx: ctx, fsys: l.ProjectFS, loader: l, folders: layout.Folders, dir: layout.Work, home: layout.Home, personal: layout.Personal}
	if s.top = s.dir; !s.dir.IsZero() {
		var inRepository bool
		if s.dirs, inRepository = ancestors(ctx, s.dir); inRepository {
			s.top = s.dirs[len(s.dirs)-1]
		} else if i := slices.IndexFunc(s.dirs, s.isHome); i >= 0 {
			s.dirs = s.dirs[:i]
		}
	}
	return s
}

// local resolves a path of the loader's.
func (s site) local(name string) tree.Path {
	if name == "" {
		return tree.Path{}
	}
	if !filepath.IsAbs(name) && s.loader.ProjectFS == nil {
		name = filepath.Join(s.loader.Dir, name)
	}
	return tree.Local(name)
}

func (s site) isHome(dir tree.Path) bool {
	return !s.home.IsZero() && same(realPath(s.ctx, dir), realPath(s.ctx, s.home))
}

func (s site) trusts(dir tree.Path) bool {
	return !dir.IsZero() && s.loader.Trust != nil && s.loader.Trust(dir.Shown())
}

// locate returns the file at a path as the model sees it, or the zero path if that is out of reach
// from here, as in an embedded source or a sandbox.
func (s site) locate(shown string) (file tree.Path) {
	if filepath.IsAbs(shown) {
		file = tree.Local(shown)
	}
	if s.loader.ProjectFS != nil {
		root := s.dir
		for root.Parent() != root {
			root = root.Parent()
		}
		if rel, ok := below(root.Shown(), shown); ok {
			file = root.Child(rel)
		}
	}
	if file.IsZero() || !file.Exists(s.ctx) {
		return tree.Path{}
	}
	return file
}

// The settings files that a user writes, in the order in which they apply.

func (s site) personalSettings() string { return shownChild(s.personal, "settings.json") }
func (s site) projectSettings() string  { return shownChild(s.dir, s.folders[0]+"/settings.json") }
func (s site) localSettings() string    { return shownChild(s.top, s.folders[0]+"/settings.local.json") }

func shownChild(dir tree.Path, name string) string {
	if dir.IsZero() {
		return ""
	}
	return dir.Child(name).String()
}

// outranksLocal reports whether the settings that come from origin are the host's or managed ones.
func (s site) outranksLocal(origin string) bool {
	own := []string{s.personalSettings(), s.projectSettings(), s.localSettings()}
	return origin != "" && !slices.ContainsFunc(own, func(file string) bool { return sameFile(file, origin) })
}

// sameFile compares the paths of settings files, which are found in any case.
func sameFile(a, b string) bool { return strings.EqualFold(tree.Slash(a), tree.Slash(b)) }

// filesBelow yields the files at any depth of a folder, but for those that tools leave there. It follows
// no links, and stops soon after the most that an upload may hold.
func (s site) filesBelow(dir tree.Path) iter.Seq2[tree.Path, fs.DirEntry] {
	return func(yield func(tree.Path, fs.DirEntry) bool) {
		met := 0
		for queue := []tree.Path{dir}; len(queue) > 0 && met <= upload.MaxFiles; queue = queue[1:] {
			entries, _ := queue[0].SortedDir(s.ctx) // a folder that cannot be listed shows none
			for _, entry := range entries {
				switch child := queue[0].Child(entry.Name()); {
				case s.folders.skips(s.ctx, child):
				case entry.IsDir():
					queue = append(queue, child)
				default:
					if met++; !yield(child, entry) {
						return
					}
				}
			}
		}
	}
}
