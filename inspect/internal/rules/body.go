package rules

import (
	"regexp"
	"slices"
	"strings"

	"github.com/skills/skills"
	"github.com/skills/skills/inspect/internal/content"
	"github.com/skills/skills/internal/markdown"
	"github.com/skills/skills/internal/text"
)

const maxBodyLines = 500

// bodyPatterns hold the patterns that the rules for a body share, compiled once for a run.
type bodyPatterns struct {
	// ownParameters marks shell code that is called with arguments of its own.
	ownParameters *regexp.Regexp
	// numbersItsOwn marks a line of SQL, or one that replaces by a regular expression.
	numbersItsOwn *regexp.Regexp
	// notAnArgument marks a line of prose whose $1 is money, or the parameter of some code that it speaks of.
	notAnArgument *regexp.Regexp
	// ownFile finds a path in the folders that the open format gives a skill.
	ownFile  *regexp.Regexp
	choices  *regexp.Regexp // {a,b} in a pattern of paths
	variable *regexp.Regexp
}

func newBodyPatterns() bodyPatterns {
	return bodyPatterns{
		ownParameters: regexp.MustCompile(`(?m)^\s*(?:#!/|function\s+[\w-]+|[\w-]+\s*\(\)\s*\{|local\s+\w|shift\b)|\$[@#]|\b(?:ba)?sh -c\b`),
		notAnArgument: regexp.MustCompile(`(?i)\$1(?:[-–+]|/(?:mo|month|day|hr|hour|year|user|seat|[\dKM]\w*)\b| (?:per|each|an?|million|billion|trillion)\b)|\$(?:\d\d|\d[.,]\d|[#@])|\b(?:costs?|price|spen[dt]|SQL|SELECT|WHERE|awk|regex\w*|capture group|back-?references?|parameteri[sz]ed)\b`),
		choices:       regexp.MustCompile(`\{([^{},]*)[^{}]*\}`),
		variable:      regexp.MustCompile(`\$\{?((?i:CL[AU]{1,2}DE?)_\w+|(?i:ARGU\w+))\}?`),
		ownFile:       regexp.MustCompile(`(?:^|[\s"'` + "`" + `])((?:\./)?(?:scripts|references|assets)/[\w./-]*\w\.[a-z]\w*)`),
		numbersItsOwn: regexp.MustCompile(`\b(?:SELECT|WHERE|VALUES|UPDATE|LIMIT)\b|\b(?:perl|[gm]?awk)\s|\.replace(?:All)?\(|--replace\b`),
	}
}

func (s *subject) checkBody() {
	front, body := s.front, s.body
	trimmed := strings.TrimRight(body.Text, " \t\r\n")
	switch lines := 1 + strings.Count(trimmed, "\n"); {
	case trimmed == "" && front.Fork:
		s.add(skills.SeverityError, CodeEmptyFork, content.KeyLine(front, "context"), "the body is all that a fork's subagent is told, and it is empty: write the task below the frontmatter")
	case trimmed == "":
		s.warn(CodeEmptyBody, 1, "the body is empty, so an invocation tells the model nothing: write the instructions below the frontmatter")
	case lines > maxBodyLines:
		s.warn(CodeLongBody, body.Line+maxBodyLines,
			"the body has %d lines, and each invocation sends them all: keep it to %d, and move reference material to files that it links to", lines, maxBodyLines)
	}
	s.checkExampleCommands()
	s.checkParameters()
	s.checkFirstArgument()
}

// within cuts off the spans that start in b. They must be in order, with none before b.
func within(b markdown.Block, spans []skills.Span) (inside, rest []skills.Span) {
	n := 0
	for n < len(spans) && spans[n].Offset < b.End() {
		n++
	}
	return spans[:n], spans[n:]
}

func (s *subject) checkExampleCommands() {
	commands := s.commands
	for _, b := range s.blocks {
		var inside []skills.Span
		if inside, commands = within(b, commands); len(inside) == 0 || !b.Fenced || strings.HasPrefix(b.Language, "!") || framesOutput(b) {
			continue
		}
		for _, command := range inside {
			short, _ := text.Ellipsize(text.OneLine(command.Text), 60, "…")
			s.warn(CodeExampleCommand, command.Line,
				"%q runs at each invocation, though it stands in a code fence: if it is an example, put a backslash before the !", short)
		}
	}
}

// framesOutput reports a fence with nothing but commands in it, which is how to show their output as code.
func framesOutput(fence markdown.Block) bool {
	for _, line := range fence.Lines() {
		if strings.TrimSpace(line) != "" && !strings.HasPrefix(strings.TrimSpace(line), "!`") {
			return false
		}
	}
	return !fence.IsMarkdown()
}

