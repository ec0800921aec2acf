package install

import (
	"context"
	"errors"
	"fmt"
	"maps"

	"github.com/skills/skills/internal/disk"
	"github.com/skills/skills/internal/git"
	"github.com/skills/skills/internal/text"
)

// A mergeConflict is a lock in which git has left the markers of a conflict.
type mergeConflict struct{ ours, theirs pins }

func (mergeConflict) Error() string {
	return "it holds a merge conflict: leave the markers in and run sync, which keeps the skills of both sides"
}

var (
	conflictMarker = text.Pattern(`(?m)^<{7}`)
	// conflictBlock captures our side and theirs. What lies between them with git's diff3 style is the common ancestor.
	conflictBlock = text.Pattern(`(?ms)^<{7}[^\n]*\n(.*?)(?:^\|{7}.*?)?^={7}[^\n]*\n(.*?)^>{7}[^\n]*`)
)

// parseConflict returns a [mergeConflict], unless a side cannot be read. Git compares lines, so one skill's entry may
// be spread over several conflicts. Each side as a whole is a lock.
func parseConflict(data []byte) error {
	ours, ourErr := parsePins(conflictBlock().ReplaceAll(data, []byte("$1")))
	theirs, theirErr := parsePins(conflictBlock().ReplaceAll(data, []byte("$2")))
	if ourErr != nil || theirErr != nil {
		return errors.New("it holds a merge conflict that cannot be read: edit it so that it keeps every skill of both sides")
	}
	return mergeConflict{ours: ours, theirs: theirs}
}

// merge takes what each side has changed since base. A pin that one side has moved and the other has removed stays.
func (c mergeConflict) merge(base pins) (pins, error) {
	merged := maps.Clone(c.ours)
	for name := range base {
		if c.theirs[name] == nil && c.ours[name].equal(base[name]) {
			delete(merged, name)
		}
	}
	var disputed []string
	for _, name := range c.theirs.names() {
		ours, theirs := c.ours[name], c.theirs[name]
		switch {
		case theirs.equal(base[name]):
		case ours == nil || ours.equal(base[name]):
			if err := merged.checkName(name); err != nil {
				return nil, fmt.Errorf("it holds a merge conflict, with %q on one side: %w", name, err)
			}
			merged[name] = theirs
		case !ours.equalButForCommit(theirs):
			disputed = append(disputed, name)
		}
	}
	if len(disputed) > 0 {
		return nil, fmt.Errorf("it holds a merge conflict, and the two sides pin %s differently: keep the same side of each conflict "+
			"within such an entry, leave the other markers in, and run sync", firstOf(disputed))
	}
	return merged, nil
}

// equalButForCommit is true of two updates that met different commits with the same files. Either pin will do then.
func (p *pin) equalButForCommit(other *pin) bool {
	moved := *p
	moved.Commit = other.Commit
	return moved.equal(other)
}

// mergeLock resolves a merge conflict in the lock, and reports whether there was one.
func (in *Installer) mergeLock(ctx context.Context) (bool, error) {
	var conflict mergeConflict
	if _, err := in.readLock(ctx); !errors.As(err, &conflict) {
		return false, nil // the caller reads it too, and reports any other fault
	}
	release, err := in.acquire(ctx)
	if err != nil {
		return false, err
	}
	defer release()
	if _, err := in.readLock(ctx); !errors.As(err, &conflict) {
		return false, nil // another installer was faster
	}
	file, err := in.locate(ctx, lockName)
	if err != nil {
		return false, err
	}
	base, _ := parsePins(text.Decode(git.MergeBase(ctx, file))) // without one, every pin of both sides stays
	merged, err := conflict.merge(base)
	if err != nil {
		return false, errorf(ErrInvalid, "%s: %w", in.path(lockName), err)
	}
	return true, disk.Write(file, merged.encode())
}
