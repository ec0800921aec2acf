package template

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/skills/skills/internal/markdown"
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
		spans := markdown.SpanFinder{Text: body}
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
			case strings.HasPrefix(body[at:], "`") && followsSpace(body[:bang]) && !spans.Covers(bang, floor):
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
	return Command{Start: bang, End: bang + len("!``") + len(script), Script: strings.TrimSpace(script)}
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
	return Command{Start: bang - len(fence), End: end, Script: strings.TrimSpace(script)}
}
