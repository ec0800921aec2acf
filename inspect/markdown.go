package inspect

import (
	"iter"
	"regexp"
	"strings"
)

// A block is a stretch of whole lines of a body: prose, or a code fence with its marks.
type block struct {
	text         string
	offset, line int
	fenced       bool
	language     string // of a fence, in lower case
}

func (b block) end() int { return b.offset + len(b.text) }

func (b block) isMarkdown() bool { return b.language == "markdown" || b.language == "md" }

// splitBlocks divides a body that starts at a line of its file. The blocks cover it without gaps.
func splitBlocks(body string, line int) []block {
	var blocks []block
	current, offset := block{line: line}, 0
	cut := func(next block) {
		current.text = body[current.offset:offset]
		blocks = append(blocks, current)
		current = next
		current.offset, current.line = offset, line
	}
	opener, inner := "", 0
	for text := range strings.Lines(body) {
		marks, info := fenceMarks(text)
		closes := false
		switch {
		case marks == "":
		case !current.fenced:
			language, _, _ := strings.Cut(strings.ToLower(info), " ")
			cut(block{fenced: true, language: language})
			opener, inner = marks, 0
		case !strings.HasPrefix(marks, opener):
		case info != "":
			// Authors nest fences of one length in a sample document, whatever CommonMark says.
			if current.isMarkdown() {
				inner++
			}
		case inner > 0:
			inner--
		default:
			closes = true
		}
		if offset, line = offset+len(text), line+1; closes {
			cut(block{})
		}
	}
	cut(block{})
	return blocks
}

// fenceMarks returns the backticks or tildes of a fence's line, also in a list or a quotation.
func fenceMarks(line string) (marks, info string) {
	line = strings.TrimLeft(line, " \t>-*+.)0123456789")
	if !strings.HasPrefix(line, "```") && !strings.HasPrefix(line, "~~~") {
		return "", ""
	}
	info = strings.TrimLeft(line, line[:1])
	if line[0] == '`' && strings.Contains(info, "`") {
		return "", "" // a code span
	}
	return line[:len(line)-len(info)], strings.TrimSpace(info)
}

// withoutCodeSpans blanks out the inline code of one line.
func withoutCodeSpans(line string) string {
	type run struct{ start, end, partner int }
	var runs []run
	latest := map[int]int{} // by length
	for at := 0; ; {
		next := strings.IndexByte(line[at:], '`')
		if next < 0 {
			break
		}
		start := at + next
		at = len(line) - len(strings.TrimLeft(line[start:], "`"))
		if earlier, ok := latest[at-start]; ok {
			runs[earlier].partner = len(runs)
		}
		latest[at-start] = len(runs)
		runs = append(runs, run{start: start, end: at})
	}
	var b strings.Builder
	copied := 0
	for i := 0; i < len(runs); i++ {
		if partner := runs[i].partner; partner > 0 {
			b.WriteString(line[copied:runs[i].start] + " ")
			copied, i = runs[partner].end, partner
		}
	}
	return b.String() + line[copied:]
}

// A linkFinder finds the targets of links, images and link definitions in prose.
type linkFinder struct{ inline, definition *regexp.Regexp }

func newLinkFinder() linkFinder {
	// A target holds no bracket, so that a search which fails ends at the next link.
	const target = `(<[^<>\[\]]+>|(?:[^\s()\[\]<>]|\([^\s()\[\]]*\))+)`
	const title = `(?:\s+(?:"[^"\]]*"|'[^'\]]*'))?\s*`
	return linkFinder{
		inline:     regexp.MustCompile(`\]\(\s*` + target + title + `\)`),
		definition: regexp.MustCompile(`^ {0,3}\[[^\]^]+\]:\s*` + target + title + `$`),
	}
}

// targets yields each with its line.
func (l linkFinder) targets(prose block) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		number, inComment := prose.line-1, false
		for line := range strings.Lines(prose.text) {
			number++
			if !inComment && !strings.Contains(line, "](") && !strings.Contains(line, "]:") && !strings.Contains(line, "<!--") {
				continue
			}
			line, inComment = withoutComments(withoutCodeSpans(line), inComment)
			for _, pattern := range []*regexp.Regexp{l.inline, l.definition} {
				for _, match := range pattern.FindAllStringSubmatch(line, -1) {
					if !yield(number, strings.Trim(match[1], "<>")) {
						return
					}
				}
			}
		}
	}
}

// withoutComments removes HTML comments from a line, and reports whether one is open at its end.
func withoutComments(line string, open bool) (string, bool) {
	var b strings.Builder
	for {
		mark := "<!--"
		if open {
			mark = "-->"
		}
		before, after, found := strings.Cut(line, mark)
		if !open {
			b.WriteString(before)
		}
		if !found {
			return b.String(), open
		}
		line, open = after, !open
	}
}

// comments yields the text of each comment in prose, with its line: <!-- this -->, or [//]: # (this).
func comments(prose block) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		if !strings.Contains(prose.text, "<!--") && !strings.Contains(prose.text, "]: ") {
			return
		}
		var open strings.Builder
		number, start := prose.line-1, 0 // start is the line of the comment that is open
		for line := range strings.Lines(prose.text) {
			number++
			if label, rest, ok := strings.Cut(line, "]: "); ok && start == 0 && strings.HasPrefix(label, "[") && (strings.HasPrefix(rest, "# ") || strings.HasPrefix(rest, "<> ")) {
				if !yield(number, strings.Trim(rest, "#<> ()\"\n")) {
					return
				}
			}
			if start == 0 && (!strings.Contains(line, "<!--") || !strings.Contains(withoutCodeSpans(line), "<!--")) {
				continue
			}
			for found := true; found; {
				if start == 0 {
					if _, line, found = strings.Cut(line, "<!--"); !found {
						break
					}
					start = number
				}
				var inside string
				inside, line, found = strings.Cut(line, "-->")
				if open.WriteString(inside); found {
					if !yield(start, open.String()) {
						return
					}
					open.Reset()
					start = 0
				}
			}
		}
		if start > 0 {
			yield(start, open.String())
		}
	}
}
