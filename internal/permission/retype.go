package permission

import (
	"strings"
	"unicode"

	"github.com/skills/skills/internal/text"
)

// patternOrUnusual matches a rule's pattern, or one character outside a pattern that is not ASCII.
var patternOrUnusual = text.Pattern(`\([^)]*\)?|[^[:ascii:]]`)

// Retype returns restrictions that were pasted from a page, or typed with an East Asian input method, as they
// are meant. It leaves a pattern in plain parentheses alone, since a file's name may hold any character.
func Retype(written string) string {
	return patternOrUnusual().ReplaceAllStringFunc(written, func(part string) string {
		switch part {
		case "（":
			return "("
		case "）":
			return ")"
		case "，", "、":
			return " "
		}
		if part[0] == '(' {
			return part
		}
		return withPlainSpaces(part)
	})
}

// withPlainSpaces replaces spaces such as the no-break one, and drops the characters that cannot be seen.
func withPlainSpaces(s string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.Is(unicode.Zs, r):
			return ' '
		case unicode.Is(unicode.Cf, r):
			return -1
		}
		return r
	}, s)
}
