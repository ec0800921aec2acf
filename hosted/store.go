package hosted

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"time"
)

// A store keeps records and archives; the rules about them are in [Workspace].
// Ids are checked before they get here. What is absent is an [ErrNotFound].
type store interface {
	// ids returns the ids of all skills, sorted.
	ids(ctx context.Context) ([]string, error)
	record(ctx context.Context, skillID string) (*record, error)
	archive(ctx context.Context, skillID, versionID string) ([]byte, error)
	// update runs write while every other writer, in any process, waits.
	update(ctx context.Context, write func(transaction) error) error
}

// A transaction makes one change, atomically and durably. An archive belongs to
// the record's last version.
type transaction interface {
	insert(rec *record, archive []byte) error
	// replace also drops the archives of versions that rec no longer has.
	// The archive is nil if no version is new.
	replace(rec *record, archive []byte) error
	remove(skillID string) error
}

// A record is all that is known about a skill. Its JSON is part of the
// workspace format.
type record struct {
	ID        string          `json:"id"`
	Name      string          `json:"name"`
	Title     string          `json:"title"`
	CreatedAt time.Time       `json:"created_at"`
	UpdatedAt time.Time       `json:"updated_at"`
	Versions  []versionRecord `json:"versions"` // oldest first, never empty
}

type versionRecord struct {
	ID          string    `json:"id"`
	Description string    `json:"description"`
	Digest      string    `json:"sha256"`
	CreatedAt   time.Time `json:"created_at"`
}

func (r *record) latest() string { return r.Versions[len(r.Versions)-1].ID }

func (r *record) skill() Skill {
	return Skill{ID: r.ID, Name: r.Name, Title: r.Title, LatestVersionID: r.latest(), CreatedAt: r.CreatedAt, UpdatedAt: r.UpdatedAt}
}

func (r *record) version(i int) Version {
	v := r.Versions[i]
	return Version{ID: v.ID, SkillID: r.ID, Name: r.Name, Description: v.Description, Digest: v.Digest, CreatedAt: v.CreatedAt}
}

func (r *record) resolve(version string) (Version, error) {
	if version == Latest {
		version = r.latest()
	}
	i := slices.IndexFunc(r.Versions, func(v versionRecord) bool { return v.ID == version })
	if i < 0 {
		return Version{}, unknownVersion(r.ID, version)
	}
	return r.version(i), nil
}

// touch moves UpdatedAt forward even if the clock went back, so that the ids of
// versions stay in order.
func (r *record) touch() time.Time {
	r.UpdatedAt = time.UnixMicro(max(time.Now().UnixMicro(), r.UpdatedAt.UnixMicro()+1)).UTC()
	return r.UpdatedAt
}

const (
	skillPrefix   = "skill_"
	versionPrefix = "skver_"
	idDigits      = 24
)

// newID returns an id that sorts by time: 14 hexadecimal digits of microseconds
// and 10 random ones.
func newID(prefix string, t time.Time) string {
	var random [5]byte
	rand.Read(random[:])
	return fmt.Sprintf("%s%014x%x", prefix, t.UnixMicro(), random)
}

func isID(prefix, id string) bool {
	digits, ok := strings.CutPrefix(id, prefix)
	return ok && len(digits) == idDigits && isHex(digits)
}

func isHex(s string) bool { return strings.Trim(s, "0123456789abcdef") == "" }

func unknownSkill(id string) error {
	return errorf(ErrNotFound, "skill %.80q was not found in the workspace", id)
}

func unknownVersion(skillID, version string) error {
	return errorf(ErrNotFound, "version %.80q of skill %.80q was not found", version, skillID)
}
