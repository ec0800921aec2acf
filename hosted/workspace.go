package hosted

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// Latest stands for a skill's newest version wherever a version is asked for.
const Latest = "latest"

const maxTitleChars = 255

// A Skill is an uploaded skill: an id for a series of versions.
type Skill struct {
	ID              string // starts with "skill_"
	Name            string // the same in every version
	Title           string
	LatestVersionID string
	CreatedAt       time.Time
	UpdatedAt       time.Time // when a version was last added or deleted
}

// A Version is a complete snapshot of a skill that never changes.
type Version struct {
	ID          string // starts with "skver_"
	SkillID     string
	Name        string
	Description string
	Digest      string // see [Bundle.Digest]
	CreatedAt   time.Time
}

// A Workspace stores skills and their versions. Any number of goroutines and
// processes may use one at once. A write that has returned nil is on disk, and
// one that is interrupted takes effect whole or not at all.
type Workspace struct {
	store store
}

// OpenWorkspace opens the workspace in dir, and creates it if there is none.
// A workspace holds no file open, so it needs no closing.
func OpenWorkspace(ctx context.Context, dir string) (*Workspace, error) {
	s, err := openDirStore(ctx, dir)
	if err != nil {
		return nil, err
	}
	return &Workspace{store: s}, nil
}

// CreateOptions are the options of [Workspace.Create]. Nil means the defaults.
type CreateOptions struct {
	// Title is a label of one line and at most 255 characters. The default is
	// the skill's name.
	Title string
	// UniqueTitle makes Create fail with [ErrConflict] if another skill has
	// the same title.
	UniqueTitle bool
}

// Create stores a new skill with b as its first version.
func (w *Workspace) Create(ctx context.Context, b *Bundle, opts *CreateOptions) (Skill, error) {
	if err := b.check(); err != nil {
		return Skill{}, err
	}
	opts = cmp.Or(opts, &CreateOptions{})
	title := cmp.Or(strings.TrimSpace(opts.Title), b.name)
	if !utf8.ValidString(title) || strings.ContainsFunc(title, breaksLine) || utf8.RuneCountInString(title) > maxTitleChars {
		return Skill{}, errorf(ErrInvalid, "the title must be one line of UTF-8 text, with at most 255 characters")
	}
	archive := b.Zip()
	version := versionRecord{Description: b.description, Digest: digest(archive)}
	var rec *record
	err := w.store.update(ctx, func(tx transaction) error {
		if opts.UniqueTitle {
			if err := w.checkTitleFree(ctx, title); err != nil {
				return err
			}
		}
		now := time.Now().UTC().Truncate(time.Microsecond)
		version.ID, version.CreatedAt = newID(versionPrefix, now), now
		rec = &record{
			ID: newID(skillPrefix, now), Name: b.name, Title: title,
			CreatedAt: now, UpdatedAt: now, Versions: []versionRecord{version},
		}
		return tx.insert(rec, archive)
	})
	if err != nil {
		return Skill{}, err
	}
	return rec.skill(), nil
}

func breaksLine(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp) }

func (w *Workspace) checkTitleFree(ctx context.Context, title string) error {
	ids, err := w.store.ids(ctx)
	if err != nil {
		return err
	}
	for _, id := range ids {
		rec, err := w.store.record(ctx, id)
		if err != nil {
			return err
		}
		if rec.Title == title {
			return errorf(ErrConflict, "the title %q must be unique, but %s has it already", title, id)
		}
	}
	return nil
}

