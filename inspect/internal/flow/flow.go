// Package flow reads shell scripts without running them, and follows where downloads, decoded text
// and credentials go: through pipes, substitutions, variables, files, functions and inner shells.
package flow

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/skills/skills/internal/shell"
)

// A Kind is something that a script does.
type Kind uint8

// The kinds of [Act].
const (
	RunsDownload       Kind = iota // it runs code that comes from the network
	RunsDecoded                    // it runs code that was encoded
	SendsCredential                // it gives a credential to a network program
	SendsOwnCredential             // it does so, but to the service that the credential is named for
	PrintsCredential               // a credential is in its output
	UsesNetwork                    // it runs a network program
	ChangesSystem                  // it takes root, or writes a file that later runs by itself
	NotFullyUnderstood             // a part of it could not be parsed, or was past a limit
)

// An Act is one thing that a script does.
type Act struct {
	Kind    Kind
	Line    int    // in the script, from 1
	Subject string // the program, credential or file concerned
}

// A Report is what one script does.
type Report struct {
	Acts  []Act
	Hosts []string // that its network programs are given
	Files []string // all that it may run as a file, as far as it is written out
}

// A Tracer reads scripts that may leave files for each other. The zero Tracer is ready for use.
type Tracer struct {
	files map[string]value // by base name
}

// The bounds of one script's trace, which functions and inner shells could otherwise multiply.
const (
	maxSteps   = 200_000
	linePrice  = 10 // the steps that parsing one line by itself counts as
	maxDepth   = 16
	maxText    = 64 << 10
	maxSecrets = 8
)

// Bash reads a bash script.
func (t *Tracer) Bash(script string) Report {
	r := t.start()
	r.script(script, value{})
	return r.Report
}

func (t *Tracer) start() *run {
	if t.files == nil {
		t.files = map[string]value{}
	}
	return &run{files: t.files, variables: map[string]value{}, functions: map[string]*syntax.Stmt{}, seen: map[Act]bool{}}
}

// A value is what is known of a word, a variable, a file or a stream.
type value struct {
	text                string // as far as it is written out
	downloaded, decoded bool
	secrets             []string // the credentials that it may hold
}

// with returns v holding whatever other holds, and with its own text.
func (v value) with(other value) value {
	v.downloaded, v.decoded = v.downloaded || other.downloaded, v.decoded || other.decoded
	for _, secret := range other.secrets {
		if len(v.secrets) < maxSecrets && !slices.Contains(v.secrets, secret) {
			v.secrets = append(slices.Clip(v.secrets), secret)
		}
	}
	return v
}

// A run is the trace of one script. It takes every branch, and each loop once.
type run struct {
	Report
	files, variables map[string]value
	functions        map[string]*syntax.Stmt
	seen             map[Act]bool
	line, depth      int
	inner            bool // within text that the script evaluates, whose lines are not the script's
	steps            int
}

func (r *run) note(kind Kind, subject string) {
	if act := (Act{kind, max(r.line, 1), subject}); !r.seen[act] {
		r.seen[act], r.Acts = true, append(r.Acts, act)
	}
}

// spend reports whether the trace may go on.
func (r *run) spend(steps int) bool {
	if r.steps += steps; r.steps <= maxSteps && r.depth <= maxDepth {
		return true
	}
	if !r.seen[Act{Kind: NotFullyUnderstood}] {
		r.seen[Act{Kind: NotFullyUnderstood}] = true
		r.note(NotFullyUnderstood, "it is too long, or nests too deeply")
	}
	return false
}

// script returns the output of a whole script.
func (r *run) script(text string, stdin value) (out value) {
	if !r.spend(len(text) / 16) {
		return out
	}
	trace := func(file *syntax.File) {
		for _, stmt := range file.Stmts {
			printed := r.statement(stmt, stdin)
			if out = out.with(printed); !r.inner && len(printed.secrets) > 0 {
				r.note(PrintsCredential, printed.secrets[0])
			}
		}
	}
	text = strings.ReplaceAll(text, "\r\n", "\n")
	file, err := shell.ParseBash(text)
	if err == nil {
		trace(file)
		return out
	}
	// Bash runs what comes before a mistake, so a stray bracket at the end must hide nothing.
	if !r.inner {
		r.note(NotFullyUnderstood, "it cannot be parsed as a whole, so it was read line by line")
	}
	outer := r.inner
	for i, line := range strings.Split(strings.ReplaceAll(text, "\\\n", " "), "\n") {
		if !outer {
			r.line = i + 1
		}
		if r.inner = true; !r.spend(linePrice) {
			break
		}
		if file, err := shell.ParseBash(line); err == nil {
			trace(file)
		} else {
			r.foreign(line, "", stdin)
		}
	}
	r.inner = outer
	return out
}

