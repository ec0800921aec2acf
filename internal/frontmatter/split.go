// Package frontmatter finds the frontmatter of a skill file and reads its entries, including
// those that are not quite YAML.
package frontmatter

import (
	"bytes"
	"strings"
	"unicode"

	"github.com/skills/skills/internal/markdown"
	"github.com/skills/skills/internal/text"
)

// MaxSize bounds a frontmatter, in bytes, before and after its aliases are expanded.
const MaxSize = 64 << 10

// Form says how a file's frontmatter is fenced.
type Form uint8

// The forms of a file. Only in a Closed one is the body less than the whole file.
const (
	Absent     Form = iota
	Closed          // between two fences at the top, below nothing but HTML comments
	Unclosed        // the first fence has no partner
	BadFence        // entries follow a line that is nearly a fence, or have only a fence below them
	BelowTitle      // fenced entries follow a few lines of text
)

// A Document is a file divided into frontmatter and body. Its slices share the file's memory.
type Document struct {
	Form  Form
	Front []byte // the text after the first fence, up to the second if there is one
	Line  int    // of the first fence
	Body  []byte
}

// Split divides UTF-8 text.
func Split(data []byte) Document {
	const titleLines = 3 // how many lines of text may precede entries that were meant as frontmatter
	newline := text.Newline(data)
	rest := skipComments(data)
	firstLine := 1 + bytes.Count(data[:len(data)-len(rest)], []byte{newline})
	textLines := 0
	for number := firstLine; len(rest) > 0 && textLines <= titleLines; number++ {
		line, below := cutLine(rest, newline)
		if isFence(line) {
			front, body, closed := cutAtFence(below, newline)
			switch {
			case textLines == 0 && closed:
				return Document{Form: Closed, Front: front, Line: number, Body: bytes.TrimLeftFunc(body, unicode.IsSpace)}
			case textLines == 0:
				return Document{Form: Unclosed, Front: front, Line: number, Body: data}
			case startsWithKey(front, newline):
				return Document{Form: BelowTitle, Front: front, Line: number, Body: data}
			}
			break
		}
		switch {
		case textLines == 0 && isNearlyFence(line) && startsWithKey(below, newline):
			front, _, _ := cutAtFence(below, newline)
			return Document{Form: BadFence, Front: front, Line: number, Body: data}
		case textLines == 0 && startsWithKey(line, newline):
			front := entriesAt(rest, newline, false)
			if next, _ := cutLine(rest[len(front):], newline); isFence(next) {
				return Document{Form: BadFence, Front: front, Line: number, Body: data}
			}
			textLines++
		case textLines > 0 && isCodeFence(line):
			return Document{Body: data} // what follows is an example
		case len(bytes.TrimSpace(line)) > 0:
			textLines++
		}
		rest = below
	}
	return Document{Body: data}
}

// skipComments returns what follows the HTML comments that data starts with.
func skipComments(data []byte) []byte {
	for !bytes.HasPrefix(data, []byte("---")) {
		comment := bytes.TrimLeftFunc(data, unicode.IsSpace)
		if !markdown.StartsComment(comment) {
			return data
		}
		_, after, closed := markdown.CutComment(comment)
		if !closed {
			return data
		}
		data = bytes.TrimLeft(after, " \t")
	}
	return data
}

func cutLine(data []byte, newline byte) (line, rest []byte) {
	if i := bytes.IndexByte(data, newline); i >= 0 {
		return data[:i], data[i+1:]
	}
	return data, nil
}

func cutAtFence(data []byte, newline byte) (before, after []byte, found bool) {
	for rest := data; len(rest) > 0; {
		line, next := cutLine(rest, newline)
		if isFence(line) {
			return data[:len(data)-len(rest)], next, true
		}
		rest = next
	}
	return data, nil, false
}

func isFence(line []byte) bool {
	return len(line) >= 3 && string(line[:3]) == "---" && len(bytes.TrimSpace(line[3:])) == 0
}

// isNearlyFence includes the dashes that word processors make of three hyphens.
func isNearlyFence(line []byte) bool {
	line = bytes.TrimLeft(line, " \t\uFEFF")
	return bytes.HasPrefix(line, []byte("--")) || bytes.HasPrefix(line, []byte("—")) || bytes.HasPrefix(line, []byte("–"))
}

// startsWithKey tells entries from prose under a horizontal rule, where "Note:" has a capital.
func startsWithKey(front []byte, newline byte) bool {
	line, _ := cutLine(bytes.TrimLeftFunc(front, unicode.IsSpace), newline)
	key, _, found := bytes.Cut(line, []byte(":"))
	name := string(key)
	if !found || name == "" || simpleKeyLen(name) != len(name) {
		return false
	}
	return name == strings.ToLower(name) || name == "Name" || name == "Description"
}

// FirstLine returns the first line of body that holds text, without heading marks.
// whole reports that its end was seen, so more of the file would not change it.
func FirstLine(body []byte) (line string, whole bool) {
	body = bytes.TrimLeftFunc(body, unicode.IsSpace)
	if end := bytes.IndexAny(body, "\r\n"); end >= 0 {
		body, whole = body[:end], true
	}
	if title := bytes.TrimLeft(body, "#"); len(title) > 0 && (title[0] == ' ' || title[0] == '\t') {
		body = title
	}
	return string(bytes.TrimSpace(body)), whole
}
