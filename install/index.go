package install

import (
	"crypto/sha256"
	"fmt"
	"regexp"
)

// The well-known index, as version 0.2.0 of the Agent Skills Discovery draft defines it, and its predecessor.
const (
	indexDir       = ".well-known/agent-skills"
	legacyIndexDir = ".well-known/skills"
	indexFile      = "index.json"
	indexSchema    = "https://schemas.agentskills.io/discovery/0.2.0/schema.json"

	typeSkillFile = "skill-md"
	typeArchive   = "archive"

	maxNameLength        = 64
	maxDescriptionLength = 1024
)

type index struct {
	Schema string       `json:"$schema"` // empty in the older form
	Skills []indexEntry `json:"skills"`
}

type indexEntry struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	artifact
	Files []string `json:"files,omitempty"` // in the older form, in place of an artifact
}

// An artifact is one download that holds a skill.
type artifact struct {
	Type   string `json:"type"`
	URL    string `json:"url"`
	Digest string `json:"digest"`
}

var (
	portableName = regexp.MustCompile(`^[a-z0-9]+(-[a-z0-9]+)*$`)
	digestForm   = regexp.MustCompile(`^sha256:[0-9a-f]{64}$`)
)

const portableNameRule = "a name has 1 to 64 characters: a-z, 0-9 and single hyphens between them"

// isPortableName reports whether the open format allows a skill this name.
func isPortableName(name string) bool {
	return len(name) <= maxNameLength && portableName.MatchString(name)
}

func digestOfBytes(data []byte) string { return fmt.Sprintf("sha256:%x", sha256.Sum256(data)) }
