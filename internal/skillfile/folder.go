package skillfile

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/tree"
)

const (
	maxListedFiles   = 10_000
	maxSkillFileSize = 32 << 20 // above what an upload may hold
)

// folder returns the skill's folder with its links followed.
func (f *File) folder(ctx context.Context, boundary tree.Path) (tree.Path, error) {
	switch {
	case f.Broken != nil:
		return tree.Path{}, f.Failure()
	case f.Folder().IsZero():
		return tree.Path{}, diag.Fail(diag.Unknown, "it is a single file and has no others")
	case f.stamp.Revision != "" && !f.IsCurrent(ctx, f.Target): // a revision covers the whole folder
		return tree.Path{}, f.changed()
	}
	dir, err := f.Folder().RealWithin(ctx, boundary)
	return dir, f.fileError(ctx, "its folder", err)
}

// Files lists the files in the skill's folder, with slashes, in order. It leaves out .git, links to
// folders and links that lead outside, and fails with [diag.Limit] past 10,000 entries.
// It also leaves out, and does not count, the files and folders that skip picks. skip may be nil.
func (f *File) Files(ctx context.Context, boundary tree.Path, skip func(string, fs.DirEntry) bool) ([]string, error) {
	root, err := f.folder(ctx, boundary)
	if err != nil {
		return nil, err
	}
	var names []string
	visited := 0
	var walk func(dir string) error
	walk = func(dir string) error {
		entries, err := root.Child(dir).SortedDir(ctx)
		if err != nil {
			return f.fileError(ctx, dir, err)
		}
		if skip != nil {
			entries = slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return skip(path.Join(dir, e.Name()), e) })
		}
		if visited += len(entries); visited > 2*maxListedFiles || len(names) > maxListedFiles {
			return diag.Fail(diag.Limit, "its folder is over the limit of 10,000 files")
		}
		for _, entry := range entries {
			name := path.Join(dir, entry.Name())
			if entry.IsDir() && entry.Name() != ".git" {
				if err := walk(name); err != nil {
					return err
				}
			} else if entry.Type().IsRegular() || entry.Type()&fs.ModeSymlink != 0 && leadsToFile(ctx, root.Child(name), root) {
				names = append(names, name)
			}
		}
		return nil
	}
	if err := walk("."); err != nil {
		return nil, err
	}
	return names, nil
}

func leadsToFile(ctx context.Context, link, boundary tree.Path) bool {
	target, err := link.RealWithin(ctx, boundary)
	if err == nil {
		_, err = target.Stamp(ctx)
	}
	return err == nil
}

// ReadFile reads a file of at most 32 MiB in the skill's folder. The name is relative to that
// folder, or absolute as the model sees it. Neither it nor a link may lead outside.
func (f *File) ReadFile(ctx context.Context, boundary tree.Path, name string) ([]byte, error) {
	root, err := f.folder(ctx, boundary)
	if err != nil {
		return nil, err
	}
	rel := path.Clean(strings.ReplaceAll(name, `\`, "/"))
	if dir := f.Dir(); dir != "" && tree.IsAbs(name) {
		rel, _ = tree.Below(tree.Slash(dir), tree.Abs(dir, name))
	}
	if !fs.ValidPath(rel) {
		return nil, f.fileError(ctx, name, tree.ErrOutside)
	}
	data, err := root.Child(rel).ReadFile(ctx, root, maxSkillFileSize)
	return data, f.fileError(ctx, name, err)
}

func (f *File) fileError(ctx context.Context, name string, err error) error {
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, tree.ErrOutside):
		return diag.Fail(diag.Denied, "%s leads outside the skill's folder: give a path within it", name).Because(err)
	case errors.Is(err, tree.ErrTooLarge):
		return diag.Fail(diag.Limit, "%s is over the limit of 32 MiB", name).Because(err)
	case tree.IsMissing(err):
		return diag.Fail(diag.Unknown, "%s does not exist: list the skill's files to see which do", name).Because(fs.ErrNotExist)
	}
	return f.Location.Unreadable(name, err)
}

// Folder is the skill's folder, or zero for a command file and for one that exists only in memory.
func (f *File) Folder() tree.Path {
	if f.Command || f.memory != nil {
		return tree.Path{}
	}
	return f.Location.Parent()
}
