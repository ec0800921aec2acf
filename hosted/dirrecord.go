package hosted

import (
	"slices"
	"strings"
	"time"
)

// A record is a skill.json. Its JSON is part of the workspace format.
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

func (r *record) skill() Skill {
	latest := r.Versions[len(r.Versions)-1].ID
	return Skill{ID: r.ID, Name: r.Name, Title: r.Title, LatestVersionID: latest, CreatedAt: r.CreatedAt, UpdatedAt: r.UpdatedAt}
}

func (r *record) version(i int) Version {
	v := r.Versions[i]
	return Version{ID: v.ID, SkillID: r.ID, Name: r.Name, Description: v.Description, Digest: v.Digest, CreatedAt: v.CreatedAt}
}

// find returns where a version is in the list, or where it would belong.
func (r *record) find(version string) (i int, found bool) {
	if version == Latest {
		return len(r.Versions) - 1, true
	}
	return slices.BinarySearchFunc(r.Versions, version, func(v versionRecord, id string) int { return strings.Compare(v.ID, id) })
}

func (r *record) add(v Version) error {
	i, found := r.find(v.ID)
	if found {
		return ErrConflict
	}
	added := versionRecord{ID: v.ID, Description: v.Description, Digest: v.Digest, CreatedAt: v.CreatedAt}
	r.Versions = slices.Insert(r.Versions, i, added)
	if v.CreatedAt.After(r.UpdatedAt) {
		r.UpdatedAt = v.CreatedAt
	}
	return nil
}

// valid reports whether the record is that of a skill, and has ids that are safe
// as file names and in order.
func (r *record) valid(skillID string) bool {
	previous := ""
	for _, v := range r.Versions {
		if !isID(versionPrefix, v.ID) || v.ID <= previous {
			return false
		}
		previous = v.ID
	}
	return r.ID == skillID && len(r.Versions) > 0
}
