package inspect

import (
	"context"
	"errors"
	"io/fs"
	"path"

	"github.com/skills/skills"
	"github.com/skills/skills/inspect/internal/place"
	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/repo"
	"github.com/skills/skills/internal/tree"
)

// An auditSource is the folder under audit, in its repository. A file's name starts at that folder, and may lead upwards.
type auditSource struct {
	ctx     context.Context
	fsys    fs.FS
	root    tree.Path       // of the repository
	start   string          // the folder, from root
	names   map[string]bool // of all its skills
	audited map[string]bool // the folders of the skills that get an audit of their own
}

func (s *auditSource) at(name string) tree.Path { return s.root.Child(path.Join(s.start, name)) }

// resolve returns where a name leads. A dead link gives the place at which its file is missing.
// The error is [tree.ErrOutside] if that is not in the repository.
func (s *auditSource) resolve(name string) (tree.Path, error) {
	target, err := s.at(name).RealWithin(s.ctx, s.root)
	if !tree.IsMissing(err) {
		return target, err
	}
	written, _ := s.at(name).ReadLink(s.ctx) // without it, the place is the link's folder
	if target = place.Real(s.ctx, s.at(name).Parent()).Resolve(tree.Slash(written)); target.IsZero() {
		return target, tree.ErrOutside
	}
	return target, err
}

// find returns what the folder holds, with what its links lead to elsewhere in the repository.
func (s *auditSource) find(name string) (*repo.Contents, error) {
	contents, err := s.findIn(s.at("."), name)
	if err != nil {
		return nil, err
	}
	var remaining []skills.Diagnostic
	followed := map[tree.Key]bool{}
	for queue := contents.Problems; len(queue) > 0; queue = queue[1:] {
		link := queue[0].Path
		target, err := s.resolve(link)
		if queue[0].Code != diag.CodeLinkOutside || errors.Is(err, tree.ErrOutside) {
			remaining = append(remaining, queue[0])
			continue
		}
		if err != nil || !target.IsDir(s.ctx) || target.Contains(s.at(".")) || followed[target.Key()] {
			continue
		}
		followed[target.Key()] = true
		linked, err := s.findIn(target, path.Base(link))
		if err != nil {
			return nil, err
		}
		moveBelow(link, linked)
		contents.Skills = append(contents.Skills, linked.Skills...)
		contents.Plugins = append(contents.Plugins, linked.Plugins...)
		queue = append(queue, linked.Problems...)
	}
	contents.Problems = remaining
	return contents, nil
}

func (s *auditSource) findIn(dir tree.Path, name string) (*repo.Contents, error) {
	fsys, err := fs.Sub(s.fsys, dir.Name())
	if err != nil {
		return nil, err
	}
	return repo.Find(s.ctx, fsys, name)
}

// moveBelow puts dir before the paths of skills, plugins and problems.
func moveBelow(dir string, contents *repo.Contents) {
	move := func(names ...*string) {
		for _, name := range names {
			if *name != "" {
				*name = path.Join(dir, *name)
			}
		}
	}
	for i := range contents.Skills {
		move(&contents.Skills[i].Dir, &contents.Skills[i].File)
	}
	for _, p := range contents.Plugins {
		move(&p.Dir, &p.EntryFile)
	}
	for i := range contents.Problems {
		move(&contents.Problems[i].Path)
	}
}
