package template

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Command is an inline or block command. Its output replaces body[Start:End].
type Command struct {
	Start, End int
	Script     string // as written, trimmed
}

const fence = "```"

// Commands yields the commands of a body in order.
func Commands(body string) iter.Seq[Command] {
	return func(yield func(Command) bool) {
		spans := spanFinder{text: body}
		floor := 0 // the end of the last command
		for at := 0; ; {
			next := strings.IndexByte(body[at:], '!')
			if next < 0 {
				return
			}
			bang := at + next
			at = bang + 1
			var command Command
			switch {
			case strings.HasSuffix(body[floor:bang], fence):
				command = blockAt(body, bang)
			case strings.HasPrefix(body[at:], "`") && followsSpace(body[:bang]) && !spans.covers(bang, floor):
				command = inlineAt(body, bang)
			}
			if command.Script == "" {
				continue
			}
			if !yield(command) {
				return
			}
			at, floor = command.End, command.End
		}
	}
}

func followsSpace(before string) bool {
	last, size := utf8.DecodeLastRuneInString(before)
	return size == 0 || unicode.IsSpace(last)
}

func inlineAt(body string, bang int) Command {
	script, _, closed := strings.Cut(body[bang+2:], "`")
	if !closed {
		return Command{}
	}
	return Command{bang, bang + len("!``") + len(script), strings.TrimSpace(script)}
}

func blockAt(body string, bang int) Command {
	script, _, closed := strings.Cut(body[bang+1:], fence)
	if !closed {
		return Command{}
	}
	end := bang + 1 + len(script) + len(fence)
	if first, rest, multiline := strings.Cut(script, "\n"); multiline {
		switch strings.ToLower(strings.TrimSpace(first)) {
		case "bash", "sh", "zsh", "ksh", "dash", "fish", "shell", "powershell", "pwsh":
			script = rest
		}
	}
	return Command{bang - len(fence), end, strings.TrimSpace(script)}
}

// A spanFinder tells whether an offset lies in an inline code span: between two equal runs of
// backticks on one line. It reads each line once.
type spanFinder struct {
	text    string
	lineEnd int
	runs    []run // those of the current line that are still ahead
}

type run struct {
	start   int32
	partner int32 // how many runs later the next of the same length is, or 0
}

// covers must be called with rising offsets. No span opens before floor.
func (f *spanFinder) covers(offset, floor int) bool {
	if offset >= f.lineEnd {
		f.readLine(f.lineEnd + strings.LastIndexByte(f.text[f.lineEnd:offset], '\n') + 1)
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

func (f *spanFinder) readLine(start int) {
	line, _, _ := strings.Cut(f.text[start:], "\n")
	f.lineEnd, f.runs = start+len(line), nil
	latest := map[int]int{}
	for at := 0; ; {
		next := strings.IndexByte(line[at:], '`')
		if next < 0 {
			return
		}
		at += next
		length := span(line[at:], func(c byte) bool { return c == '`' })
		if earlier, ok := latest[length]; ok {
			f.runs[earlier].partner = int32(len(f.runs) - earlier)
		}
		latest[length] = len(f.runs)
		f.runs = append(f.runs, run{start: int32(start + at)})
		at += length
	}
}