// evaluate returns the output of text that program runs as shell code.
func (r *run) evaluate(program string, code, stdin value) value {
	r.execute(program, code)
	outer := r.inner
	r.inner, r.depth = true, r.depth+1
	defer func() { r.inner, r.depth = outer, r.depth-1 }()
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

// statement returns what a statement prints.
func (r *run) statement(stmt *syntax.Stmt, stdin value) value {
	if !r.spend(1) {
		return value{}
	}
	if !r.inner {
		r.line = int(stmt.Pos().Line())
	}
	for _, redirect := range stmt.Redirs {
		switch target := r.word(redirect.Word); {
		case redirect.Hdoc != nil:
			stdin = r.word(redirect.Hdoc)
		case redirect.Op == syntax.WordHdoc:
			stdin = target
		case isSocket(target.text):
			r.note(UsesNetwork, target.text)
			if stdin = stdin.with(value{downloaded: redirect.Op != syntax.RdrOut && redirect.Op != syntax.AppOut}); redirect.Op == syntax.RdrInOut {
				r.files["&"] = stdin // for whatever reads a numbered descriptor later
			}
		case redirect.Op == syntax.RdrIn:
			stdin = r.contents(target)
		case redirect.Op == syntax.DplIn:
			stdin = stdin.with(r.files["&"])
		}
	}
	out := r.command(stmt.Cmd, stdin)
	printed := out
	for _, redirect := range stmt.Redirs {
		if writesOutput(redirect) {
			r.write(redirect.Word, out)
			printed = value{}
		}
	}
	return printed
}

func writesOutput(redirect *syntax.Redirect) bool {
	switch redirect.Op {
	case syntax.RdrOut, syntax.AppOut, syntax.RdrClob, syntax.RdrAll, syntax.AppAll:
		return redirect.N == nil || redirect.N.Value == "1"
	}
	return false
}

func isSocket(name string) bool {
	return strings.HasPrefix(name, "/dev/tcp/") || strings.HasPrefix(name, "/dev/udp/")
}

func (r *run) write(target *syntax.Word, data value) {
	if process, ok := target.Parts[0].(*syntax.ProcSubst); ok {
		r.statements(process.Stmts, data)
	} else if name := r.word(target).text; isSocket(name) {
		r.send(name, nil, data)
	} else {
		r.store(name, data)
	}
}

func (r *run) store(name string, data value) {
	if runsByItself(name) {
		r.note(ChangesSystem, "writes "+name)
		r.execute(name, data)
	}
	if !strings.HasPrefix(name, "/dev/") {
		r.files[path.Base(name)] = data.with(r.files[path.Base(name)])
	}
}

// contents is what reading the file that a word names would give.
func (r *run) contents(name value) value {
	// curl takes a file as @name or field=@name, and other programs as --flag=name.
	file := name.text[strings.LastIndexAny(name.text, "@=")+1:]
	data := r.files[path.Base(file)].with(name)
	if IsCredentialFile(file) {
		data = data.with(value{secrets: []string{file}})
	}
	return data
}

func (r *run) statements(stmts []*syntax.Stmt, stdin value) (out value) {
	for _, stmt := range stmts {
		out = r.statement(stmt, stdin).with(out)
	}
	return out
}

func (r *run) command(command syntax.Command, stdin value) (out value) {
	switch command := command.(type) {
	case nil:
		return stdin // $(< file)
	case *syntax.CallExpr:
		r.assign(command.Assigns)
		words := make([]value, len(command.Args))
		for i, word := range command.Args {
			words[i] = r.wordReading(word, stdin)
		}
		return r.call(words, stdin)
	case *syntax.DeclClause:
		if r.assign(command.Args); !slices.ContainsFunc(command.Args, func(a *syntax.Assign) bool { return a.Name != nil }) {
			return environment()
		}
		return out
	case *syntax.FuncDecl:
		if command.Name != nil {
			r.functions[command.Name.Value] = command.Body
		}
		r.statement(command.Body, value{}) // another file may call it
		return out
	case *syntax.BinaryCmd:
		if command.Op == syntax.Pipe || command.Op == syntax.PipeAll {
			return r.statement(command.Y, r.statement(command.X, stdin))
		}
	}
	return r.within(command, stdin)
}

// within traces the statements and words of any other construct, and returns what they print.
func (r *run) within(construct syntax.Node, stdin value) (out value) {
	syntax.Walk(construct, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Stmt:
			out = r.statement(node, stdin).with(out)
		case *syntax.WordIter:
			var item value
			for _, word := range node.Items {
				item = r.word(word).with(item)
				r.Files = append(r.Files, item.text)
			}
			r.variables[node.Name.Value] = item
		case *syntax.Word:
			r.word(node)
		default:
			return true
		}
		return false
	})
	return out
}
