package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

type quoting uint8

const (
	bare quoting = iota
	singleQuotes
	dollarQuotes // $'...'
	doubleQuotes
	hereDocument
	arithmetic
	comment
)

// A place describes the surroundings of a node.
type place struct {
	node        syntax.Node
	quoting     quoting
	evaluated   bool             // bash will read the value as code
	compared    bool             // as a number, in [[ ]]; the input of a substitution there is not
	verbatim    bool             // the quoting is uncertain, so only a plain value, as it is, will do
	expansion   bool             // within ${...}
	innerQuotes bool             // within double quotes that opened within that
	backquote   bool             // within `...`
	plainWord   bool             // in a word of a simple command that is plain but for its markers
	name        bool             // in the name of a command
	leading     bool             // nothing is written before it in that name, or in a shell's code
	chooses     bool             // in a substitution whose output is the whole name of a command
	literal     *syntax.Redirect // the here-document with a quoted delimiter that it is in
	function    *syntax.FuncDecl // the innermost one that it is in
	call        *call
}

// A call is what a simple command means for the words in it.
type call struct {
	name      *syntax.Word
	words     []string
	evaluated map[*syntax.Word]bool // true for the first word of the code, and false for the others
}

// places finds the place of each marker. One that it does not find keeps a nil node.
func (p *probe) places(file *syntax.File) []place {
	places := make([]place, len(p.slots))
	p.walkPlaces(file, func(parent, here place) {
		text := markedText(parent.node, here.node)
		here.leading = here.leading && strings.HasPrefix(text, p.mark)
		for _, n := range p.slotsIn(text) {
			places[n] = here
			here.leading = here.leading && !p.slots[n].value.Argument && p.slots[n].value.Text == ""
		}
	}, nil)
	return places
}

// walkPlaces calls enter with the place of each node, and leave, if set, when the node's children are done.
func (p *probe) walkPlaces(file *syntax.File, enter func(parent, here place), leave func()) {
	stack := []place{{}}
	syntax.Walk(file, func(node syntax.Node) bool {
		if node == nil {
			stack = stack[:len(stack)-1]
			if leave != nil {
				leave()
			}
			return true
		}
		parent := stack[len(stack)-1]
		stack = append(stack, p.descend(parent, node))
		enter(parent, stack[len(stack)-1])
		return true
	})
}

// markedText returns the text of a node in which a marker can stand for data.
func markedText(parent, node syntax.Node) string {
	switch node := node.(type) {
	case *syntax.Comment:
		return node.Text
	case *syntax.SglQuoted:
		return node.Value
	case *syntax.Lit:
		switch parent.(type) {
		case *syntax.Word, *syntax.DblQuoted, *syntax.ExtGlob:
			return node.Value
		}
	}
	return ""
}

