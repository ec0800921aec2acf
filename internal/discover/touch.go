package discover

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/skills/skills/internal/pathmatch"
	"github.com/skills/skills/internal/permission"
	"github.com/skills/skills/internal/tree"
)

// A touchLog lists touched files, the latest first. Catalogs share its tail.
type touchLog struct {
	path    string // absolute, clean and with slashes, as the model sees it
	earlier *touchLog
}

// Touched returns the paths of all touches, oldest first.
func (s *Snapshot) Touched() []string {
	var paths []string
	for t := s.touched; t != nil; t = t.earlier {
		paths = append(paths, t.path)
	}
	slices.Reverse(paths)
	return paths
}

// Absolute returns touched paths in the form that [Snapshot.Touch] takes.
func (l *Layout) Absolute(paths []string) []string {
	var absolute []string
	for _, p := range paths {
		if p != "" && len(p) <= permission.MaxPathLength {
			absolute = append(absolute, l.Places().Absolute(p))
		}
	}
	return absolute
}

// Touch derives the snapshot in which these files have been read or edited, and reports whether that
// gained a skill. It looks for nested skills only in directories that are not in seen, and adds them to it.
func (s *Snapshot) Touch(ctx context.Context, paths []string, seen map[string]bool) (_ *Snapshot, gained bool, err error) {
	next := *s
	for _, p := range paths {
		next.touched = &touchLog{p, next.touched}
	}
	found := slices.DeleteFunc(s.newDiscovery(ctx).nestedCollections(paths, seen), func(c *Collection) bool {
		return slices.ContainsFunc(s.nested, func(known *Collection) bool { return known.ID == c.ID })
	})
	if err := ctx.Err(); err != nil {
		return nil, false, err
	}
	if len(found) > 0 {
		next.nested = sortNested(slices.Concat(s.nested, found))
		next.activate(found, next.Touched())
	}
	next.activate(s.Collections(), paths)
	return &next, len(found) > 0 || len(next.active) != len(s.active), nil
}

// activate marks the skills of collections whose paths match one of the touched files.
func (s *Snapshot) activate(collections []*Collection, touched []string) {
	if len(touched) == 0 {
		return
	}
	shared := true
	for _, c := range collections {
		var relative []string
		for _, p := range touched {
			if rel, ok := tree.Below(tree.Slash(cmp.Or(c.base, s.Layout.Dir)), p); ok && rel != "." {
				relative = append(relative, rel)
			}
		}
		for _, f := range c.Files {
			if !s.Waits(&c.Origin, f) {
				continue
			}
			if set, _, _ := pathmatch.Compile(f.Paths); !slices.ContainsFunc(relative, set.Match) { // its faults were reported at the load
				continue
			}
			if shared {
				earlier := s.active
				s.active, shared = map[string]bool{}, false
				maps.Copy(s.active, earlier)
			}
			s.active[c.SkillID(f)] = true
		}
	}
}
