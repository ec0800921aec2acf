package frontmatter

import (
	"encoding/json"
	"math"
	"strings"
)

// repair reads an entry as its author typed it.
func (e *Entry) repair() {
	*e = Entry{Key: e.Key, Line: e.Line, Kind: Repaired, source: e.source}
	value := typed(e.source)
	if header, rest, _ := strings.Cut(value, "\n"); isBlockHeader(header) {
		value = rest
	}
	e.Text = unquote(value)
}

// typed returns the value in an entry's lines, each trimmed, without the comments between entries.
func typed(source string) string {
	_, value := cutKey(source)
	if trimmed := strings.TrimSpace(value); !strings.Contains(trimmed, "\n") {
		return trimmed
	}
	var lines []string
	for line := range strings.Lines(value) {
		if line[0] != '#' || lines == nil {
			lines = append(lines, strings.TrimSpace(line))
		}
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}

func isBlockHeader(s string) bool {
	return s == "|" || s == ">" || s == "|-" || s == ">-"
}

func unquote(s string) string {
	if len(s) >= 2 && (s[0] == '"' || s[0] == '\'') && s[len(s)-1] == s[0] {
		return s[1 : len(s)-1]
	}
	return s
}

// Split reads the entry as a list, whether it was written as one or as text. Items are divided at
// line ends and separators, except between a pair of brackets such as "()".
func (e *Entry) Split(separators, brackets string) []string {
	text := e.Text
	asTyped := e.Kind == Repaired || e.Kind == Nested
	if e.Kind == List {
		text = strings.Join(e.Items, ", ") // YAML divides [Bash(a, b)] at the comma
	} else if asTyped {
		_, value := cutKey(e.source)
		if value = strings.TrimSpace(value); strings.Count(value, value[:min(1, len(value))]) > 2 {
			text = typed(e.source) // the outer quotes belong to the first and the last item
		}
		text = withoutListMarks(text)
	}
	var items []string
	for _, item := range SplitOutside(text, separators+",\n", brackets) {
		if asTyped {
			item = strings.Trim(item, `"'`)
		}
		if item != "" {
			items = append(items, item)
		}
	}
	return items
}

func withoutListMarks(text string) string {
	var lines []string
	for line := range strings.SplitSeq(text, "\n") {
		if !strings.HasPrefix(line, "#") {
			line, _, _ = strings.Cut(line, " #")
			lines = append(lines, strings.TrimPrefix(line, "- "))
		}
	}
	text = strings.TrimSpace(strings.Join(lines, "\n"))
	inner, bracketed := strings.CutPrefix(text, "[")
	for i, depth := 0, 1; bracketed && i < len(inner)-1; i++ {
		depth += strings.Count(inner[i:i+1], "[") - strings.Count(inner[i:i+1], "]")
		if depth == 0 {
			return text // the bracket belongs to the first item, as in [a-z]*.go
		}
	}
	if bracketed && strings.Count(inner, "]") > strings.Count(inner, "[") {
		return strings.TrimSuffix(inner, "]")
	}
	return inner
}

// SplitOutside divides text at separators that are not between the pair of brackets, and trims the
// parts. A bracket that is never closed groups nothing, so it cannot swallow the items after it.
func SplitOutside(text, separators, brackets string) []string {
	var isSeparator [256]bool
	for i := range len(separators) {
		isSeparator[separators[i]] = true
	}
	var cuts, open []int // open holds, for each open bracket, how many cuts precede it
	for i := range len(text) {
		switch c := text[i]; {
		case c == brackets[0]:
			open = append(open, len(cuts))
		case c == brackets[1] && len(open) > 0:
			cuts, open = cuts[:open[len(open)-1]], open[:len(open)-1]
		case isSeparator[c]:
			cuts = append(cuts, i)
		}
	}
	parts := make([]string, 0, len(cuts)+1)
	start := 0
	for _, cut := range append(cuts, len(text)) {
		if part := strings.TrimSpace(text[start:cut]); part != "" {
			parts = append(parts, part)
		}
		start = cut + 1
	}
	return parts
}

// RepairedValue is [Entry.Value] for a nested entry, in which a value that is not YAML is read as
// it was typed and costs no other. Shell commands often are not: "$DIR"/run.sh, or echo a: b.
func (e *Entry) RepairedValue() any {
	if _, asTyped := e.Value().(string); !asTyped || e.Kind != Repaired {
		return e.Value()
	}
	var source strings.Builder
	blockIndent := math.MaxInt // of the key whose block of text is being passed over
	for line := range strings.Lines(e.source) {
		rest := strings.TrimLeft(line, " \t-")
		indent := len(line) - len(rest)
		if key, value := cutKey(rest); indent <= blockIndent && key != "" {
			blockIndent = math.MaxInt
			value = strings.TrimSpace(value)
			if isBlockHeader(value) {
				blockIndent = indent
			} else if parseMap("key: "+value) == nil {
				quoted, _ := json.Marshal(value) // a string always marshals, and JSON is YAML
				line = line[:indent] + key + ": " + string(quoted) + "\n"
			}
		}
		source.WriteString(line)
	}
	return (&Entry{Key: e.Key, Kind: Repaired, Text: e.Text, source: source.String()}).Value()
}
