package install

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/skills/skills/internal/disk"
)

// propose carries steps out if Confirm agrees. The mutex is not held while a person thinks.
func (in *Installer) propose(ctx context.Context, steps []*step, notes []string) (*Plan, error) {
	steps, err := in.review(ctx, steps)
	if err != nil {
		return nil, err
	}
	plan := newPlan(steps, notes)
	if len(steps) == 0 {
		return plan, nil
	}
	if err := plan.audit(ctx, steps); err != nil {
		return nil, err
	}
	if in.Confirm == nil {
		return nil, errorf(ErrInvalid, "nothing was changed, because the installer has no Confirm to ask")
	}
	if err := in.Confirm(ctx, plan); err != nil {
		return nil, err
	}
	if _, err := in.perform(ctx, steps); err != nil {
		return nil, err
	}
	return plan, nil
}

// review returns the steps that are needed, or the reason that they may not be taken.
func (in *Installer) review(ctx context.Context, steps []*step) ([]*step, error) {
	// Where nothing was ever installed there is nothing to wait for, and a refusal leaves no trace.
	if exists(in.path(stateDir)) || exists(in.path(skillsDir+"/"+workDir)) {
		release, err := in.acquire(ctx)
		if err != nil {
			return nil, err
		}
		defer release()
	}
	steps, _, err := in.sift(ctx, steps)
	return steps, err
}

// perform looks at the folders once more, and takes the steps that are still needed: all, or none.
func (in *Installer) perform(ctx context.Context, steps []*step) (*Plan, error) {
	if len(steps) == 0 {
		return newPlan(nil, nil), nil
	}
	release, err := in.acquire(ctx)
	if err != nil {
		return nil, err
	}
	defer release()
	steps, locked, err := in.sift(ctx, steps)
	if err != nil {
		return nil, err
	}
	if err := in.commit(ctx, steps, locked); err != nil {
		return nil, fmt.Errorf("nothing was installed or removed: %w", err)
	}
	return newPlan(steps, nil), nil
}

// acquire waits until no other installer is at work in the folder, and clears up after one that crashed.
func (in *Installer) acquire(ctx context.Context) (release func(), err error) {
	state, err := in.locate(ctx, stateDir)
	if err == nil {
		err = disk.MkdirAll(state)
	}
	if ignore := in.path(stateDir + "/.gitignore"); err == nil && !exists(ignore) {
		err = disk.Write(ignore, []byte("*\n"))
	}
	if err != nil {
		return nil, err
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
			s.before = current // another installer may have done the same
		} else if !current.equal(s.before) {
			return nil, nil, errorf(ErrConflict, "the pin of %s has just been changed by someone else: try again", s.name)
		}
		if err := locked.checkName(s.name); err != nil && s.pin != nil {
			return nil, nil, fmt.Errorf("%q cannot be installed: %w", s.name, err)
		}
		if err := s.examine(dir, receipts[s.name]); err != nil {
			return nil, nil, err
		}
		switch wouldLose := s.state == StateEdited || s.state == stateForeign; {
		case !s.isNeeded():
		case !wouldLose || in.Force:
			needed = append(needed, s)
		case !s.keepEdits:
			refusals = append(refusals, in.path(skillsDir+"/"+s.name)+": "+s.state.meaning())
		}
	}
	if len(refusals) > 0 {
		return nil, nil, errorf(ErrConflict, "nothing was changed, because files would be lost. Move them away, or force this:\n  %s", strings.Join(refusals, "\n  "))
	}
	slices.SortFunc(needed, func(a, b *step) int { return strings.Compare(a.name, b.name) })
	return needed, locked, nil
}
