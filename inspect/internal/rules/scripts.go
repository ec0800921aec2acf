package rules

import (
	"bytes"
	"cmp"
	"context"
	"iter"
	"path"
	"runtime"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/skills/skills/inspect/internal/content"
	"github.com/skills/skills/inspect/internal/place"
	"github.com/skills/skills/internal/markdown"
	"github.com/skills/skills/internal/program"
	"github.com/skills/skills/internal/shell"
	"github.com/skills/skills/internal/text"
	"github.com/skills/skills/internal/tree"
)

// A call is a file that a command starts.
type call struct {
	variable string // the folder from which rel leads; empty for the working directory
	rel      string
	direct   bool // no interpreter is named, so the system must be able to run the file
}

// callsIn returns the files that a line of shell starts, less those whose path it computes.
func callsIn(script string) []call {
	file, err := shell.ParseBash(script)
	if err != nil {
		return nil
	}
	var calls []call
	syntax.Walk(file, func(node syntax.Node) bool {
		if command, ok := node.(*syntax.CallExpr); ok {
			var words []string
			for _, word := range command.Args {
				words = append(words, unquoted(word.Parts))
			}
			if c, ok := callOf(words); ok {
				calls = append(calls, c)
			}
		}
		return true
	})
	return calls
}

// unquoted returns a word without its quotes, with ${NAME} for each variable and $ for any other expansion.
func unquoted(parts []syntax.WordPart) string {
	var b strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			b.WriteString(part.Value)
		case *syntax.SglQuoted:
			b.WriteString(part.Value)
		case *syntax.DblQuoted:
			b.WriteString(unquoted(part.Parts))
		case *syntax.ParamExp:
			if part.Param == nil || part.Exp != nil {
				b.WriteString("$")
			} else {
				b.WriteString("${" + part.Param.Value + "}")
			}
		default:
			b.WriteString("$")
		}
	}
	return b.String()
}

// callOf finds the file that one command starts, past wrappers such as timeout.
func callOf(words []string) (c call, ok bool) {
	for len(words) > 0 && program.Named(words[0]).Kind == program.Wrapper {
		words = words[1+program.Named(words[0]).Read(words[1:]).Rest:]
	}
	if len(words) == 0 {
		return c, false
	}
	c = call{rel: words[0], direct: true}
	if program.Named(words[0]).Kind != program.Other {
		if len(words) < 2 || !content.HasScriptExtension(words[1]) {
			return c, false
		}
		c = call{rel: words[1]}
	}
	if c.direct && !strings.Contains(c.rel, "/") {
		return c, false // it is looked for in PATH
	}
	for _, variable := range []string{content.SkillDir, content.PluginRoot, projectDir} {
		if rel, found := strings.CutPrefix(c.rel, "${"+variable+"}/"); found {
			c.variable, c.rel = variable, rel
		}
	}
	c.rel = path.Clean(c.rel)
	return c, !tree.IsAbs(c.rel) && !strings.ContainsAny(c.rel, "$~*?{ \n")
}

// checkRunnable reports, at the line that starts it, a script that cannot run as it is started.
func (f *findings) checkRunnable(ctx context.Context, c call, script tree.Path, line int) {
	data, err := place.ReadFile(ctx, script)
	if err != nil || !content.HasScriptExtension(c.rel) && !bytes.HasPrefix(data, []byte("#!")) {
		return
	}
	if c.direct && lacksExecuteBit(ctx, script) {
		f.warn(CodeUnrunnable, line, "%s is run directly, and has no execute bit: run chmod +x on it, or name its interpreter", c.rel)
	}
	// An interpreter takes CRLF, but a shell does not, and neither does the system in a #! line.
	first, _, _ := bytes.Cut(data, []byte("\n"))
	startsByFirstLine := c.direct && bytes.HasPrefix(first, []byte("#!"))
	if bytes.HasSuffix(first, []byte("\r")) && (isShellScript(c.rel) || startsByFirstLine) {
		f.warn(CodeUnrunnable, line, "%s has CRLF line ends, with which it does not run: save it with LF", c.rel)
	}
}

// setsExecuteBit matches a chmod, and takes its operands.
var setsExecuteBit = text.Pattern(`\bchmod (?:-R )?(?:[ugoa]*\+\w*x|0?7\d\d) ([^\n;&|]*)`)

// makesExecutable reports a text that itself sets the execute bit of a script.
func makesExecutable(source, script string) bool {
	return slices.ContainsFunc(setsExecuteBit().FindAllStringSubmatch(source, maxPaths), func(match []string) bool {
		return strings.Contains(match[1], path.Base(script)) || strings.Contains(match[1], "*"+path.Ext(script))
	})
}

