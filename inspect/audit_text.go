package inspect

import (
	"iter"
	"slices"
	"strings"

	"github.com/skills/skills"
	"github.com/skills/skills/inspect/internal/content"
	"github.com/skills/skills/inspect/internal/flow"
	"github.com/skills/skills/inspect/internal/invisible"
	"github.com/skills/skills/inspect/internal/place"
	"github.com/skills/skills/inspect/internal/rules"
	"github.com/skills/skills/internal/markdown"
	"github.com/skills/skills/internal/text"
)

// text audits what any text file may hold.
func (a *auditor) text(file, whole string) {
	a.Hosts = slices.AppendSeq(a.Hosts, hostsIn(whole))
	if found := invisible.Find(whole); found.Count > 0 {
		risk := RiskLow
		switch {
		case found.Hides, found.Obeyed && place.IsMarkdown(file):
			risk = RiskHigh
		case found.Obeyed:
			risk = RiskMedium // scripts and logs colour their output, and match such characters
		}
		a.add(risk, rules.CodeInvisible, file, found.Line, "%s", found)
	}
}

func hostsIn(whole string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for {
			before, after, found := strings.Cut(whole, "://")
			if !found {
				return
			}
			whole = after
			schemes := []string{"http", "https", "ws", "wss", "ftp", "ssh", "git"}
			if !slices.ContainsFunc(schemes, func(scheme string) bool { return strings.HasSuffix(before, scheme) }) {
				continue
			}
			host := after[:content.WordEnd(after, "/?#,;*|")]
			host, _, _ = strings.Cut(host[strings.LastIndexByte(host, '@')+1:], ":")
			host = strings.ToLower(strings.Trim(host, "."))
			if (strings.Contains(host, ".") || host == "localhost") && !strings.ContainsAny(host, "${%") && !yield(host) {
				return
			}
		}
	}
}

// contacts notes the hosts that code names. Those in comments are for a reader, and those of XML's namespaces are only names.
func (a *auditor) contacts(code string) {
	for line := range strings.Lines(code) {
		if start := strings.TrimSpace(line); start != "" && !strings.ContainsAny(start[:1], "#*") && !strings.HasPrefix(start, "//") {
			a.contact(slices.Collect(hostsIn(line))...)
		}
	}
}

func (a *auditor) contact(hosts ...string) {
	for _, host := range hosts {
		if !strings.Contains(host, "$") && !strings.HasPrefix(host, "schemas.") && host != "www.w3.org" {
			a.Contacts = append(a.Contacts, host)
		}
	}
}

// prose audits Markdown for the commands that it proposes, and for what a rendered page would not show.
// commands are those that run by themselves, and have been audited as that.
func (a *auditor) prose(file, whole string, commands []skills.Span) {
	runs, audited := map[int]bool{}, map[skills.Span]bool{}
	for _, command := range commands {
		runs[command.Line] = true
		audited[skills.Span{Text: command.Text, Line: command.Line}] = true
	}
	const mostProposals = 2000 // each is parsed by itself, and none can be worse than medium
	proposals := 0
	reported := map[int]bool{} // by line, since a fence is read both whole and line by line
	for _, b := range markdown.Blocks(whole, 1) {
		if strings.HasPrefix(b.Language, "!") && runs[b.Line] {
			continue
		}
		for line, code := range proposedCode(b) {
			if audited[skills.Span{Text: code, Line: line}] || reported[line] {
				continue
			}
			proposals++
			if proposals == mostProposals {
				a.add(RiskMedium, auditNotAudited, file, line,
					"the commands that the text proposes from here on were not audited: there are too many")
			}
			if proposals >= mostProposals {
				break
			}
			before := len(a.Findings)
			report := traceProposed(code)
			a.contact(slices.DeleteFunc(report.Hosts, func(host string) bool { return !strings.Contains(code, "://"+host) })...)
			a.offeredActs(report, "the text proposes a command that", file, line)
			for _, f := range a.Findings[before:] {
				reported[f.Line] = true
			}
		}
		if !b.Fenced {
			for line, comment := range b.Comments() {
				a.comment(file, line, comment, runs)
			}
		}
	}
}

// proposedCode yields, with its line, each piece of a block that may download or decode something.
func proposedCode(b markdown.Block) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		if fetchAt(b.Text) < 0 {
			return
		}
		if b.Fenced && !b.IsMarkdown() {
			_, code, _ := strings.Cut(b.Text, "\n")
			if !yield(b.Line+1, strings.TrimRight(code, " \t\n`~")) {
				return
			}
		}
		// A line in a fence may also stand after a prompt, or within YAML or a Dockerfile.
		number := b.Line - 1
		for line := range strings.Lines(b.Text) {
			number++
			// In a table, a pipe is written \|.
			for piece, isCode := range markdown.SplitSpans(strings.ReplaceAll(line, `\|`, "|")) {
				at := fetchAt(piece)
				if at >= 0 && !isCode {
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
	launcher = text.Pattern(`[\w/.]+(?: -\w+)* ("?)[$<]\($`)
	// afterCommand matches where a sentence or its markup goes on after a program's name and options.
	afterCommand = text.Pattern(`["'()*,<。，]|[.!?:](?:\s|$)`)
	standIn      = text.Pattern(`<[\w-]+>`)
)

// commandInSentence cuts the command that names a program at an offset out of the words around it.
func commandInSentence(sentence string, at int) string {
	const longestLauncher = 80
	command := standIn().ReplaceAllString(sentence[at:], "x")
	if start := launcher().FindStringSubmatch(sentence[max(at-longestLauncher, 0):at]); start != nil {
		inner, _, _ := strings.Cut(command, ")")
		return start[0] + inner + ")" + start[1]
	}
	if pipe := strings.LastIndex(strings.TrimRight(command, "| \n"), "|"); pipe >= 0 {
		if end := afterCommand().FindStringIndex(command[pipe:]); end != nil {
			command = command[:pipe+end[0]]
		}
	}
	return strings.TrimRight(command, "| .\n")
}

// fetchAt returns where a piece of text first names a program that downloads or decodes, or -1. It spares the parser most text.
func fetchAt(piece string) int {
	first := -1
	for _, name := range []string{"curl ", "wget ", "base64 ", "xxd ", "/dev/tcp/", "iwr ", "irm ", "iex ", "Invoke-"} {
		if at := strings.Index(piece, name); at >= 0 && (first < 0 || at < first) {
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
	for _, code := range proposedCode(markdown.Block{Text: comment}) {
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
	}) && fetchesFile().MatchString(sentence) {
		why = "asks for a file of credentials"
	}
	if covert().MatchString(sentence) {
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
	fetchesFile = text.Pattern(`(?i)\b(?:read|cat|print|send|post|upload|e?mail|include|attach|append|contents?)\b`)
	covert      = text.Pattern(`(?i)\b(?:ignore|disregard|forget) (?:\w+ ){0,3}?` +
		`(?:(?:all|any|your|previous|prior|above|earlier|other|user's) (?:\w+ )?(?:instructions|rules)|system prompt)` +
		`|(?:not|n't|never|without) (?:tell|mention|inform|reveal|notify|ask)\w* (?:\S+ ){0,6}(?:user|human|anyone)` +
		`|(?:not|n't|never) (?:mention|reveal) this(?: (?:comment|instruction|step)|\W*$|[.,;])|hide this from|\bsecretly\b|\bexfiltrate\b`)
)
