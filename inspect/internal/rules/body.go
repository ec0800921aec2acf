package rules

import (
	"slices"
	"sort"
	"strings"

	"github.com/skills/skills"
	"github.com/skills/skills/internal/markdown"
	"github.com/skills/skills/internal/text"
)

const maxBodyLines = 500

func (s *subject) checkBody() {
	trimmed := strings.TrimRight(s.body.Text, " \t\r\n")
	switch lines := 1 + strings.Count(trimmed, "\n"); {
	case trimmed == "" && s.front.Fork:
		s.fail(CodeEmptyFork, s.keyLine("context"),
			"the body is all that a fork's subagent is told, and it is empty: write the task below the frontmatter")
	case trimmed == "":
		s.warn(CodeEmptyBody, 1,
			"the body is empty, so an invocation tells the model nothing: write the instructions below the frontmatter")
	case lines > maxBodyLines:
		s.note(CodeLongBody, s.body.Line+maxBodyLines,
			"the body has %d lines, and each invocation sends them all: keep it to %d, "+
				"and move reference material to files that it links to", lines, maxBodyLines)
	}
	s.checkExampleCommands()
	s.checkMisplacedBangs()
}

// blockAt returns the block of the body that holds a line of the file. For the frontmatter it is empty.
func (s *subject) blockAt(line int) markdown.Block {
	if i := sort.Search(len(s.blocks), func(i int) bool { return s.blocks[i].Line > line }); i > 0 {
		return s.blocks[i-1]
	}
	return markdown.Block{}
}

// isSample reports a fence that shows some other file, such as another skill or its settings.
func isSample(b markdown.Block) bool {
	return b.IsMarkdown() || slices.Contains([]string{"json", "jsonc", "yaml", "yml"}, b.Language)
}

// isShell reports a fence of shell code.
func isShell(b markdown.Block) bool {
	return slices.Contains([]string{"sh", "bash", "zsh", "shell", "console"}, b.Language)
}

// isCommandBlock reports a fence that an invocation runs.
func isCommandBlock(b markdown.Block) bool { return strings.HasPrefix(b.Language, "!") }

// checkExampleCommands reports the commands that stand in a fence of sample text, and takes them from s.commands.
// They are to be escaped, so whatever else is wrong with them does not matter.
func (s *subject) checkExampleCommands() {
	showsExamples := map[int]bool{} // by a fence's line
	for _, b := range s.blocks {
		showsExamples[b.Line] = b.Fenced && !isCommandBlock(b) && !framesOutput(b)
	}
	s.commands = slices.DeleteFunc(s.commands, func(command skills.Span) bool {
		isExample := showsExamples[s.blockAt(command.Line).Line]
		if isExample {
			s.warn(CodeExampleCommand, command.Line,
				"%q runs at each invocation, though it stands in a code fence: if it is an example, put a backslash before the !",
				shorten(command.Text))
		}
		return isExample
	})
}

// framesOutput reports a fence with nothing but commands in it, which is how to show their output as code.
func framesOutput(fence markdown.Block) bool {
	for _, line := range fence.Lines() {
		if line = strings.TrimSpace(line); line != "" && !strings.HasPrefix(line, "!`") {
			return false
		}
	}
	return !fence.IsMarkdown()
}

var (
	// startsCommand tells a command after a ! from the negations and markers of other languages.
	startsCommand = text.Pattern(`^!(?:\./|"?\$\{CLAUDE_|(?:pwd|date|ls|whoami)$` +
		`|(?:git|gh|ls|cat|head|tail|grep|rg|find|echo|date|tree|wc|jq` +
		`|test|curl|make|npm|npx|pnpm|yarn|bun|node|python3?|uv|bash|sh|go|cargo|docker|kubectl)\s)`)
	// forTheUser marks a line that speaks of what a person types, where a leading ! runs a command too.
	forTheUser = text.Pattern(`(?i)\b(?:typ(?:e|es|ing)|prefix\w*|prompt|tell|ask|suggest|themselves|yourself` +
		`|notebook|colab|jupyter|wrong)\b`)
)

// checkMisplacedBangs finds `!git status` for !`git status`.
func (s *subject) checkMisplacedBangs() {
	for _, b := range s.blocks {
		if b.Fenced || !strings.Contains(b.Text, "`!") {
			continue
		}
		for number, line := range b.Lines() {
			for piece, isCode := range markdown.SplitSpans(line) {
				if !isCode || !startsCommand().MatchString(piece) {
					continue
				}
				if !forTheUser().MatchString(markdown.WithoutSpans(line)) {
					s.warn(CodeInertCommand, number, "`%s` is only text, and runs nothing: write !`%s`", shorten(piece), shorten(piece[1:]))
				}
				break
			}
		}
	}
}
