package install

import (
	"context"
	"errors"
	"fmt"

	"github.com/skills/skills/internal/disk"
	"github.com/skills/skills/internal/text"
)

// A mergeConflict is a lock in which git has left the markers of a conflict.
type mergeConflict struct {
	merged pins // the pins of both sides
}

func (mergeConflict) Error() string {
	return "it holds a merge conflict: leave the markers in and run sync, which keeps the skills of both sides"
}

var (
	conflictMarker = text.Pattern(`(?m)^<{7}`)
	// conflictBlock captures our side and theirs. What lies between them with git's diff3 style is the common ancestor.
	conflictBlock = text.Pattern(`(?ms)^<{7}[^\n]*\n(.*?)(?:^\|{7}.*?)?^={7}[^\n]*\n(.*?)^>{7}[^\n]*`)
)

// parseConflict returns a [mergeConflict], or the reason that the sides cannot be merged. Git compares lines, so one
// skill's entry may be spread over several conflicts. Each side as a whole is a lock.
func parseConflict(data []byte) error {
	ourText, theirText := conflictBlock().ReplaceAll(data, []byte("$1")), conflictBlock().ReplaceAll(data, []byte("$2"))
	ours, ourErr := parsePins(ourText)
	theirs, theirErr := parsePins(theirText)
	if ourErr != nil || theirErr != nil {
		return errors.New("it holds a merge conflict that cannot be read: edit it so that it keeps every skill of both sides")
	}
	var disputed []string
	for _, name := range theirs.names() {
		if err := ours.checkName(name); err != nil {
			return fmt.Errorf("it holds a merge conflict, with %q on one side: %w", name, err)
		}
		if ours[name] != nil && !ours[name].equal(theirs[name]) {
			disputed = append(disputed, name)
		}
		ours[name] = theirs[name]
	}
	if len(disputed) > 0 {
		return fmt.Errorf("it holds a merge conflict, and the two sides pin %s differently: keep the same side of each conflict "+
			"within such an entry, leave the other markers in, and run sync", firstOf(disputed))
	}
	return mergeConflict{merged: ours}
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
	return true, disk.Write(file, conflict.merged.encode())
}
