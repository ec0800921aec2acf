package hosted

import (
	"context"
	"io"
)

// A Store keeps the skills of one [Workspace]. The module adapters/pgstore has one
// in PostgreSQL, and package storetest checks one of your own. Give it to
// [NewWorkspace] and do not call it yourself.
//
// The workspace validates every argument and makes every id, so a store only
// keeps what it is given:
//
//   - Ids have 30 ASCII characters and sort bytewise from oldest to newest. A
//     skill's latest version is the one with the greatest id, which need not be
//     the one that was stored last.
//   - Times are in UTC and whole microseconds, and must come back so.
//   - Text is UTF-8 and is compared bytewise. A name has at most 64 characters, a
//     title 255 and a description 1,024. Only a description may hold NUL.
//   - An archive is somewhat larger than [MaxBundleBytes] at most. Nobody changes
//     it afterwards, so the store may keep the slice.
//
// Methods are called concurrently. Each is atomic, even against other processes,
// and a write that returns nil is durable and seen by every later call. An error
// matches [ErrNotFound] if the skill or version does not exist, [ErrCorrupt] if
// it is damaged, [ErrUnavailable] if the store cannot be reached for now, and the
// context's error if that has ended.
type Store interface {
	// CreateSkill stores a skill and the version that its LatestVersionID names.
	// It fails with [ErrConflict] if the id is taken, or if uniqueTitle is set and
	// another skill has the title. That binds only this call: a later one without
	// uniqueTitle may repeat the title.
	CreateSkill(ctx context.Context, skill Skill, version Version, archive []byte, uniqueTitle bool) error
	// AddVersion stores a version, and moves its skill's UpdatedAt to the version's
	// CreatedAt if that is later. It fails with [ErrConflict] if the id is taken.
	AddVersion(ctx context.Context, version Version, archive []byte) error
	// DeleteVersion removes a version, given its id or [Latest], and returns it.
	// The skill's UpdatedAt moves to the present, and by a microsecond at least.
	// It fails with [ErrConflict] for a skill's only version.
	DeleteVersion(ctx context.Context, skillID, version string) (Version, error)
	// DeleteSkill removes a skill with all its versions.
	DeleteSkill(ctx context.Context, skillID string) error

	// Skill returns a skill.
	Skill(ctx context.Context, skillID string) (Skill, error)
	// Version returns a version, given its id or [Latest].
	Version(ctx context.Context, skillID, version string) (Version, error)
	// Skills returns, newest first, at most opts.Limit skills whose ids are less
	// than opts.Page, unless that is empty. If more follow, Next is the last id.
	// The limit is from 1 to 1,000. A damaged skill goes in [Page.Damaged].
	Skills(ctx context.Context, opts ListOptions) (Page[Skill], error)
	// Versions is like Skills for the versions of one skill.
	Versions(ctx context.Context, skillID string, opts ListOptions) (Page[Version], error)
	// OpenArchive opens a version's zip. A reader that is left open must not hold
	// up other calls, or hold the whole zip in memory. It may fail once ctx has
	// ended or the version has been deleted.
	OpenArchive(ctx context.Context, skillID, versionID string) (io.ReadSeekCloser, error)
}
