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

// Below returns the entry's lines after its first, as they are written.
func (e *Entry) Below() string {
	_, below, _ := strings.Cut(e.source, "\n")
	return below
}

// Read appends the entries of a frontmatter to entries. One that is not YAML costs no other.
// If wanted is not nil, an entry that it refuses is left out, unless that could change another.
func Read(entries []Entry, front string, wanted func(key, source string) bool) ([]Entry, error) {
	if len(front) > MaxSize {
		return nil, ErrTooLarge
	}
	front = normalize(front)
	reader := yamlReader{nodeBudget: MaxSize, inputBudget: 4 * MaxSize}
	first, triedWhole := len(entries), false
	if mayHaveAnchor(front) {
		wanted = nil // any entry may hold an anchor, or grow by an alias
	}
	for rest, line := front, 0; rest != ""; {
		entry, lines := cutEntry(rest)
		entry.Line = line
		rest = rest[len(entry.source):]
		line += lines
		if entry.Key == "" && isBlank(entry.source) {
			continue
		}
		if wanted != nil && !wanted(entry.Key, entry.source) && !entry.mayNeedOthers() {
			continue
		}
		if !entry.readSimple() && !reader.readEntry(&entry) {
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
	if simpleKeyLen(front) > 0 {
		return front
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
func cutEntry(text string) (entry Entry, lines int) {
	end := 0
	for line := range strings.Lines(text) {
		if end == 0 {
			entry.Key, _ = cutKey(line)
		} else if line[0] != ' ' { // most further lines are indented, and start no key
			if key, _ := cutKey(line); key != "" {
				break
			}
		}
		end += len(line)
		lines++
	}
	entry.source = text[:end]
	return entry, lines
}

// cutKey returns the key that text starts with, if any, and what follows its colon.
func cutKey(text string) (key, rest string) {
	if n := simpleKeyLen(text); n > 0 {
		rest, ok := strings.CutPrefix(text[n:], ":")
		if !ok {
			rest, ok = strings.CutPrefix(rest, "：")
		}
		if ok && !strings.HasPrefix(rest, "//") {
			return text[:n], rest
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
	first, _, _ := strings.Cut(e.source, "\n")
	if value, ok := simplePair(first); ok && simpleKeyLen(value[:min(1, len(value))]) == 1 {
		return false // in a value that starts with a letter, quotes and brackets are only text
	}
	depth := 0
	for i := 0; i < len(e.source); i++ {
		switch c := e.source[i]; c {
		case '"', '\'':
			if startsToken(e.source, i) {
				if i = closingQuote(e.source, i); i < 0 {
					return true
				}
			}
		case '[', '{':
			depth++
		case ']', '}':
			depth--
		}
	}
	return e.Key == "" || depth > 0
}

func startsToken(text string, i int) bool {
	return i == 0 || strings.IndexByte(" \t\n[{,:?", text[i-1]) >= 0
}

// closingQuote returns the offset of the partner of the quote at open, or -1.
func closingQuote(text string, open int) int {
	quote := text[open]
	for i := open + 1; i < len(text); i++ {
		next := strings.IndexByte(text[i:], quote)
		if next < 0 {
			break
		}
		skipped := text[i : i+next]
		i += next
		switch backslashes := len(skipped) - len(strings.TrimRight(skipped, `\`)); {
		case quote == '"' && backslashes%2 == 1:
		case quote == '\'' && strings.HasPrefix(text[i:], "''"):
			i++
		default:
			return i
		}
	}
	return -1
}

// mayHaveAnchor tells "&name" from the "&" of prose and of commands.
func mayHaveAnchor(front string) bool {
	for at := 0; ; at++ {
		next := strings.IndexByte(front[at:], '&')
		if next < 0 {
			return false
		}
		at += next
		named := at+1 < len(front) && simpleKeyLen("a"+front[at+1:at+2]) == 2
		if named && (startsToken(front, at) || front[at-1] >= 0x80) {
			return true
		}
	}
}
