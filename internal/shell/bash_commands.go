package shell

import (
	"cmp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// An analyzer finds the simple commands of a script, and the folders in which each may run.
type analyzer struct {
	*probe
	script Script
	budget *parseBudget
	piped  string // what the last command wrote into the pipe that is being read, as far as that is known
}

// analyzeBash describes a script that starts in one of dirs.
func analyzeBash(p *probe, file *syntax.File, dirs []string, budget *parseBudget) Script {
	a := analyzer{probe: p, budget: budget}
	p.findPrograms(file)
	syntax.Walk(file, func(node syntax.Node) bool {
		a.script.Assigned = append(a.script.Assigned, a.assigned(node)...)
		if p.evaluatesVariables(node) {
			a.script.readsIndexes = true
			a.script.Opaque = cmp.Or(a.script.Opaque, "bash evaluates what a variable holds in it")
		}
		a.script.Opaque = cmp.Or(a.script.Opaque, p.opacity(node))
		return true
	})
	a.statements(file, "", dirs)
	return a.script
}

// assigned returns the words that a node gives to a variable.
func (a *analyzer) assigned(node syntax.Node) []Word {
	switch node := node.(type) {
	case *syntax.Assign:
		return []Word{a.word(node.Value)}
	case *syntax.ArrayElem:
		return []Word{a.word(node.Value)}
	case *syntax.WordIter:
		return a.words(node.Items)
	}
	return nil
}

// statements reads the statements below node in turn, and returns where they may leave the shell.
func (a *analyzer) statements(node syntax.Node, within string, dirs []string) []string {
	syntax.Walk(node, func(child syntax.Node) bool {
		switch child := child.(type) {
		case *syntax.Stmt:
			dirs = union(a.statement(child, within, dirs))
			return false
		case *syntax.CmdSubst, *syntax.ProcSubst:
			if child != node {
				a.statements(child, "a substitution", dirs)
				return false
			}
		}
		return true
	})
	return dirs
}

// statement reads one that starts in one of dirs, and returns where it may leave the shell if it
// succeeds and if it fails.
func (a *analyzer) statement(stmt *syntax.Stmt, within string, dirs []string) (succeeded, failed []string) {
	if stmt.Background {
		within = "the background"
	}
	c := Command{Within: within, Dirs: dirs}
	for _, redirect := range stmt.Redirs {
		a.statements(redirect, within, dirs)
		if r, matters := a.redirect(redirect); matters {
			c.Redirects = append(c.Redirects, r)
		}
	}
	succeeded, failed = dirs, dirs
	switch node := stmt.Cmd.(type) {
	case nil:
	case *syntax.BinaryCmd:
		succeeded, failed = a.binary(node, within, dirs)
	case *syntax.Subshell:
		a.statements(node, within, dirs)
	case *syntax.CallExpr:
		a.statements(node, within, dirs)
		for _, assign := range node.Assigns {
			value := a.word(assign.Value)
			c.Assignments = append(c.Assignments, Word{Text: assign.Name.Value + "=" + value.Text, Expansions: value.Expansions})
		}
		c.Words = a.words(node.Args)
		succeeded = changeDir(c)
	case *syntax.TestClause:
		a.statements(node, within, dirs)
		c.Words = slices.Concat([]Word{{Text: "[["}}, a.testWords(nil, node.X), []Word{{Text: "]]"}})
	case *syntax.DeclClause:
		a.statements(node, within, dirs)
		for field := range strings.FieldsSeq(a.elide(a.source(node))) {
			c.Words = append(c.Words, Word{Text: field})
		}
	default:
		succeeded = union(dirs, a.statements(node, cmp.Or(construct(node), within), dirs))
		failed = succeeded
	}
	a.command(c)
	switch {
	case stmt.Background:
		return dirs, dirs
	case stmt.Negated:
		return failed, succeeded
	}
	return succeeded, failed
}

// testWords appends the words of an expression in [[ ]], where a wildcard names no files.
func (a *analyzer) testWords(words []Word, expr syntax.TestExpr) []Word {
	switch expr := expr.(type) {
	case *syntax.Word:
		word := a.word(expr)
		word.Glob = ""
		return append(words, word)
	case *syntax.UnaryTest:
		return a.testWords(append(words, Word{Text: expr.Op.String()}), expr.X)
	case *syntax.BinaryTest:
		words = append(a.testWords(words, expr.X), Word{Text: expr.Op.String()})
		return a.testWords(words, expr.Y)
	case *syntax.ParenTest:
		words = a.testWords(append(words, Word{Text: "("}), expr.X)
		return append(words, Word{Text: ")"})
	}
	return words
}

func (a *analyzer) binary(node *syntax.BinaryCmd, within string, dirs []string) (succeeded, failed []string) {
	leftSucceeded, leftFailed := a.statement(node.X, within, dirs)
	switch node.Op {
	case syntax.AndStmt:
		succeeded, failed = a.statement(node.Y, within, leftSucceeded)
		return succeeded, union(leftFailed, failed)
	case syntax.OrStmt:
		succeeded, failed = a.statement(node.Y, within, leftFailed)
		return union(leftSucceeded, succeeded), failed
	}
	if n := len(a.script.Commands); n > 0 {
		a.piped = printed(a.script.Commands[n-1])
	}
	a.statement(node.Y, within, dirs) // each side of a pipe has a shell of its own
	a.piped = ""
	return dirs, dirs
}

// printed returns the text that echo, printf or a cat of a here-document writes, and "" for any other command.
func printed(c Command) string {
	words := Texts(c.Words)
	switch {
	case len(words) > 0 && (words[0] == "echo" || words[0] == "printf"):
		isText := func(word string) bool { return !strings.HasPrefix(word, "-") && !strings.HasPrefix(word, "%") }
		if first := slices.IndexFunc(words[1:], isText); first >= 0 {
			return strings.ReplaceAll(strings.Join(words[1+first:], " "), `\n`, "\n")
		}
	case slices.Equal(words, []string{"cat"}):
		return inputText(c)
	}
	return ""
}

// inputText returns the here-documents and here-strings of a command.
func inputText(c Command) string {
	var texts []string
	for _, r := range c.Redirects {
		if !r.Reads && !r.Writes {
			texts = append(texts, r.Target.Text)
		}
	}
	return strings.Join(texts, "\n")
}

func construct(node syntax.Command) string {
	switch node.(type) {
	case *syntax.ForClause, *syntax.WhileClause:
		return "a loop"
	case *syntax.CaseClause:
		return "a case"
	case *syntax.FuncDecl:
		return "a function"
	}
	return ""
}

// command records c, and what it gives to a shell to run.
func (a *analyzer) command(c Command) {
	if len(c.Assignments)+len(c.Words)+len(c.Redirects) == 0 {
		return
	}
	a.script.add(c)
	words := Texts(c.Words)
	if len(words) == 0 {
		if len(c.Assignments) > 0 {
			a.script.Opaque = cmp.Or(a.script.Opaque, assigns)
		}
		return
	}
	a.script.ExitOneIsAnswer = exitOneIsAnswer(words)
	if slices.ContainsFunc(variablesNamed(words), isEvaluatedName) {
		a.script.readsIndexes = true
		a.script.Opaque = cmp.Or(a.script.Opaque, "bash evaluates the name of a variable in it")
	}
	for _, e := range a.evaluations(words) {
		if e.interpreted || e.remote {
			continue
		}
		a.evaluated(e.code(words), c.Dirs)
		if e.input {
			a.evaluated(cmp.Or(inputText(c), a.piped), c.Dirs)
		}
	}
}

func (a *analyzer) evaluated(code string, dirs []string) {
	if code == "" {
		return
	}
	file, ok := a.budget.parse(code)
	if !ok {
		a.script.addUnparsed(code)
		if a.budget.spent() { // the guess sees no deeper, so anything may run
			anything := Command{Words: []Word{anyWords()}, Redirects: []Redirect{{Target: anyWords(), Reads: true}}, Dirs: dirs}
			a.script.addIndirect(anything)
		}
		return
	}
	p, _ := newProbe([]Segment{{Text: code}}) // only a value can be refused
	inner := analyzeBash(&p, file, dirs, a.budget)
	a.script.addScript(inner)
	a.script.readsIndexes = a.script.readsIndexes || inner.readsIndexes
}

// redirect describes one. It does not matter if it touches no file and gives no text.
func (a *analyzer) redirect(node *syntax.Redirect) (r Redirect, matters bool) {
	r = Redirect{Operator: node.Op.String(), Target: a.word(node.Word)}
	switch node.Op {
	case syntax.WordHdoc:
		r.Target.Glob = ""
		return r, true
	case syntax.Hdoc, syntax.DashHdoc:
		r.Target = (Word{})
		if node.Hdoc != nil {
			r.Target = a.word(&syntax.Word{Parts: []syntax.WordPart{&syntax.DblQuoted{Parts: node.Hdoc.Parts}}})
		}
		return r, true
	case syntax.DplIn, syntax.DplOut:
		if strings.Trim(r.Target.Text, "0123456789-") == "" {
			return r, false
		}
	}
	r.Reads = node.Op == syntax.RdrIn || node.Op == syntax.DplIn || node.Op == syntax.RdrInOut
	r.Writes = !r.Reads || node.Op == syntax.RdrInOut
	return r, r.Target.Text != "/dev/null"
}

// maxDirLength keeps a long chain of cd from being quadratic.
const maxDirLength = 1024

// changeDir returns where c leaves the shell if it succeeds.
func changeDir(c Command) []string {
	words := c.Words
	for len(words) > 1 && (words[0].Text == "builtin" || words[0].Text == "command") {
		words = words[1:]
	}
	if len(words) == 0 || !slices.Contains([]string{"cd", "pushd", "popd"}, words[0].Text) {
		return c.Dirs
	}
	target := words[len(words)-1]
	hasOneOperand := len(words) == 2 || len(words) == 3 && words[1].Text == "--"
	hasDrive := strings.Index(target.Text, ":/") == 1 || strings.Index(target.Text, `:\`) == 1
	switch {
	case len(words) == 1 && target.Text == "cd":
		return []string{"~"}
	case !hasOneOperand, !target.IsFixed(), strings.IndexAny(target.Text, "-+") == 0:
		return []string{UnknownDir}
	case target.Home || strings.HasPrefix(target.Text, "/") || hasDrive:
		return []string{target.Text}
	}
	var dirs []string
	for _, dir := range c.Dirs {
		switch {
		case dir == UnknownDir || len(dir) > maxDirLength:
			dir = UnknownDir
		case dir == "":
			dir = "./" + target.Text // so that a quoted ~ stays a name
		default:
			dir += "/" + target.Text
		}
		dirs = append(dirs, dir)
	}
	return dirs
}

// union returns the folders of both lists, or gives up if each cd has doubled them too often.
func union(a, b []string) []string {
	const maxDirs = 8
	for _, dir := range b {
		if len(a) >= maxDirs && !slices.Contains(a, dir) {
			dir = UnknownDir
		}
		if !slices.Contains(a, dir) {
			a = append(slices.Clip(a), dir)
		}
	}
	return a
}
