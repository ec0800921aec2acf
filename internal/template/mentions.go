package template

import (
	"iter"
	"strings"
	"unicode"

	"github.com/skills/skills/internal/markdown"
)

// A Mention is an @path. The path is text[Start:End], without its @ and its quotes.
type Mention struct{ Start, End int }

// Mentions yields each @path that starts a line or follows whitespace, outside inline code spans.
// Punctuation at the end of an unquoted path is no part of it.
func Mentions(text string) iter.Seq[Mention] {
	return func(yield func(Mention) bool) {
		spans := markdown.SpanFinder{Text: text}
		for at := 0; ; {
			next := strings.IndexByte(text[at:], '@')
			if next < 0 {
				return
			}
			sign := at + next
			at = sign + 1
			if !followsSpace(text[:sign]) || spans.Covers(sign, 0) {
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
			return Mention{Start: start + 1, End: start + 1 + end}
		}
		return Mention{Start: start, End: start}
	}
	// Chinese and Japanese put no space after their punctuation.
	endsPath := func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("，。、；：！？", r) }
	if end := strings.IndexFunc(rest, endsPath); end >= 0 {
		rest = rest[:end]
	}
	rest = strings.TrimRightFunc(rest, func(r rune) bool {
		closesVariable := r == '}' && strings.HasPrefix(rest, "${")
		return (unicode.IsPunct(r) || unicode.IsSymbol(r)) && r != '_' && !closesVariable
	})
	return Mention{Start: start, End: start + len(rest)}
}
