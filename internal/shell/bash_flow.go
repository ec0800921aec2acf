package shell

import (
	"regexp"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// This file follows values through variables, functions, pipes and here-documents to the places
// where they are run as code. It ignores the order of commands and the scope of variables, and so errs
// towards refusing.

// A closeness says how much of a value arrives somewhere.
type closeness uint8

const (
	derived  closeness = iota // a program has had it, and may have passed it on
	included                  // it is there as it is
	atStart                   // it is there, and nothing is written before it
)

// The points of a flow are variables by name, values by marker, numbered points, and these.
const (
	asCode        = "(code)"
	asInterpreted = "(interpreted)" // code that is not a shell's
	asArithmetic  = "(arithmetic)"
	asName        = "(name)" // of a command
	anyValue      = "(any)"
)

// These are the points of a scope, which is a function by name or a script by number.
func allOperands(scope string) string  { return "$@ " + scope }
func firstOperand(scope string) string { return "$1 " + scope }
func inputOf(scope string) string      { return "< " + scope }
func outputOf(scope string) string     { return "> " + scope }

// A flow holds, for each point, the points from which text reaches it.
type flow struct {
	*probe
	sources map[string][]link
	ends    map[syntax.Node][]link // where the text of a node goes, as the node above it has found
	points  int
	budget  parseBudget
}

type link struct {
	point string
	closeness
}

// checkFlow refuses a value that reaches, by way of others, a place where it could not stand itself.
func (p *probe) checkFlow(file *syntax.File) error {
	if len(p.slots) == 0 {
		return nil
	}
	f := flow{probe: p, sources: map[string][]link{}, ends: map[syntax.Node][]link{}}
	for _, name := range evaluatedVariables {
		f.link(name, asCode, included)
	}
	// Bash fills these from the words and the input of commands.
	for _, name := range []string{"_", "BASH_ARGV", "BASH_COMMAND", "BASH_REMATCH", "MAPFILE", "OPTARG", "REPLY"} {
		f.link(anyValue, name, derived)
	}
	for n := range p.slots {
		f.link(p.marker(n), anyValue, atStart)
	}
	f.read(file, f.newPoint(), f.newPoint())
	isArgument := func(v *Value) bool { return v.Argument && v.Text != "" }
	// What a program makes of a folder or an option is the author's own doing.
	reachesCode := func(end string, harmful func(*Value) bool) bool {
		return f.reaches(end, included, harmful) || f.reaches(end, derived, func(v *Value) bool { return v.Argument && harmful(v) })
	}
	switch {
	case f.reaches(asName, atStart, isArgument):
		return errCommandName
	case f.reaches(asArithmetic, included, (*Value).isSyntax), reachesCode(asCode, (*Value).isSyntax):
		return errEvaluated
	case reachesCode(asInterpreted, (*Value).isCode):
		return errInterpreted
	}
	return nil
}

func (f *flow) link(from, to string, how closeness) {
	if from != "" && to != "" {
		f.sources[to] = append(f.sources[to], link{from, how})
	}
}

// reaches reports whether a value for which is holds arrives at end, at least as closely as how.
func (f *flow) reaches(end string, how closeness, is func(*Value) bool) bool {
	seen := map[string]bool{end: true}
	for queue := []string{end}; len(queue) > 0; queue = queue[1:] {
		if f.valueIn(queue[0], is) {
			return true
		}
		for _, source := range f.sources[queue[0]] {
			if source.closeness >= how && !seen[source.point] {
				seen[source.point] = true
				queue = append(queue, source.point)
			}
		}
	}
	return false
}

func (f *flow) newPoint() string {
	f.points++
	return "#" + strconv.Itoa(f.points)
}

// send notes where the text of a node goes, for when the walk comes to it.
func (f *flow) send(node syntax.Node, to string, how closeness) {
	f.ends[node] = append(f.ends[node], link{to, how})
}

// A course says where things go at one node of a script.
type course struct {
	text       link   // its text, if anywhere
	scope      string // whose operands $1 and $@ are
	input      string // what its commands read
	pipe       string // the input of the next command in a pipeline, if there is one
	outerPipe  string // the same for the pipeline as a whole
	arithmetic bool   // a bare name is a variable
}

// read adds the links of a script.
func (f *flow) read(file *syntax.File, scope, input string) {
	stack := []course{{scope: scope, input: input}}
	f.walkPlaces(file, func(parent, here place) {
		c := f.descendCourse(stack[len(stack)-1], parent, here)
		f.readNode(here, &c)
		f.readText(markedText(parent.node, here.node), here, c)
		stack = append(stack, c)
	}, func() { stack = stack[:len(stack)-1] })
}

// descendCourse returns the course of a node, given that of its parent.
func (f *flow) descendCourse(c course, parent, here place) course {
	later := false // something may be written before it
	switch node := parent.node.(type) {
	case *syntax.CmdSubst, *syntax.ProcSubst:
		c.text.closeness = derived
		c.arithmetic = false
	case *syntax.Word:
		later = !isLeading(here.node, node.Parts)
	case *syntax.DblQuoted:
		later = !isLeading(here.node, node.Parts)
	case *syntax.ArrayExpr:
		later = len(node.Elems) == 0 || here.node != node.Elems[0]
	case *syntax.ArithmExp:
		c.text = link{} // only a number comes out
	case *syntax.FuncDecl:
		c = course{text: link{outputOf(node.Name.Value), derived}, scope: node.Name.Value, input: inputOf(node.Name.Value)}
	case *syntax.BinaryCmd:
		if isPipe(node) && here.node == node.Y {
			c.input, c.pipe = c.pipe, c.outerPipe
		}
	}
	if later {
		c.text.closeness = min(c.text.closeness, included)
	}
	_, isCall := parent.node.(*syntax.CallExpr)
	startsArithmetic := here.evaluated && !parent.evaluated || here.compared && !parent.compared
	if !isCall && startsArithmetic {
		c.arithmetic = true
		f.send(here.node, asArithmetic, included)
	}
	if ends := f.ends[here.node]; len(ends) > 0 {
		point := f.newPoint()
		for _, end := range append(ends, c.text) {
			f.link(point, end.point, end.closeness)
		}
		c.text = link{point, atStart}
	}
	return c
}

func isPipe(node *syntax.BinaryCmd) bool { return node.Op == syntax.Pipe || node.Op == syntax.PipeAll }

var identifier = regexp.MustCompile(`\b[A-Za-z_]\w*`)

// readText follows the values in a stretch of text, and the variables that it names in arithmetic.
func (f *flow) readText(text string, here place, c course) {
	if here.quoting == comment {
		return
	}
	for i, n := range f.slotsIn(text) {
		f.arrive(f.marker(n), i == 0 && strings.HasPrefix(text, f.mark), here, c)
	}
	if c.arithmetic {
		for _, name := range identifier.FindAllString(text, -1) {
			f.link(name, asArithmetic, included)
		}
	}
}

// arrive links a value or a variable to where the text of its node goes.
func (f *flow) arrive(point string, first bool, here place, c course) {
	if !first {
		c.text.closeness = min(c.text.closeness, included)
	} else if here.leading {
		f.link(point, asName, atStart)
	}
	f.link(point, c.text.point, c.text.closeness)
}
