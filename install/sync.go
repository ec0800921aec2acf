package install

import (
	"context"
	"slices"

	"github.com/skills/skills/internal/folder"
	"github.com/skills/skills/internal/tree"
)

// Sync makes the installed folders what the lock pins, or fails and changes none. It fetches only what is missing or
// differs, and deletes an unedited folder whose pin has left the lock. It does not ask. With [Installer.Force] it also
// restores line endings, which otherwise make no difference.
//
// If the lock holds a merge conflict, Sync first resolves that, with what each side has added, moved or removed.
func (in *Installer) Sync(ctx context.Context) (*Plan, error) {
	notes, err := in.tidy(ctx)
	if err != nil {
		return nil, err
	}
	targets, err := in.lockedTargets(ctx)
	if err != nil {
		return nil, err
	}
	for _, t := range targets {
		t.steps = syncSteps(t.locked, t.readReceipts(ctx))
	}
	if err := review(ctx, targets); err != nil {
		return nil, err
	}
	sources := in.newSourceSet()
	defer sources.close()
	for _, t := range targets {
		if err := t.fetchPinned(ctx, sources); err != nil {
			return nil, err
		}
	}
	if err := perform(ctx, targets); err != nil {
		return nil, err
	}
	return newPlan(targets, notes), nil
}

// tidy finishes what a merge or a crash has left undone. A first Add that was cut short has left folders, and no lock.
func (in *Installer) tidy(ctx context.Context) (notes []string, err error) {
	folders, err := in.folders(ctx)
	if err != nil {
		return nil, err
	}
	for _, one := range folders {
		merged, err := one.mergeLock(ctx)
		if err != nil {
			return nil, err
		}
		if merged {
			notes = append(notes, one.path(lockName)+" held a merge conflict, and now has the changes of both sides: commit it")
		}
		if err := one.whileIdle(ctx, func() error { return nil }); err != nil {
			return nil, err
		}
	}
	return notes, nil
}

// syncSteps has a step for each pin, and for each folder that was installed under a pin that is gone.
func syncSteps(locked, receipts pins) []*step {
	var steps []*step
	for _, name := range locked.names() {
		steps = append(steps, &step{parcel: parcel{name: name, pin: locked[name]}, before: locked[name]})
	}
	for _, name := range receipts.names() {
		if locked[name] == nil {
			steps = append(steps, &step{parcel: parcel{name: name}})
		}
	}
	return steps
}

// fetchPinned gives each step the files that it pins.
func (t *target) fetchPinned(ctx context.Context, sources *sourceSet) error {
	needed := pins{}
	byName := map[string]*step{}
	for _, s := range t.steps {
		if s.pin != nil {
			needed[s.name] = s.pin
			byName[s.name] = s
		}
	}
	for _, g := range t.bySource(needed, asPinned) {
		src, err := sources.open(ctx, request{location: g.at}, g.wanted)
		if err != nil {
			return err
		}
		for _, name := range g.names {
			if err := byName[name].restoreFrom(ctx, src); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *step) restoreFrom(ctx context.Context, src *Source) error {
	fetched, err := src.pack(ctx, s.name, s.pin.Path, s.pin.Plugin)
	switch {
	case err == nil && fetched.pin.Digest == s.pin.Digest:
		s.files = fetched.files
	case s.pin.Files == nil && s.takeEverything(ctx, src):
	case tree.IsMissing(err):
		return errorf(ErrNotFound, "%s cannot be restored: %s has no folder %s", s.name, src.location, s.pin.Path)
	case err != nil:
		return err
	default:
		return errorf(ErrMismatch, "%s cannot be restored: its files in %s have the digest %s, and the lock pins %s",
			s.name, src.location, fetched.pin.Digest, s.pin.Digest)
	}
	for i, f := range s.files {
		s.files[i].Executable = f.Executable || slices.Contains(s.pin.Executable, f.Path)
	}
	return nil
}

// takeEverything reports whether the pin is that of [Source.listEverything], and gives the step those files.
func (s *step) takeEverything(ctx context.Context, src *Source) bool {
	var err error
	s.files, err = src.listEverything(s.pin.Path, s.pin.Plugin)
	return err == nil && folder.Sum(ctx, s.files) == nil && folder.Digest(s.files) == s.pin.Digest
}

// A revision says what to fetch of a pin's source.
type revision bool

const (
	asPinned revision = true
	toLatest revision = false
)

// A group is the pins that one fetch serves.
type group struct {
	at     location
	names  []string
	wanted map[string]*artifact // of a site
}

func (in *Installer) bySource(chosen pins, which revision) []*group {
	var groups []*group
	byLocation := map[location]*group{}
	for _, name := range chosen.names() {
		p := chosen[name]
		at, download := in.resolved(p.location), p.Download
		if which == toLatest {
			at.Commit = ""
			download = nil
		}
		g := byLocation[at]
		if g == nil {
			g = &group{at: at, wanted: map[string]*artifact{}}
			byLocation[at] = g
			groups = append(groups, g)
		}
		g.names = append(g.names, name)
		g.wanted[p.siteFolder()] = download
	}
	return groups
}
