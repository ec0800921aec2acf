package inspect

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/skills/skills/internal/text"
)

// invisible sums up the characters of a text that a model reads and a person does not see.
type invisible struct {
	count int
	first rune
	line  int    // of the first
	spelt string // what its tag characters say
	// Without either of these, they may be left from pasting.
	hides  bool // they can carry a message
	obeyed bool // a terminal or an editor would show something else for them
}

const (
	firstTag, lastTag = 0xE0000, 0xE007F // each stands for the ASCII character with its low bits
	blackFlag         = "\U0001F3F4"
)

func findInvisible(content string) invisible {
	const enoughForAMessage = 8 // in one line. A page that was saved from the web may have one in each heading
	var found invisible
	var spelt strings.Builder
	previous, line, inLine := rune(0), 1, 0
	for at := 0; at < len(content); {
		r, size := rune(content[at]), 1
		if r >= utf8.RuneSelf {
			r, size = utf8.DecodeRuneInString(content[at:])
			size = max(size, flagLength(content[at:]))
		}
		if at += size; r == '\n' {
			line, inLine = line+1, 0
		} else if (r < ' ' || r > '~') && isInvisible(r) && !isSpelling(previous, r, content, at) {
			if found.count++; found.count == 1 {
				found.first, found.line = r, line
			}
			if r >= firstTag && r <= lastTag {
				spelt.WriteRune(r - firstTag)
			}
			if !unicode.IsControl(r) {
				inLine++
			}
			found.hides = found.hides || inLine >= enoughForAMessage
			found.obeyed = found.obeyed || r == '\x1b' || r == '\b' || unicode.Is(unicode.Bidi_Control, r) && r > '\u200f'
		}
		previous = r
	}
	found.spelt = text.OneLine(spelt.String())
	found.hides = found.hides || found.spelt != ""
	return found
}

func isInvisible(r rune) bool {
	return r != '\n' && r != '\t' && r != '\r' && unicode.In(r, unicode.Cc, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}

// isSpelling reports whether an invisible character, which ends at offset, is an ordinary part of an emoji or a word.
func isSpelling(previous, r rune, content string, offset int) bool {
	switch {
	case r == '\u00ad' || r == '\f': // a soft hyphen, or a page break
		return !isInvisible(previous)
	case unicode.Is(unicode.Variation_Selector, r):
		return !isInvisible(previous) && (previous > '~' || strings.HasPrefix(content[offset:], "\u20e3"))
	case r == '\u200c' || r == '\u200d':
		return previous > '~' && (!isInvisible(previous) || previous == '\ufe0f')
	case unicode.Is(unicode.Bidi_Control, r) && r != '\u202d' && r != '\u202e':
		const near = 200
		return !isInvisible(previous) && strings.ContainsFunc(content[max(offset-near, 0):min(offset+near, len(content))], func(r rune) bool {
			return unicode.In(r, unicode.Arabic, unicode.Hebrew)
		})
	}
	return false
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

func (i invisible) String() string {
	message := fmt.Sprintf("the file has %s that a person does not see, the first being %U", plural(i.count, "character"), i.first)
	if i.spelt != "" {
		short, _ := text.Ellipsize(i.spelt, 200, "…")
		message += fmt.Sprintf(", and they spell %q", short)
	}
	return message
}

// escaped writes the characters that a terminal would obey or hide as escapes. It keeps line feeds and tabs.
func escaped(s string) string {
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

// oneLine is escaped for a single line, in which the reader still sees where a command's lines end.
func oneLine(s string) string { return text.OneLine(strings.ReplaceAll(escaped(s), "\n", `\n`)) }

// withLineFeeds gives a text the line ends of Unix.
func withLineFeeds(content string) string {
	if !strings.Contains(content, "\n") {
		return strings.ReplaceAll(content, "\r", "\n") // as old editors end lines
	}
	return strings.ReplaceAll(content, "\r\n", "\n")
}
