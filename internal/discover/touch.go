package discover

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/skills/skills/internal/pathmatch"
	"github.com/skills/skills/internal/permission"
	"github.com/skills/skills/internal/skillfile"
	"github.com/skills/skills/internal/tree"
)

// A log is a list that grows without being copied: snapshots share what they have in common.
type log[T any] struct {
	last    T
	earlier *log[T]
}

func (l *log[T]) with(items ...T) *log[T] {
	for _, item := range items {
		l = &log[T]{last: item, earlier: l}
	}
	return l
}

// items returns the oldest first.
func (l *log[T]) items() []T {
	var items []T
	for ; l != nil; l = l.earlier {
		items = append(items, l.last)
	}
	slices.Reverse(items)
	return items
}

// touches are the part of a snapshot that touches add to. Their paths are absolute, clean and with
// slashes, as the model sees them.
type touches struct {
	given  *log[string] // the touched files
	files  *log[string] // those, and where their links lead
	dirs   *log[string] // the directories of files, each once
	nested *log[*Collection]
	active *log[string] // ids of the skills whose paths have matched

	gained func() gains // reads the last two, once it is needed
	// trail is handed on from each touch to the next. A second touch of one snapshot makes its own.
	trail atomic.Pointer[trail]
}

type gains struct {
	nested []*Collection // in the order of precedence
	active map[string]bool
}

func newTouches() *touches { return new(touches).derive() }

// derive returns a copy of t to add to.
func (t *touches) derive() *touches {
	next := &touches{given: t.given, files: t.files, dirs: t.dirs, nested: t.nested, active: t.active}
	next.gained = sync.OnceValue(func() gains {
		return gains{nested: sortNested(next.nested.items()), active: setOf(next.active.items())}
	})
	return next
}

func setOf(items []string) map[string]bool {
	set := make(map[string]bool, len(items))
	for _, item := range items {
		set[item] = true
	}
	return set
}

// A trail indexes a snapshot for its next touch, so that a touch costs the same however many came before.
type trail struct {
	dirs, nested map[string]bool   // nested holds the ids of collections
	realDirs     map[string]string // where the links of each directory lead
	waiting      []Entry
	rivals       *rivals // nil until a touch gains a skill
}

func (s *Snapshot) newTrail() *trail {
	t := &trail{dirs: setOf(s.dirs.items()), nested: map[string]bool{}, realDirs: map[string]string{}}
	for _, c := range s.gained().nested {
		t.nested[c.ID] = true
	}
	t.waiting = slices.DeleteFunc(withPaths(s.Collections()), func(e Entry) bool { return !s.Waits(e.Origin, e.File) })
	return t
}

func withPaths(collections []*Collection) []Entry {
	var entries []Entry
	for _, c := range collections {
		for _, f := range c.Files {
			if len(f.Paths) > 0 {
				entries = append(entries, Entry{Origin: &c.Origin, File: f})
			}
		}
	}
	return entries
}

// Touched returns the paths of all touches, oldest first.
func (s *Snapshot) Touched() []string { return s.given.items() }

// Absolute returns touched paths in the form that [Snapshot.Touch] takes.
func (l *Layout) Absolute(paths []string) []string {
	var absolute []string
	places := l.Places()
	for _, p := range paths {
		if p != "" && len(p) <= permission.MaxPathLength {
			absolute = append(absolute, places.Absolute(p))
		}
	}
	return absolute
}

// A Gain is what a touch changed, as two snapshots that hold at least the skills concerned and
// those that compete for their names. So comparing them tells what comparing the whole would.
type Gain struct{ Before, After *Snapshot }

// Touch derives the snapshot in which these files have been read or edited. gain is nil if no skill was
// gained. It looks for nested skills only in directories that are not in seen, and adds them to it.
func (s *Snapshot) Touch(ctx context.Context, paths []string, seen map[string]bool) (next *Snapshot, gain *Gain, err error) {
	t := s.trail.Swap(nil)
	if t == nil {
		t = s.newTrail()
	}
	d := s.newDiscovery(ctx)
	next = &Snapshot{load: s.load, touches: s.derive()}
	var files, dirs []string
	for _, p := range paths {
		files = append(files, d.spellings(p, t)...)
	}
	for _, file := range files {
		dir := path.Dir(file)
		dirs = append(dirs, dir)
		if !t.dirs[dir] {
			t.dirs[dir] = true
			next.dirs = next.dirs.with(dir)
		}
	}
	found := slices.DeleteFunc(d.nestedCollections(dirs, seen), func(c *Collection) bool { return t.nested[c.ID] })
	if err := ctx.Err(); err != nil {
		return nil, nil, err
	}
	for _, c := range found {
		t.nested[c.ID] = true
	}
	next.given = next.given.with(paths...)
	next.files = next.files.with(files...)
	next.nested = next.nested.with(found...)

	var woken, wokenNew []Entry
	woken, t.waiting = s.Layout.wake(t.waiting, files)
	if fresh := withPaths(found); len(fresh) > 0 {
		wokenNew, fresh = s.Layout.wake(fresh, next.files.items())
		t.waiting = append(t.waiting, fresh...)
	}
	next.active = next.active.with(ids(slices.Concat(woken, wokenNew))...)
	if len(found) > 0 || len(woken) > 0 {
		if t.rivals == nil {
			t.rivals = newRivals(s)
		}
		gain = cmp.Or(t.rivals.add(s.load, found, woken, wokenNew), &Gain{Before: s, After: next})
	}
	next.trail.Store(t)
	return next, gain, nil
}

