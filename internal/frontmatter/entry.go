package frontmatter

import (
	"errors"
	"strings"

	"gopkg.in/yaml.v3"
)

// ErrTooLarge reports a frontmatter past [MaxSize].
var ErrTooLarge = errors.New("the frontmatter, with its aliases expanded, is over the limit of 64 KiB")

// Kind is the shape of an entry's value.
type Kind uint8

// The shapes of a value.
const (
	Null     Kind = iota
	Scalar        // Text is its value
	List          // of scalars, which are in Items
	Nested        // a map, or a list that holds more than scalars
	Repaired      // not YAML
)

// An Entry is one top-level key with its value.
type Entry struct {
	Key   string // empty for stray text before the first key
	Line  int    // counted from 0 within the frontmatter
	Kind  Kind
	Text  string // a scalar's value; for other kinds, the value as typed
	Items []string
	Cut   bool // a " #" comment ended an unquoted text

	source string     // the entry's lines
	node   *yaml.Node // its value, if yaml.v3 has read it
}

// Read appends the entries of a frontmatter to entries. One that is not YAML costs no other.
func Read(entries []Entry, front string) ([]Entry, error) {
	if len(front) > MaxSize {
		return nil, ErrTooLarge
	}
	front = normalize(front)
	shortcut := isPrintable(front)
	reader := yamlReader{nodeBudget: MaxSize, inputBudget: 4 * MaxSize}
	first, triedWhole := len(entries), false
	for rest, line := front, 0; rest != ""; {
		entry := cutEntry(rest)
		entry.Line = line
		rest, line = rest[len(entry.source):], line+strings.Count(entry.source, "\n")
		if entry.Key == "" && isBlank(entry.source) {
			continue
		}
		if ok := shortcut && entry.readSimple() || reader.readEntry(&entry); !ok {
			if !triedWhole && entry.mayNeedOthers() {
				triedWhole = true
				if all, ok := reader.readWhole(front); ok {
					entries = append(entries[:first], all...)
					break
				}
			}
			entry.repair()
		}
		entries = append(entries, entry)
	}
	if reader.nodeBudget < 0 {
		return nil, ErrTooLarge
	}
	return entries, nil
}

// normalize gives front LF line ends and removes an indent that all its keys share.
func normalize(front string) string {
	if strings.IndexByte(front, '\r') >= 0 {
		front = strings.ReplaceAll(strings.ReplaceAll(front, "\r\n", "\n"), "\r", "\n")
	}
	for line := range strings.Lines(front) {
		if isBlank(line) {
			continue
		}
		if indent := line[:len(line)-len(strings.TrimLeft(line, " \t"))]; indent != "" {
			return strings.ReplaceAll("\n"+front, "\n"+indent, "\n")[1:]
		}
		break
	}
	return front
}

// isBlank reports whether lines holds only whitespace and comments.
func isBlank(lines string) bool {
	for line := range strings.Lines(lines) {
		if line = strings.TrimLeft(line, " \t\n"); line != "" && line[0] != '#' {
			return false
		}
	}
	return true
}

// cutEntry takes the lines up to the next one that starts a key.
func cutEntry(text string) Entry {
	var entry Entry
	end := 0
	for line := range strings.Lines(text) {
		key, _ := cutKey(line)
		if end == 0 {
			entry.Key = key
		} else if key != "" {
			break
		}
		end += len(line)
	}
	entry.source = text[:end]
	return entry
}

// cutKey returns the key that text starts with, if any, and what follows its colon.
func cutKey(text string) (key, rest string) {
	if n := simpleKeyLen(text); n > 0 {
		for _, colon := range [...]string{":", "："} {
			if rest, ok := strings.CutPrefix(text[n:], colon); ok && !strings.HasPrefix(rest, "//") {
				return text[:n], rest
			}
		}
	}
	if text == "" || strings.IndexByte(" \t\n#-[]{}", text[0]) >= 0 {
		return "", text
	}
	for i := 0; i < len(text) && text[i] != '\n'; i++ {
		if text[i] == ':' && (i+1 == len(text) || strings.IndexByte(" \t\n", text[i+1]) >= 0) {
			return unquote(strings.TrimSpace(text[:i])), text[i+1:]
		}
	}
	return "", text
}

func simpleKeyLen(text string) int {
	for i := range len(text) {
		c := text[i]
		letter := c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' || c == '_'
		if !letter && (i == 0 || c != '-' && (c < '0' || c > '9')) {
			return i
		}
	}
	return len(text)
}

// mayNeedOthers reports whether an entry that failed alone might be YAML among its neighbours:
// it opens a quote or a bracket that its lines do not close, or it has no key.
func (e *Entry) mayNeedOthers() bool {
	count := func(s string) int { return strings.Count(e.source, s) }
	return e.Key == "" || count(`"`)%2 != count(`\"`)%2 || count("'")%2 != 0 || count("[") > count("]") || count("{") > count("}")
}
