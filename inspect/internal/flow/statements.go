package flow

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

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
			stdin = stdin.with(value{downloaded: redirect.Op != syntax.RdrOut && redirect.Op != syntax.AppOut})
			if redirect.Op == syntax.RdrInOut {
				r.files["&"] = stdin // for whatever reads a numbered descriptor later
			}
		case redirect.Op == syntax.RdrIn:
			stdin = r.contents(target).from(target.text)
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
		var words []value
		for _, word := range command.Args {
			words = append(words, r.fields(word, stdin)...)
		}
		return r.call(words, stdin)
	case *syntax.DeclClause:
		r.assign(command.Args)
		if !slices.ContainsFunc(command.Args, func(a *syntax.Assign) bool { return a.Name != nil }) {
			return environment()
		}
		return out
	case *syntax.FuncDecl:
		if command.Name != nil {
			r.define(command.Name.Value, command.Body)
		}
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
				item = item.from(item.text)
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

func (r *run) define(name string, body *syntax.Stmt) {
	if earlier := r.functions[name]; earlier != nil && !earlier.called { // either definition may be the one that counts
		r.callFunction(name, nil, value{})
	}
	r.functions[name] = &function{body: body, inner: r.inner}
}

func (r *run) callFunction(name string, args []value, stdin value) value {
	f := r.functions[name]
	f.called = true
	f.running = true // one round of a recursion shows all that it does
	defer func() { f.running = false }()
	for i, arg := range args[:min(len(args), 9)] {
		r.variables[strconv.Itoa(i+1)] = arg
	}
	r.variables["@"] = joined(args)
	outer := r.arrays["@"]
	r.arrays["@"] = args
	defer func() { r.arrays["@"] = outer }()
	defer r.descend(f.inner)()
	return r.statement(f.body, stdin)
}
