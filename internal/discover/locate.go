package discover

import (
	"context"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skills/skills/internal/attach"
	"github.com/skills/skills/internal/skillfile"
	"github.com/skills/skills/internal/tree"
)

// Locate says where a path is that a skill mentions. It looks in the skill's own folder, in the
// host's sources and on the project's file system, so a project in a sandbox reaches none of the
// host's other files.
func (s *Snapshot) Locate(ctx context.Context, o *Origin, f *skillfile.File, written string) attach.Place {
	l := s.Layout
	within := func(folder tree.Path, rel string) attach.Place {
		if rel = path.Clean(rel); folder.IsZero() || !fs.ValidPath(rel) {
			return attach.Place{}
		}
		return attach.Place{Shown: rel, File: folder.Child(rel), Boundary: confine(ctx, folder, false), Own: true}
	}
	// These stay as written in a skill that has no path.
	for variable, folder := range map[string]tree.Path{"${CLAUDE_SKILL_DIR}": f.Folder(), "${CLAUDE_PLUGIN_ROOT}": o.Plugin.Root} {
		if rest, ok := strings.CutPrefix(written, variable); ok {
			return within(folder, "."+rest)
		}
	}
	shown := l.Places().Absolute(written)
	if base := o.base.Shown(); base != "" && !strings.HasPrefix(written, "~/") {
		shown = tree.Abs(base, written)
	}
	if !tree.IsAbs(shown) { // there is no working directory
		return within(f.Folder(), shown)
	}
	roots := []tree.Path{o.base, f.Folder(), o.Plugin.Root, l.Work.Top()}
	roots = slices.Concat(roots, s.Workspace().Folders, l.sourceRoots, []tree.Path{l.Personal})
	for _, root := range roots {
		rel, ok := tree.Below(tree.Slash(root.Shown()), shown)
		switch {
		case !ok || root.Shown() == "":
		case root.IsLocal() && l.hasLocalProject() && root.Shown() == root.Name(): // it is simply on the disk
		case root.IsLocal(): // its links must not lead to the rest of a disk that is not the project's
			return attach.Place{Shown: shown, File: root.Child(rel), Boundary: confine(ctx, root, false)}
		default:
			return attach.Place{Shown: shown, File: root.Child(rel)}
		}
	}
	if l.hasLocalProject() {
		return attach.Place{Shown: shown, File: tree.Local(filepath.FromSlash(shown))}
	}
	return attach.Place{}
}

func (l *Layout) hasLocalProject() bool { return !l.Work.IsZero() && l.Work.IsLocal() }