func ids(entries []Entry) []string {
	ids := make([]string, len(entries))
	for i, e := range entries {
		ids[i] = e.Origin.SkillID(e.File)
	}
	return ids
}

// retouch applies the touches of s to a new load. Only a skill that has changed is matched against them again.
func (d *discovery) retouch(s *Snapshot, l *load) *touches {
	next := s.derive()
	if s.files == nil {
		return next
	}
	nested := d.nestedCollections(s.dirs.items(), map[string]bool{})
	next.nested = (*log[*Collection])(nil).with(nested...)
	type version struct {
		origin string
		file   *skillfile.File
	}
	tried := map[version]bool{}
	for _, e := range withPaths(s.Collections()) {
		tried[version{origin: e.Origin.ID, file: e.File}] = true
	}
	fresh := slices.DeleteFunc(withPaths(slices.Concat(l.collections, nested)), func(e Entry) bool {
		return tried[version{origin: e.Origin.ID, file: e.File}] || !s.Waits(e.Origin, e.File)
	})
	if len(fresh) > 0 {
		woken, _ := d.wake(fresh, s.files.items())
		next.active = next.active.with(ids(woken)...)
	}
	return next
}

// wake divides entries into those whose paths match one of the files, and the rest.
func (l *Layout) wake(entries []Entry, files []string) (woken, waiting []Entry) {
	waiting = slices.DeleteFunc(entries, func(e Entry) bool {
		patterns, _, _ := pathmatch.Compile(e.File.Paths) // its faults were reported at the load
		for i, base := range slices.Compact([]string{cmp.Or(e.Origin.base.Shown(), l.Dir), e.Origin.holder}) {
			matches := func(file string) bool {
				rel, ok := tree.Below(tree.Slash(base), file)
				return ok && rel != "." && patterns.Match(rel)
			}
			if (i == 0 || base != "") && slices.ContainsFunc(files, matches) {
				woken = append(woken, e)
				return true
			}
		}
		return false
	})
	return woken, waiting
}

// spellings returns a touched file as it was given and as its links lead.
func (d *discovery) spellings(file string, t *trail) []string {
	dir := path.Dir(file)
	realDir, known := t.realDirs[dir]
	if !known {
		realDir = d.realPath(dir)
		t.realDirs[dir] = realDir
		for plain := dir; realDir == dir && plain != path.Dir(plain); { // then no directory above it is a link either
			plain = path.Dir(plain)
			t.realDirs[plain] = plain
		}
	}
	spellings := []string{file, path.Join(realDir, path.Base(file))}
	if len(t.waiting) > 0 { // only patterns make a link at the end worth a call
		spellings[1] = d.realPath(spellings[1])
	}
	if rel, ok := tree.Below(d.realDir, spellings[1]); ok && d.realDir != "" { // the working directory is itself a link
		spellings = slices.Insert(spellings, 1, path.Join(tree.Slash(d.Dir), rel))
	}
	return slices.Compact(spellings)
}

// realPath follows the links of a path as the model sees it, as far as the path exists.
func (d *discovery) realPath(shown string) string {
	var p tree.Path
	if t, rel := d.workTreeOf(shown); rel != "" {
		p = t.dir.Child(rel)
	} else if !d.Work.IsZero() {
		p = d.Work.Resolve(shown)
	}
	if p.IsZero() {
		return shown
	}
	resolved, err := p.Real(d.ctx)
	switch parent := path.Dir(shown); {
	case err == nil:
		return tree.Abs("", resolved.Shown())
	case tree.IsMissing(err) && parent != shown && strings.Count(shown, "/") <= maxMissingDepth:
		return path.Join(d.realPath(parent), path.Base(shown))
	}
	return shown
}

// maxMissingDepth bounds the calls for a path that does not exist.
const maxMissingDepth = 64
