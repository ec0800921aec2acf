// Package shell splits what people type into words, puts values into commands without changing
// how they parse, and divides commands into the parts that permission rules match.
package shell

import (
	"slices"
	"strings"
	"unicode"

	"github.com/mattn/go-shellwords"
)

// Words splits typed arguments. People type prose, so quotes group and nothing else is syntax.
func Words(typed string) []string {
	if !strings.ContainsAny(typed, `"'\`) {
		return strings.FieldsFunc(typed, isASCIISpace)
	}
	words, err := new(shellwords.Parser).Parse(escapeLiterals([]rune(typed)))
	if err != nil { // escapeLiterals leaves only paired quotes; FuzzWords holds it to that
		return strings.FieldsFunc(typed, isASCIISpace)
	}
	return words
}

func isASCIISpace(r rune) bool { return r == ' ' || r >= '\t' && r <= '\r' }

func isQuote(r rune) bool { return r == '"' || r == '\'' }

// escapeLiterals rewrites text so that shellwords sees only paired double quotes and spaces as syntax.
func escapeLiterals(text []rune) string {
	var escaped strings.Builder
	literal := func(r rune) {
		if !unicode.IsLetter(r) { // shellwords reads \n and \t as C does
			escaped.WriteByte('\\')
		}
		escaped.WriteRune(r)
	}
	closer := -1 // where the open quote ends
	unpaired := map[rune]bool{}
	for i := 0; i < len(text); i++ {
		r := text[i]
		quoted := i < closer
		switch {
		case i == closer:
			escaped.WriteByte('"')
		case quoted && escapes(text, i, text[closer]), !quoted && escapes(text, i, 0):
			i++
			literal(text[i])
		case !quoted && isASCIISpace(r):
			escaped.WriteByte(' ')
		case !quoted && isQuote(r) && !isApostrophe(text, i) && !unpaired[r]:
			if closer = partner(text, i); closer < 0 {
				unpaired[r] = true
				literal(r)
			} else {
				escaped.WriteByte('"')
			}
		default:
			literal(r)
		}
	}
	return escaped.String()
}

// escapes reports whether text[i] is a backslash that protects the next character, within the
// given kind of quotes or none.
func escapes(text []rune, i int, quote rune) bool {
	if text[i] != '\\' || i+1 == len(text) {
		return false
	}
	next := text[i+1]
	return quote == 0 && (next == ' ' || isQuote(next)) || quote == '"' && next == '"'
}

func isApostrophe(text []rune, i int) bool {
	isLetter := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsMark(r) }
	return text[i] == '\'' && i > 0 && i+1 < len(text) && isLetter(text[i-1]) && isLetter(text[i+1])
}

func partner(text []rune, open int) int {
	for i := open + 1; i < len(text); i++ {
		if escapes(text, i, text[open]) {
			i++
		} else if text[i] == text[open] && !isApostrophe(text, i) {
			return i
		}
	}
	return -1
}

// JoinWords returns the text that [Words] splits into these words.
func JoinWords(words []string) string {
	quoted := slices.Clone(words)
	for i, word := range words {
		// A backslash at the end would protect the closing quote or the next space, so it goes in single quotes.
		if inner := strings.TrimRight(word, `\`); inner != word {
			quoted[i] = `"` + strings.ReplaceAll(inner, `"`, `\"`) + `"'` + word[len(inner):] + `'`
		} else if word == "" || strings.ContainsFunc(word, func(r rune) bool { return unicode.IsSpace(r) || isQuote(r) }) {
			quoted[i] = `"` + strings.ReplaceAll(word, `"`, `\"`) + `"`
		}
	}
	return strings.Join(quoted, " ")
}
