package markdown

import (
	"iter"
	"regexp"
	"strings"
	"sync"
)

// linkPatterns match an inline link or image, and a link's definition.
var linkPatterns = sync.OnceValue(func() []*regexp.Regexp {
	// A target holds no bracket, so that a search which fails ends at the next link.
	const target = `(<[^<>\[\]]+>|(?:[^\s()\[\]<>]|\([^\s()\[\]]*\))+)`
	const title = `(?:\s+(?:"[^"\]]*"|'[^'\]]*'))?\s*`
	return []*regexp.Regexp{
		regexp.MustCompile(`\]\(\s*` + target + title + `\)`),
		regexp.MustCompile(`^ {0,3}\[[^\]^]+\]:\s*` + target + title + `$`),
	}
})

// Links yields the targets of the links, images and link definitions in a block of prose, with their lines.
// It leaves out those in code spans and comments.
func (b Block) Links() iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for number, line := range (Block{Text: withoutComments(b.Text), Line: b.Line}).Lines() {
			if !strings.Contains(line, "](") && !strings.Contains(line, "]:") {
				continue
			}
			line = WithoutSpans(line)
			for _, pattern := range linkPatterns() {
				for _, match := range pattern.FindAllStringSubmatch(line, -1) {
					if !yield(number, strings.Trim(match[1], "<>")) {
						return
					}
				}
			}
		}
	}
}
