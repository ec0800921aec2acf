package hosted

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/skills/skills/internal/text"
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
// processes may use one at once. A write that has returned nil is durable, and
// one that is interrupted takes effect whole or not at all.
type Workspace struct {
	store Store
}

// OpenWorkspace opens the workspace in dir, and creates it if there is none.
// It looks into every skill's folder to remove what interrupted writes have left,
// so call it once, at the start. A workspace holds no file open, so it needs no closing.
func OpenWorkspace(ctx context.Context, dir string) (*Workspace, error) {
	s, err := newDirStore(dir)
	if err != nil {
		return nil, err
	}
	if err := s.prepare(ctx); err != nil {
		return nil, err
	}
	s.sweep(ctx)
	return NewWorkspace(s), nil
}

// OpenExistingWorkspace opens the workspace in dir, or fails with [ErrNotFound].
// Unlike [OpenWorkspace] it changes nothing, and is as quick for any number of skills.
func OpenExistingWorkspace(dir string) (*Workspace, error) {
	s, err := newDirStore(dir)
	if err != nil {
		return nil, err
	}
	switch err := s.checkFormat(); {
	case errors.Is(err, fs.ErrNotExist):
		return nil, errorf(ErrNotFound, "the workspace was not found: there is no %s", s.path(formatFile))
	case err != nil:
		return nil, err
	}
	return NewWorkspace(s), nil
}

// NewWorkspace returns the workspace that a store holds.
func NewWorkspace(store Store) *Workspace { return &Workspace{store} }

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
	now := nowAfter(time.Time{})
	skill := Skill{ID: newID(skillPrefix, now), Name: b.name, Title: title, CreatedAt: now, UpdatedAt: now}
	version, archive := b.version(skill.ID, now)
	skill.LatestVersionID = version.ID
	err := w.store.CreateSkill(ctx, skill, version, archive, opts.UniqueTitle)
	if opts.UniqueTitle && errors.Is(err, ErrConflict) {
		err = fmt.Errorf("the title %q must be unique: %w", title, err)
	}
	if err != nil {
		return Skill{}, err
	}
	return skill, nil
}

func breaksLine(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp) }

func (b *Bundle) version(skillID string, now time.Time) (_ Version, archive []byte) {
	archive = b.Zip()
	return Version{
		ID:          newID(versionPrefix, now),
		SkillID:     skillID,
		Name:        b.name,
		Description: b.description,
		Digest:      text.Digest(archive),
		CreatedAt:   now,
	}, archive
}

// AddVersion stores b as the latest version of a skill, whose name it must have.
// Of two calls that overlap in time, either may end up as the latest.
func (w *Workspace) AddVersion(ctx context.Context, skillID string, b *Bundle) (Version, error) {
	if err := b.check(); err != nil {
		return Version{}, err
	}
	skill, err := w.Skill(ctx, skillID)
	if err != nil {
		return Version{}, err
	}
	if skill.Name != b.name {
		return Version{}, refuse("SKILL.md", "name is %q, but every version of %s must have the name %q", b.name, skillID, skill.Name)
	}
	version, archive := b.version(skillID, nowAfter(skill.UpdatedAt))
	if err := w.store.AddVersion(ctx, version, archive); err != nil {
		return Version{}, w.explain(ctx, err, skillID, Latest)
	}
	return version, nil
}

// Skill returns the skill with an id.
func (w *Workspace) Skill(ctx context.Context, skillID string) (Skill, error) {
	if err := checkIDs(skillID, Latest); err != nil {
		return Skill{}, err
	}
	skill, err := w.store.Skill(ctx, skillID)
	return skill, w.explain(ctx, err, skillID, Latest)
}

// Version returns one version of a skill, given its id or [Latest].
func (w *Workspace) Version(ctx context.Context, skillID, version string) (Version, error) {
	if err := checkIDs(skillID, version); err != nil {
		return Version{}, err
	}
	v, err := w.store.Version(ctx, skillID, version)
	return v, w.explain(ctx, err, skillID, version)
}

// Delete removes a skill with all its versions. Sessions that have mounted it
// keep their copy.
func (w *Workspace) Delete(ctx context.Context, skillID string) error {
	if err := checkIDs(skillID, Latest); err != nil {
		return err
	}
	return w.explain(ctx, w.store.DeleteSkill(ctx, skillID), skillID, Latest)
}

// DeleteVersion removes one version, given its id or [Latest], and returns it.
// A skill always has a version: removing the only one is an [ErrConflict].
func (w *Workspace) DeleteVersion(ctx context.Context, skillID, version string) (Version, error) {
	if err := checkIDs(skillID, version); err != nil {
		return Version{}, err
	}
	deleted, err := w.store.DeleteVersion(ctx, skillID, version)
	if errors.Is(err, ErrConflict) {
		err = errorf(ErrConflict, "%s is the only version of %s; delete the skill instead", version, skillID)
	}
	if err != nil {
		return Version{}, w.explain(ctx, err, skillID, version)
	}
	return deleted, nil
}

// checkIDs keeps from the store any text that could be a path, or that a database
// cannot hold.
func checkIDs(skillID, version string) error {
	switch {
	case !isID(skillPrefix, skillID):
		return unknownSkill(skillID)
	case version != Latest && !isID(versionPrefix, version):
		return unknownVersion(skillID, version)
	}
	return nil
}

// explain makes a store's [ErrNotFound] say whether the skill or the version is missing.
func (w *Workspace) explain(ctx context.Context, err error, skillID, version string) error {
	if !errors.Is(err, ErrNotFound) {
		return err
	}
	if version != Latest {
		if _, err := w.store.Skill(ctx, skillID); !errors.Is(err, ErrNotFound) {
			return unknownVersion(skillID, version)
		}
	}
	return unknownSkill(skillID)
}

func unknownSkill(id string) error {
	return errorf(ErrNotFound, "skill %.80q was not found in the workspace", id)
}

func unknownVersion(skillID, version string) error {
	return errorf(ErrNotFound, "version %.80q of skill %.80q was not found", version, skillID)
}
