package install

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/skills/skills"
	"github.com/skills/skills/internal/folder"
	"github.com/skills/skills/internal/pathmatch"
	"github.com/skills/skills/internal/text"
	"github.com/skills/skills/internal/tree"
	"github.com/skills/skills/internal/upload"
)

// list returns the files of the source's folder dir as they are installed, unread, and notes on what they lack.
// plugin is nil for a skill.
func (s *Source) list(ctx context.Context, dir string, plugin *pluginPin) ([]folder.File, []string, error) {
	top := s.top()
	realDir, err := top.Child(dir).RealWithin(ctx, top)
	if err != nil {
		return nil, nil, err
	}
	listed, omitted, err := folder.List(ctx, realDir, top, s.filter(ctx, realDir))
	if errors.Is(err, folder.ErrTooLarge) {
		return nil, nil, errorf(ErrLimit, "%w", err)
	} else if err != nil {
		return nil, nil, err
	}
	var notes []string
	for _, o := range omitted {
		notes = append(notes, fmt.Sprintf("%q is left out, since %s", path.Join(dir, o.Path), o.Reason))
	}
	counted := folder.WithoutCaches(listed)
	if caches := len(listed) - len(counted); caches > 0 {
		notes = append(notes, fmt.Sprintf("tools' caches in %q are left out (files: %d)", dir, caches))
	}
	m := upload.Manifest{Large: true}
	for _, f := range counted {
		switch err := m.AddStream(f.Path, f.Mode(), uint64(f.Size), f.Open); {
		case errors.Is(err, ErrInvalid): // whoever installs cannot rename it
			notes = append(notes, fmt.Sprintf("%q is left out, since not every system could hold it (%v)", path.Join(dir, f.Path), err))
		case err != nil:
			return nil, nil, err
		case isLFSPointer(f):
			notes = append(notes, fmt.Sprintf("%q is only a Git LFS pointer: the file itself is not fetched", path.Join(dir, f.Path)))
		}
	}
	files, err := arrange(&m, plugin)
	return files, notes, err
}

// listEverything is list as it was for version 1 of the lock, whose pins count caches and ignored files too.
func (s *Source) listEverything(dir string, plugin *pluginPin) ([]folder.File, error) {
	files, err := fs.Sub(s.root.FS(), dir)
	if err != nil {
		return nil, err
	}
	m := upload.Manifest{Large: true}
	if err := m.AddFS(files, nil); err != nil {
		return nil, err
	}
	return arrange(&m, plugin)
}

func arrange(m *upload.Manifest, plugin *pluginPin) ([]folder.File, error) {
	if plugin != nil {
		files, err := m.List()
		if err != nil {
			return nil, err
		}
		return plugin.applyTo(files)
	}
	files, err := m.ListSkill()
	if err != nil {
		return nil, err
	}
	_, err = parseSkill(files)
	return files, err
}

// filter leaves out of dir what cannot be opened and, in local work, what its author would not commit. A link is no way
// to such a file.
func (s *Source) filter(ctx context.Context, dir tree.Path) folder.Filter {
	return func(name string, target tree.Path, isDir bool) (string, error) {
		if !utf8.ValidString(name) {
			return "its name is not UTF-8", nil
		}
		if !s.isLocalWork {
			return "", nil
		}
		if isDir && s.output != nil {
			if info, err := target.Stat(ctx); err == nil && os.SameFile(info, s.output) {
				return "it is the output", nil
			}
		}
		unwanted, err := s.isUnwanted(ctx, dir, dir.Child(name), isDir)
		if err == nil && !unwanted && target != dir.Child(name) {
			unwanted, err = s.isUnwanted(ctx, dir, target, isDir)
		}
		if unwanted {
			return "git ignores it or it is not meant to be shared", err
		}
		return "", err
	}
}

// isUnwanted judges a path as a part of dir or, if it lies elsewhere, as a part of the whole source.
func (s *Source) isUnwanted(ctx context.Context, dir, entry tree.Path, isDir bool) (bool, error) {
	name, inside := dir.Rel(entry)
	if !inside {
		return upload.IsUnwanted(ctx, &s.ignores, s.root.Name(), entry.Name(), isDir)
	}
	return upload.IsUnwanted(ctx, &s.ignores, filepath.Join(s.root.Name(), dir.Name()), name, isDir)
}

// uncommittable notes the files that a .gitignore among them covers. The source tracks them all the same, but
// a project that commits its skills would lose them.
func uncommittable(name string, files []folder.File) []string {
	var lost []string
	for _, rules := range files {
		if path.Base(rules.Path) != ".gitignore" {
			continue
		}
		data, _ := rules.Head(folder.MaxText) // copying the file reports a failure
		patterns := pathmatch.Gitignore(string(text.Decode(data)))
		dir, _ := path.Split(rules.Path)
		for _, f := range files {
			if below, inside := strings.CutPrefix(f.Path, dir); inside && patterns.Match(below) {
				lost = append(lost, f.Path)
			}
		}
	}
	if len(lost) == 0 {
		return nil
	}
	return []string{fmt.Sprintf("a .gitignore in %s covers files of its own, so commit it with git add --force: %s", name, firstOf(lost))}
}

func isLFSPointer(f folder.File) bool {
	const maxSize, firstLine = 1024, "version https://git-lfs.github.com/spec/"
	if f.Size > maxSize {
		return false
	}
	head, _ := f.Head(maxSize) // copying the file reports a failure
	return bytes.HasPrefix(head, []byte(firstLine))
}

// parseSkill reads the SKILL.md of files that come from [upload.Manifest.ListSkill].
func parseSkill(files []folder.File) (*skills.Skill, error) {
	main, _ := fileAt(files, upload.SkillFile)
	data, err := main.Head(upload.MaxBytes)
	if err != nil {
		return nil, err
	}
	return skills.Parse(upload.SkillFile, data, nil)
}

// fileAt searches files that are in order of path.
func fileAt(files []folder.File, name string) (folder.File, bool) {
	i, found := slices.BinarySearchFunc(files, name, func(f folder.File, name string) int { return strings.Compare(f.Path, name) })
	if !found {
		return folder.File{}, false
	}
	return files[i], true
}

// writeFolder fails if a file is no longer what it was when its sums were taken.
func writeFolder(parent *os.Root, name string, files []folder.File) error {
	if err := parent.Mkdir(name, 0o755); err != nil {
		return err
	}
	dir, err := parent.OpenRoot(name)
	if err != nil {
		return err
	}
	defer dir.Close()
	return upload.Copy(dir, files)
}
