package hosted

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skills/skills/internal/disk"
)

func (s *dirStore) CreateSkill(ctx context.Context, skill Skill, version Version, archive []byte, uniqueTitle bool) error {
	rec := &record{ID: skill.ID, Name: skill.Name, Title: skill.Title, CreatedAt: skill.CreatedAt, UpdatedAt: skill.UpdatedAt}
	if err := rec.add(version); err != nil {
		return err
	}
	return s.update(ctx, func() error {
		if exists(s.path(skillsDir, skill.ID)) {
			return ErrConflict
		}
		if uniqueTitle {
			if err := s.checkTitleFree(ctx, skill.Title); err != nil {
				return err
			}
		}
		if err := disk.Write(s.path(stagingDir, archiveName(version.ID)), archive); err != nil {
			return err
		}
		if err := writeJSON(s.path(stagingDir, recordFile), rec); err != nil {
			return err
		}
		if err := disk.MkdirAll(s.path(skillsDir)); err != nil {
			return err
		}
		return s.move(s.path(stagingDir), s.path(skillsDir, skill.ID))
	})
}

func (s *dirStore) checkTitleFree(ctx context.Context, title string) error {
	all, err := s.Skills(ctx, ListOptions{Limit: math.MaxInt})
	for _, skill := range all.Items {
		if skill.Title == title {
			return errorf(ErrConflict, "%s has it already", skill.ID)
		}
	}
	return err
}

func (s *dirStore) AddVersion(ctx context.Context, version Version, archive []byte) error {
	return s.change(ctx, version.SkillID, func(rec *record) error {
		if err := rec.add(version); err != nil {
			return err
		}
		// No reader looks at the archive until the record names it.
		return disk.Write(s.path(skillsDir, rec.ID, archiveName(version.ID)), archive)
	})
}

func (s *dirStore) DeleteVersion(ctx context.Context, skillID, version string) (deleted Version, err error) {
	err = s.change(ctx, skillID, func(rec *record) error {
		i, found := rec.find(version)
		switch {
		case !found:
			return ErrNotFound
		case len(rec.Versions) == 1:
			return ErrConflict
		}
		deleted = rec.version(i)
		rec.Versions = slices.Delete(rec.Versions, i, i+1)
		rec.UpdatedAt = nowAfter(rec.UpdatedAt)
		return nil
	})
	return deleted, err
}

// DeleteSkill reads and writes no file, so it works on a damaged skill and on a full disk.
func (s *dirStore) DeleteSkill(ctx context.Context, skillID string) error {
	return s.update(ctx, func() error {
		err := s.move(s.path(skillsDir, skillID), s.path(stagingDir))
		if errors.Is(err, fs.ErrNotExist) {
			return ErrNotFound
		}
		return err
	})
}

// move moves a folder into or out of the skills folder.
func (s *dirStore) move(from, to string) error {
	if err := os.Rename(from, to); err != nil {
		return err
	}
	return disk.SyncDir(s.path(skillsDir))
}

// change saves what edit makes of a skill's current record.
func (s *dirStore) change(ctx context.Context, skillID string, edit func(*record) error) error {
	return s.update(ctx, func() error {
		rec, err := s.record(ctx, skillID)
		if err != nil {
			return err
		}
		defer s.removeLeftovers(context.WithoutCancel(ctx), skillID)
		if err := edit(rec); err != nil {
			return err
		}
		return writeJSON(s.path(skillsDir, skillID, recordFile), rec)
	})
}

// update runs write while every other writer, in any process, waits.
func (s *dirStore) update(ctx context.Context, write func() error) error {
	return s.locked(ctx, func() error {
		// A later release may have converted the workspace since it was opened.
		if err := s.checkFormat(); err != nil {
			return err
		}
		// Whatever is there now is what a dead writer left.
		if err := os.RemoveAll(s.path(stagingDir)); err != nil {
			return err
		}
		defer os.RemoveAll(s.path(stagingDir))
		return write()
	})
}

func (s *dirStore) locked(ctx context.Context, write func() error) error {
	lock, err := disk.Lock(ctx, s.path(lockFile))
	if err != nil {
		return fmt.Errorf("lock workspace %s: %w", s.dir, err)
	}
	defer lock.Close()
	return write()
}

// leftovers returns the drafts in a skill's folder, and the archives that its
// record does not name. A damaged skill has none, since it may yet be repaired.
func (s *dirStore) leftovers(ctx context.Context, skillID string) (paths []string) {
	entries, _ := os.ReadDir(s.path(skillsDir, skillID))
	if len(entries) <= 2 { // a record and one archive
		return nil
	}
	rec, err := s.record(ctx, skillID)
	if err != nil {
		return nil
	}
	for _, e := range entries {
		id, isZip := strings.CutSuffix(e.Name(), ".zip")
		_, named := rec.find(id)
		isStrayArchive := isZip && strings.HasPrefix(id, versionPrefix) && !named
		if isStrayArchive || strings.HasPrefix(e.Name(), disk.DraftPrefix) {
			paths = append(paths, s.path(skillsDir, skillID, e.Name()))
		}
	}
	return paths
}

// removeLeftovers needs the lock. A failure only leaves work for the next sweep.
func (s *dirStore) removeLeftovers(ctx context.Context, skillID string) {
	for _, path := range s.leftovers(ctx, skillID) {
		_ = os.Remove(path)
	}
}

// sweep removes what interrupted writes have left. It writes nothing in a clean
// workspace, and gives up quietly on one that is read-only.
func (s *dirStore) sweep(ctx context.Context) {
	ids, _ := s.ids()
	ids = slices.DeleteFunc(ids, func(id string) bool { return ctx.Err() != nil || len(s.leftovers(ctx, id)) == 0 })
	if len(ids) == 0 && !exists(s.path(stagingDir)) {
		return
	}
	_ = s.update(ctx, func() error {
		for _, id := range ids {
			s.removeLeftovers(ctx, id)
		}
		return nil
	})
}

func (s *dirStore) path(names ...string) string { return filepath.Join(s.dir, filepath.Join(names...)) }

func writeJSON(path string, value any) error {
	data, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	return disk.Write(path, append(data, '\n'))
}
