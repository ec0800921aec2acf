package frontmatter

import (
	"bytes"
	"unicode"
	"unicode/utf8"

	"github.com/skills/skills/internal/markdown"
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
	var (
		inCode      []byte // the marks of the code fence that is open
		atTop       = true // nothing but headings and comments has been read
		afterFence  bool   // the last line was meant as a frontmatter's fence
		afterBanner bool   // prose follows a true frontmatter
		openComment bool
	)
	for rest := d.Body; len(rest) > 0; {
		line, below := cutLine(rest, newline)
		trimmed := bytes.TrimSpace(line)
		offset := len(d.Body) - len(rest)
		marks := markdown.FenceMarks(trimmed)
		startsFile := offset == 0 && d.Form != Closed
		// A whole file may be pasted from a chat, in a code fence, or be written as JSON.
		wrapsFile := startsFile && (len(marks) > 0 || string(trimmed) == "{")
		switch {
		case len(trimmed) == 0:
		case trimmed[0] == '#':
			atTop = atTop && d.Form != Closed
		case len(inCode) > 0:
			if bytes.HasPrefix(marks, inCode) {
				inCode = nil
			}
		case markdown.StartsComment(trimmed) && !openComment:
			if _, after, closed := markdown.CutComment(bytes.TrimLeftFunc(rest, unicode.IsSpace)); closed {
				below = skipComments(after) // at once, since each round looks for the end of the line
			} else {
				openComment = true
			}
		case isMeantAsFence(line), wrapsFile:
			afterFence = true
			if startsFile && isNearlyFence(line) && !isFence(line) { // its line ends may be lost
				strays = append(strays, Stray{Offset: offset, Text: bytes.ReplaceAll(line, []byte(" "), []byte("\n"))})
			}
		case !isLabel(trimmed) && isEntry(line), afterFence && startsEntry(trimmed):
			entries := entriesAt(rest, newline, afterFence)
			below = rest[len(entries):]
			plain := !isLabel(trimmed) && isEntry(trimmed)
			wellPlaced := atTop || afterFence && !afterBanner
			if next, _ := cutLine(below, newline); plain && wellPlaced || isMeantAsFence(next) {
				strays = append(strays, Stray{Offset: offset, Text: entries})
			}
			atTop, afterFence = false, false
		case d.Form == Closed && (startsExample(trimmed) || offset+len(line) > maxBanner):
			return strays, !openComment
		default:
			atTop, afterFence = false, false
			afterBanner = d.Form == Closed
			inCode = marks
		}
		rest = below
	}
	return strays, false
}

// startsExample reports whether a trimmed line opens a code fence, or announces one with a colon.
func startsExample(line []byte) bool { return isCodeFence(line) || line[len(line)-1] == ':' }

// startsEntry is for a line below a fence, where a key may have capitals and spaces.
func startsEntry(line []byte) bool {
	if !isLabel(line) && isEntry(line) {
		return true
	}
	before, _, found := bytes.Cut(line, []byte(": "))
	return found && simpleKeyLen(string(bytes.ReplaceAll(before, []byte(" "), []byte("_")))) == len(before)
}

// entriesAt returns the lines at the start of data that could belong to a frontmatter. With wraps, that
// includes text at the margin that no blank line sets apart.
func entriesAt(data []byte, newline byte, wraps bool) []byte {
	rest, joined := data, wraps
	for len(rest) > 0 {
		line, below := cutLine(rest, newline)
		continues := len(line) == 0 || bytes.IndexByte([]byte(" \t\r#"), line[0]) >= 0 || bytes.HasPrefix(line, []byte("- "))
		belongs := continues || isEntry(line) || joined && !isMeantAsFence(line)
		if !belongs || isCodeFence(line) {
			break
		}
		rest = below
		joined = wraps && len(bytes.TrimSpace(line)) > 0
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
	isOtherFence := len(line) >= 3 && bytes.ContainsAny(line[:1], "+*_=") && bytes.Count(line, line[:1]) == len(line)
	return isOtherFence || isNearlyFence(line)
}

func isCodeFence(line []byte) bool { return len(markdown.FenceMarks(line)) > 0 }
