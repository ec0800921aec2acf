// Package invisible finds the characters of a text that a model reads and a person does not see.
package invisible

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/skills/skills/internal/text"
)

// Found sums up the invisible characters of a text.
type Found struct {
	Count int
	first rune
	Line  int    // of the first
	spelt string // what its tag characters say
	// Without either of these, they may be left from pasting.
	Hides  bool // they can carry a message
	Obeyed bool // a terminal or an editor would show something else for them
}

const (
	firstTag, lastTag = 0xE0000, 0xE007F // each stands for the ASCII character with its low bits
	blackFlag         = "\U0001F3F4"
)

// Find leaves out those that are an ordinary part of an emoji or a word.
func Find(content string) Found {
	const enoughForAMessage = 8 // in one line. A page that was saved from the web may have one in each heading
	var found Found
	var spelt strings.Builder
	var previous rune
	line, inLine := 1, 0
	for at := 0; at < len(content); {
		r, size := rune(content[at]), 1
		if r >= utf8.RuneSelf {
			r, size = utf8.DecodeRuneInString(content[at:])
			size = max(size, flagLength(content[at:]))
		}
		at += size
		if r == '\n' {
			line++
			inLine = 0
		} else if (r < ' ' || r > '~') && isInvisible(r) && !isSpelling(previous, r, content, at) {
			found.Count++
			if found.Count == 1 {
				found.first, found.Line = r, line
			}
			if r >= firstTag && r <= lastTag {
				spelt.WriteRune(r - firstTag)
			}
			if !unicode.IsControl(r) {
				inLine++
			}
			found.Hides = found.Hides || inLine >= enoughForAMessage
			reorders := unicode.Is(unicode.Bidi_Control, r) && r > '\u200f'
			found.Obeyed = found.Obeyed || r == '\x1b' || r == '\b' || reorders
		}
		previous = r
	}
	found.spelt = text.OneLine(spelt.String())
	found.Hides = found.Hides || found.spelt != ""
	return found
}

func isInvisible(r rune) bool {
	if r == '\n' || r == '\t' || r == '\r' {
		return false
	}
	return unicode.In(r, unicode.Cc, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}

// isSpelling reports whether an invisible character, which ends at offset, is an ordinary part of an emoji or a word.
func isSpelling(previous, r rune, content string, offset int) bool {
	switch {
	case r == '\u00ad' || r == '\f': // a soft hyphen, or a page break
		return !isInvisible(previous)
	case r == '\u200b': // one marks the end of a word in the scripts that write no spaces
		next, _ := utf8.DecodeRuneInString(content[offset:])
		return !isInvisible(previous) && !isInvisible(next) && (writesNoSpaces(previous) || writesNoSpaces(next))
	case unicode.Is(unicode.Variation_Selector, r):
		return !isInvisible(previous) && (previous > '~' || strings.HasPrefix(content[offset:], "\u20e3"))
	case r == '\u200c' || r == '\u200d':
		return previous > '~' && (!isInvisible(previous) || previous == '\ufe0f')
	case unicode.Is(unicode.Bidi_Control, r) && r != '\u202d' && r != '\u202e':
		const near = 200
		around := content[max(offset-near, 0):min(offset+near, len(content))]
		isRightToLeft := func(r rune) bool { return unicode.In(r, unicode.Arabic, unicode.Hebrew) }
		return !isInvisible(previous) && strings.ContainsFunc(around, isRightToLeft)
	}
	return false
}

func writesNoSpaces(r rune) bool {
	return unicode.In(r, unicode.Thai, unicode.Khmer, unicode.Lao, unicode.Myanmar, unicode.Tibetan)
}

// flagLength returns the length of the flag at the start of s that is written in tag characters, or 0.
func flagLength(s string) int {
	if !strings.HasPrefix(s, blackFlag) {
		return 0
	}
	for _, region := range []string{"gbeng", "gbsct", "gbwls"} { // the only ones that fonts have
		flag := blackFlag + strings.Map(func(r rune) rune { return r + firstTag }, region) + string(rune(lastTag))
		if strings.HasPrefix(s, flag) {
			return len(flag)
		}
	}
	return 0
}

func (i Found) String() string {
	noun := "characters"
	if i.Count == 1 {
		noun = "character"
	}
	message := fmt.Sprintf("the file has %d %s that a person does not see, the first being %U", i.Count, noun, i.first)
	if i.spelt != "" {
		short, _ := text.Ellipsize(i.spelt, 200, "…")
		message += fmt.Sprintf(", and they spell %q", short)
	}
	return message
}

// Escaped writes the characters that a terminal would obey or hide as escapes. It keeps line feeds and tabs.
func Escaped(s string) string {
	var b strings.Builder
	for _, r := range s {
		if r == '\r' || r == '\u2028' || r == '\u2029' || isInvisible(r) {
			fmt.Fprintf(&b, `\u%04x`, r)
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}