// expectsArguments reports whether the frontmatter, or the kind of file, gives reason to think that a $N is the skill's own.
func (s *subject) expectsArguments() bool {
	return s.front.ArgumentHint != "" || len(s.front.Arguments) > 0 || s.Command
}

// checkParameters finds a $N that belongs to the code around it.
func (s *subject) checkParameters() {
	r, blocks, body, placeholders := s.patterns, s.blocks, s.body, s.body.Placeholders()
	isNumbered := func(s skills.Span) bool {
		return len(s.Text) <= len("$99") && strings.Trim(s.Text[1:], "0123456789") == ""
	}
	expectsArguments := s.expectsArguments() || slices.ContainsFunc(placeholders, func(s skills.Span) bool { return strings.HasPrefix(s.Text, "$ARGUMENTS") })
	runs := map[int]bool{} // lines with a command, where a placeholder is what the author wants
	for _, command := range s.commands {
		runs[command.Line] = true
	}
	inFence, taken := make([][]skills.Span, len(blocks)), map[string]bool{} // taken: the skill uses it elsewhere too
	for i, b := range blocks {
		var inside []skills.Span
		inside, placeholders = within(b, placeholders)
		for _, span := range inside {
			if !b.Fenced || strings.HasPrefix(b.Language, "!") || runs[span.Line] {
				taken[span.Text] = true
			} else if isNumbered(span) {
				inFence[i] = append(inFence[i], span)
			}
		}
	}
	for i, b := range blocks {
		if len(inFence[i]) == 0 {
			continue
		}
		isShell := slices.Contains([]string{"sh", "bash", "zsh", "shell", "console"}, b.Language)
		isScript := (isShell || b.Language == "") && r.ownParameters.MatchString(b.Text)
		done := 0
		for _, span := range inFence[i] {
			if span.Line == done {
				continue
			}
			done = span.Line
			before, after := lineAround(body.Text, span.Offset)
			if isComment(before) && !isScript {
				continue
			}
			single := len(span.Text) == len("$1") // a larger number is money, except in SQL
			if r.numbersItsOwn.MatchString(before+after) || single && (isScript || isShell && !expectsArguments && !taken[span.Text]) || numbersParameters(b.Language) {
				s.warn(CodeShellParameter, span.Line,
					`%s looks like a parameter of this code, but an invocation with enough arguments replaces it: write \%[1]s to keep it`, span.Text)
			}
		}
	}
}

func lineAround(body string, offset int) (before, after string) {
	after, _, _ = strings.Cut(body[offset:], "\n")
	return body[strings.LastIndexByte(body[:offset], '\n')+1 : offset], after
}

// isComment reports whether a line of code has reached its comment, where a dollar is often money.
func isComment(start string) bool {
	return slices.ContainsFunc([]string{" # ", " // "}, func(mark string) bool { return strings.Contains(" "+start, mark) })
}

// numbersParameters reports a language in which $1 is syntax, and is never how a skill takes an argument.
func numbersParameters(language string) bool {
	return slices.Contains([]string{"sql", "pgsql", "plpgsql", "postgres", "postgresql", "psql", "awk", "perl", "swift", "nginx", "apache"}, language)
}

// checkFirstArgument finds a skill that counts its arguments from 1, as a shell does.
func (s *subject) checkFirstArgument() {
	placeholders := s.body.Placeholders()
	uses := func(written ...string) bool {
		return slices.ContainsFunc(placeholders, func(span skills.Span) bool { return slices.Contains(written, span.Text) })
	}
	if uses("$0", "$ARGUMENTS[0]") || len(s.front.Arguments) > 0 && uses("$"+s.front.Arguments[0]) {
		return
	}
	for _, b := range s.blocks {
		var inside []skills.Span
		inside, placeholders = within(b, placeholders)
		for _, span := range inside {
			if span.Text != "$1" && span.Text != "$ARGUMENTS[1]" {
				continue
			}
			before, after := lineAround(s.body.Text, span.Offset)
			isSample := b.Fenced && !strings.HasPrefix(b.Language, "!") && !strings.Contains(before, "!`") && (!s.expectsArguments() || s.has(CodeShellParameter))
			if span.Text != "$1" || !isSample && (s.expectsArguments() || !s.patterns.notAnArgument.MatchString(before+after)) {
				s.warn(CodeFirstArgument, span.Line, "%s is the second argument, and nothing uses the first: they count from 0, so write %s",
					span.Text, strings.Replace(span.Text, "1", "0", 1))
			}
			if !b.Fenced || s.has(CodeFirstArgument) || s.has(CodeShellParameter) {
				return
			}
			break
		}
	}
}
