package markdown

import (
	"iter"
	"strings"
)

const (
	commentStart = "<!--"
	commentEnd   = "-->"
)

// StartsComment reports whether text starts with an HTML comment.
func StartsComment[T string | []byte](text T) bool {
	return len(text) >= len(commentStart) && string(text[:len(commentStart)]) == commentStart
}

// CutComment divides a text that starts with an HTML comment. One that is not closed takes the whole text.
func CutComment[T string | []byte](text T) (inside, after T, closed bool) {
	// The two marks may share hyphens, as in <!-->.
	for end := len("<!"); end+len(commentEnd) <= len(text); end++ {
		if text[end] == '-' && string(text[end:end+len(commentEnd)]) == commentEnd {
			return text[min(len(commentStart), end):end], text[end+len(commentEnd):], true
		}
	}
	return text[len(commentStart):], text[:0], false
}

// A comment is prose[start:end], with its marks.
type comment struct {
	start, end int
	inside     string
}

// htmlComments yields the comments of prose that start outside code spans.
func htmlComments(prose string) iter.Seq[comment] {
	return func(yield func(comment) bool) {
		spans := SpanFinder{Text: prose}
		floor := 0 // the end of the last comment
		for at := 0; ; {
			next := strings.Index(prose[at:], commentStart)
			if next < 0 {
				return
			}
			start := at + next
			if spans.Covers(start, floor) {
				at = start + len(commentStart)
				continue
			}
			inside, after, _ := CutComment(prose[start:])
			floor = len(prose) - len(after)
			at = floor
			if !yield(comment{start: start, end: floor, inside: inside}) {
				return
			}
		}
	}
}

// withoutComments removes the HTML comments of prose, but for their line ends.
func withoutComments(prose string) string {
	var b strings.Builder
	done := 0
	for c := range htmlComments(prose) {
		b.WriteString(prose[done:c.start])
		b.WriteString(strings.Repeat("\n", strings.Count(c.inside, "\n")))
		done = c.end
	}
	return b.String() + prose[done:]
}

// Comments yields the text of each comment in a block of prose, with its line: first those written as
// <!-- this -->, and then those written as [//]: # (this).
func (b Block) Comments() iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		lines := Counter{Text: b.Text, First: b.Line}
		for c := range htmlComments(b.Text) {
			if !yield(lines.At(c.start), c.inside) {
				return
			}
		}
		if !strings.Contains(b.Text, "]: ") {
			return
		}
		for number, line := range (Block{Text: withoutComments(b.Text), Line: b.Line}).Lines() {
			_, target, _ := strings.Cut(line, "]: ")
			leadsNowhere := strings.HasPrefix(target, "# ") || strings.HasPrefix(target, "<> ")
			if strings.HasPrefix(line, "[") && leadsNowhere && !yield(number, strings.Trim(target, "#<> ()\"\n")) {
				return
			}
		}
	}
}

// A Counter gives the line numbers of rising offsets in Text, whose first line has the number First.
type Counter struct {
	Text           string
	First          int
	offset, passed int
}

// At returns the number of the line that holds an offset.
func (c *Counter) At(offset int) int {
	c.passed += strings.Count(c.Text[c.offset:offset], "\n")
	c.offset = offset
	return c.First + c.passed
}
