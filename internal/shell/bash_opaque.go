package shell

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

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
		return declaresEvaluated(node)
	case *syntax.Assign:
		return !p.isNumeric(node.Index)
	case *syntax.ArrayElem:
		return !p.isNumeric(node.Index)
	case *syntax.ParamExp:
		slicesByVariable := node.Slice != nil && (!p.isNumeric(node.Slice.Offset) || !p.isNumeric(node.Slice.Length))
		return node.Excl || !p.isNumeric(node.Index) || slicesByVariable
	}
	return false
}

func comparesNumbers(test *syntax.BinaryTest) bool {
	return slices.Contains([]string{"-eq", "-ne", "-lt", "-le", "-gt", "-ge"}, test.Op.String())
}

// variablesNamed returns the words that a builtin takes as the names of variables. Some may be options.
func variablesNamed(words []string) []string {
	for len(words) > 1 && (words[0] == "builtin" || words[0] == "command") {
		words = words[1:]
	}
	var names []string
	for i := 1; i < len(words); i++ {
		isName := false
		switch words[0] {
		case "test", "[":
			isName = words[i-1] == "-v"
		case "printf":
			isName = i == 1 && strings.HasPrefix(words[1], "-v") || i == 2 && words[1] == "-v"
		case "read", "unset", "mapfile", "readarray", "getopts":
			isName = true
		case "wait":
			isName = words[i-1] == "-p"
		}
		if isName {
			names = append(names, strings.TrimPrefix(words[i], "-v"))
		}
	}
	return names
}

// evaluatedVariables are those whose value bash evaluates by itself, as arithmetic or as a prompt.
var evaluatedVariables = []string{"BASHPID", "BASH_ENV", "BASH_SUBSHELL", "ENV", "HISTCMD", "LINENO", "MAILCHECK", "OPTIND",
	"PROMPT_COMMAND", "PS0", "PS1", "PS2", "PS4", "RANDOM", "SECONDS", "SRANDOM"}

// isEvaluatedName reports the name of a variable that is computed, has an index, or is one of bash's own.
func isEvaluatedName(name string) bool {
	return strings.ContainsAny(name, "$`[") || slices.Contains(evaluatedVariables, name)
}

const (
	assigns = "it assigns a variable"
	hides   = "it has quoting or an expansion that may hide a command"
)

// opacity says how a construct changes what later commands mean, or hides a command from the
// parser. It is empty for any other.
func (p *probe) opacity(node syntax.Node) string {
	when := func(holds bool, cause string) string {
		if holds {
			return cause
		}
		return ""
	}
	switch node := node.(type) {
	case *syntax.DeclClause:
		return when(len(node.Args) > 0, assigns)
	case *syntax.CallExpr:
		return when(slices.ContainsFunc(node.Assigns, func(a *syntax.Assign) bool {
			return a.Append || a.Array != nil || a.Index != nil
		}), assigns)
	case *syntax.FuncDecl:
		return "it defines a function"
	case *syntax.CoprocClause:
		return "it starts a coprocess"
	case *syntax.WordIter:
		return when(node.Name.Value != strings.ToLower(node.Name.Value), assigns) // PATH and its like
	case *syntax.Redirect:
		return when(node.N != nil && strings.HasPrefix(node.N.Value, "{"), assigns)
	case *syntax.SglQuoted:
		return when(hasUnknownEscape(node), hides)
	case *syntax.ExtGlob:
		return when(strings.ContainsAny(node.Pattern.Value, "$`"), hides) // the parser does not look inside
	case *syntax.ParamExp:
		return when(node.Exp != nil && p.isOpaqueExpansion(node.Exp), hides)
	}
	return ""
}

func (p *probe) isOpaqueExpansion(exp *syntax.Expansion) bool {
	if exp.Op == syntax.AssignUnset || exp.Op == syntax.AssignUnsetOrNull || exp.Op == syntax.OtherParamOps {
		return true
	}
	// Within double quotes, bash expands what the parser takes as single-quoted here.
	return exp.Word != nil && strings.Contains(p.source(exp.Word), "'") && strings.ContainsAny(p.source(exp.Word), "$`")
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
