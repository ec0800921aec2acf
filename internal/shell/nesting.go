package shell

import (
	"bytes"
	"runtime"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// maxNesting bounds how deep brackets, substitutions and compound commands may go.
const maxNesting = 200

// A shallowReader feeds the parser, and fails once the parser has called itself too often. The
// parser has no limit of its own, and nothing short of parsing can tell how deep a text will take
// it. It reads a kilobyte at a time, so it cannot get far between two checks.
type shallowReader struct{ *bytes.Reader }

func (r shallowReader) Read(buffer []byte) (int, error) {
	const framesPerLevel = 50 // a parenthesis in arithmetic takes the most, about 35
	var beyond [1]uintptr
	midway := r.Len() > 0 && int64(r.Len()) < r.Size() // so a short text costs no look at the stack
	if midway && runtime.Callers(maxNesting*framesPerLevel, beyond[:]) > 0 {
		return 0, ErrTooDeep
	}
	return r.Reader.Read(buffer)
}

// nestsTooDeep measures a script that has been parsed.
func nestsTooDeep(file *syntax.File) bool {
	depths, tooDeep := []int{0}, false
	elses := map[syntax.Node]bool{} // the parser nests an elif within its if
	syntax.Walk(file, func(node syntax.Node) bool {
		if node == nil {
			depths = depths[:len(depths)-1]
			return true
		}
		depth := depths[len(depths)-1]
		if clause, ok := node.(*syntax.IfClause); ok {
			elses[clause.Else] = true
		}
		if nests(node) && !elses[node] {
			depth++
		}
		depths = append(depths, depth)
		tooDeep = tooDeep || depth > maxNesting
		return true
	})
	return tooDeep
}

func nests(node syntax.Node) bool {
	switch node := node.(type) {
	case *syntax.Subshell, *syntax.Block, *syntax.CmdSubst, *syntax.ProcSubst, *syntax.WhileClause, *syntax.ForClause,
		*syntax.IfClause, *syntax.CaseClause, *syntax.ArithmExp, *syntax.ArithmCmd, *syntax.ParenArithm, *syntax.ParenTest:
		return true
	case *syntax.ParamExp:
		return !node.Short
	}
	return false
}

// bracketsTooDeep measures a text that has not been parsed.
func bracketsTooDeep(text string) bool {
	depth := 0
	for _, r := range text {
		if strings.ContainsRune(")}", r) {
			depth = max(depth-1, 0)
		} else if strings.ContainsRune("({", r) {
			depth++
			if depth > maxNesting {
				return true
			}
		}
	}
	return false
}
