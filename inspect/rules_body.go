package inspect

import (
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/skills/skills"
	"github.com/skills/skills/internal/text"
)

const maxBodyLines = 500

// bodyRules hold the patterns that the rules for a body share, compiled once for a run.
type bodyRules struct {
	links linkFinder
	// ownParameters marks shell code that is called with arguments of its own.
	ownParameters *regexp.Regexp
	// numbersItsOwn marks a line of SQL, or one that replaces by a regular expression.
	numbersItsOwn *regexp.Regexp
}

func newBodyRules() bodyRules {
	return bodyRules{
		links:         newLinkFinder(),
		ownParameters: regexp.MustCompile(`(?m)^\s*(?:#!/|function\s+[\w-]+|[\w-]+\s*\(\)\s*\{|local\s+\w|shift\b)|\$[@#]|\b(?:ba)?sh -c\b`),
		numbersItsOwn: regexp.MustCompile(`\b(?:SELECT|WHERE|VALUES|UPDATE|LIMIT)\b|\b(?:perl|[gm]?awk)\s|\.replace(?:All)?\(|--replace\b`),
	}
}

// check applies the rules for a body. file is nil if there is no folder to look for links in.
func (r bodyRules) check(f *findings, skill *skills.Skill, front skills.Frontmatter, body skills.Body, file *place) {
	if !strings.Contains(body.Text, "\n") {
		body.Text = strings.ReplaceAll(body.Text, "\r", "\n") // as old editors end lines
	}
	trimmed := strings.TrimRight(body.Text, " \t\r\n")
	switch lines := 1 + strings.Count(trimmed, "\n"); {
	case trimmed == "" && front.Fork:
		f.add(skills.SeverityError, codeEmptyFork, keyLine(front, "context"), "the body is all that a fork's subagent is told, and it is empty: write the task below the frontmatter")
	case trimmed == "":
		f.add(skills.SeverityWarning, codeEmptyBody, 1, "the body is empty, so an invocation tells the model nothing: write the instructions below the frontmatter")
	case lines > maxBodyLines:
		f.add(skills.SeverityWarning, codeLongBody, body.Line+maxBodyLines,
			"the body has %d lines, and each invocation sends them all: keep it to %d, and move reference material to files that it links to", lines, maxBodyLines)
	}
	blocks, commands := splitBlocks(body.Text, body.Line), body.Commands()
	checkExampleCommands(f, blocks, commands)
	r.checkParameters(f, blocks, commands, body, front.ArgumentHint != "" || len(front.Arguments) > 0 || skill.IsCommandFile())
	if file != nil {
		r.checkLinks(f, blocks, *file)
	}
}

// within cuts off the spans that start in b. They must be in order, with none before b.
func within(b block, spans []skills.Span) (inside, rest []skills.Span) {
	n := 0
	for n < len(spans) && spans[n].Offset < b.end() {
		n++
	}
	return spans[:n], spans[n:]
}

func checkExampleCommands(f *findings, blocks []block, commands []skills.Span) {
	for _, b := range blocks {
		var inside []skills.Span
		if inside, commands = within(b, commands); len(inside) == 0 || !b.fenced || strings.HasPrefix(b.language, "!") || framesOutput(b) {
			continue
		}
		for _, command := range inside {
			short, _ := text.Ellipsize(text.OneLine(command.Text), 60, "…")
			f.add(skills.SeverityWarning, codeExampleCommand, command.Line,
				"%q runs at each invocation, though it stands in a code fence: if it is an example, put a backslash before the !", short)
		}
	}
}

// framesOutput reports a fence with nothing but commands in it, which is how to show their output as code.
func framesOutput(fence block) bool {
	for line := range strings.Lines(fence.text) {
		if marks, _ := fenceMarks(line); marks == "" && strings.TrimSpace(line) != "" && !strings.HasPrefix(strings.TrimSpace(line), "!`") {
			return false
		}
	}
	return !fence.isMarkdown()
}

// checkParameters finds a $N that belongs to the code around it. expectsArguments says that the
// frontmatter, or the kind of file, gives reason to think that it is the skill's own.
func (r bodyRules) checkParameters(f *findings, blocks []block, commands []skills.Span, body skills.Body, expectsArguments bool) {
	placeholders := body.Placeholders()
	isNumbered := func(s skills.Span) bool {
		return len(s.Text) <= len("$99") && strings.Trim(s.Text[1:], "0123456789") == ""
	}
	expectsArguments = expectsArguments || slices.ContainsFunc(placeholders, func(s skills.Span) bool { return strings.HasPrefix(s.Text, "$ARGUMENTS") })
	runs := map[int]bool{} // lines with a command, where a placeholder is what the author wants
	for _, command := range commands {
		runs[command.Line] = true
	}
	inFence, taken := make([][]skills.Span, len(blocks)), map[string]bool{} // taken: the skill uses it elsewhere too
	for i, b := range blocks {
		var inside []skills.Span
		inside, placeholders = within(b, placeholders)
		for _, span := range inside {
			if !b.fenced || strings.HasPrefix(b.language, "!") || runs[span.Line] {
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
		isShell := slices.Contains([]string{"sh", "bash", "zsh", "shell", "console"}, b.language)
		isScript := (isShell || b.language == "") && r.ownParameters.MatchString(b.text)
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
			if r.numbersItsOwn.MatchString(before+after) || single && (isScript || isShell && !expectsArguments && !taken[span.Text]) || numbersParameters(b.language) {
				f.add(skills.SeverityWarning, codeShellParameter, span.Line,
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

func (r bodyRules) checkLinks(f *findings, blocks []block, file place) {
	folder, _ := file.parent()
	// A model also reads a path from the root of the project.
	starts := []place{folder}
	if dirs, inRepository := folder.lineage(); inRepository {
		starts = append(starts, dirs[len(dirs)-1])
	}
	checked := map[string]bool{}
	for _, b := range blocks {
		if b.fenced {
			continue
		}
		for line, target := range r.links.targets(b) {
			name := linkedFile(target)
			if name == "" || checked[name] {
				continue
			}
			checked[name] = true
			if !slices.ContainsFunc(starts, func(start place) bool { return start.join(name).exists() }) {
				f.add(skills.SeverityWarning, codeDeadLink, line, "the link to %.200q leads nowhere: add the file, or correct the path", name)
			}
		}
	}
}

// linkedFile returns the relative path that a link's target names, or "" if it names none.
func linkedFile(target string) string {
	name := strings.TrimPrefix(target, "${CLAUDE_SKILL_DIR}/")
	if end := strings.IndexAny(name, "#?"); end >= 0 {
		name = name[:end]
	}
	if decoded, err := url.PathUnescape(name); err == nil {
		name = decoded
	}
	name = strings.NewReplacer(`\_`, "_", `\-`, "-").Replace(name)
	isElsewhere := strings.Contains(name, ":") || strings.HasPrefix(name, "/") || strings.HasPrefix(name, "~") || strings.HasPrefix(name, "www.")
	// Prose about links has (url), (path/to/file) or (<name>.md) where a target would stand.
	isStandIn := strings.ContainsAny(name, "${}*|…") || strings.Contains(name, "...") || strings.Contains(name, "path/to") ||
		path.Ext(name) == "" && !strings.Contains(name, "/")
	if isElsewhere || isStandIn {
		return ""
	}
	return name
}
