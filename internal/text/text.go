// Package text decodes files and measures and cleans what a model is shown.
package text

import (
	"bytes"
	"encoding/json"
	"iter"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	xunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/width"
)

// Plain reports whether data is UTF-8 without a byte order mark, and so needs no decoding.
func Plain(data []byte) bool {
	return utf8.Valid(data) && !bytes.HasPrefix(data, []byte("\uFEFF"))
}

// Decode returns data as UTF-8, honouring a byte order mark. Other invalid bytes become U+FFFD.
func Decode(data []byte) []byte {
	if Plain(data) {
		return data
	}
	decoder := transform.Chain(xunicode.BOMOverride(transform.Nop), xunicode.UTF8.NewDecoder())
	decoded, _, _ := transform.Bytes(decoder, data) // these decoders replace what is invalid and never fail
	return decoded
}

// Width is what s costs in a budget: one for each character, two for a wide East Asian one.
func Width(s string) int {
	total := len(s)
	for r, size := range Unusual(s) {
		total += runeWidth(r) - size
	}
	return total
}

// Unusual yields each character of s that is not printable ASCII, with its size.
func Unusual(s string) iter.Seq2[rune, int] {
	return func(yield func(rune, int) bool) {
		for i := 0; i < len(s); {
			if s[i] >= ' ' && s[i] <= '~' {
				i++
				continue
			}
			r, size := utf8.DecodeRuneInString(s[i:])
			if !yield(r, size) {
				return
			}
			i += size
		}
	}
}

func runeWidth(r rune) int {
	const firstWide = 0x1100
	if r >= firstWide {
		if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
			return 2
		}
	}
	return 1
}

// FitWidth returns the longest prefix of s whose [Width] is at most limit.
func FitWidth(s string, limit int) string {
	for i, r := range s {
		limit -= runeWidth(r)
		if limit < 0 {
			return s[:i]
		}
	}
	return s
}

// Ellipsize cuts s to limit characters, ending in mark, if it is longer than that.
func Ellipsize(s string, limit int, mark string) (short string, cut bool) {
	if len(s) <= limit {
		return s, false
	}
	keep := limit - utf8.RuneCountInString(mark)
	end, count := 0, 0
	for i := range s {
		if count == keep {
			end = i
		}
		count++
		if count > limit {
			return s[:end] + mark, true
		}
	}
	return s, false
}

// OneLine trims s, makes each run of whitespace one space and drops control characters.
func OneLine(s string) string {
	if _, ok := oneLineWidth(s); ok {
		return s
	}
	var line strings.Builder
	line.Grow(len(s))
	gap := false
	for _, r := range s {
		switch {
		case unicode.IsSpace(r):
			gap = line.Len() > 0
		case !isControl(r):
			if gap {
				line.WriteByte(' ')
			}
			gap = false
			line.WriteRune(r)
		}
	}
	return line.String()
}

// oneLineWidth returns the [Width] of s, if [OneLine] would leave s as it is.
func oneLineWidth(s string) (width int, ok bool) {
	width = len(s)
	for r, size := range Unusual(s) {
		if unicode.IsSpace(r) || isControl(r) || r == utf8.RuneError {
			return 0, false
		}
		width += runeWidth(r) - size
	}
	return width, !strings.HasPrefix(s, " ") && !strings.HasSuffix(s, " ") && !strings.Contains(s, "  ")
}

// InlineWidth returns [Inline] of s with its [Width]. A load needs both for every description, and
// for most they take one pass.
func InlineWidth(s string) (string, int) {
	if width, ok := oneLineWidth(s); ok && len(EscapeTags(s)) == len(s) {
		return s, width
	}
	s = Inline(s)
	return s, Width(s)
}

// isControl includes the characters that reorder or hide text: a model reads them, but the
// person who reviews the skill does not see them.
func isControl(r rune) bool {
	return unicode.IsControl(r) || r == 0xFEFF || r == 0xFFFE || r == 0xFFFF ||
		r >= 0x202A && r <= 0x202E || r >= 0x2066 && r <= 0x2069 || r >= 0xE0000 && r <= 0xE007F
}

// EscapeTags keeps s from opening or closing a tag in a prompt.
func EscapeTags(s string) string {
	if strings.IndexByte(s, '<') < 0 && strings.IndexByte(s, '>') < 0 {
		return s
	}
	return strings.ReplaceAll(strings.ReplaceAll(s, "<", "&lt;"), ">", "&gt;")
}

// Inline is s as it may stand within one line of a prompt.
func Inline(s string) string { return EscapeTags(OneLine(s)) }

// Nearest returns the candidate that is a likely meaning of the misspelt word, or "".
func Nearest(word string, candidates []string) string {
	typed := []rune(strings.ToLower(word))
	best, bestDistance := "", min(len(typed)/3, 2)+1
	for _, candidate := range candidates {
		other := []rune(strings.ToLower(candidate))
		if gap := len(other) - len(typed); gap >= bestDistance || -gap >= bestDistance {
			continue
		}
		if d := distance(typed, other); d < bestDistance {
			best, bestDistance = candidate, d
		}
	}
	return best
}

// distance counts the insertions, deletions, substitutions and swaps of neighbours between a and b.
func distance(a, b []rune) int {
	// Three rows of the table are enough, and they take turns.
	older := make([]int, len(b)+1)
	previous := make([]int, len(b)+1)
	row := make([]int, len(b)+1)
	for j := range previous {
		previous[j] = j
	}
	for i := range a {
		row[0] = i + 1
		for j := range b {
			substitute := previous[j]
			if a[i] != b[j] {
				substitute++
			}
			row[j+1] = min(substitute, previous[j+1]+1, row[j]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
		older, previous, row = previous, row, older
	}
	return previous[len(b)]
}

// CleanName returns a skill's name as it is compared: trimmed, without a leading slash and in NFC.
func CleanName(name string) string {
	return norm.NFC.String(strings.TrimPrefix(strings.TrimSpace(name), "/"))
}

// ParseBool reads true/false, yes/no, on/off and 1/0 in any case.
func ParseBool(word string) (value, ok bool) {
	switch strings.ToLower(strings.TrimSpace(word)) {
	case "true", "yes", "on", "1":
		return true, true
	case "false", "no", "off", "0":
		return false, true
	}
	return false, false
}

// Newline is the byte that ends a line of data: CR only in a file with no LF at all.
func Newline(data []byte) byte {
	if bytes.IndexByte(data, '\n') < 0 {
		return '\r'
	}
	return '\n'
}

// LineAt returns the number of the line that holds an offset.
func LineAt(data []byte, offset int) int {
	return 1 + bytes.Count(data[:offset], []byte{Newline(data)})
}

// IsTypable reports whether a name can be typed after a slash as one word.
func IsTypable(name string) bool {
	for r := range Unusual(name) {
		if unicode.IsSpace(r) || unicode.IsControl(r) {
			return false
		}
	}
	return strings.IndexByte(name, ' ') < 0
}

// QuoteIfControl quotes a path that would otherwise add lines of its own to a message.
func QuoteIfControl(path string) string {
	if strings.ContainsFunc(path, unicode.IsControl) {
		return strconv.Quote(path)
	}
	return path
}

// JSON is json.Marshal without the escapes of < > and &, which people and grep would have to read past.
func JSON(value any) ([]byte, error) {
	var b bytes.Buffer
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return bytes.TrimSuffix(b.Bytes(), []byte("\n")), err
}
