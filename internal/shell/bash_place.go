package shell

import (
	"slices"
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
	verbatim    bool             // the quoting is uncertain, so only a plain value, as it is, will do
	expansion   bool             // within ${...}
	innerQuotes bool             // within double quotes that opened within that
	backquote   bool             // within `...`
	plainWord   bool             // in a word of a simple command that is plain but for its markers
	name        bool             // in the name of a command
	leading     bool             // nothing is written before it in that name
	literal     *syntax.Redirect // the here-document with a quoted delimiter that it is in
	call        *call
}

// A call is what a simple command means for the words in it.
type call struct {
	name      *syntax.Word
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
		here.leading = here.leading && child == firstWritten(node.Parts)
	case *syntax.DblQuoted:
		here.leading = here.leading && child == firstWritten(node.Parts)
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
		here.evaluated = here.evaluated || child == node.Index || node.Naked
	case *syntax.ArrayElem:
		here.evaluated = here.evaluated || child == node.Index
	case *syntax.DeclClause:
		here.evaluated = here.evaluated || p.declaresEvaluated(node)
	case *syntax.BinaryTest:
		here.evaluated = here.evaluated || slices.Contains([]string{"-eq", "-ne", "-lt", "-le", "-gt", "-ge"}, node.Op.String())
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
			here.leading = here.name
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
	return place{node: child, evaluated: p.evaluated, backquote: p.backquote}
}

// firstWritten skips empty quotes.
func firstWritten(parts []syntax.WordPart) syntax.Node {
	for _, part := range parts {
		single, isSingle := part.(*syntax.SglQuoted)
		double, isDouble := part.(*syntax.DblQuoted)
		if isSingle && single.Value == "" || isDouble && len(double.Parts) == 0 {
			continue
		}
		return part
	}
	return nil
}

func (p *probe) newCall(args []*syntax.Word) *call {
	c := &call{evaluated: map[*syntax.Word]bool{}}
	words := make([]string, len(args))
	for i, arg := range args {
		words[i] = p.written(arg)
		if c.name == nil && words[i] != "exec" && words[i] != "command" && words[i] != "builtin" {
			c.name = arg
		}
	}
	if from := evaluatedFrom(words); from >= 0 {
		for _, arg := range args[from:] {
			c.evaluated[arg] = true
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