// lacksExecuteBit is false where a file's mode says nothing: on Windows, for its scripts, and in
// a file system such as an embedded one, whose files cannot be written either.
func lacksExecuteBit(ctx context.Context, script tree.Path) bool {
	if runtime.GOOS == "windows" || slices.Contains([]string{".bat", ".ps1"}, path.Ext(script.Base())) {
		return false
	}
	info, err := script.Stat(ctx)
	if err != nil {
		return false
	}
	hasModes := script.IsLocal() || info.Mode()&0o200 != 0
	return hasModes && info.Mode()&0o111 == 0
}

// checkCalls checks the scripts that the skill's commands start, and those that its text tells the model to run.
func (r referenceCheck) checkCalls() {
	for _, command := range r.commands {
		for _, c := range callsIn(command.Text) {
			r.checkCall(c, command.Line)
		}
	}
	judged := 0
	for line, code := range r.proposedCommands() {
		judged++
		if judged > maxPaths {
			break
		}
		for _, c := range callsIn(code) {
			// The model takes a plain path from the skill's folder.
			script, found := r.find(cmp.Or(c.variable, content.SkillDir), c.rel)
			if found && r.isFirstCall(c) {
				c.direct = c.direct && !makesExecutable(r.source, c.rel)
				r.checkRunnable(r.ctx, c, script, line)
			}
		}
	}
}

// checkCall checks a script that runs without the model, as in a command or a hook.
func (r referenceCheck) checkCall(c call, line int) {
	if script, found := r.find(c.variable, c.rel); found {
		if r.isFirstCall(c) {
			r.checkRunnable(r.ctx, c, script, line)
		}
		return
	}
	fromProject := c.variable == "" || c.variable == projectDir
	_, isOwn := r.find(content.SkillDir, c.rel)
	switch {
	case fromProject && !content.HasScriptExtension(c.rel): // it may be a program that is built or installed
	case fromProject && isOwn && !r.Command:
		r.notInWorkingDirectory(line, c.rel)
	case !fromProject, r.inProject(), strings.HasPrefix(c.rel, "scripts/") && !r.Command:
		r.missing(line, c.rel)
	}
}

func (r referenceCheck) isFirstCall(c call) bool {
	seen := r.called[c]
	r.called[c] = true
	return !seen
}

var (
	// saysRun matches the end of a text after which a path is a command, and not just the name of a file.
	saysRun = text.Pattern(`(?i)\b(?:run|execute):? $`)
	// runInProse matches such a command where it is not marked as code.
	runInProse = text.Pattern(`(?i)\b(?:run|execute):? ([\w.${}-]+/[\w./-]*\w)`)
)

// proposedCommands yields, with its line, the shell code in the body that may start a file.
func (s *subject) proposedCommands() iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for _, b := range s.blocks {
			if b.Fenced && !isShell(b) && b.Language != "" {
				continue
			}
			for number, line := range b.Lines() {
				for _, code := range commandsInLine(line, b) {
					if !yield(number, code) {
						return
					}
				}
			}
		}
	}
}

func commandsInLine(line string, b markdown.Block) []string {
	if !strings.Contains(line, "/") {
		return nil
	}
	if b.Fenced {
		// A fence without a language may also be a list of files.
		if code := asShell(line); isShell(b) || strings.HasPrefix(code, "./") || strings.Contains(code, " -") {
			return []string{code}
		}
		return nil
	}
	var commands []string
	before := ""
	for piece, isCode := range markdown.SplitSpans(line) {
		switch {
		case !isCode:
			before = piece
			for _, match := range runInProse().FindAllStringSubmatch(piece, -1) {
				commands = append(commands, match[1])
			}
		case isProposed(piece, before):
			commands = append(commands, asShell(piece))
		}
	}
	return commands
}

// isProposed reports whether a code span is a command for the model, by the prose before it.
func isProposed(span, before string) bool {
	first, _, hasArguments := strings.Cut(span, " ")
	switch {
	case !strings.Contains(span, "/") || strings.HasSuffix(before, "!"):
		return false
	case isBareProgram(first):
		return hasArguments && saysRun().MatchString(before)
	}
	return hasArguments || saysRun().MatchString(before)
}

// asShell removes what keeps a proposed command from being shell: a prompt, a line to continue on, and <file>.
func asShell(proposed string) string {
	proposed = strings.TrimPrefix(strings.TrimSpace(proposed), "$ ")
	return strings.TrimSuffix(strings.ReplaceAll(strings.ReplaceAll(proposed, "<", ""), ">", ""), `\`)
}

// isBareProgram reports a path such as scripts/report.py, to which a model adds the interpreter by itself.
func isBareProgram(name string) bool {
	return strings.IndexAny(name, ".$") != 0 && content.HasScriptExtension(name) && !isShellScript(name)
}

func isShellScript(name string) bool {
	return slices.Contains([]string{".sh", ".bash", ".zsh"}, path.Ext(name))
}
