package shell

import (
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// analyzeBash finds the simple commands of a script, and whatever else a pattern cannot vouch for.
func analyzeBash(p *probe, file *syntax.File) Script {
	var script Script
	lastEnd := uint(0)
	syntax.Walk(file, func(node syntax.Node) bool {
		var words []string
		switch node := node.(type) {
		case *syntax.CallExpr:
			words = p.words(node.Args)
			if from := evaluatedFrom(words); from >= 0 {
				script.addUnparsed(strings.Join(words[from:], " "))
			}
		case *syntax.DeclClause, *syntax.TestClause:
			words = strings.Fields(p.elide(p.source(node)))
		}
		if len(words) > 0 {
			script.addPart(words)
			// A command within a substitution starts before the one around it has ended.
			if node.Pos().Offset() >= lastEnd {
				lastEnd, script.ExitOneIsAnswer = node.End().Offset(), exitOneIsAnswer(words)
			}
		}
		script.Opaque = script.Opaque || p.isOpaque(node)
		return true
	})
	return script
}

func (p *probe) words(args []*syntax.Word) []string {
	var words []string
	for _, arg := range args {
		// A placeholder that stands alone gives as many words as it has, which may be none.
		if slots := p.slotsIn(arg.Lit()); len(slots) == 1 && len(arg.Lit()) == p.slots[slots[0]].end-p.slots[slots[0]].start {
			words = append(words, p.slots[slots[0]].value.Words...)
		} else {
			words = append(words, p.unquoted(arg.Parts, false, p.reveal))
		}
	}
	return words
}

// isOpaque reports a construct that writes a file, changes what later commands mean, or makes
// bash evaluate the contents of a variable.
func (p *probe) isOpaque(node syntax.Node) bool {
	switch node := node.(type) {
	case *syntax.Assign, *syntax.FuncDecl, *syntax.CoprocClause, *syntax.LetClause, *syntax.CStyleLoop:
		return true
	case *syntax.WordIter:
		return node.Name.Value != strings.ToLower(node.Name.Value) // PATH and its like
	case *syntax.Redirect:
		return p.touchesFile(node)
	case *syntax.SglQuoted:
		return node.Dollar && strings.Contains(strings.NewReplacer(`\n`, "", `\t`, "").Replace(node.Value), `\`)
	case *syntax.ExtGlob:
		return strings.ContainsAny(node.Pattern.Value, "$`") // the parser does not look inside
	case *syntax.ArithmExp:
		return !p.isNumeric(node.X)
	case *syntax.ArithmCmd:
		return !p.isNumeric(node.X)
	case *syntax.ParamExp:
		return p.isOpaqueExpansion(node)
	}
	return false
}

func (p *probe) isOpaqueExpansion(node *syntax.ParamExp) bool {
	if exp := node.Exp; exp != nil {
		if exp.Op == syntax.AssignUnset || exp.Op == syntax.AssignUnsetOrNull || exp.Op == syntax.OtherParamOps {
			return true
		}
		// Within double quotes, bash expands what the parser takes as single-quoted here.
		if exp.Word != nil && strings.Contains(p.source(exp.Word), "'") && strings.ContainsAny(p.source(exp.Word), "$`") {
			return true
		}
	}
	return node.Excl || !p.isNumeric(node.Index) ||
		node.Slice != nil && (!p.isNumeric(node.Slice.Offset) || !p.isNumeric(node.Slice.Length))
}

func (p *probe) touchesFile(redirect *syntax.Redirect) bool {
	if redirect.N != nil && strings.HasPrefix(redirect.N.Value, "{") {
		return true
	}
	target := p.written(redirect.Word)
	switch redirect.Op {
	case syntax.Hdoc, syntax.DashHdoc, syntax.WordHdoc:
		return false
	case syntax.DplIn, syntax.DplOut:
		if strings.Trim(target, "0123456789-") == "" {
			return false
		}
	}
	return target != "/dev/null"
}

// isNumeric reports arithmetic on numbers alone.
func (p *probe) isNumeric(expr syntax.ArithmExpr) bool {
	switch expr := expr.(type) {
	case nil:
		return true
	case *syntax.Word:
		text := p.reveal(expr.Lit(), true)
		_, err := strconv.Atoi(text)
		return err == nil || text == "@" || text == "*"
	case *syntax.BinaryArithm:
		return p.isNumeric(expr.X) && p.isNumeric(expr.Y)
	case *syntax.UnaryArithm:
		return p.isNumeric(expr.X)
	case *syntax.ParenArithm:
		return p.isNumeric(expr.X)
	}
	return false
}
