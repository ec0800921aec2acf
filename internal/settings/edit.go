package settings

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/skills/skills/internal/text"
)

// WithOverride returns a settings file with one skill's state set, and every other byte as it was.
func WithOverride(data []byte, name, state string) ([]byte, *SyntaxError) {
	if len(bytes.TrimSpace(data)) == 0 {
		data = []byte("{}\n")
	}
	root, err := document(data)
	if err != nil {
		return nil, err
	}
	newline := "\n"
	if bytes.Contains(data, []byte("\r\n")) {
		newline = "\r\n"
	}
	overrides, found := root.last(func(key string) bool { return strings.EqualFold(key, overridesKey) })
	switch {
	case !found:
		return WithOverride(root.insert(data, overridesKey, "{}", newline), name, state)
	case string(overrides.raw) == "null":
		return WithOverride(overrides.replace(data, "{}"), name, state)
	case overrides.raw[0] != '{':
		return nil, &SyntaxError{overrides.line, overridesKey + " is not an object"}
	}
	if entry, found := overrides.last(func(key string) bool { return text.CleanName(key) == text.CleanName(name) }); found {
		return entry.replace(data, quote(state)), nil
	}
	return overrides.insert(data, name, quote(state), string(overrides.whitespace)), nil
}

func (n node) last(matches func(key string) bool) (node, bool) {
	members, _ := n.children('{')
	for _, member := range slices.Backward(members) {
		if matches(member.key) {
			return member, true
		}
	}
	return node{}, false
}

func (n node) replace(data []byte, value string) []byte {
	return slices.Concat(data[:n.start], []byte(value), data[n.start+len(n.raw):])
}

// insert adds a member at the end of the object n, laid out like the one before it. margin is the
// line end and indent of n itself.
func (n node) insert(data []byte, key, value, margin string) []byte {
	member := quote(key) + ": " + value
	previous, found := n.last(func(string) bool { return true })
	if found {
		return previous.replace(data, string(previous.raw)+","+string(previous.whitespace)+member)
	}
	indent := strings.TrimLeft(margin, "\r\n")
	switch {
	case !strings.Contains(margin, "\n"):
		return n.replace(data, "{"+member+"}")
	case indent == "":
		indent = "  "
	}
	return n.replace(data, "{"+margin+indent+member+margin+"}")
}

func quote(s string) string {
	quoted, _ := json.Marshal(s) // a string always marshals
	return string(quoted)
}
