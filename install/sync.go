package install

import (
	"context"
	"fmt"
	"slices"

	"github.com/skills/skills/internal/tree"
)

// Sync makes the installed folders what the lock pins, or fails and changes nothing. It fetches only
// what is missing or differs, and deletes an unedited folder whose pin has left the lock. It does not ask.
func (in *Installer) Sync(ctx context.Context) (*Plan, error) {
	if _, err := in.review(ctx, nil); err != nil { // a first Add that was cut short has left folders, and no lock
		return nil, err
	}
	locked, err := in.readLock(ctx)
	if err != nil {
		return nil, err
	}
	steps, err := in.review(ctx, in.syncSteps(ctx, locked))
	if err != nil {
		return nil, err
	}
	needed, byName := pins{}, map[string]*step{}
	for _, s := range steps {
		if s.pin != nil {
			needed[s.name], byName[s.name] = s.pin, s
		}
	}
	err = in.eachSource(ctx, needed, asPinned, func(src *Source, names []string) error {
		for _, name := range names {
			if err := byName[name].restoreFrom(src); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return in.perform(ctx, steps)
}

// syncSteps has a step for each pin, and for each folder that was installed under a pin that is gone.
func (in *Installer) syncSteps(ctx context.Context, locked pins) []*step {
	var steps []*step
	for _, name := range locked.names() {
		steps = append(steps, &step{parcel: parcel{name: name, pin: locked[name]}, before: locked[name]})
	}
	for _, name := range in.readReceipts(ctx).names() {
		if locked[name] == nil {
			steps = append(steps, &step{parcel: parcel{name: name}})
		}
	}
	return steps
}

func (s *step) restoreFrom(src *Source) error {
	fetched, err := src.pack(s.name, s.pin.Path, s.pin.Plugin)
	switch {
	case tree.IsMissing(err):
		return errorf(ErrNotFound, "%s cannot be restored: %s has no folder %s", s.name, src.location, s.pin.Path)
	case err != nil:
		return err
	case fetched.pin.Digest != s.pin.Digest:
		return errorf(ErrMismatch, "%s cannot be restored: its files in %s have the digest %s, and the lock pins %s", s.name, src.location, fetched.pin.Digest, s.pin.Digest)
	}
	s.files = fetched.files
	for i, f := range s.files {
		s.files[i].Executable = f.Executable || slices.Contains(s.pin.Executable, f.Path)
	}
	return nil
}

// A Difference is a folder that is not as the lock pins it.
type Difference struct {
	Name  string `json:"name"`
	State State  `json:"state"`
}

// String returns a line for a terminal.
func (d Difference) String() string { return fmt.Sprintf("%s: %s", d.Name, d.State.meaning()) }

// Check compares the installed folders with the lock. It fetches nothing and writes nothing.
// Folders that were never installed are none of its business.
func (in *Installer) Check(ctx context.Context) ([]Difference, error) {
	if _, err := in.locate(ctx, skillsDir); err != nil {
		return nil, err
	}
	if exists(in.path(skillsDir + "/" + journalName)) {
		return nil, errorf(ErrConflict, "a change to %s is under way or was cut short: run sync", in.path(skillsDir))
	}
	locked, err := in.readLock(ctx)
	if err != nil {
		return nil, err
	}
	var differences []Difference
	receipts := in.readReceipts(ctx)
	for _, s := range in.syncSteps(ctx, locked) {
		if err := s.examine(in.path(skillsDir), receipts[s.name]); err != nil {
			return nil, err
		}
		if s.isNeeded() {
			differences = append(differences, Difference{s.name, s.state})
		}
	}
	return differences, ctx.Err()
}

// A revision says what to fetch of a pin's source.
type revision bool

const (
	asPinned revision = true
	toLatest revision = false
)

// eachSource fetches each source of the pins once, and calls use with the names that come from it.
func (in *Installer) eachSource(ctx context.Context, chosen pins, which revision, use func(src *Source, names []string) error) error {
	var order []location
	groups := map[location][]string{}
	for _, name := range chosen.names() {
		at := in.resolved(chosen[name].location)
		if which == toLatest {
			at.Commit = ""
		}
		if groups[at] == nil {
			order = append(order, at)
		}
		groups[at] = append(groups[at], name)
	}
	for _, at := range order {
		wanted := map[string]*artifact{}
		for _, name := range groups[at] {
			wanted[chosen[name].siteFolder()] = nil
			if which == asPinned {
				wanted[chosen[name].siteFolder()] = chosen[name].Download
			}
		}
		src, err := in.open(ctx, request{location: at}, wanted)
		if err != nil {
			return err
		}
		err = use(src, groups[at])
		_ = src.Close() // a temporary folder that stays behind harms nothing
		if err != nil {
			return err
		}
	}
	return nil
}
