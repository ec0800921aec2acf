package toolcall

import (
	"bytes"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/text"
)

// listMark follows the name of a field that holds a list of subjects.
const listMark = "[]"

// subjectLike matches the keys under which tools take a place or an agent.
var subjectLike = regexp.MustCompile(`(?i)(path|file|filename|dir|directory|folder|root|cwd|uri|agent|agent_?type|agent_?name)s?$`)

// A Mapping says which of Claude Code's tools a host's tool is. The root package documents its public twin.
type Mapping struct {
	Name   string            // the host's
	Tool   string            // Claude Code's
	Fields map[string]string // Claude Code's name for each of the host's fields, or "" for none
}

// A Use is a call in Claude Code's form, with one subject: one command, path or URL.
type Use struct {
	Subject string
	Input   json.RawMessage

	key  string // of the host's field that holds the subject, or "" if the call has none
	item int    // the subject's position if that field is a list, or else -1
}

// field returns Claude Code's name for a key of the host's input. ok is false if the key is neither
// mapped nor one of the tool's own.
func (m Mapping) field(key string) (name string, isList, ok bool) {
	for written, name := range m.Fields {
		if own, isList := strings.CutSuffix(written, listMark); strings.EqualFold(own, key) {
			return name, isList, true
		}
	}
	name = shapeOf(m.Tool).field(key)
	return name, false, name != ""
}

// Uses returns one use for each subject of a call, or one without a subject if the call has none.
// It fails for input that the tool might read otherwise than the rules do.
func (m Mapping) Uses(input []byte) ([]Use, error) {
	subject := Field(m.Tool)
	if subject == "" || len(bytes.TrimSpace(input)) == 0 {
		return []Use{{Input: input}}, nil
	}
	members, err := m.members(input)
	if err != nil {
		return nil, err
	}
	var uses []Use
	translated := map[string]json.RawMessage{}
	unchanged := true
	for _, key := range slices.Sorted(maps.Keys(members)) {
		name, isList, _ := m.field(key)
		if name == "" {
			name = key
		}
		unchanged = unchanged && name == key && !isList
		switch {
		case m.holdsSubject(key):
			found, err := subjectsIn(key, members[key], isList)
			if err != nil {
				return nil, err
			}
			uses = append(uses, found...)
		case translated[name] != nil:
			return nil, diag.Fail(diag.Request, "the tool's input must have %q once", name)
		default:
			translated[name] = members[key]
		}
	}
	if len(uses) == 0 {
		if err := m.checkSubjectIsAbsent(members); err != nil {
			return nil, err
		}
		uses = []Use{{}}
	}
	for i := range uses {
		if unchanged {
			uses[i].Input = input
			continue
		}
		if uses[i].key != "" {
			translated[subject] = encode(uses[i].Subject)
		}
		uses[i].Input = encode(translated)
	}
	return uses, nil
}

func (m Mapping) holdsSubject(key string) bool {
	name, _, _ := m.field(key)
	return name == Field(m.Tool)
}

// members decodes a JSON object. Parsers differ on which of two keys wins, so a field that rules or
// hooks read must not stand twice.
func (m Mapping) members(input []byte) (map[string]json.RawMessage, error) {
	decoder := json.NewDecoder(bytes.NewReader(input))
	if open, _ := decoder.Token(); open != json.Delim('{') || !json.Valid(input) {
		return nil, diag.Fail(diag.Request, "the tool's input is not one JSON object")
	}
	members := map[string]json.RawMessage{}
	var read []string // the keys so far that rules or hooks read
	for decoder.More() {
		var value json.RawMessage
		token, _ := decoder.Token() // the input is valid, so neither this nor Decode can fail
		_ = decoder.Decode(&value)
		key, _ := token.(string)
		members[key] = value
		if name, _, _ := m.field(key); name == "" {
			continue
		}
		if slices.ContainsFunc(read, func(earlier string) bool { return strings.EqualFold(earlier, key) }) {
			return nil, diag.Fail(diag.Request, "the tool's input must have %q once", key)
		}
		read = append(read, key)
	}
	return members, nil
}

// subjectsIn returns a use for each subject in the value of a field.
func subjectsIn(key string, value json.RawMessage, isList bool) ([]Use, error) {
	if !isList {
		var subject string
		if json.Unmarshal(value, &subject) != nil {
			return nil, diag.Fail(diag.Request, "the tool's input must have %q once, as text", key)
		}
		if subject == "" { // a strict schema has null for a field that is left out
			return nil, nil
		}
		return []Use{{Subject: subject, key: key, item: -1}}, nil
	}
	const maxSubjects = 1000 // each runs the hooks
	var subjects []string
	if json.Unmarshal(value, &subjects) != nil || len(subjects) > maxSubjects {
		return nil, diag.Fail(diag.Request, "the tool's input must have %q as a list of at most %d texts", key, maxSubjects)
	}
	uses := make([]Use, len(subjects))
	for i, subject := range subjects {
		uses[i] = Use{Subject: subject, key: key, item: i}
	}
	return uses, nil
}

// checkSubjectIsAbsent fails if a call without a subject may have it under another key, where no rule would see it.
func (m Mapping) checkSubjectIsAbsent(members map[string]json.RawMessage) error {
	for _, key := range slices.Sorted(maps.Keys(members)) {
		_, _, known := m.field(key)
		holdsText := bytes.Contains(members[key], []byte(`"`))
		if !known && holdsText && (NeedsField(m.Tool) || subjectLike.MatchString(key)) {
			return diag.Fail(diag.Request, "the input of %s has no %q, and rules do not read its %.80q",
				m.Name, m.SubjectField(), key)
		}
	}
	return nil
}

// SubjectField returns the host's name for the field that rules are about.
func (m Mapping) SubjectField() string { return m.hostField(Field(m.Tool)) }

// hostField returns the host's name for one of Claude Code's fields.
func (m Mapping) hostField(name string) string {
	for _, written := range slices.Sorted(maps.Keys(m.Fields)) {
		if m.Fields[written] == name && name != "" {
			return strings.TrimSuffix(written, listMark)
		}
	}
	return name
}

// Replace returns the host's input with one of its uses replaced by updated, which is in Claude Code's
// form. The other subjects of the call stay.
func (m Mapping) Replace(input []byte, use Use, updated json.RawMessage) json.RawMessage {
	var before, after map[string]json.RawMessage
	subject := Field(m.Tool)
	if subject == "" || len(m.Fields) == 0 || json.Unmarshal(updated, &after) != nil {
		return updated
	}
	_ = json.Unmarshal(input, &before) // Uses has read it, and it may be empty
	replaced := map[string]json.RawMessage{}
	for key, value := range before {
		if m.holdsSubject(key) && (key != use.key || use.item >= 0) {
			replaced[key] = value
		}
	}
	for key, value := range after {
		switch {
		case !strings.EqualFold(key, subject):
			replaced[m.hostField(key)] = value
		case use.key == "":
			replaced[m.SubjectField()] = value
		case use.item < 0:
			replaced[use.key] = value
		default:
			var items []json.RawMessage
			_ = json.Unmarshal(before[use.key], &items) // Uses has read it
			items[use.item] = value
			replaced[use.key] = encode(items)
		}
	}
	return encode(replaced)
}

// encode is for values that were decoded from JSON, and so cannot fail.
func encode(value any) json.RawMessage {
	data, _ := text.JSON(value)
	return data
}
