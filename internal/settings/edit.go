package settings

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/disk"
	"github.com/skills/skills/internal/text"
	"github.com/skills/skills/internal/tree"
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

// SetOverride writes a skill's state to a settings file on disk, whose links must stay in boundary.
func SetOverride(ctx context.Context, file, boundary tree.Path, name, state string) error {
	target, data, err := readForEdit(ctx, file, boundary)
	if err != nil {
		_, message := tree.DescribeUnread(err)
		return diag.Fail(diag.Unreadable, "%s is left as it is: %s", file, message).Because(err)
	}
	decoded := text.Decode(data)
	if strings.ContainsRune(string(decoded), '\uFFFD') {
		return diag.Fail(diag.Unreadable, "%s is left as it is: it is not UTF-8, so save it as UTF-8 first", file)
	}
	edited, invalid := WithOverride(decoded, name, state)
	if invalid != nil {
		return diag.Fail(diag.Unreadable, "%s is left as it is: %v", file, invalid)
	}
	return disk.Write(target.Name(), edited)
}

// readForEdit returns where a file that may not exist yet really is, and what it holds.
func readForEdit(ctx context.Context, file, boundary tree.Path) (target tree.Path, data []byte, err error) {
	if _, err := file.Lstat(ctx); tree.IsMissing(err) {
		if _, err := file.Parent().RealWithin(ctx, boundary); err != nil && !tree.IsMissing(err) {
			return file, nil, err
		}
		return file, nil, nil
	}
	if target, err = file.RealWithin(ctx, boundary); err == nil {
		data, err = target.ReadFile(ctx, boundary, tree.MaxConfigSize)
	}
	return target, data, err
}
