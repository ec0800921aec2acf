package install

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/skills/skills/internal/disk"
	"github.com/skills/skills/internal/parallel"
	"github.com/skills/skills/internal/tree"
)

// A change is prepared within the skills folder, so that renaming cannot cross file systems. What
// lies this deep does not load.
const (
	workDir     = ".installing"
	stagedDir   = workDir + "/new/"
	retiredDir  = workDir + "/old/"
	journalName = workDir + "/journal.json"

	journalVersion = 1
)

// A journal lets the next installer undo the renames of one that crashed.
type journal struct {
	Version int               `json:"version"`
	Digests map[string]string `json:"digests"` // what each folder is to hold; empty if it is to go
}

// commit writes the new folders and locks of all the targets beside the old ones, and then only renames.
// The caller holds their mutexes.
func commit(ctx context.Context, targets []*target) error {
	for _, t := range targets {
		if err := t.prepare(ctx); err != nil {
			return takeBack(ctx, targets, fmt.Errorf("nothing was installed or removed, since %s cannot be changed: %w", t.Dir, err))
		}
	}
	ctx = context.WithoutCancel(ctx)
	for i, t := range targets {
		if err := t.finish(ctx); err != nil {
			return takeBack(ctx, targets[i:], fmt.Errorf("nothing was installed or removed in %s: %w", t.Dir, err))
		}
	}
	return nil
}

// takeBack undoes what commit has done in the targets, and returns its failure.
func takeBack(ctx context.Context, targets []*target, failure error) error {
	for _, t := range targets {
		failure = errors.Join(failure, t.settle(context.WithoutCancel(ctx)))
	}
	return failure
}

func (t *target) openSkills(ctx context.Context) (*os.Root, error) {
	dir, err := t.makeDir(ctx, skillsDir)
	if err != nil {
		return nil, err
	}
	return os.OpenRoot(dir)
}

func (t *target) movesPins() bool {
	return slices.ContainsFunc(t.steps, func(s *step) bool { return !s.pin.equal(t.locked[s.name]) })
}

// prepare writes all that needs room on the disk, and changes nothing that loads.
func (t *target) prepare(ctx context.Context) error {
	root, err := t.openSkills(ctx)
	if err != nil {
		return err
	}
	defer root.Close()
	if err := stage(ctx, root, t.steps); err != nil || !t.movesPins() {
		return err
	}
	encoded := t.locked.after(t.steps).encode()
	if len(encoded) > maxLockSize {
		return errorf(ErrLimit, "the lock would be over its limit of 64 MiB")
	}
	return disk.Write(t.path(nextLockName), encoded)
}

// finish renames what was prepared. The lock goes last: until then the change has not happened, and settle takes it back.
func (t *target) finish(ctx context.Context) error {
	lockPath, err := t.locate(ctx, lockName)
	if err != nil {
		return err
	}
	root, err := t.openSkills(ctx)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, s := range t.steps {
		if err := swap(root, s); err != nil {
			return err
		}
	}
	if t.movesPins() {
		if err := os.Rename(t.path(nextLockName), lockPath); err != nil {
			return err
		}
	}
	// The change has happened. Without receipts the folders still match the lock, and the next
	// installer clears away what this one cannot.
	_ = disk.Write(t.path(receiptsName), t.readReceipts(ctx).after(t.steps).encode())
	if disk.SyncDir(root.Name()) == nil && disk.SyncDir(filepath.Dir(lockPath)) == nil {
		_ = clearWork(root)
	}
	return nil
}

func (p pins) after(steps []*step) pins {
	next := maps.Clone(p)
	for _, s := range steps {
		next[s.name] = s.pin
		if s.pin == nil {
			delete(next, s.name)
		}
	}
	return next
}

// stage writes the new folders, and then the journal.
func stage(ctx context.Context, root *os.Root, steps []*step) error {
	if err := errors.Join(root.MkdirAll(stagedDir, 0o755), root.MkdirAll(retiredDir, 0o755)); err != nil {
		return err
	}
	record := journal{Version: journalVersion, Digests: map[string]string{}}
	for _, s := range steps {
		record.Digests[s.name] = s.pin.digest()
		if s.pin == nil {
			continue
		}
		if err := writeFolder(root, stagedDir+s.name, s.files); err != nil {
			return err
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	if err := flush(ctx, filepath.Join(root.Name(), stagedDir)); err != nil {
		return err
	}
	return disk.Write(filepath.Join(root.Name(), journalName), encodeJSON(record))
}

// flush makes all that is in dir survive a loss of power. Waiting for several files at once takes little longer than for one.
func flush(ctx context.Context, dir string) error {
	var names []string
	err := filepath.WalkDir(dir, func(name string, _ fs.DirEntry, err error) error {
		names = append(names, name)
		return err
	})
	if err != nil {
		return err
	}
	return parallel.Pool{}.Each(ctx, len(names), func(_ context.Context, i int) error { return disk.SyncDir(names[i]) })
}

func swap(root *os.Root, s *step) error {
	if s.state != StateMissing {
		if err := root.Rename(s.name, retiredDir+s.name); err != nil {
			return err
		}
	}
	if s.pin == nil {
		return nil
	}
	return root.Rename(stagedDir+s.name, s.name)
}

// settle ends a change that was cut short, by making each of its folders agree with the lock.
// The caller holds the mutex.
func (in *Installer) settle(ctx context.Context) error {
	dir, err := in.locate(ctx, skillsDir)
	if err != nil || !exists(filepath.Join(dir, workDir)) {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	locked, err := in.readLock(ctx)
	var conflict mergeConflict
	if errors.As(err, &conflict) {
		locked = conflict.ours
	} else if err != nil && !errors.Is(err, ErrNotFound) {
		return err
	}
	var record journal
	data, err := tree.Local(dir).Child(journalName).ReadFile(ctx, tree.Local(dir), maxLockSize)
	switch {
	case tree.IsMissing(err): // nothing was renamed yet, or all is done
		return clearWork(root)
	case err != nil || json.Unmarshal(data, &record) != nil || record.Version != journalVersion:
		const advice = "take what you need from it, and delete it"
		return errorf(ErrInvalid, "%s holds an unfinished change that this release cannot read: "+advice, filepath.Join(dir, workDir))
	}
	for name, digest := range record.Digests {
		if locked.checkName(name) != nil {
			continue
		}
		if err := settleFolder(ctx, root, name, digest, locked[name].digest() == digest); err != nil {
			return fmt.Errorf("an unfinished change to %s cannot be undone: %w", name, err)
		}
	}
	return clearWork(root)
}

// settleFolder never removes a folder unless it holds exactly what was staged.
func settleFolder(ctx context.Context, root *os.Root, name, digest string, committed bool) error {
	at := func(name string) string { return filepath.Join(root.Name(), name) }
	placed := !exists(at(stagedDir + name))
	if committed && placed {
		return nil
	}
	found, _ := readInstalled(ctx, at(name)) // a folder that cannot be read is not what was staged
	if err := ctx.Err(); err != nil {
		return err
	}
	if placed && found.holds(digest) {
		if err := root.Rename(name, stagedDir+name); err != nil {
			return err
		}
	}
	if exists(at(name)) || !exists(at(retiredDir+name)) {
		return nil
	}
	return root.Rename(retiredDir+name, name)
}

// clearWork removes the journal first, since a journal without its folders would mislead.
func clearWork(root *os.Root) error {
	_ = root.Remove(journalName) // if it stays, the next call fails too
	return root.RemoveAll(workDir)
}
