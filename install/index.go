package install

import (
	"encoding/json"
	"fmt"

	"github.com/skills/skills/internal/settings"
	"github.com/skills/skills/internal/text"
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

// An index is what Publish writes.
type index struct {
	Schema string       `json:"$schema"`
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
	portableName = text.Pattern(`^[a-z0-9]+(-[a-z0-9]+)*$`)
	digestForm   = text.Pattern(`^sha256:[0-9a-f]{64}$`)
)

const portableNameRule = "a name has 1 to 64 characters: a-z, 0-9 and single hyphens between them"

// isPortableName reports whether the open format allows a skill this name.
func isPortableName(name string) bool {
	return len(name) <= maxNameLength && portableName().MatchString(name)
}

// A siteIndex is an index as it is read.
type siteIndex struct {
	usable   map[string]indexEntry
	unusable map[string]string // the reason, by name
}

// parseIndex passes over the fields that it does not know, and an entry that it cannot use costs only itself.
func parseIndex(data []byte) (siteIndex, error) {
	var file struct {
		Schema string `json:"$schema"`
		Skills []map[string]json.RawMessage
	}
	if problem := settings.Unmarshal(data, &file); problem != nil {
		return siteIndex{}, problem
	}
	if file.Schema != "" && file.Schema != indexSchema {
		return siteIndex{}, fmt.Errorf("it has the schema %q, which this version does not know", file.Schema)
	}
	read := siteIndex{usable: map[string]indexEntry{}, unusable: map[string]string{}}
	for _, fields := range file.Skills {
		entry, fault := parseEntry(fields, file.Schema == "")
		if _, taken := read.usable[entry.Name]; taken {
			continue
		}
		if fault != "" {
			read.unusable[entry.Name] = fault
			continue
		}
		read.usable[entry.Name] = entry
		delete(read.unusable, entry.Name)
	}
	return read, nil
}

// parseEntry takes a field of the wrong type for an absent one. It says why the entry cannot be used, or returns "".
func parseEntry(fields map[string]json.RawMessage, isOlderForm bool) (entry indexEntry, fault string) {
	for key, value := range map[string]*string{"name": &entry.Name, "type": &entry.Type, "url": &entry.URL, "digest": &entry.Digest} {
		_ = json.Unmarshal(fields[key], value)
	}
	switch {
	case !isPortableName(entry.Name):
		return entry, portableNameRule
	case isOlderForm && entry.Digest == "" && json.Unmarshal(fields["files"], &entry.Files) == nil:
		entry.artifact = artifact{}
	case entry.Type != typeSkillFile && entry.Type != typeArchive:
		return entry, fmt.Sprintf("its type %q is unknown", entry.Type)
	}
	return entry, ""
}
