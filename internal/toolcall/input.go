// Package toolcall holds the JSON side of tools: the schemas of the session's own, the reading of
// their input, and the field of any other tool's input that permission rules are about.
package toolcall

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/text"
)

// Field returns the field that rules are about in the input of one of Claude Code's tools, or "".
func Field(tool string) string {
	switch tool {
	case "Bash", "PowerShell", "Monitor":
		return "command"
	case "Read", "Edit", "Write", "MultiEdit":
		return "file_path"
	case "NotebookEdit":
		return "notebook_path"
	case "Glob", "Grep":
		return "path"
	case "LSP":
		return "filePath"
	case "WebFetch":
		return "url"
	case "WebSearch":
		return "query"
	case "Agent", "Task":
		return "subagent_type"
	case "Skill":
		return "skill"
	}
	return ""
}

// NeedsField reports a tool that does nothing without its [Field].
func NeedsField(tool string) bool {
	return Field(tool) != "" && !slices.Contains([]string{"Glob", "Grep", "LSP", "Agent", "Task"}, tool)
}

// Text returns a text field of a JSON object, or "" if it is absent. A Go tool takes a key in any
// case, and parsers differ on which of two keys wins, so an input that has the field twice is refused.
func Text(input []byte, field string) (string, error) {
	if field == "" || len(bytes.TrimSpace(input)) == 0 {
		return "", nil
	}
	decoder := json.NewDecoder(bytes.NewReader(input))
	if open, _ := decoder.Token(); open != json.Delim('{') || !json.Valid(input) {
		return "", diag.Fail(diag.Request, "the tool's input is not one JSON object")
	}
	text, found := "", false
	for decoder.More() {
		var value json.RawMessage
		token, _ := decoder.Token() // the input is valid, so neither this nor Decode can fail
		_ = decoder.Decode(&value)
		if key, _ := token.(string); !strings.EqualFold(key, field) {
			continue
		}
		if found || json.Unmarshal(value, &text) != nil {
			return "", diag.Fail(diag.Request, "the tool's input must have %q once, as text", field)
		}
		found = true
	}
	return text, nil
}

// Rename returns a JSON object with the field from, in any case, named to. Any other input stays as it is.
func Rename(input json.RawMessage, from, to string) json.RawMessage {
	var fields map[string]json.RawMessage
	if from == to || from == "" || to == "" || json.Unmarshal(input, &fields) != nil {
		return input
	}
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		if value := fields[key]; strings.EqualFold(key, from) {
			delete(fields, key)
			fields[to] = value
		}
	}
	renamed, _ := text.JSON(fields) // they were just decoded
	return renamed
}

// An Input holds the fields of all the session's own tools.
type Input struct {
	Skill, Args, Path, Query string
	Offset, Limit            Integer
}

// An Integer also takes 5.0, which JSON does not tell from 5.
type Integer int

// UnmarshalJSON refuses a fraction.
func (n *Integer) UnmarshalJSON(data []byte) error {
	var number float64
	if json.Unmarshal(data, &number) != nil || number != math.Trunc(number) || math.Abs(number) > math.MaxInt32 {
		return fmt.Errorf("%.40s is not a whole number within range", data)
	}
	*n = Integer(number)
	return nil
}

// Read decodes the input of one of the session's own tools.
func Read(input []byte) (Input, error) {
	var in Input
	decoder := json.NewDecoder(bytes.NewReader(input))
	decoder.DisallowUnknownFields() // or "arguments" in place of "args" would be lost in silence
	err := decoder.Decode(&in)
	if err == nil && !json.Valid(input) {
		err = errors.New("there is more after its one JSON object")
	}
	if err != nil {
		return in, diag.Fail(diag.Request, "the input does not fit the tool's schema: %v", err).Because(err)
	}
	return in, nil
}
