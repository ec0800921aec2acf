package rules

import (
	"slices"
	"strings"

	"github.com/skills/skills"
	"github.com/skills/skills/internal/markdown"
	"github.com/skills/skills/internal/text"
)

var (
	// ownParameters marks shell code that is called with arguments of its own.
	ownParameters = text.Pattern(`(?m)^\s*(?:#!/|function\s+[\w-]+|[\w-]+\s*\(\)\s*\{|local\s+\w|shift\b)|\$[@#]|\b(?:ba)?sh -c\b`)
	// numbersItsOwn marks a line of SQL, or one that replaces by a regular expression.
	numbersItsOwn = text.Pattern(`\b(?:SELECT|WHERE|VALUES|UPDATE|LIMIT)\b|\b(?:perl|[gm]?awk)\s|\.replace(?:All)?\(|--replace\b`)
	// startsPrice matches a $1 that the text after it shows to be money.
	startsPrice = text.Pattern(`(?i)^\$1(?:[-–]\$?\d|\+|/(?:mo|month|day|hr|hour|year|user|seat|[\dKM]\w*)\b` +
		`| (?:per|each|million|billion|trillion)\b)`)
	// notAnArgument marks a line of prose whose $1 may be money, or the parameter of some code that it speaks of.
	notAnArgument = text.Pattern(`(?i)\$1(?:[-–]| an?\b)|\$(?:\d\d|\d[.,]\d|[#@])` +
		`|\b(?:costs?|price|spen[dt]|SQL|SELECT|WHERE|awk|regex\w*|capture group|back-?references?|parameteri[sz]ed)\b` +
		"|\\b(?:script|function|hook)s?\\b.*`\\$1`")
	// namedPlaceholder matches what an author may mean as a named argument.
	namedPlaceholder = text.Pattern(`\\?\$(?:\{([A-Za-z_][\w-]*)\}|([A-Za-z_]\w*(?:-\w+)*))`)
)

func (s *subject) checkArguments() {
	placeholders := s.body.Placeholders()
	s.checkParameters(placeholders)
	s.checkFirstArgument(placeholders)
	s.checkNamedArguments(placeholders)
}

// expectsArguments reports whether the frontmatter, or the kind of file, gives reason to think that a $N is the skill's own.
func (s *subject) expectsArguments() bool {
	return s.front.ArgumentHint != "" || len(s.front.Arguments) > 0 || s.Command
}

// checkParameters finds a $N that belongs to the code around it.
func (s *subject) checkParameters(placeholders []skills.Span) {
	runs := map[int]bool{} // lines with a command, where a placeholder is what the author wants
	for _, command := range s.body.Commands() {
		runs[command.Line] = true
	}
	takesArguments := s.expectsArguments()
	meant := map[string]bool{}         // the placeholders that the skill uses outside samples
	inFence := map[int][]skills.Span{} // the first $N of each line, by its fence's line
	for _, span := range placeholders {
		takesArguments = takesArguments || strings.HasPrefix(span.Text, "$ARGUMENTS")
		b := s.blockAt(span.Line)
		earlier := inFence[b.Line]
		switch {
		case !b.Fenced || isCommandBlock(b) || runs[span.Line]:
			meant[span.Text] = true
		case isNumbered(span.Text) && (len(earlier) == 0 || earlier[len(earlier)-1].Line != span.Line):
			inFence[b.Line] = append(earlier, span)
		}
	}
	for _, b := range s.blocks {
		if b.Text == "" || len(inFence[b.Line]) == 0 {
			continue
		}
		isScript := (isShell(b) || b.Language == "") && ownParameters().MatchString(b.Text)
		for _, span := range inFence[b.Line] {
			before, after := lineAround(s.body.Text, span.Offset)
			if isComment(before) && !isScript {
				continue
			}
			isSyntax := numbersParameters(b.Language) || numbersItsOwn().MatchString(before+after)
			isUnclaimed := isShell(b) && !takesArguments && !meant[span.Text]
			isDigit := len(span.Text) == len("$1") // a larger number is money, except in SQL
			if isSyntax || isDigit && (isScript || isUnclaimed) {
				s.warn(CodeShellParameter, span.Line,
					`%s looks like a parameter of this code, but an invocation with enough arguments replaces it: write \%[1]s to keep it`,
					span.Text)
			}
		}
	}
}

