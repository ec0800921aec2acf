package mcpskills

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"gopkg.in/yaml.v3"

	"github.com/skills/skills"
	"github.com/skills/skills/internal/frontmatter"
	"github.com/skills/skills/internal/skillfile"
	"github.com/skills/skills/internal/text"
)

// fields are a frontmatter in the types of encoding/json, with numbers as json.Number.
type fields map[string]any

// writtenFields returns the frontmatter of a file as it is written, or nil if it has none.
func writtenFields(document frontmatter.Document) fields {
	entries, err := frontmatter.Read(nil, string(document.Front), nil)
	if err != nil || document.Form != frontmatter.Closed {
		return nil
	}
	written := fields{}
	for _, e := range entries {
		written[e.Key] = e.Value()
	}
	return written
}

// meantFields returns a frontmatter as the runtime understood it, under the usual spelling of each key.
func meantFields(f skills.Frontmatter) fields {
	known := fields{
		"when_to_use": f.WhenToUse, "argument-hint": f.ArgumentHint, "license": f.License, "compatibility": f.Compatibility,
		"arguments": f.Arguments, "allowed-tools": f.AllowedTools, "disallowed-tools": f.DisallowedTools, "paths": f.Paths,
		"user-invocable": f.UserInvocable, "model": f.Model, "effort": f.Effort, "agent": f.Agent, "background": f.Background,
		"shell": f.Shell, "metadata": f.Metadata, "hooks": f.Hooks,
	}
	meant := fields{}
	for _, key := range f.Keys {
		if value := asYAML(known[key.Known]); value != "null" && value != `""` {
			meant[key.Known] = known[key.Known]
		}
	}
	if f.Fork {
		meant["context"] = "fork"
	}
	maps.Copy(meant, f.Extra)
	return meant
}

// head writes the fields between fences. Each value is JSON, which all YAML parsers read alike.
func (f fields) head() string {
	var head strings.Builder
	for _, key := range slices.Sorted(maps.Keys(f)) {
		written := key
		if !slices.Contains(skillfile.KnownKeys(), key) {
			written = asYAML(key)
		}
		fmt.Fprintf(&head, "%s: %s\n", written, asYAML(f[key]))
	}
	return "---\n" + head.String() + "---\n"
}

func asYAML(value any) string {
	data, _ := text.JSON(value) // fields hold only what JSON can
	var escaped strings.Builder
	for _, r := range strings.TrimSpace(string(data)) {
		if isOddInYAML(r) {
			fmt.Fprintf(&escaped, `\u%04x`, r)
		} else {
			escaped.WriteRune(r)
		}
	}
	return escaped.String()
}

// isOddInYAML reports a character that some parser refuses, drops or takes for the end of a line.
func isOddInYAML(r rune) bool {
	return (unicode.IsControl(r) && r != '\n') || strings.ContainsRune("\u2028\u2029\uFEFF\uFFFE\uFFFF", r)
}

var fencedFront = regexp.MustCompile(`(?s)\A---\r?\n(.*?\n)---(\r?\n|\z)`)

// isPortable reports whether any YAML parser would find in a file what writtenFields does. That is
// stricter than being YAML, since parsers differ on aliases, tags, tabs, indents and numbers.
func isPortable(file []byte) bool {
	fenced := fencedFront.FindSubmatch(file)
	if fenced == nil || !text.Plain(file) {
		return false
	}
	front := bytes.ReplaceAll(fenced[1], []byte("\r\n"), []byte("\n"))
	var document yaml.Node
	if bytes.ContainsFunc(front, isOddInYAML) || yaml.Unmarshal(front, &document) != nil {
		return false
	}
	if len(document.Content) == 0 || document.Decode(new(map[string]any)) != nil {
		return false
	}
	root := document.Content[0]
	atMargin := 0
	for line := range bytes.Lines(front) {
		if !bytes.ContainsAny(line[:1], " #\n") && !bytes.HasPrefix(line, []byte("- ")) {
			atMargin++
		}
	}
	return atMargin == len(root.Content)/2 && isPortableNode(root)
}

func isPortableNode(node *yaml.Node) bool {
	isNumber := node.Tag == "!!int" || node.Tag == "!!float"
	isOddNumber := isNumber && !json.Valid([]byte(node.Value))
	if node.Anchor != "" || node.Style&yaml.TaggedStyle != 0 || isOddNumber {
		return false
	}
	for i, child := range node.Content {
		isKey := node.Kind == yaml.MappingNode && i%2 == 0
		if (isKey && child.Tag != "!!str") || !isPortableNode(child) {
			return false
		}
	}
	return true
}

// sameValue compares a value in a file with the one that a server's own YAML parser made of it.
func sameValue(written, listed any) bool {
	switch listed := listed.(type) {
	case map[string]any:
		written, ok := written.(map[string]any)
		return ok && maps.EqualFunc(written, listed, sameValue)
	case []any:
		written, ok := written.([]any)
		return ok && slices.EqualFunc(written, listed, sameValue)
	case json.Number: // 1.10, +1.1 and 0x1F are not listed as they are written
		want, _ := listed.Float64()
		decimal, notDecimal := strconv.ParseFloat(fmt.Sprint(written), 64)
		whole, notWhole := strconv.ParseInt(fmt.Sprint(written), 0, 64)
		return (notDecimal == nil && decimal == want) || (notWhole == nil && float64(whole) == want)
	}
	return written == listed
}