// descend returns the place of child, given that of its parent.
func (p *probe) descend(parent place, child syntax.Node) place {
	here := parent
	here.node = child
	switch node := parent.node.(type) {
	case *syntax.CmdSubst:
		here = parent.substitution(child)
		here.backquote = here.backquote || node.Backquotes
	case *syntax.ProcSubst:
		here = parent.substitution(child)
	case *syntax.Word:
		here.leading = here.leading && isLeading(child, node.Parts)
	case *syntax.DblQuoted:
		here.leading = here.leading && isLeading(child, node.Parts)
		here.quoting = doubleQuotes
		here.innerQuotes = true
	case *syntax.ExtGlob:
		here.verbatim = true
	case *syntax.ParamExp:
		here.expansion = true
		here.innerQuotes = false
		if child == node.Index || node.Slice != nil && child != node.Param {
			here.quoting = arithmetic
			here.evaluated = true
		}
	case *syntax.ArithmExp, *syntax.ArithmCmd, *syntax.CStyleLoop:
		here.quoting = arithmetic
		here.evaluated = true
	case *syntax.LetClause:
		here.evaluated = true
	case *syntax.Assign:
		here.evaluated = here.evaluated || child == node.Index || node.Naked && node.Value != nil && p.namesByValue(node.Value)
	case *syntax.ArrayElem:
		here.evaluated = here.evaluated || child == node.Index
	case *syntax.DeclClause:
		assign, ok := child.(*syntax.Assign)
		isList := ok && assign.Array != nil && !strings.ContainsAny(declarationOptions(node), "in")
		here.evaluated = here.evaluated || !isList && declaresEvaluated(node)
	case *syntax.BinaryTest:
		here.compared = here.compared || comparesNumbers(node)
	case *syntax.UnaryTest:
		here.evaluated = here.evaluated || node.Op == syntax.TsVarSet
	case *syntax.Redirect:
		if child == node.Hdoc {
			here.quoting = hereDocument
			if strings.ContainsAny(p.source(node.Word), `'"\`) {
				here.literal = node
			}
		}
		here.evaluated = here.evaluated || node.Op == syntax.DplOut // bash expands the word after >& twice
	case *syntax.CallExpr:
		if word, ok := child.(*syntax.Word); ok {
			here.name = word == parent.call.name
			startsCode, isCode := parent.call.evaluated[word]
			here.leading = here.name || startsCode
			here.chooses = here.chooses || here.name && isSubstitution(word.Parts)
			here.evaluated = here.evaluated || isCode
			here.plainWord = p.isPlainWord(word)
		}
	}
	switch node := child.(type) {
	case *syntax.Comment:
		here.quoting = comment
	case *syntax.SglQuoted:
		here.verbatim = here.verbatim || here.quoting != bare
		here.quoting = singleQuotes
		if node.Dollar {
			here.quoting = dollarQuotes
		}
	case *syntax.FuncDecl:
		here.function = node
	case *syntax.CallExpr:
		here.call = p.newCall(node.Args)
	}
	return here
}

// substitution starts afresh, but for what becomes of its output.
func (p place) substitution(child syntax.Node) place {
	return place{node: child, evaluated: p.evaluated, backquote: p.backquote, chooses: p.chooses, function: p.function}
}

// isLeading reports that all that precedes child among parts may come to nothing.
func isLeading(child syntax.Node, parts []syntax.WordPart) bool {
	const maxEmpty = 64 // keeps a word of thousands of expansions from being quadratic
	for _, part := range parts[:min(len(parts), maxEmpty)] {
		if part == child {
			break
		}
		if !mayBeEmpty(part) {
			return false
		}
	}
	return true
}

func mayBeEmpty(part syntax.WordPart) bool {
	switch part := part.(type) {
	case *syntax.Lit:
		return false
	case *syntax.SglQuoted:
		return part.Value == ""
	case *syntax.DblQuoted:
		return isLeading(nil, part.Parts)
	}
	return true
}

func isSubstitution(parts []syntax.WordPart) bool {
	if len(parts) != 1 {
		return false
	}
	if quoted, ok := parts[0].(*syntax.DblQuoted); ok {
		return isSubstitution(quoted.Parts)
	}
	_, ok := parts[0].(*syntax.CmdSubst)
	return ok
}

// namesByValue reports a word of a declaration with a value before its "=".
func (p *probe) namesByValue(word *syntax.Word) bool {
	name, _, _ := strings.Cut(p.written(word), "=")
	return strings.Contains(name, p.mark) || strings.ContainsAny(name, "$`")
}

func (p *probe) newCall(args []*syntax.Word) *call {
	c := &call{words: p.writtenAll(args), evaluated: map[*syntax.Word]bool{}}
	for i, word := range c.words {
		// These builtins run the word after their options, unless asked with -v where it is.
		passes := word == "exec" || word == "command" || word == "builtin" ||
			i > 0 && strings.HasPrefix(word, "-") && !strings.ContainsAny(word, "vV"+p.mark)
		if !passes {
			c.name = args[i]
			break
		}
	}
	for _, e := range p.evaluations(c.words) {
		if e.interpreted { // more is harmless there, which the flow of values checks
			continue
		}
		for i := e.options; i < e.to; i++ {
			if i >= e.from {
				c.evaluated[args[i]] = i == e.from && c.words[i-1] != "let"
			} else if isShell := c.words[e.options-1] != "source" && c.words[e.options-1] != "."; isShell &&
				p.startsWithArgument(c.words[i]) && p.valueIn(c.words[i], (*Value).isOption) {
				c.evaluated[args[i]] = true // it could be -c, and make code of what follows
			}
		}
	}
	return c
}

func (p *probe) isPlainWord(word *syntax.Word) bool {
	text := word.Lit()
	end := int(word.End().Offset())
	beforeRedirect := end < len(p.text) && (p.text[end] == '<' || p.text[end] == '>') // digits would name a descriptor
	return text != "" && !beforeRedirect && isPlain(strings.ReplaceAll(text, p.mark, ""))
}

// declaresEvaluated reports options under which a declaration evaluates what it assigns.
func declaresEvaluated(node *syntax.DeclClause) bool {
	return strings.ContainsAny(declarationOptions(node), "iaAn")
}

func declarationOptions(node *syntax.DeclClause) string {
	const maxOptions = 16 // this runs for each word of the declaration
	var options strings.Builder
	for i, arg := range node.Args {
		if i == maxOptions {
			return "in" // the worst that the rest could hold
		}
		if !arg.Naked || arg.Value == nil || !strings.HasPrefix(arg.Value.Lit(), "-") {
			break
		}
		options.WriteString(arg.Value.Lit())
	}
	return options.String()
}
