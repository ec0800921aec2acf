package shell

import (
	"slices"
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
			if prefix, computed := p.knownPrefix(node.Args); computed {
				script.Computed = append(script.Computed, prefix)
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
		script.readsIndexes = script.readsIndexes || p.evaluatesVariables(node) || namesIndexedVariable(words)
		script.Opaque = script.Opaque || script.readsIndexes || p.isOpaque(node)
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

// knownPrefix returns a command up to its first expansion, glob or braces, if it has one.
func (p *probe) knownPrefix(args []*syntax.Word) (prefix string, computed bool) {
	isFixed := func(part syntax.WordPart) bool {
		switch part := part.(type) {
		case *syntax.Lit:
			return part.Value == "[" || part.Value == "{}" || !strings.ContainsAny(part.Value, "*?[{")
		case *syntax.DblQuoted:
			return len(part.Parts) == 0 || (&syntax.Word{Parts: part.Parts}).Lit() != ""
		}
		_, quoted := part.(*syntax.SglQuoted)
		return quoted
	}
	for i, arg := range args {
		if !slices.ContainsFunc(arg.Parts, func(part syntax.WordPart) bool { return !isFixed(part) }) {
			continue
		}
		word := p.written(arg)
		if end := strings.IndexAny(word, "$`*?[{<>@+!"); end >= 0 {
			word = word[:end]
		}
		return strings.Join(append(p.words(args[:i]), word), " "), true
	}
	return "", false
}

// evaluatesVariables reports a construct in which bash evaluates what a variable holds.
func (p *probe) evaluatesVariables(node syntax.Node) bool {
	isNumber := func(operand syntax.TestExpr) bool {
		word, ok := operand.(*syntax.Word)
		return ok && p.isNumeric(word)
	}
	switch node := node.(type) {
	case *syntax.LetClause, *syntax.CStyleLoop:
		return true
	case *syntax.ArithmExp:
		return !p.isNumeric(node.X)
	case *syntax.ArithmCmd:
		return !p.isNumeric(node.X)
	case *syntax.BinaryTest:
		return comparesNumbers(node) && (!isNumber(node.X) || !isNumber(node.Y))
	case *syntax.UnaryTest:
		return node.Op == syntax.TsVarSet
	case *syntax.DeclClause:
		return p.declaresEvaluated(node)
	case *syntax.Assign:
		return !p.isNumeric(node.Index)
	case *syntax.ParamExp:
		return node.Excl || !p.isNumeric(node.Index) || node.Slice != nil && (!p.isNumeric(node.Slice.Offset) || !p.isNumeric(node.Slice.Length))
	}
	return false
}

func comparesNumbers(test *syntax.BinaryTest) bool {
	return slices.Contains([]string{"-eq", "-ne", "-lt", "-le", "-gt", "-ge"}, test.Op.String())
}

// namesIndexedVariable reports a builtin that is given a variable's name with an index, or one that is computed.
func namesIndexedVariable(words []string) bool {
	for len(words) > 1 && (words[0] == "builtin" || words[0] == "command") {
		words = words[1:]
	}
	for i := 1; i < len(words); i++ {
		isName := false
		switch words[0] {
		case "test", "[":
			isName = words[i-1] == "-v"
		case "printf":
			isName = i <= 2 && strings.HasPrefix(words[1], "-v")
		case "read", "unset", "mapfile", "readarray", "getopts":
			isName = true
		case "wait":
			isName = words[i-1] == "-p"
		}
		if isName && strings.ContainsAny(words[i], "$`") {
			return true
		}
	}
	return false
}

// isOpaque reports a construct that touches a file, changes what later commands mean, or hides a
// command from the parser.
func (p *probe) isOpaque(node syntax.Node) bool {
	switch node := node.(type) {
	case *syntax.Assign, *syntax.FuncDecl, *syntax.CoprocClause:
		return true
	case *syntax.WordIter:
		return node.Name.Value != strings.ToLower(node.Name.Value) // PATH and its like
	case *syntax.Redirect:
		return p.touchesFile(node)
	case *syntax.SglQuoted:
		return node.Dollar && strings.Contains(strings.NewReplacer(`\n`, "", `\t`, "").Replace(node.Value), `\`)
	case *syntax.ExtGlob:
		return strings.ContainsAny(node.Pattern.Value, "$`") // the parser does not look inside
	case *syntax.ParamExp:
		return node.Exp != nil && p.isOpaqueExpansion(node.Exp)
	}
	return false
}

func (p *probe) isOpaqueExpansion(exp *syntax.Expansion) bool {
	if exp.Op == syntax.AssignUnset || exp.Op == syntax.AssignUnsetOrNull || exp.Op == syntax.OtherParamOps {
		return true
	}
	// Within double quotes, bash expands what the parser takes as single-quoted here.
	return exp.Word != nil && strings.Contains(p.source(exp.Word), "'") && strings.ContainsAny(p.source(exp.Word), "$`")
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
