package install

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/skills/skills/internal/disk"
)

// A target is one of the folders that a call works in, with what the call means to do there.
type target struct {
	*Installer        // whose Dir is the folder
	label      string // the folder, if the call has several
	locked     pins   // as the call found them
	noLock     error  // matches ErrNotFound if there is no lock
	steps      []*step
}

// folders returns an installer for Dir and for each of MoreDirs. Those that share one skills folder count once.
func (in *Installer) folders(ctx context.Context) ([]*Installer, error) {
	var all []*Installer
	seen := map[string]bool{}
	for _, dir := range append([]string{in.Dir}, in.MoreDirs...) {
		one := *in
		one.Dir = dir
		located, err := one.locate(ctx, skillsDir)
		if err != nil {
			return nil, err
		}
		if !seen[located] {
			all = append(all, &one)
		}
		seen[located] = true
	}
	return all, nil
}

// targets reads the lock of each folder.
func (in *Installer) targets(ctx context.Context) ([]*target, error) {
	folders, err := in.folders(ctx)
	if err != nil {
		return nil, err
	}
	targets := make([]*target, len(folders))
	for i, one := range folders {
		t := &target{Installer: one}
		if len(folders) > 1 {
			t.label = one.Dir
		}
		if t.locked, t.noLock = one.readLock(ctx); t.noLock != nil && !errors.Is(t.noLock, ErrNotFound) {
			return nil, t.noLock
		}
		targets[i] = t
	}
	return targets, nil
}

// lockedTargets are the targets that have a lock. There must be one.
func (in *Installer) lockedTargets(ctx context.Context) ([]*target, error) {
	targets, err := in.targets(ctx)
	if err != nil {
		return nil, err
	}
	noLock := targets[0].noLock
	targets = slices.DeleteFunc(targets, func(t *target) bool { return t.noLock != nil })
	if len(targets) == 0 {
		return nil, noLock
	}
	return targets, nil
}

// propose keeps the steps that are needed, and returns their plan with an audit.
func propose(ctx context.Context, targets []*target, notes []string) (*Plan, error) {
	if err := review(ctx, targets); err != nil {
		return nil, err
	}
	plan := newPlan(targets, notes)
	if err := plan.explain(ctx, targets); err != nil {
		return nil, err
	}
	return plan, nil
}

// confirm asks the host. No mutex is held while a person thinks.
func (in *Installer) confirm(ctx context.Context, plan *Plan) error {
	if in.Confirm == nil {
		return errorf(ErrInvalid, "nothing was changed, because the installer has no Confirm to ask")
	}
	return in.Confirm(ctx, plan)
}

// review keeps the steps that are needed, or returns the reason that they may not be taken.
func review(ctx context.Context, targets []*target) error {
	for _, t := range targets {
		err := t.whileIdle(ctx, func() (err error) {
			t.steps, _, err = t.sift(ctx, t.steps)
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// whileIdle calls look when no change is under way or left unfinished.
func (in *Installer) whileIdle(ctx context.Context, look func() error) error {
	// Where nothing was ever installed there is nothing to wait for, and a refusal leaves no trace.
	if exists(in.path(stateDir)) || exists(in.path(skillsDir+"/"+workDir)) {
		release, err := in.acquire(ctx)
		if err != nil {
			return err
		}
		defer release()
	}
	return look()
}

// perform looks at the folders once more, and takes the steps that are still needed: all, or none.
func perform(ctx context.Context, targets []*target) error {
	// With one order for all, no two installers wait for each other's mutex.
	byDir := slices.SortedFunc(slices.Values(targets), func(a, b *target) int { return strings.Compare(a.Dir, b.Dir) })
	var changing []*target
	for _, t := range byDir {
		if len(t.steps) == 0 {
			continue
		}
		release, err := t.acquire(ctx)
		if err != nil {
			return err
		}
		defer release()
		if t.steps, t.locked, err = t.sift(ctx, t.steps); err != nil {
			return err
		}
		if len(t.steps) > 0 {
			changing = append(changing, t)
		}
	}
	return commit(ctx, changing)
}

// acquire waits until no other installer is at work in the folder, and clears up after one that crashed.
func (in *Installer) acquire(ctx context.Context) (release func(), err error) {
	if _, err := in.makeDir(ctx, stateDir); err != nil {
		return nil, err
	}
	if ignore := in.path(stateDir + "/.gitignore"); !exists(ignore) {
		if err := disk.Write(ignore, []byte("*\n")); err != nil {
			return nil, err
		}
	}
	mutex, err := disk.Lock(ctx, in.path(mutexName))
	if err != nil {
		return nil, err
	}
	if err := in.settle(ctx); err != nil {
		return nil, errors.Join(err, mutex.Close())
	}
	return func() { _ = mutex.Close() }, nil
}

// sift holds the steps against the lock and the folders as they are now. It returns those that
// are needed, and the lock.
func (in *Installer) sift(ctx context.Context, steps []*step) ([]*step, pins, error) {
	locked, err := in.readLock(ctx)
	if err != nil && !errors.Is(err, ErrNotFound) {
		return nil, nil, err
	}
	dir, err := in.locate(ctx, skillsDir)
	if err != nil {
		return nil, nil, err
	}
	receipts := in.readReceipts(ctx)
	var needed []*step
	var refusals []string
	for _, s := range steps {
		if current := locked[s.name]; current.equal(s.pin) {
			s.before = s.pin // another installer may have done the same
		} else if !current.equal(s.before) {
			return nil, nil, errorf(ErrConflict, "the pin of %s has just been changed by someone else: try again", s.name)
		}
		if err := locked.checkName(s.name); err != nil && s.pin != nil {
			return nil, nil, fmt.Errorf("%q cannot be installed: %w", s.name, err)
		}
		if err := s.examine(ctx, dir, receipts[s.name], in.Force); err != nil {
			return nil, nil, err
		}
		wouldLose := s.state == StateEdited || s.state == stateForeign
		switch {
		case !s.isNeeded():
		case !wouldLose || in.Force || s.onEdit == replaceEdits:
			needed = append(needed, s)
		case s.onEdit == refuseEdits:
			refusals = append(refusals, in.path(skillsDir+"/"+s.name)+": "+s.difference().detail())
		}
	}
	if len(refusals) > 0 {
		const advice = "nothing was changed, because files would be lost. Move them away, or force this"
		return nil, nil, errorf(ErrConflict, "%s:\n  %s", advice, strings.Join(refusals, "\n  "))
	}
	slices.SortFunc(needed, func(a, b *step) int { return strings.Compare(a.name, b.name) })
	return needed, locked, nil
}
