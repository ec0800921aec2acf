package frontmatter

import (
	"slices"
	"strings"

	"github.com/skills/skills/internal/text"
)

// This file is a shortcut: yaml.v3 costs more than reading the file does. It accepts only what it
// is sure of and leaves the rest to yaml.v3, which FuzzShortcut holds it to.

// maxSimpleKey keeps clear of YAML's limit on the length of a key.
const maxSimpleKey = 256

// isPrintable reports that source has no tab and nothing that YAML rejects or takes as a line end.
func isPrintable(source string) bool {
	for r := range text.Unusual(strings.TrimSuffix(source, "\n")) {
		if r != '\n' && (r < 0xA0 || r == 0x2028 || r == 0x2029 || r == 0xFEFF || r >= 0xFFFD && r <= 0xFFFF) {
			return false
		}
	}
	return true
}

// readSimple reads a one-line value, evenly indented lines of text or of a list, or nested maps and lists.
func (e *Entry) readSimple() bool {
	first, below, _ := strings.Cut(e.source, "\n")
	value, ok := simplePair(first)
	if !ok || !isPrintable(e.source) {
		return false
	}
	if strings.Trim(below, "\n") == "" {
		e.Kind, e.Text, e.Items, ok = simpleValue(value)
		return ok
	}
	if !strings.HasSuffix(below, "\n") {
		return false
	}
	below = strings.TrimRight(below, "\n")
	if value == "" && isNested(below) {
		e.Kind, e.Text = Nested, typed(e.source)
		return true
	}
	indent := below[:len(below)-len(strings.TrimLeft(below, " "))]
	lines := strings.Split(below, "\n")
	for i, line := range lines {
		if lines[i], ok = strings.CutPrefix(line, indent); !ok || lines[i] == "" || lines[i][0] == ' ' {
			return false
		}
	}
	switch {
	case isBlockHeader(value) && indent != "":
		e.Kind, e.Text = Scalar, blockScalar(value, lines)
		return true
	case value == "" && strings.HasPrefix(lines[0], "- "):
		e.Kind, e.Text = List, typed(e.source)
		e.Items = lines
		return simpleItems(lines, "- ")
	case value == "" || indent == "" || !isPlain(value):
		return false
	}
	e.Kind, e.Text = Scalar, value+" "+strings.Join(lines, " ")
	return !slices.ContainsFunc(lines, func(line string) bool { return !isPlain(line) || strings.HasSuffix(line, " ") })
}

func blockScalar(header string, lines []string) string {
	joint, end := "\n", "\n"
	if header[0] == '>' {
		joint = " "
	}
	if len(header) > 1 {
		end = ""
	}
	return strings.Join(lines, joint) + end
}

// isNested reports indented maps and lists of one-line values, of which the first holds a key.
func isNested(lines string) bool {
	type level struct {
		indent int
		list   bool
	}
	levels := append(make([]level, 0, 16), level{})
	opens := true // the last line was a key without a value
	// enter puts a key or an item at its level.
	enter := func(at level) bool {
		if top := levels[len(levels)-1]; opens && (at.indent > top.indent || at.indent == top.indent && at.list) {
			levels = append(levels, at)
			return len(levels) < cap(levels)
		}
		for len(levels) > 1 && levels[len(levels)-1] != at {
			levels = levels[:len(levels)-1]
		}
		return len(levels) > 1
	}
	first := true
	for line := range strings.SplitSeq(lines, "\n") {
		content := strings.TrimLeft(line, " ")
		if strings.HasPrefix(content, "#") {
			continue
		}
		indent := len(line) - len(content)
		content, isItem := strings.CutPrefix(content, "- ")
		if isItem {
			if !enter(level{indent, true}) {
				return false
			}
			indent, opens = indent+len("- "), true
		}
		value, isPair := simplePair(content)
		if !isPair {
			value = strings.TrimRight(content, " ")
		}
		if isPair && !enter(level{indent, false}) || !isPair && (!isItem || first || value == "" || value[0] == ' ') {
			return false
		}
		if _, _, _, ok := simpleValue(value); !ok {
			return false
		}
		opens, first = value == "", false
	}
	return !first
}

// simplePair returns the value of a "key: value" line.
func simplePair(line string) (value string, ok bool) {
	n := simpleKeyLen(line)
	value, ok = strings.CutPrefix(line[n:], ":")
	return strings.Trim(value, " "), ok && n > 0 && n < maxSimpleKey && (value == "" || value[0] == ' ')
}

func simpleValue(value string) (kind Kind, scalar string, items []string, ok bool) {
	if value == "" {
		return Null, "", nil, true
	}
	if value[0] != '[' {
		scalar, ok = simpleScalar(value)
		return Scalar, scalar, nil, ok
	}
	inner, closed := strings.CutSuffix(value[1:], "]")
	if !closed || strings.ContainsAny(inner, "[]{}?") {
		return Null, "", nil, false
	}
	if inner != "" {
		items = strings.Split(inner, ",")
	}
	return List, value, items, simpleItems(items, "")
}

// simpleItems replaces each item by the scalar that follows its mark.
func simpleItems(items []string, mark string) bool {
	for i, item := range items {
		item, ok := strings.CutPrefix(item, mark)
		if ok {
			items[i], ok = simpleScalar(strings.Trim(item, " "))
		}
		if !ok {
			return false
		}
	}
	return true
}

func simpleScalar(s string) (string, bool) {
	switch {
	case s == "" || s == "~" || len(s) == 4 && strings.EqualFold(s, "null"):
		return "", false
	case s[0] == '"':
		return quotedScalar(s, `\"`, `"\`)
	case s[0] == '\'':
		return quotedScalar(s, "''", "'")
	}
	return s, isPlain(s)
}

// isPlain reports text that needs no quotes.
func isPlain(s string) bool {
	return strings.IndexByte("-?:,[]{}#&*!|>%@`\"'", s[0]) < 0 &&
		s[len(s)-1] != ':' && !strings.Contains(s, ": ") && (strings.IndexByte(s, '#') < 0 || !strings.Contains(s, " #"))
}

// quotedScalar accepts a quoted text in which special characters stand only in escaped quotes.
func quotedScalar(s, escapedQuote, special string) (string, bool) {
	inner := unquote(s)
	if len(inner) == len(s) {
		return "", false
	}
	for part := range strings.SplitSeq(inner, escapedQuote) {
		if strings.IndexByte(part, special[0]) >= 0 || strings.IndexByte(part, special[len(special)-1]) >= 0 {
			return "", false
		}
	}
	return strings.ReplaceAll(inner, escapedQuote, s[:1]), true
}
