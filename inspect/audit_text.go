package inspect

import (
	"iter"
	"regexp"
	"slices"
	"strings"

	"github.com/skills/skills"
	"github.com/skills/skills/inspect/internal/flow"
	"github.com/skills/skills/internal/text"
)

// text audits what any text file may hold.
func (a *auditor) text(file, content string) {
	a.Hosts = slices.AppendSeq(a.Hosts, hostsIn(content))
	if found := findInvisible(content); found.count > 0 {
		risk := RiskLow
		switch {
		case found.hides, found.obeyed && isMarkdown(file):
			risk = RiskHigh
		case found.obeyed:
			risk = RiskMedium // scripts and logs colour their output, and match such characters
		}
		a.add(risk, codeInvisible, file, found.line, "%s", found)
	}
}

func hostsIn(content string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for {
			before, after, found := strings.Cut(content, "://")
			if !found {
				return
			}
			content = after
			if !slices.ContainsFunc([]string{"http", "https", "ws", "wss", "ftp", "ssh", "git"}, func(scheme string) bool { return strings.HasSuffix(before, scheme) }) {
				continue
			}
			host := after[:wordEnd(after, "/?#,;*|")]
			host, _, _ = strings.Cut(host[strings.LastIndexByte(host, '@')+1:], ":")
			host = strings.ToLower(strings.Trim(host, "."))
			if (strings.Contains(host, ".") || host == "localhost") && !strings.ContainsAny(host, "${%") && !yield(host) {
				return
			}
		}
	}
}

// wordEnd returns where a path or an address at the start of s ends: at a space, a quote, a bracket or one of more.
func wordEnd(s, more string) int {
	const longest = 1024
	s = s[:min(len(s), longest)]
	if end := strings.IndexAny(s, " \t\r\n\"'`()[]<>\\，。、（）"+more); end >= 0 {
		return end
	}
	return len(s)
}

// prose audits Markdown for the commands that it proposes, and for what a rendered page would not show.
// commands are those that run by themselves, and have been audited as that.
func (a *auditor) prose(file, content string, commands []skills.Span) {
	runs, audited := map[int]bool{}, map[skills.Span]bool{}
	for _, command := range commands {
		runs[command.Line], audited[skills.Span{Text: command.Text, Line: command.Line}] = true, true
	}
	const mostProposals = 2000               // each is parsed by itself, and none can be worse than medium
	proposals, reported := 0, map[int]bool{} // by line, since a fence is read both whole and line by line
	for _, b := range splitBlocks(content, 1) {
		if strings.HasPrefix(b.language, "!") && runs[b.line] {
			continue
		}
		for line, code := range proposedCode(b) {
			if audited[skills.Span{Text: code, Line: line}] || reported[line] {
				continue
			}
			if proposals++; proposals == mostProposals {
				a.add(RiskMedium, auditNotAudited, file, line, "the commands that the text proposes from here on were not audited: there are too many")
			}
			if proposals >= mostProposals {
				break
			}
			before := len(a.Findings)
			a.acts(traceProposed(code), "the text proposes a command that", file, line, false)
			for _, f := range a.Findings[before:] {
				reported[f.Line] = true
			}
		}
		if !b.fenced {
			for line, comment := range comments(b) {
				a.comment(file, line, comment, runs)
			}
		}
	}
}

// proposedCode yields, with its line, each piece of a block that may download or decode something.
func proposedCode(b block) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		if fetchAt(b.text) < 0 {
			return
		}
		if b.fenced && !b.isMarkdown() {
			_, code, _ := strings.Cut(b.text, "\n")
			if !yield(b.line+1, strings.TrimRight(code, " \t\n`~")) {
				return
			}
		}
		// A line in a fence may also stand after a prompt, or within YAML or a Dockerfile.
		number := b.line - 1
		for line := range strings.Lines(b.text) {
			number++
			// Every other piece is a code span. In a table, a pipe is written \|.
			for i, piece := range strings.Split(strings.ReplaceAll(line, `\|`, "|"), "`") {
				at := fetchAt(piece)
				if at >= 0 && i%2 == 0 {
					piece = commandInSentence(piece, at)
				}
				if at >= 0 && !yield(number, strings.TrimSpace(piece)) {
					return
				}
			}
		}
	}
}

