// Package flow reads scripts without running them, and follows where downloads, decoded text
// and credentials go: through pipes, substitutions, variables, files, functions and inner shells.
package flow

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/skills/skills/internal/shell"
)

// A Kind is something that a script does.
type Kind uint8

// The kinds of [Act], from the worst.
const (
	RunsDownload       Kind = iota // it runs code that comes from the network
	RunsDecoded                    // it runs code that was encoded
	SendsCredential                // it gives a credential to a network program
	Unread                         // a part of it was past a limit, and could do anything
	SendsOwnCredential             // it sends a credential to the service that issued it, or to this machine
	PrintsCredential               // a credential is in its output
	UsesNetwork                    // it runs a network program
	ChangesSystem                  // it takes root, or writes a file that later runs by itself
	NotFullyUnderstood             // it could not be parsed as a whole
)

// An Act is one thing that a script does.
type Act struct {
	Kind    Kind
	Line    int    // in the script, from 1
	Subject string // the program, credential or file concerned
}

// A Report is what one script does. Its paths are as far as they are written out, and may be patterns.
type Report struct {
	Acts  []Act
	Hosts []string // that its network programs are given
	Files []string // that it runs, whatever they hold
	// ShellFiles are those of Files that it gives to a shell, whatever language their names suggest.
	ShellFiles []string
	// Passed are the files that it imports, or names to another script. They may run if they are scripts.
	Passed []string
}

// A Tracer reads scripts that may leave files and addresses for each other. The zero Tracer is ready for use.
type Tracer struct {
	files     map[string]value // by base name
	addresses map[string]value // variables such as JIRA_URL
}

// The bounds of one script's trace, which functions and inner shells could otherwise multiply.
const (
	spareSteps = 200_000 // beside one for each byte of the script
	linePrice  = 10      // the steps that parsing one line by itself counts as
	maxDepth   = 32
	maxCopied  = 64 << 20 // bytes of all its words
)

// Bash reads a bash script.
func (t *Tracer) Bash(script string) Report {
	r := t.start(script)
	r.script(script, value{})
	for _, name := range slices.Sorted(maps.Keys(r.functions)) {
		if !r.functions[name].called { // another file may call it
			r.callFunction(name, nil, value{})
		}
	}
	return r.Report
}

func (t *Tracer) start(script string) *run {
	if t.files == nil {
		t.files = map[string]value{}
		t.addresses = map[string]value{}
	}
	return &run{
		Tracer:    t,
		variables: maps.Clone(t.addresses),
		arrays:    map[string][]value{},
		functions: map[string]*function{},
		seen:      map[Act]bool{},
		stepsLeft: spareSteps + len(script),
	}
}

// A run is the trace of one script. It takes every branch, and each loop once.
type run struct {
	Report
	*Tracer
	variables map[string]value
	arrays    map[string][]value // the elements of some variables, and as "@" the arguments of the running function
	functions map[string]*function
	seen      map[Act]bool

	line  int
	inner bool // within text that the script evaluates, whose lines are not the script's

	stepsLeft, depth, copied int
	gaveUp                   bool
}

type function struct {
	body            *syntax.Stmt
	inner           bool // as the run was where the function is defined
	called, running bool
}

func (r *run) note(kind Kind, subject string) {
	if act := (Act{Kind: kind, Line: max(r.line, 1), Subject: subject}); !r.seen[act] {
		r.seen[act] = true
		r.Acts = append(r.Acts, act)
	}
}

// spend reports whether the trace may go on.
func (r *run) spend(steps int) bool {
	r.stepsLeft -= steps
	if r.stepsLeft >= 0 && r.depth <= maxDepth && r.copied <= maxCopied {
		return true
	}
	r.giveUp()
	return false
}

func (r *run) giveUp() {
	if !r.gaveUp {
		r.gaveUp = true
		r.note(Unread, "it is too long, or nests too deeply")
	}
}

// descend goes into a function or into evaluated text, and returns the way back.
func (r *run) descend(inner bool) (back func()) {
	outer, line := r.inner, r.line
	r.inner = inner
	r.depth++
	return func() {
		r.inner, r.line = outer, line
		r.depth--
	}
}

// script returns the output of a whole script.
func (r *run) script(text string, stdin value) value {
	if !r.spend(len(text) / 16) {
		return value{}
	}
	text = strings.ReplaceAll(text, "\r\n", "\n")
	file, err := shell.ParseBashFile(text)
	switch {
	case err == nil:
		return r.file(file, stdin)
	case errors.Is(err, shell.ErrLimit):
		r.giveUp()
	case !r.inner:
		r.note(NotFullyUnderstood, "it cannot be parsed as a whole, so it was read line by line")
	}
	return r.lineByLine(text, stdin)
}

func (r *run) file(file *syntax.File, stdin value) (out value) {
	for _, stmt := range file.Stmts {
		printed := r.statement(stmt, stdin)
		if !r.inner && len(printed.secrets) > 0 {
			r.note(PrintsCredential, printed.secrets[0])
		}
		out = out.with(printed)
	}
	return out
}

// lineByLine is for a script with a mistake. Bash runs what comes before that, so a stray bracket at the end must hide nothing.
func (r *run) lineByLine(text string, stdin value) (out value) {
	hasOwnLines := !r.inner
	defer r.descend(true)()
	var command strings.Builder
	for i, line := range strings.Split(text+"\n", "\n") {
		if hasOwnLines && command.Len() == 0 {
			r.line = i + 1
		}
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "#") {
			continue
		}
		command.WriteString(strings.TrimSuffix(line, `\`))
		if command.Len() == 0 || strings.HasSuffix(line, `\`) || strings.HasSuffix(line, "|") {
			continue
		}
		out = out.with(r.oneLine(command.String(), stdin))
		command.Reset()
	}
	return out
}

// oneLine reads a line that may be only a part of a construct, such as "if curl u | sh; then".
func (r *run) oneLine(line string, stdin value) (out value) {
	if !r.spend(linePrice) {
		return out
	}
	if file, err := shell.ParseBashFile(line); err == nil {
		return r.file(file, stdin)
	}
	r.foreign(line, PowerShell, stdin)
	for part := range strings.SplitSeq(line, ";") {
		part = strings.TrimSpace(part)
		for _, keyword := range []string{"if ", "elif ", "then ", "else ", "while ", "until ", "do "} {
			part = strings.TrimPrefix(part, keyword)
		}
		if part == line || !r.spend(linePrice) {
			break
		}
		if file, err := shell.ParseBashFile(part); err == nil {
			out = out.with(r.file(file, stdin))
		}
	}
	return out
}

// evaluate returns the output of text that program runs as shell code.
func (r *run) evaluate(program string, code, stdin value) value {
	r.execute(program, code)
	r.runFiles(code.files...)
	r.ShellFiles = append(r.ShellFiles, code.files...)
	defer r.descend(true)()
	return r.script(code.text, stdin)
}

// execute notes that program runs code.
func (r *run) execute(program string, code value) {
	if code.downloaded {
		r.note(RunsDownload, program)
	} else if code.decoded {
		r.note(RunsDecoded, program)
	}
}

func (r *run) runFiles(names ...string) {
	if slices.Contains(names, tooMany) {
		r.giveUp()
	}
	r.Files = append(r.Files, names...)
}

func (r *run) pass(args []value) {
	for _, arg := range operands(args) {
		r.Passed = append(append(r.Passed, arg.text), arg.files...)
	}
}
