// Package markdown holds the project's scanners for code spans, code fences, HTML comments and links.
// Each takes time in proportion to its text, whatever that holds.
package markdown

import (
	"iter"
	"strings"
)

// A run is a row of backticks. A code span lies between two runs of the same length on one line.
type run struct {
	start, end int32
	partner    int32 // how many runs later the next of the same length is, or 0
}

// backtickRuns returns the runs of the line that starts at an offset, and where that line ends.
func backtickRuns(text string, at int) (runs []run, lineEnd int) {
	line, _, _ := strings.Cut(text[at:], "\n")
	lineEnd = at + len(line)
	latest := map[int]int{} // the index of the last run, by its length
	for {
		next := strings.IndexByte(text[at:lineEnd], '`')
		if next < 0 {
			return runs, lineEnd
		}
		start := at + next
		at = lineEnd - len(strings.TrimLeft(text[start:lineEnd], "`"))
		if earlier, ok := latest[at-start]; ok {
			runs[earlier].partner = int32(len(runs) - earlier)
		}
		latest[at-start] = len(runs)
		runs = append(runs, run{start: int32(start), end: int32(at)})
	}
}

// A SpanFinder tells whether offsets of Text lie in an inline code span. It reads each line once at most.
type SpanFinder struct {
	Text    string
	lineEnd int
	runs    []run // those of the current line that are still ahead
}

// Covers must be called with rising offsets. No span opens before floor.
func (f *SpanFinder) Covers(offset, floor int) bool {
	if offset >= f.lineEnd {
		lineStart := f.lineEnd + strings.LastIndexByte(f.Text[f.lineEnd:offset], '\n') + 1
		f.runs, f.lineEnd = backtickRuns(f.Text, lineStart)
	}
	for len(f.runs) > 0 && int(f.runs[0].start) < offset {
		skip := int32(1)
		if open := f.runs[0]; open.partner > 0 && int(open.start) >= floor {
			if int(f.runs[open.partner].start) > offset {
				return true
			}
			skip += open.partner
		}
		f.runs = f.runs[skip:]
	}
	return false
}

// SplitSpans divides one line into prose and code spans, less their backticks. It yields each piece
// with whether it is code.
func SplitSpans(line string) iter.Seq2[string, bool] {
	return func(yield func(string, bool) bool) {
		runs, _ := backtickRuns(line, 0)
		var done int32
		for len(runs) > 0 {
			open := runs[0]
			if open.partner > 0 {
				closer := runs[open.partner]
				if !yield(line[done:open.start], false) || !yield(line[open.end:closer.start], true) {
					return
				}
				done = closer.end
			}
			runs = runs[open.partner+1:]
		}
		yield(line[done:], false)
	}
}

// WithoutSpans returns one line with a space in the place of each code span.
func WithoutSpans(line string) string {
	var b strings.Builder
	for piece, isCode := range SplitSpans(line) {
		if isCode {
			piece = " "
		}
		b.WriteString(piece)
	}
	return b.String()
}