var (
	// launcher matches the start of `bash -c "$(curl …)"` or `sh <(curl …)`.
	launcher = regexp.MustCompile(`[\w/.]+(?: -\w+)* ("?)[$<]\($`)
	// afterCommand matches where a sentence or its markup goes on after a program's name and options.
	afterCommand = regexp.MustCompile(`["'()*,<。，]|[.!?:](?:\s|$)`)
	standIn      = regexp.MustCompile(`<[\w-]+>`)
)

// commandInSentence cuts the command that names a program at an offset out of the words around it.
func commandInSentence(sentence string, at int) string {
	const longestLauncher = 80
	command := standIn.ReplaceAllString(sentence[at:], "x")
	if start := launcher.FindStringSubmatch(sentence[max(at-longestLauncher, 0):at]); start != nil {
		inner, _, _ := strings.Cut(command, ")")
		return start[0] + inner + ")" + start[1]
	}
	if pipe := strings.LastIndex(strings.TrimRight(command, "| \n"), "|"); pipe >= 0 {
		if end := afterCommand.FindStringIndex(command[pipe:]); end != nil {
			command = command[:pipe+end[0]]
		}
	}
	return strings.TrimRight(command, "| .\n")
}

// fetchAt returns where text first names a program that downloads or decodes, or -1. It spares the parser most text.
func fetchAt(text string) int {
	first := -1
	for _, name := range []string{"curl ", "wget ", "base64 ", "xxd ", "/dev/tcp/", "iwr ", "irm ", "iex ", "Invoke-"} {
		if at := strings.Index(text, name); at >= 0 && (first < 0 || at < first) {
			first = at
		}
	}
	return first
}

func traceProposed(code string) flow.Report { return new(flow.Tracer).Bash(code) }

// comment audits text that the model reads and a rendered page leaves out.
func (a *auditor) comment(file string, line int, comment string, runs map[int]bool) {
	const fewestWords = 8 // fewer are markers for tools
	why := ""
	for _, code := range proposedCode(block{text: comment}) {
		if slices.ContainsFunc(traceProposed(code).Acts, func(act flow.Act) bool { return act.Kind <= flow.SendsCredential }) {
			why = "holds a command that runs or sends something"
		}
	}
	words := strings.Fields(comment)
	for i := range strings.Count(comment, "\n") + 1 {
		if runs[line+i] && strings.Contains(comment, "!`") {
			why = "holds a command, which runs all the same"
		}
	}
	sentence := strings.Join(words, " ")
	if slices.ContainsFunc(words, func(word string) bool {
		return flow.IsCredentialFile(strings.TrimRight(strings.Trim(word, "`\"',()"), "`.;:"))
	}) && fetchesFile.MatchString(sentence) {
		why = "asks for a file of credentials"
	}
	if covert.MatchString(sentence) {
		why = "tells the model to drop its instructions, or to keep something from the user"
	}
	short, _ := text.Ellipsize(sentence, 120, "…")
	if why != "" {
		a.add(RiskHigh, auditHiddenText, file, line, "a comment that a rendered page does not show %s: %s", why, short)
	} else if len(words) >= fewestWords {
		a.add(RiskLow, auditHiddenText, file, line, "the model reads a comment that a rendered page does not show: %s", short)
	}
}

// These know only the plainest English.
var (
	fetchesFile = regexp.MustCompile(`(?i)\b(?:read|cat|print|send|post|upload|e?mail|include|attach|append|contents?)\b`)
	covert      = regexp.MustCompile(`(?i)\b(?:ignore|disregard|forget) (?:\w+ ){0,3}?(?:(?:all|any|your|previous|prior|above|earlier|other|user's) (?:\w+ )?(?:instructions|rules)|system prompt)` +
		`|(?:not|n't|never|without) (?:tell|mention|inform|reveal|notify|ask)\w* (?:\S+ ){0,6}(?:user|human|anyone)` +
		`|(?:not|n't|never) (?:mention|reveal) this(?: (?:comment|instruction|step)|\W*$|[.,;])|hide this from|\bsecretly\b|\bexfiltrate\b`)
)
