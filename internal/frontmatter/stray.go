package frontmatter

import (
	"bytes"

	"github.com/skills/skills/internal/text"
)

// A Stray is a run of entries in a body that seems meant as frontmatter, and not as an example.
type Stray struct {
	Offset int // in the body
	Text   []byte
}

// Strays finds entries at the top of the document's body, or beside a fence outside code. Below a true
// frontmatter the search ends at the first prose. complete is false if it ran to the end of the body,
// so that more of the file could add to the result.
func (d Document) Strays() (strays []Stray, complete bool) {
	newline := text.Newline(d.Body)
	var inCode []byte // the fence that opened it
	atTop, afterFence := true, false
	for rest := d.Body; len(rest) > 0; {
		line, below := cutLine(rest, newline)
		trimmed := bytes.TrimSpace(line)
		if len(trimmed) == 0 || trimmed[0] == '#' {
			rest = below
			continue
		}
		switch fence := codeFence(trimmed); {
		case inCode != nil:
			if bytes.HasPrefix(fence, inCode) {
				inCode = nil
			}
		case bytes.HasPrefix(trimmed, []byte("<!--")):
			var closed bool
			if _, below, closed = bytes.Cut(rest, []byte("-->")); !closed {
				return strays, false
			}
		case isMeantAsFence(line), fence != nil && len(rest) == len(d.Body) && d.Form != Closed: // a whole file pasted from a chat
			afterFence = true
		case !isLabel(trimmed) && (isEntry(line) || afterFence && isEntry(trimmed)):
			entries := entriesAt(rest, newline)
			below = rest[len(entries):]
			if next, _ := cutLine(below, newline); atTop || afterFence || isMeantAsFence(next) {
				strays = append(strays, Stray{len(d.Body) - len(rest), entries})
			}
			atTop, afterFence = false, false
		case d.Form == Closed:
			return strays, true
		default:
			atTop, afterFence, inCode = false, false, fence
		}
		rest = below
	}
	return strays, false
}

// entriesAt returns the lines at the start of data that could belong to a frontmatter.
func entriesAt(data []byte, newline byte) []byte {
	rest := data
	for len(rest) > 0 {
		line, below := cutLine(rest, newline)
		continues := len(line) == 0 || bytes.IndexByte([]byte(" \t\r#"), line[0]) >= 0 || bytes.HasPrefix(line, []byte("- "))
		if !continues && !isEntry(line) || codeFence(line) != nil {
			break
		}
		rest = below
	}
	return data[:len(data)-len(rest)]
}

// isEntry reports a line that starts with a key, as YAML or TOML writes one.
func isEntry(line []byte) bool {
	line = bytes.TrimLeft(line, `"'`)
	n := simpleKeyLen(string(line[:min(len(line), 32)]))
	after := bytes.TrimLeft(line[n:], `"' `)
	return n > 0 && len(after) > 0 && (after[0] == ':' || after[0] == '=')
}

// isLabel tells prose such as "Example:" from a key.
func isLabel(line []byte) bool {
	isKey := func(key string) bool { return len(line) >= len(key) && bytes.EqualFold(line[:len(key)], []byte(key)) }
	return line[0] >= 'A' && line[0] <= 'Z' && !isKey("name") && !isKey("description") && !isKey("disable")
}

// isMeantAsFence includes the fences of other formats, but not a line of indented code.
func isMeantAsFence(line []byte) bool {
	if bytes.HasPrefix(line, []byte("    ")) || bytes.HasPrefix(line, []byte("\t")) {
		return false
	}
	line = bytes.TrimSpace(line)
	return isNearlyFence(line) || len(line) >= 3 && bytes.IndexByte([]byte("+*_="), line[0]) >= 0 && bytes.Count(line, line[:1]) == len(line)
}

// codeFence returns the backticks or tildes with which a line opens or closes a block of code, or nil.
func codeFence(line []byte) []byte {
	line = bytes.TrimLeft(line, " \t")
	if !bytes.HasPrefix(line, []byte("```")) && !bytes.HasPrefix(line, []byte("~~~")) {
		return nil
	}
	return line[:len(line)-len(bytes.TrimLeft(line, string(line[:1])))]
}
