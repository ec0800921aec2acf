package hosted

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/skills/skills/internal/disk"
)

// The layout of a workspace:
//
//	workspace.json               {"format": 1}
//	skills/SKILL_ID/skill.json   the record; a version exists once it is named here
//	skills/SKILL_ID/VERSION.zip
//	.lock                        locked by the one writer
//	.staging/                    the skill that this writer is making or removing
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

// A dirStore is a store in a directory. It reads through [os.Root], whose files
// can be renamed over on Windows while a reader has them open.
type dirStore struct {
	dir string
}

func newDirStore(dir string) (*dirStore, error) {
	if dir == "" {
		return nil, errorf(ErrInvalid, "the workspace needs a directory")
	}
	dir, err := filepath.Abs(dir)
	return &dirStore{dir}, err
}

// prepare checks the workspace's format, or makes the workspace if there is none.
func (s *dirStore) prepare(ctx context.Context) error {
	// A writer makes the format file first, so look for it last.
	_, err := os.Lstat(s.path(skillsDir))
	hasSkills := err == nil
	if err := s.checkFormat(); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if hasSkills {
		return errorf(ErrInvalid, "%s is not a workspace: it has a %s folder but no %s", s.dir, skillsDir, formatFile)
	}
	if err := disk.MkdirAll(s.dir); err != nil {
		return err
	}
	return s.locked(ctx, func() error {
		if err := s.checkFormat(); !errors.Is(err, fs.ErrNotExist) {
			return err // another process came first
		}
		return writeJSON(s.path(formatFile), formatMarker{workspaceFormat})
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
		return errorf(ErrNewerFormat, "workspace %s has format %d, but this release reads up to format %d; upgrade it",
			s.dir, marker.Format, workspaceFormat)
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

// ids returns the ids of all skills, sorted.
func (s *dirStore) ids() ([]string, error) {
	entries, err := os.ReadDir(s.path(skillsDir))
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
	// The folder comes and goes whole, so one that is there before and after has a record.
	folder := s.path(skillsDir, skillID)
	name := path.Join(skillsDir, skillID, recordFile)
	if !exists(folder) {
		return nil, ErrNotFound
	}
	var rec record
	data, err := s.read(name)
	switch {
	case err == nil:
		err = json.Unmarshal(data, &rec)
	case !exists(folder):
		return nil, ErrNotFound
	case errors.Is(err, syscall.EMFILE) || errors.Is(err, syscall.ENFILE):
		return nil, err // no fault of this skill's
	}
	if err == nil && !rec.valid(skillID) {
		err = errors.New("an id is wrong or missing")
	}
	if err != nil {
		return nil, errorf(ErrCorrupt, "%s is damaged: %w", s.path(name), err)
	}
	return &rec, nil
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return !errors.Is(err, fs.ErrNotExist)
}

func (s *dirStore) Skill(ctx context.Context, skillID string) (Skill, error) {
	rec, err := s.record(ctx, skillID)
	if err != nil {
		return Skill{}, err
	}
	return rec.skill(), nil
}

func (s *dirStore) Version(ctx context.Context, skillID, version string) (Version, error) {
	rec, err := s.record(ctx, skillID)
	if err != nil {
		return Version{}, err
	}
	i, found := rec.find(version)
	if !found {
		return Version{}, ErrNotFound
	}
	return rec.version(i), nil
}

func (s *dirStore) Skills(ctx context.Context, opts ListOptions) (Page[Skill], error) {
	ids, err := s.ids()
	if err := cmp.Or(ctx.Err(), err); err != nil {
		return Page[Skill]{}, err
	}
	return paginate(ids, opts, func(i int) (Skill, error) { return s.Skill(ctx, ids[i]) })
}

func (s *dirStore) Versions(ctx context.Context, skillID string, opts ListOptions) (Page[Version], error) {
	rec, err := s.record(ctx, skillID)
	if err != nil {
		return Page[Version]{}, err
	}
	ids := make([]string, len(rec.Versions))
	for i, v := range rec.Versions {
		ids[i] = v.ID
	}
	return paginate(ids, opts, func(i int) (Version, error) { return rec.version(i), nil })
}

// paginate walks sorted ids backwards, and reads only the items of the page.
func paginate[T any](ids []string, opts ListOptions, item func(int) (T, error)) (Page[T], error) {
	end := len(ids)
	if opts.Page != "" {
		end, _ = slices.BinarySearch(ids, opts.Page)
	}
	var page Page[T]
	for i := end - 1; i >= 0; i-- {
		if len(page.Items) == opts.Limit {
			page.Next = ids[i+1]
			break
		}
		switch v, err := item(i); {
		case err == nil:
			page.Items = append(page.Items, v)
		case errors.Is(err, ErrCorrupt):
			page.Damaged = append(page.Damaged, err)
		case !errors.Is(err, ErrNotFound): // else it was deleted since the ids were read
			return Page[T]{}, err
		}
	}
	return page, nil
}

func (s *dirStore) OpenArchive(ctx context.Context, skillID, versionID string) (io.ReadSeekCloser, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	f, err := os.OpenInRoot(s.dir, path.Join(skillsDir, skillID, archiveName(versionID)))
	if errors.Is(err, fs.ErrNotExist) {
		// Tell a version that was deleted from one that has lost its content.
		_, deleted := s.Version(ctx, skillID, versionID)
		return nil, cmp.Or(deleted, errorf(ErrCorrupt, "the files of version %s of %s are missing", versionID, skillID))
	}
	if err != nil {
		return nil, err
	}
	return f, nil
}

func archiveName(versionID string) string { return versionID + ".zip" }
