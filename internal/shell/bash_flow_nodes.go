package shell

import (
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// readNode adds the links of a construct that moves text from one place to another.
func (f *flow) readNode(here place, c *course) {
	switch node := here.node.(type) {
	case *syntax.Assign:
		f.readAssignment(node)
	case *syntax.DeclClause:
		f.readDeclaration(node)
	case *syntax.WordIter:
		if !node.InPos.IsValid() {
			f.link(allOperands(c.scope), node.Name.Value, atStart)
		}
		for _, item := range node.Items {
			f.send(item, node.Name.Value, atStart)
		}
	case *syntax.ParamExp:
		f.readExpansion(node, here, *c)
	case *syntax.BinaryCmd:
		if isPipe(node) {
			c.outerPipe, c.pipe = c.pipe, f.newPoint()
			f.link(c.input, c.pipe, included)
			f.link(c.pipe, c.outerPipe, included)
			f.send(node.X, c.pipe, derived)
		}
	case *syntax.Stmt:
		f.readStatement(node, c)
	}
}

func (f *flow) readAssignment(node *syntax.Assign) {
	how := atStart
	if node.Append {
		how = included
	}
	switch {
	case node.Name != nil && node.Array != nil:
		f.send(node.Array, node.Name.Value, how)
	case node.Name != nil && node.Value != nil:
		f.send(node.Value, node.Name.Value, how)
	case node.Value != nil: // export "name=value"
		name, _, _ := strings.Cut(f.written(node.Value), "=")
		f.send(node.Value, name, included)
	}
}

func (f *flow) readDeclaration(node *syntax.DeclClause) {
	options := declarationOptions(node)
	for _, arg := range node.Args {
		if arg.Name != nil && strings.Contains(options, "i") {
			f.link(arg.Name.Value, asArithmetic, included)
		}
		if arg.Name != nil && arg.Value != nil && strings.Contains(options, "n") { // two names for one variable
			f.link(arg.Name.Value, f.written(arg.Value), atStart)
			f.link(f.written(arg.Value), arg.Name.Value, atStart)
		}
	}
}

func (f *flow) readExpansion(node *syntax.ParamExp, here place, c course) {
	if node.Param == nil || node.Length {
		return
	}
	point := variablePoint(node.Param.Value, c.scope)
	if exp := node.Exp; exp != nil {
		switch exp.Op {
		case syntax.AlternateUnset, syntax.AlternateUnsetOrNull:
			return
		case syntax.AssignUnset, syntax.AssignUnsetOrNull:
			f.send(exp.Word, point, atStart)
		case syntax.OtherParamOps:
			if exp.Word != nil && exp.Word.Lit() == "P" { // expanded as a prompt
				f.link(point, asCode, included)
			}
		}
	}
	if node.Excl && node.Index == nil && node.Names == 0 { // ${!name} can read any variable
		f.link(point, asArithmetic, included)
		f.link(anyValue, c.text.point, derived)
	}
	f.arrive(point, true, here, c)
}

func variablePoint(name, scope string) string {
	switch {
	case name == "1":
		return firstOperand(scope)
	case name == "@" || name == "*" || strings.Trim(name, "0123456789") == "":
		return allOperands(scope)
	}
	return name
}

// readStatement follows here-documents and here-strings, and the words of a simple command.
func (f *flow) readStatement(stmt *syntax.Stmt, c *course) {
	var texts []*syntax.Word
	for _, redirect := range stmt.Redirs {
		isProcess := len(redirect.Word.Parts) > 0 && strings.HasPrefix(f.source(redirect.Word.Parts[0]), "<(")
		switch {
		case redirect.Hdoc != nil:
			texts = append(texts, redirect.Hdoc)
		case redirect.Op == syntax.WordHdoc, redirect.Op == syntax.RdrIn && isProcess:
			texts = append(texts, redirect.Word)
		case strings.HasPrefix(f.source(redirect.Word), ">("): // which is a pipe too
			f.send(stmt.Cmd, c.input, derived)
		}
	}
	node, isCall := stmt.Cmd.(*syntax.CallExpr)
	if len(texts) > 0 && (!isCall || len(node.Args) != 1 || node.Args[0].Lit() != "exec") { // which redirects the whole shell
		c.input = f.newPoint()
		f.link(c.input, c.pipe, included)
	}
	for _, text := range texts {
		f.send(text, c.input, atStart)
	}
	if isCall && len(node.Args) > 0 {
		words := f.writtenAll(node.Args)
		f.readCall(node.Args, words, *c)
		for _, e := range f.evaluations(words) {
			f.readEvaluation(e, node.Args, words, texts, *c)
		}
	}
}

// readCall follows words and input into a function, or into the variables that a builtin sets.
func (f *flow) readCall(args []*syntax.Word, words []string, c course) {
	f.sendOperands(args[1:], words[0])
	f.link(c.input, inputOf(words[0]), included)
	f.link(outputOf(words[0]), c.text.point, derived)
	name := slices.IndexFunc(words, func(word string) bool { return word != "builtin" && word != "command" })
	switch name = max(name, 0); words[name] {
	case "set":
		first := max(slices.Index(words, "--"), name) + 1
		f.sendOperands(args[first:], c.scope)
	case "shift":
		f.link(allOperands(c.scope), firstOperand(c.scope), included)
	case "echo", "printf":
		for _, variable := range append(variablesNamed(words), c.pipe) {
			for _, arg := range args {
				f.send(arg, variable, included)
			}
		}
	case "read", "mapfile", "readarray":
		for _, variable := range append(variablesNamed(words), "REPLY", "MAPFILE") {
			f.link(c.input, variable, atStart)
			f.link(anyValue, variable, derived) // through a pipe or a file
		}
	}
	for i, word := range words {
		if variable, _, assigns := strings.Cut(word, "="); assigns && IsWrapper(words[0]) { // env name=value
			f.send(args[i], variable, included)
		}
	}
}

func (f *flow) sendOperands(args []*syntax.Word, scope string) {
	for i, arg := range args {
		if i == 0 {
			f.send(arg, firstOperand(scope), atStart)
			f.send(arg, allOperands(scope), atStart)
		} else {
			f.send(arg, allOperands(scope), included)
		}
	}
}

// readEvaluation follows text into code, and reads that code in turn: it may evaluate its own
// operands, or a variable that it inherits. texts are the command's here-documents.
func (f *flow) readEvaluation(e evaluation, args []*syntax.Word, words []string, texts []*syntax.Word, c course) {
	end := asCode
	if e.interpreted {
		end = asInterpreted
	}
	for _, arg := range args[e.from:e.to] {
		f.send(arg, end, included)
	}
	if e.input {
		f.link(c.input, end, included)
	}
	if e.interpreted {
		return
	}
	if e.operands || e.input {
		c.scope = f.newPoint()
		operands := args[e.to:]
		if e.operands && len(operands) > 0 {
			f.send(operands[0], allOperands(c.scope), included) // $0
			operands = operands[1:]
		}
		f.sendOperands(operands, c.scope)
	}
	f.readCode(e.code(words), c)
	if e.input {
		for _, text := range texts {
			f.readCode(f.unquoted(text.Parts, true), course{scope: c.scope, input: f.newPoint()})
		}
	}
}

var variableUse = regexp.MustCompile(`\$\{?(\w+|[@*])`)

func (f *flow) readCode(code string, c course) {
	if code == "" {
		return
	}
	if file, ok := f.budget.parse(code); ok {
		outer := f.probe
		f.probe = &probe{text: code, mark: outer.mark, slots: outer.slots, programs: outer.programs}
		f.read(file, c.scope, c.input)
		f.probe = outer
		return
	}
	for _, use := range variableUse.FindAllStringSubmatch(code, -1) { // there is no telling what it does with them
		f.link(variablePoint(use[1], c.scope), asCode, included)
	}
}
