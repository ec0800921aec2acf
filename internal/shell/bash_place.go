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
	leading     bool             // nothing is written before it in that name
	chooses     bool             // in a substitution whose output is the whole name of a command
	literal     *syntax.Redirect // the here-document with a quoted delimiter that it is in
	call        *call
}

// A call is what a simple command means for the words in it.
type call struct {
	name      *syntax.Word
	code      *syntax.Word // where the command that it evaluates starts
	evaluated map[*syntax.Word]bool
}

// places finds the place of each marker. One that it does not find keeps a nil node.
func (p *probe) places(file *syntax.File) []place {
	places := make([]place, len(p.slots))
	stack := []place{{}}
	syntax.Walk(file, func(node syntax.Node) bool {
		if node == nil {
			stack = stack[:len(stack)-1]
			return true
		}
		parent := stack[len(stack)-1]
		here := p.descend(parent, node)
		stack = append(stack, here)
		text := ""
		switch node := node.(type) {
		case *syntax.Comment:
			text = node.Text
		case *syntax.SglQuoted:
			text = node.Value
		case *syntax.Lit:
			switch parent.node.(type) {
			case *syntax.Word, *syntax.DblQuoted, *syntax.ExtGlob:
				text = node.Value
			}
		}
		here.leading = here.leading && strings.HasPrefix(text, p.mark)
		for _, n := range p.slotsIn(text) {
			places[n] = here
			here.leading = here.leading && !p.slots[n].value.Argument && p.slots[n].value.Text == ""
		}
		return true
	})
	return places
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
		here.quoting, here.innerQuotes = doubleQuotes, true
	case *syntax.ExtGlob:
		here.verbatim = true
	case *syntax.ParamExp:
		here.expansion, here.innerQuotes = true, false
		if child == node.Index || node.Slice != nil && child != node.Param {
			here.quoting, here.evaluated = arithmetic, true
		}
	case *syntax.ArithmExp, *syntax.ArithmCmd, *syntax.CStyleLoop:
		here.quoting, here.evaluated = arithmetic, true
	case *syntax.LetClause:
		here.evaluated = true
	case *syntax.Assign:
		here.evaluated = here.evaluated || child == node.Index || node.Naked && node.Value != nil && p.namesByValue(node.Value)
	case *syntax.ArrayElem:
		here.evaluated = here.evaluated || child == node.Index
	case *syntax.DeclClause:
		here.evaluated = here.evaluated || p.declaresEvaluated(node)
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
			here.leading = here.name || word == parent.call.code
			here.chooses = here.chooses || here.name && isSubstitution(word.Parts)
			here.evaluated = here.evaluated || parent.call.evaluated[word]
			here.plainWord = p.isPlainWord(word)
		}
	}
	switch node := child.(type) {
	case *syntax.Comment:
		here.quoting = comment
	case *syntax.SglQuoted:
		here.verbatim = here.verbatim || here.quoting != bare
		if here.quoting = singleQuotes; node.Dollar {
			here.quoting = dollarQuotes
		}
	case *syntax.CallExpr:
		here.call = p.newCall(node.Args)
	}
	return here
}

// substitution starts afresh, but for what becomes of its output.
func (p place) substitution(child syntax.Node) place {
	return place{node: child, evaluated: p.evaluated, backquote: p.backquote, chooses: p.chooses}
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
	c := &call{evaluated: map[*syntax.Word]bool{}}
	words := make([]string, len(args))
	for i, arg := range args {
		words[i] = p.written(arg)
		// These builtins run the word after their options, unless asked with -v where it is.
		passes := words[i] == "exec" || words[i] == "command" || words[i] == "builtin" ||
			i > 0 && strings.HasPrefix(words[i], "-") && !strings.ContainsAny(words[i], "vV"+p.mark)
		if c.name == nil && !passes {
			c.name = arg
		}
	}
	if from := evaluatedFrom(words); from >= 0 {
		for i, arg := range args[from:] {
			if c.evaluated[arg] = true; i == 0 && words[from-1] != "let" {
				c.code = arg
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
func (p *probe) declaresEvaluated(node *syntax.DeclClause) bool {
	for _, arg := range node.Args {
		if !arg.Naked || arg.Value == nil || !strings.HasPrefix(arg.Value.Lit(), "-") {
			break
		}
		if strings.ContainsAny(arg.Value.Lit(), "iaAn") {
			return true
		}
	}
	return false
}
