package skillsapi

import (
	"encoding/json"
	"net/http"
	"time"

	"github.com/skills/skills/hosted"
)

// Fields marked "beta" are what clients of the skills-2025-10-02 beta read.
// They are always sent, since a client ignores the fields it does not know.

type skillBody struct {
	Type            string     `json:"type"`
	ID              string     `json:"id"`
	DisplayName     string     `json:"display_name"`
	LatestVersionID string     `json:"latest_version_id"`
	Source          sourceBody `json:"source"`
	CreatedAt       time.Time  `json:"created_at"`
	UpdatedAt       time.Time  `json:"updated_at"`
	DisplayTitle    string     `json:"display_title"`  // beta
	LatestVersion   string     `json:"latest_version"` // beta
}

type sourceBody struct {
	Type string `json:"type"`
}

func newSkillBody(s hosted.Skill) skillBody {
	return skillBody{
		Type: "skill", ID: s.ID, DisplayName: s.Title, LatestVersionID: s.LatestVersionID,
		Source: sourceBody{"custom"}, CreatedAt: s.CreatedAt, UpdatedAt: s.UpdatedAt,
		DisplayTitle: s.Title, LatestVersion: s.LatestVersionID,
	}
}

type versionBody struct {
	Type        string    `json:"type"`
	ID          string    `json:"id"`
	SkillID     string    `json:"skill_id"`
	Name        string    `json:"name"`
	Description string    `json:"description"`
	CreatedAt   time.Time `json:"created_at"`
	Version     string    `json:"version"`   // beta
	Directory   string    `json:"directory"` // beta
}

func newVersionBody(v hosted.Version) versionBody {
	return versionBody{
		Type: "skill_version", ID: v.ID, SkillID: v.SkillID, Name: v.Name, Description: v.Description,
		CreatedAt: v.CreatedAt, Version: v.ID, Directory: v.Name,
	}
}

type deletedBody struct {
	Type           string `json:"type"`
	ID             string `json:"id"`
	SkillID        string `json:"skill_id,omitempty"`
	SkillVersionID string `json:"skill_version_id,omitempty"`
}

type pageBody[T any] struct {
	Data     []T     `json:"data"`
	NextPage *string `json:"next_page"`
	HasMore  bool    `json:"has_more"` // beta
}

func newPageBody[Item, Body any](page hosted.Page[Item], convert func(Item) Body) pageBody[Body] {
	body := pageBody[Body]{Data: make([]Body, len(page.Items))}
	for i, item := range page.Items {
		body.Data[i] = convert(item)
	}
	if page.Next != "" {
		body.NextPage, body.HasMore = &page.Next, true
	}
	return body
}

// respond sends body, unless the call that made it returned an error.
func respond(w http.ResponseWriter, body any, err error) error {
	if err == nil {
		writeJSON(w, http.StatusOK, body)
	}
	return err
}

func writeJSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // fails only if the client has gone
}
