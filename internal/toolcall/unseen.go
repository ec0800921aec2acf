package toolcall

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/skills/skills/internal/text"
)

// These match names in snake case.
var (
	wordStart   = text.Pattern(`([a-z])-?([A-Z])|-`)
	commandKey  = text.Pattern(`(^|_)(command|cmd|script)s?$`)
	urlKey      = text.Pattern(`(^|_)urls?$`)
	pathKey     = text.Pattern(`(^|_)(path|file|file_?name|filepath|dir|directory|folder)s?$`)
	endpointKey = text.Pattern(`^(from|to|src|source|dst|dest|destination|target)$`)
	fileTool    = text.Pattern(`(^|_)(files?|move|mv|copy|cp|rename)($|_)`)
	readingTool = text.Pattern(`(^|_)(read|view|get|list|find|search|show|cat|open|load)($|_)`)
)

func snakeCase(name string) string {
	return strings.ToLower(wordStart().ReplaceAllString(name, "${1}_$2"))
}

// An Unseen is a text in a call that a mapping does not account for, and that may be what rules and hooks are about.
type Unseen struct {
	Key, Text string
	Tool      string // Claude Code's, whose rules and hooks may be about it
	// Likely says that its name, or a field that the call lacks, points to that. Any other is a guess.
	Likely bool
}

// Unseen returns such texts of a call, at any depth.
func (m Mapping) Unseen(input []byte) []Unseen {
	var members map[string]any
	_ = json.Unmarshal(input, &members) // other input has no fields
	lacksText := m.lacksNewText(members)
	var unseen []Unseen
	maps.DeleteFunc(members, func(key string, _ any) bool {
		_, _, accounted := m.field(key)
		return accounted
	})
	eachText("", members, func(key, value string) {
		tools, likely := m.toolsAbout(snakeCase(key))
		for _, tool := range tools {
			unseen = append(unseen, Unseen{Key: key, Text: value, Tool: tool, Likely: likely || lacksText})
		}
	})
	return unseen
}

// lacksNewText reports a call that changes a file, and has no field in which hooks look for the new text.
func (m Mapping) lacksNewText(members map[string]any) bool {
	wanted := map[string]string{"Write": "content", "Edit": "new_string", "MultiEdit": "edits", "NotebookEdit": "new_source"}[m.Tool]
	for key := range members {
		if name, _, _ := m.field(key); name == wanted {
			return false
		}
	}
	return wanted != ""
}

// toolsAbout returns the tools whose subject a field may hold.
func (m Mapping) toolsAbout(key string) (tools []string, likely bool) {
	switch Field(m.Tool) {
	case "":
		return unmappedTools(snakeCase(m.Name), key), true
	case "command": // any prose would parse as one, so only the name tells
		if !commandKey().MatchString(key) {
			return nil, false
		}
		return []string{m.Tool}, true
	case "url":
		return []string{m.Tool}, urlKey().MatchString(key)
	}
	return []string{m.Tool}, pathKey().MatchString(key) || endpointKey().MatchString(key)
}

// unmappedTools returns those of Claude Code's tools that a tool may stand for, by its name and that of a field.
func unmappedTools(name, key string) []string {
	isPath := pathKey().MatchString(key) || endpointKey().MatchString(key) && fileTool().MatchString(name)
	switch {
	case Spelling(name) != "":
		return []string{Spelling(name)}
	case commandKey().MatchString(key):
		return []string{"Bash"}
	case urlKey().MatchString(key):
		return []string{"WebFetch"}
	case isPath && readingTool().MatchString(name):
		return []string{"Read"}
	case isPath:
		return []string{"Read", "Write", "Edit"}
	}
	return nil
}

// eachText calls found with each text in a JSON value that is not empty, and the nearest key above it.
func eachText(key string, value any, found func(key, value string)) {
	switch value := value.(type) {
	case string:
		if value != "" {
			found(key, value)
		}
	case []any:
		for _, item := range value {
			eachText(key, item, found)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			eachText(key, value[key], found)
		}
	}
}
