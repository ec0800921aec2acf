package install

import (
	"context"
	"fmt"
	"maps"
	"slices"
)

// Remove deletes installed skills and their pins. It does not ask.
func (in *Installer) Remove(ctx context.Context, names ...string) (*Plan, error) {
	targets, err := in.lockedTargets(ctx)
	if err != nil || len(names) == 0 {
		return &Plan{}, err
	}
	if err := checkLocked(targets, names); err != nil {
		return nil, err
	}
	for _, t := range targets {
		for name, p := range t.locked.only(names) {
			t.steps = append(t.steps, &step{parcel: parcel{name: name}, before: p})
		}
	}
	if err := review(ctx, targets); err != nil {
		return nil, err
	}
	if err := perform(ctx, targets); err != nil {
		return nil, err
	}
	return newPlan(targets, nil), nil
}

// checkLocked refuses a name that no target's lock has.
func checkLocked(targets []*target, names []string) error {
	all := pins{}
	for _, t := range targets {
		maps.Copy(all, t.locked)
	}
	for _, name := range names {
		if all[name] == nil {
			return fmt.Errorf("in the lock, %w", unknownName(name, all.names()))
		}
	}
	return nil
}

// only returns the pins that have one of the names, or all for none.
func (p pins) only(names []string) pins {
	chosen := maps.Clone(p)
	maps.DeleteFunc(chosen, func(name string, _ *pin) bool { return len(names) > 0 && !slices.Contains(names, name) })
	return chosen
}