func isNumbered(placeholder string) bool {
	return len(placeholder) <= len("$99") && strings.Trim(placeholder[1:], "0123456789") == ""
}

// isComment reports whether a line of code has reached its comment, where a dollar is often money.
func isComment(start string) bool {
	return strings.Contains(" "+start, " # ") || strings.Contains(" "+start, " // ")
}

// numbersParameters reports a language in which $1 is syntax, and is never how a skill takes an argument.
func numbersParameters(language string) bool {
	return slices.Contains([]string{
		"sql", "pgsql", "plpgsql", "postgres", "postgresql", "psql", "awk", "perl", "swift", "nginx", "apache",
	}, language)
}

func uses(placeholders []skills.Span, written string) bool {
	return slices.ContainsFunc(placeholders, func(span skills.Span) bool { return span.Text == written })
}

// checkFirstArgument finds a skill that counts its arguments from 1, as a shell does.
func (s *subject) checkFirstArgument(placeholders []skills.Span) {
	usesFirstName := len(s.front.Arguments) > 0 && uses(placeholders, "$"+s.front.Arguments[0])
	if usesFirstName || uses(placeholders, "$0") || uses(placeholders, "$ARGUMENTS[0]") {
		return
	}
	hasOwnParameters := s.has(CodeShellParameter)
	judged := 0 // the line of the last fence, of which only the first $1 counts
	for _, span := range placeholders {
		b := s.blockAt(span.Line)
		if span.Text != "$1" && span.Text != "$ARGUMENTS[1]" || b.Line == judged {
			continue
		}
		before, after := lineAround(s.body.Text, span.Offset)
		if startsPrice().MatchString(after) {
			continue
		}
		judged = b.Line
		inSample := b.Fenced && !isCommandBlock(b) && !strings.Contains(before, "!`")
		isMeant := s.expectsArguments() || !notAnArgument().MatchString(before+after)
		if inSample {
			isMeant = s.expectsArguments() && !hasOwnParameters
		}
		if isMeant || span.Text != "$1" {
			s.warn(CodeFirstArgument, span.Line,
				"%s is the second argument, and nothing uses the first: they count from 0, so write %s",
				span.Text, strings.Replace(span.Text, "1", "0", 1))
			return
		}
		if !b.Fenced || hasOwnParameters {
			return
		}
	}
}

// checkNamedArguments finds a slip for one of the names in the key arguments, which would stay as it is written.
func (s *subject) checkNamedArguments(placeholders []skills.Span) {
	const mostNames = 100 // each is compared with each word
	names := s.front.Arguments[:min(len(s.front.Arguments), mostNames)]
	if len(names) == 0 {
		return
	}
	filled := map[int]bool{} // by offset
	used := map[string]bool{}
	for _, span := range placeholders {
		filled[span.Offset] = true
		used[span.Text] = true
	}
	judged := map[string]bool{}
	lines := markdown.Counter{Text: s.body.Text, First: s.body.Line}
	for _, match := range namedPlaceholder().FindAllStringIndex(s.body.Text, -1) {
		written := s.body.Text[match[0]:match[1]]
		if written[0] == '\\' || filled[match[0]] || judged[written] {
			continue
		}
		judged[written] = true
		name := strings.Trim(written, "${}")
		meant := text.Nearest(name, names)
		if meant == "" || written == "$"+meant || strings.Contains(s.body.Text, name+"=") {
			continue // it is the code's own variable
		}
		line := lines.At(match[0])
		mayBeCode := s.blockAt(line).Fenced || name == strings.ToUpper(name)
		if !mayBeCode || !used["$"+meant] {
			s.warn(CodeBadVariable, line, "%s is not one of the skill's arguments, and stays as it is written: write $%s", written, meant)
		}
	}
}
