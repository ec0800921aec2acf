package hosted

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/skills/skills/internal/disk"
)

// The layout of a workspace:
//
//	workspace.json               {"format": 1}
//	skills/SKILL_ID/skill.json   the record; a version exists once it is named here
//	skills/SKILL_ID/VERSION.zip
//	.lock                        locked by the one writer
//	.staging/                    that writer's unfinished files
//
// Every change takes effect in one rename, so readers take no lock.
const (
	workspaceFormat = 1

	formatFile = "workspace.json"
	skillsDir  = "skills"
	recordFile = "skill.json"
	lockFile   = ".lock"
	stagingDir = ".staging"
)

type formatMarker struct {
	Format int `json:"format"`
}

// A dirStore is a store in a directory. It goes through [os.Root], whose files
// can be renamed over on Windows while a reader has them open.
type dirStore struct {
	dir string
}

func openDirStore(ctx context.Context, dir string) (*dirStore, error) {
	if dir == "" {
		return nil, errorf(ErrInvalid, "the workspace needs a directory")
	}
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	s := &dirStore{dir}
	// A writer makes the format file first, so look for it last.
	_, noSkills := os.Lstat(filepath.Join(dir, skillsDir))
	if err := s.checkFormat(); !errors.Is(err, fs.ErrNotExist) {
		return s, err
	}
	if noSkills == nil {
		return nil, errorf(ErrInvalid, "%s is not a workspace: it has a %s folder but no %s", dir, skillsDir, formatFile)
	}
	if err := disk.MkdirAll(dir); err != nil {
		return nil, err
	}
	return s, s.locked(ctx, func(tx dirTransaction) error {
		if err := s.checkFormat(); !errors.Is(err, fs.ErrNotExist) {
			return err // another process came first
		}
		return tx.publishJSON(formatFile, formatMarker{workspaceFormat})
	})
}

func (s *dirStore) checkFormat() error {
	data, err := s.read(formatFile)
	if err != nil {
		return err
	}
	var marker formatMarker
	if json.Unmarshal(data, &marker) != nil || marker.Format < 1 {
		return errorf(ErrCorrupt, "%s does not state a format version", filepath.Join(s.dir, formatFile))
	}
	if marker.Format > workspaceFormat {
		return errorf(ErrNewerFormat, "workspace %s has format %d, but this release reads up to format %d; upgrade it", s.dir, marker.Format, workspaceFormat)
	}
	return nil
}

func (s *dirStore) read(name string) ([]byte, error) {
	root, err := os.OpenRoot(s.dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	return root.ReadFile(name)
}

func (s *dirStore) ids(ctx context.Context) ([]string, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(filepath.Join(s.dir, skillsDir))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var ids []string
	for _, e := range entries {
		if isID(skillPrefix, e.Name()) {
			ids = append(ids, e.Name())
		}
	}
	return ids, nil
}

func (s *dirStore) record(ctx context.Context, skillID string) (*record, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	name := path.Join(skillsDir, skillID, recordFile)
	data, err := s.read(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, unknownSkill(skillID)
	}
	if err != nil {
		return nil, err
	}
	var rec record
	if err := json.Unmarshal(data, &rec); err != nil {
		return nil, errorf(ErrCorrupt, "%s is damaged: %w", filepath.Join(s.dir, name), err)
	}
	badID := func(v versionRecord) bool { return !isID(versionPrefix, v.ID) }
	if rec.ID != skillID || len(rec.Versions) == 0 || slices.ContainsFunc(rec.Versions, badID) {
		return nil, errorf(ErrCorrupt, "%s is damaged: an id is wrong or missing", filepath.Join(s.dir, name))
	}
	return &rec, nil
}

func (s *dirStore) archive(ctx context.Context, skillID, versionID string) ([]byte, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	data, err := s.read(path.Join(skillsDir, skillID, archiveName(versionID)))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, unknownVersion(skillID, versionID)
	}
	return data, err
}

func archiveName(versionID string) string { return versionID + ".zip" }

func (s *dirStore) update(ctx context.Context, write func(transaction) error) error {
	return s.locked(ctx, func(tx dirTransaction) error {
		// A later release may have converted the workspace since it was opened.
		if err := s.checkFormat(); err != nil {
			return err
		}
		return write(tx)
	})
}

// locked runs write under a lock that the system releases if the process dies.
// Whatever is in the staging folder then is what a dead writer left.
func (s *dirStore) locked(ctx context.Context, write func(dirTransaction) error) error {
	lock, err := disk.Lock(ctx, filepath.Join(s.dir, lockFile))
	if err != nil {
		return fmt.Errorf("lock workspace %s: %w", s.dir, err)
	}
	defer lock.Close()
	root, err := os.OpenRoot(s.dir)
	if err != nil {
		return err
	}
	defer root.Close()
	if err := root.RemoveAll(stagingDir); err != nil {
		return err
	}
	if err := root.Mkdir(stagingDir, 0o777); err != nil {
		return err
	}
	defer func() { _ = root.RemoveAll(stagingDir) }() // else the next writer does it
	return write(dirTransaction{root})
}