// AddVersion stores b as the latest version of a skill, whose name it must have.
func (w *Workspace) AddVersion(ctx context.Context, skillID string, b *Bundle) (Version, error) {
	if err := b.check(); err != nil {
		return Version{}, err
	}
	archive := b.Zip()
	version := versionRecord{Description: b.description, Digest: digest(archive)}
	var added Version
	err := w.change(ctx, skillID, func(tx transaction, rec *record) error {
		if rec.Name != b.name {
			return refuse("SKILL.md", "name is %q, but every version of %s must have the name %q", b.name, rec.ID, rec.Name)
		}
		now := rec.touch()
		version.ID, version.CreatedAt = newID(versionPrefix, now), now
		rec.Versions = append(rec.Versions, version)
		added = rec.version(len(rec.Versions) - 1)
		return tx.replace(rec, archive)
	})
	if err != nil {
		return Version{}, err
	}
	return added, nil
}

// Skill returns the skill with an id.
func (w *Workspace) Skill(ctx context.Context, skillID string) (Skill, error) {
	rec, err := w.record(ctx, skillID)
	if err != nil {
		return Skill{}, err
	}
	return rec.skill(), nil
}

// Version returns one version of a skill, given its id or [Latest].
func (w *Workspace) Version(ctx context.Context, skillID, version string) (Version, error) {
	rec, err := w.record(ctx, skillID)
	if err != nil {
		return Version{}, err
	}
	return rec.resolve(version)
}

// Archive returns the zip of a version that this workspace returned. It fails
// with [ErrCorrupt] unless the zip has the version's digest.
func (w *Workspace) Archive(ctx context.Context, v Version) ([]byte, error) {
	if !isID(skillPrefix, v.SkillID) || !isID(versionPrefix, v.ID) {
		return nil, unknownVersion(v.SkillID, v.ID)
	}
	archive, err := w.store.archive(ctx, v.SkillID, v.ID)
	if errors.Is(err, ErrNotFound) {
		// Tell a version that was deleted from one that has lost its content.
		if _, err := w.Version(ctx, v.SkillID, v.ID); err != nil {
			return nil, err
		}
		return nil, errorf(ErrCorrupt, "the files of version %s of %s are missing", v.ID, v.SkillID)
	}
	if err != nil {
		return nil, err
	}
	if got := digest(archive); got != v.Digest {
		return nil, errorf(ErrCorrupt, "version %s of %s has changed on disk: its SHA-256 digest is %s, not %s", v.ID, v.SkillID, got, v.Digest)
	}
	return archive, nil
}

// Delete removes a skill with all its versions. Sessions that have mounted it
// keep their copy.
func (w *Workspace) Delete(ctx context.Context, skillID string) error {
	if !isID(skillPrefix, skillID) {
		return unknownSkill(skillID)
	}
	// The record is not read, so that a damaged skill can be removed.
	return w.store.update(ctx, func(tx transaction) error { return tx.remove(skillID) })
}

// DeleteVersion removes one version, given its id or [Latest], and returns it.
// A skill always has a version: removing the only one is an [ErrConflict].
func (w *Workspace) DeleteVersion(ctx context.Context, skillID, version string) (Version, error) {
	var deleted Version
	err := w.change(ctx, skillID, func(tx transaction, rec *record) (err error) {
		if deleted, err = rec.resolve(version); err != nil {
			return err
		}
		if len(rec.Versions) == 1 {
			return errorf(ErrConflict, "%s is the only version of %s; delete the skill instead", deleted.ID, rec.ID)
		}
		rec.touch()
		rec.Versions = slices.DeleteFunc(rec.Versions, func(v versionRecord) bool { return v.ID == deleted.ID })
		return tx.replace(rec, nil)
	})
	if err != nil {
		return Version{}, err
	}
	return deleted, nil
}

func (w *Workspace) record(ctx context.Context, skillID string) (*record, error) {
	if !isID(skillPrefix, skillID) {
		return nil, unknownSkill(skillID)
	}
	return w.store.record(ctx, skillID)
}

// change runs edit on a skill's current record while no one else writes.
func (w *Workspace) change(ctx context.Context, skillID string, edit func(transaction, *record) error) error {
	return w.store.update(ctx, func(tx transaction) error {
		rec, err := w.record(ctx, skillID)
		if err != nil {
			return err
		}
		return edit(tx, rec)
	})
}
