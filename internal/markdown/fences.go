package markdown

import (
	"iter"
	"strings"
)

// FenceMarks returns the three or more backticks or tildes that a line starts with, after its indent.
// The result is empty if it has none.
func FenceMarks[T string | []byte](line T) T {
	start := 0
	for start < len(line) && (line[start] == ' ' || line[start] == '\t') {
		start++
	}
	end := start
	for end < len(line) && line[end] == line[start] && (line[end] == '`' || line[end] == '~') {
		end++
	}
	if end-start < len("```") {
		return line[:0]
	}
	return line[start:end]
}

// cutFence returns the marks of a fence's line and the text after them, also in a list or a quotation.
func cutFence(line string) (marks, info string) {
	line = strings.TrimLeft(line, " \t>-*+.)0123456789")
	marks = FenceMarks(line)
	info = line[len(marks):]
	isCodeSpan := strings.HasPrefix(marks, "`") && strings.Contains(info, "`")
	if marks == "" || isCodeSpan {
		return "", ""
	}
	return marks, strings.TrimSpace(info)
}

// A Block is a stretch of whole lines: prose, or a code fence with its marks.
type Block struct {
	Text         string
	Offset, Line int
	Fenced       bool
	Language     string // of a fence, in lower case
}

// End is the offset that follows the block.
func (b Block) End() int { return b.Offset + len(b.Text) }

// IsMarkdown reports whether the block is a fence that shows another document.
func (b Block) IsMarkdown() bool { return b.Language == "markdown" || b.Language == "md" }

// Lines yields the block's lines with their numbers, less those that open or close a fence.
func (b Block) Lines() iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		number := b.Line
		for line := range strings.Lines(b.Text) {
			if marks, _ := cutFence(line); marks == "" && !yield(number, line) {
				return
			}
			number++
		}
	}
}

// Blocks divides a text whose first line has the number line. The blocks cover it without gaps.
func Blocks(text string, line int) []Block {
	var blocks []Block
	current := Block{Line: line}
	offset := 0
	cut := func(next Block) {
		current.Text = text[current.Offset:offset]
		blocks = append(blocks, current)
		current = next
		current.Offset, current.Line = offset, line
	}
	opener := "" // the marks of the current fence
	inner := 0   // how many fences are open within it
	for content := range strings.Lines(text) {
		marks, info := cutFence(content)
		closes := false
		switch {
		case marks == "":
		case !current.Fenced:
			language, _, _ := strings.Cut(strings.ToLower(info), " ")
			cut(Block{Fenced: true, Language: language})
			opener = marks
			inner = 0
		case !strings.HasPrefix(marks, opener):
		case info != "":
			// Authors nest fences of one length in a sample document, whatever CommonMark says.
			if current.IsMarkdown() {
				inner++
			}
		case inner > 0:
			inner--
		default:
			closes = true
		}
		offset += len(content)
		line++
		if closes {
			cut(Block{})
		}
	}
	cut(Block{})
	return blocks
}
