package discover

import (
	"cmp"
	"context"
	"io/fs"
	"slices"
	"strings"

	"github.com/skills/skills/internal/text"
	"github.com/skills/skills/internal/tree"
)

// A project is the working directory with the parents that belong to it.
type project struct {
	dirs       []tree.Path // from the working directory up
	repository tree.Path   // zero outside one
	main       tree.Path   // the main checkout, if the repository is a linked worktree
	doubtful   bool        // the file system failed while it was asked
}

func (l *Layout) project(ctx context.Context) project {
	if l.Work.IsZero() {
		return project{}
	}
	var dirs []tree.Path
	doubtful := false
	for dir := l.Work; ; dir = dir.Parent() {
		dirs = append(dirs, dir)
		switch info, err := dir.Child(".git").Lstat(ctx); {
		case err == nil && info.IsDir():
			return project{dirs: dirs, repository: dir, doubtful: doubtful}
		case err == nil:
			return project{dirs: dirs, repository: dir, main: mainCheckout(ctx, dir), doubtful: doubtful}
		case !tree.IsMissing(err):
			doubtful = true
		}
		if info, err := dir.Lstat(ctx); err == nil && info.Mode()&fs.ModeSymlink != 0 {
			dir = confine(ctx, dir, false) // its parents are those of the folder that it leads to
		}
		if dir.Parent() == dir {
			break
		}
	}
	if !l.Home.IsZero() {
		realHome, _ := l.Home.Real(ctx) // a home that is not there has only its own name
		isHome := func(dir tree.Path) bool { return dir.Key() == l.Home.Key() || dir.Key() == realHome.Key() }
		if i := slices.IndexFunc(dirs, isHome); i >= 0 {
			dirs = dirs[:i]
		}
	}
	return project{dirs: dirs, doubtful: doubtful}
}

// top is the repository that holds dir or, outside one, dir itself.
func (p project) top(dir tree.Path) tree.Path { return cmp.Or(p.repository, dir) }

// mainCheckout returns the checkout that a linked git worktree belongs to. Anyone can write a .git
// file, so it counts only if that checkout's own records name the worktree too.
func mainCheckout(ctx context.Context, worktree tree.Path) tree.Path {
	record := followPointer(ctx, worktree.Child(".git"), "gitdir:")
	if record.IsZero() {
		return tree.Path{}
	}
	record = confine(ctx, record, false)
	common := record.Parent().Parent()
	if record.Parent().Base() != "worktrees" || common.Base() != ".git" { // a submodule, or a bare repository
		return tree.Path{}
	}
	// The folders are compared, since .git could be a link to that of a true worktree.
	if named := followPointer(ctx, record.Child("gitdir"), ""); named.IsZero() || !tree.Same(ctx, named.Parent(), worktree) {
		return tree.Path{}
	}
	return common.Parent()
}

// followPointer returns the path that one of git's one-line files holds after prefix, or zero.
func followPointer(ctx context.Context, file tree.Path, prefix string) tree.Path {
	const maxSize = 8 << 10
	data, err := file.ReadFile(ctx, tree.Path{}, maxSize)
	written, ok := strings.CutPrefix(string(text.Decode(data)), prefix)
	written = strings.TrimSpace(written)
	if err != nil || !ok || written == "" {
		return tree.Path{}
	}
	return confine(ctx, file.Parent(), false).Resolve(written)
}

// Roots are the folders and files that a load starts from.
type Roots struct {
	Dirs     []tree.Path // of the project, from the working directory up
	Top      tree.Path   // the repository or, outside one, the working directory
	Main     tree.Path   // the main checkout if Top is a linked worktree, or zero
	Settings []tree.Path // the user's files, present or not, in the order in which they apply
}

// Roots looks for the project.
func (l *Layout) Roots(ctx context.Context) Roots {
	p := l.project(ctx)
	roots := Roots{Dirs: p.dirs, Top: p.top(l.Work), Main: p.main}
	for _, file := range l.settingsFiles(ctx, p) {
		roots.Settings = append(roots.Settings, file.path)
	}
	return roots
}
