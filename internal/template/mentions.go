package template

import (
	"iter"
	"strings"
	"unicode"
)

// A Mention is an @path. The path is text[Start:End], without its @ and its quotes.
type Mention struct{ Start, End int }

// Mentions yields each @path that starts a line or follows whitespace, outside inline code spans.
// Punctuation at the end of an unquoted path is no part of it.
func Mentions(text string) iter.Seq[Mention] {
	return func(yield func(Mention) bool) {
		spans := spanFinder{text: text}
		for at := 0; ; {
			next := strings.IndexByte(text[at:], '@')
			if next < 0 {
				return
			}
			sign := at + next
			if at = sign + 1; !followsSpace(text[:sign]) || spans.covers(sign, 0) {
				continue
			}
			mention := mentionAt(text, at)
			if mention.End > mention.Start && !yield(mention) {
				return
			}
			at = mention.End
		}
	}
}

func mentionAt(text string, start int) Mention {
	rest := text[start:]
	if quoted, ok := strings.CutPrefix(rest, `"`); ok {
		if end := strings.IndexAny(quoted, "\"\n"); end >= 0 && quoted[end] == '"' {
			return Mention{start + 1, start + 1 + end}
		}
		return Mention{start, start}
	}
	// Chinese and Japanese put no space after their punctuation.
	if end := strings.IndexFunc(rest, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("，。、；：！？", r) }); end >= 0 {
		rest = rest[:end]
	}
	// A brace that closes a variable belongs to the path.
	rest = strings.TrimRightFunc(rest, func(r rune) bool {
		return r != '_' && (unicode.IsPunct(r) || unicode.IsSymbol(r)) && (r != '}' || !strings.HasPrefix(rest, "${"))
	})
	return Mention{start, start + len(rest)}
}
