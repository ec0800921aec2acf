package frontmatter

import (
	"bytes"
	"unicode/utf8"

	"github.com/skills/skills/internal/text"
)

// A Stray is a run of entries in a body that seems meant as frontmatter, and not as an example.
type Stray struct {
	Offset int // in the body
	Text   []byte
}

// maxBanner bounds the prose that an installer may put between its own frontmatter and the author's.
const maxBanner = 256

// Strays finds entries at the top of the document's body, or beside a fence outside code. Below a true
// frontmatter the search ends at the first prose that is more than a banner. complete is false if it ran
// to the end of the body, so that more of the file could add to the result.
func (d Document) Strays() (strays []Stray, complete bool) {
	newline := text.Newline(d.Body)
	var inCode []byte // the fence that opened it
	atTop, afterFence, afterBanner, openComment := true, false, false, false
	for rest := d.Body; len(rest) > 0; {
		line, below := cutLine(rest, newline)
		trimmed, offset := bytes.TrimSpace(line), len(d.Body)-len(rest)
		switch fence, first := codeFence(trimmed), offset == 0 && d.Form != Closed; {
		case len(trimmed) == 0:
		case trimmed[0] == '#':
			atTop = atTop && d.Form != Closed
		case inCode != nil:
			if bytes.HasPrefix(fence, inCode) {
				inCode = nil
			}
		case bytes.HasPrefix(trimmed, []byte("<!--")) && !openComment:
			if _, after, closed := bytes.Cut(rest, []byte("-->")); closed {
				below = after
			} else {
				openComment = true
			}
		case isMeantAsFence(line), first && (fence != nil || string(trimmed) == "{"): // a whole file pasted from a chat, or JSON
			if afterFence = true; first && isNearlyFence(line) && !isFence(line) { // its line ends may be lost
				strays = append(strays, Stray{offset, bytes.ReplaceAll(line, []byte(" "), []byte("\n"))})
			}
		case !isLabel(trimmed) && isEntry(line), afterFence && startsEntry(trimmed):
			entries := entriesAt(rest, newline, afterFence)
			below = rest[len(entries):]
			plain := !isLabel(trimmed) && isEntry(trimmed)
			if next, _ := cutLine(below, newline); plain && (atTop || afterFence && !afterBanner) || isMeantAsFence(next) {
				strays = append(strays, Stray{offset, entries})
			}
			atTop, afterFence = false, false
		case d.Form == Closed && (fence != nil || offset+len(line) > maxBanner || trimmed[len(trimmed)-1] == ':'): // a colon announces an example
			return strays, !openComment
		default:
			atTop, afterFence, afterBanner, inCode = false, false, d.Form == Closed, fence
		}
		rest = below
	}
	return strays, false
}

// startsEntry is for a line below a fence, where a key may have capitals and spaces.
func startsEntry(line []byte) bool {
	before, _, found := bytes.Cut(line, []byte(": "))
	return !isLabel(line) && isEntry(line) || found && simpleKeyLen(string(bytes.ReplaceAll(before, []byte(" "), []byte("_")))) == len(before)
}

// entriesAt returns the lines at the start of data that could belong to a frontmatter. With wraps, that
// includes text at the margin that no blank line sets apart.
func entriesAt(data []byte, newline byte, wraps bool) []byte {
	rest, joined := data, wraps
	for len(rest) > 0 {
		line, below := cutLine(rest, newline)
		continues := len(line) == 0 || bytes.IndexByte([]byte(" \t\r#"), line[0]) >= 0 || bytes.HasPrefix(line, []byte("- "))
		if !continues && !isEntry(line) && (!joined || isMeantAsFence(line)) || codeFence(line) != nil {
			break
		}
		rest, joined = below, wraps && len(bytes.TrimSpace(line)) > 0
	}
	return data[:len(data)-len(rest)]
}

// isEntry reports a line that starts with a key, as YAML or TOML writes one.
func isEntry(line []byte) bool {
	if bytes.IndexByte(line, ':') < 0 && bytes.IndexByte(line, '=') < 0 {
		return false
	}
	line = bytes.TrimLeft(line, `"'`)
	n := simpleKeyLen(string(line[:min(len(line), 32)]))
	after := bytes.TrimLeft(line[n:], `"' `)
	return n > 0 && len(after) > 0 && (after[0] == ':' || after[0] == '=')
}

// isLabel tells prose such as "Example:" from a key.
func isLabel(line []byte) bool {
	isKey := func(key string) bool {
		return line[0]|0x20 == key[0] && len(line) >= len(key) && bytes.EqualFold(line[:len(key)], []byte(key))
	}
	return line[0] >= 'A' && line[0] <= 'Z' && !isKey("name") && !isKey("description") && !isKey("disable")
}

// isMeantAsFence includes the fences of other formats, but not a line of indented code.
func isMeantAsFence(line []byte) bool {
	if bytes.HasPrefix(line, []byte("    ")) || bytes.HasPrefix(line, []byte("\t")) {
		return false
	}
	// A load looks at the first lines of every body, and most are ruled out by two bytes.
	if line = bytes.TrimSpace(line); len(line) < 2 || line[0] < utf8.RuneSelf && line[1] != line[0] {
		return false
	}
	return isNearlyFence(line) || len(line) >= 3 && bytes.IndexByte([]byte("+*_="), line[0]) >= 0 && bytes.Count(line, line[:1]) == len(line)
}

// codeFence returns the backticks or tildes with which a line opens or closes a block of code, or nil.
func codeFence(line []byte) []byte {
	start := 0
	for start < len(line) && (line[start] == ' ' || line[start] == '\t') {
		start++
	}
	end := start
	for end < len(line) && line[end] == line[start] && (line[end] == '`' || line[end] == '~') {
		end++
	}
	if end-start < len("```") {
		return nil
	}
	return line[start:end]
}
