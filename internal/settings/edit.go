package settings

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/disk"
	"github.com/skills/skills/internal/text"
	"github.com/skills/skills/internal/tree"
)

// WithOverride returns a settings file with one skill's state set, and every other byte as it was.
func WithOverride(data []byte, name, state string) ([]byte, *SyntaxError) {
	if len(bytes.TrimSpace(data)) == 0 {
		data = []byte("{}\n")
	} else if isEmpty(data) { // but for comments
		data = slices.Concat(data, []byte("\n{}\n"))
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
		return nil, &SyntaxError{Line: overrides.line, Message: overridesKey + " is not an object"}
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
		return splice(data, previous.start+len(previous.raw), ","+string(previous.whitespace)+member)
	}
	if strings.Contains(margin, "\n") {
		member = margin + cmp.Or(strings.TrimLeft(margin, "\r\n"), "  ") + member + margin
	}
	if len(bytes.TrimSpace(data[n.start+1:n.start+len(n.raw)-1])) > 0 { // comments, which stay
		return splice(data, n.start+1, member)
	}
	return n.replace(data, "{"+member+"}")
}

func splice(data []byte, at int, addition string) []byte {
	return slices.Concat(data[:at], []byte(addition), data[at:])
}

func quote(s string) string {
	quoted, _ := json.Marshal(s) // a string always marshals
	return string(quoted)
}

// SetOverride writes a skill's state to a settings file on disk, whose links must stay in boundary.
// Calls from any number of goroutines and processes take turns.
func SetOverride(ctx context.Context, file, boundary tree.Path, name, state string) error {
	unread := func(err error) error {
		return diag.Fail(diag.Unreadable, "%s is left as it is: %s", file, tree.Unread("", err, diag.Reason(err)).Message).Because(err)
	}
	target, err := editTarget(ctx, file, boundary)
	if err != nil {
		return unread(err)
	}
	unlock, err := lockBeside(ctx, target.Name())
	if err != nil {
		return err
	}
	defer unlock()
	data, err := target.ReadFile(ctx, boundary, tree.MaxConfigSize)
	if err != nil && !tree.IsMissing(err) {
		return unread(err)
	}
	decoded := text.Decode(data)
	if lostAt(data, decoded) >= 0 {
		return diag.Fail(diag.Unreadable, "%s is left as it is: it is not UTF-8, so save it as UTF-8 first", file)
	}
	edited, invalid := WithOverride(decoded, name, state)
	if invalid != nil {
		return diag.Fail(diag.Unreadable, "%s is left as it is: %v", file, invalid)
	}
	return disk.Write(target.Name(), edited)
}

// lostAt returns the offset in decoded of a character that decoding data has lost, or -1.
func lostAt(data, decoded []byte) int {
	if utf8.Valid(data) {
		return -1
	}
	return bytes.IndexRune(decoded, utf8.RuneError)
}

// editTarget returns where a file that may not exist yet really is.
func editTarget(ctx context.Context, file, boundary tree.Path) (tree.Path, error) {
	if _, err := file.Lstat(ctx); !tree.IsMissing(err) {
		return file.RealWithin(ctx, boundary)
	}
	if _, err := file.Parent().RealWithin(ctx, boundary); err != nil && !tree.IsMissing(err) {
		return file, err
	}
	return file, nil
}
