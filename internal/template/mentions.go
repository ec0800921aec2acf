package template

import (
	"iter"
	"slices"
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
	return Mention{Start: start, End: start + len(trimPunctuation(rest))}
}

func trimPunctuation(path string) string {
	return strings.TrimRightFunc(path, func(r rune) bool {
		closesVariable := r == '}' && strings.HasPrefix(path, "${")
		return (unicode.IsPunct(r) || unicode.IsSymbol(r)) && r != '_' && !closesVariable
	})
}

// MentionedPaths returns the paths that a mention may mean, the longest first. Chinese, Japanese and Korean
// put no space after the name of a file, so that name may end wherever their letters begin.
func MentionedPaths(mention string) []string {
	const mostCuts = 8
	var paths []string
	afterName := false // the last character is one that a name in other letters may end with
	for at, r := range mention {
		isEastAsian := r > unicode.MaxASCII && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul)
		if isEastAsian && afterName && len(paths) < mostCuts {
			if path := trimPunctuation(mention[:at]); path != "" {
				paths = append(paths, path)
			}
		}
		afterName = !isEastAsian && !strings.ContainsRune(`/\_-ー`, r)
	}
	paths = append(paths, mention)
	slices.Reverse(paths)
	return paths
}
