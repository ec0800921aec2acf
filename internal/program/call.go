package program

import (
	"slices"
	"strings"
)

// A Call is what the arguments of a wrapper, an interpreter or ssh make it run. Its numbers are
// indexes into those arguments.
type Call struct {
	// Rest is where a wrapper's command begins, or where an interpreter's script and the words for it do.
	// It is the number of arguments if there are none.
	Rest int
	// Code holds the stretches of arguments that are code. For a wrapper that is a line of shell.
	Code []Code
	// Input says that what the program reads on its standard input is code.
	Input bool
	// Script says that the argument at Rest is a file of code.
	Script bool
}

// A Code is args[From:To], less the first Skip bytes, which are an option as in --eval=1.
type Code struct{ From, To, Skip int }

// Text returns the code that stands in args.
func (c Code) Text(args []string) string { return strings.Join(args[c.From:c.To], " ")[c.Skip:] }

// Read finds what a wrapper, an interpreter or ssh runs, given the words after its name.
func (p Program) Read(args []string) Call {
	r := reader{Program: p, args: args}
	if p.Kind == Interpreter {
		r.readInterpreter()
	} else {
		r.readWrapper()
	}
	return r.Call
}

// A reader goes through arguments. Rest is the next that it has not read.
type reader struct {
	Program
	Call
	args      []string
	hasModule bool
}

func (r *reader) more() bool { return r.Rest < len(r.args) }

func (r *reader) readWrapper() {
	for operands := r.operands; r.more(); {
		word := r.args[r.Rest]
		if strings.HasPrefix(word, "-") {
			r.readOption()
			continue
		}
		if !isAssignment(word) {
			if operands == 0 {
				break
			}
			operands--
		}
		r.Rest++
	}
	if r.joins && r.more() {
		r.Code = append(r.Code, Code{From: r.Rest, To: len(r.args)})
		r.Rest = len(r.args)
	}
	r.Input = r.interactive && !r.more() && len(r.Code) == 0
}

func isAssignment(word string) bool {
	name, _, found := strings.Cut(word, "=")
	return found && !strings.ContainsAny(name, " /")
}

func (r *reader) readInterpreter() {
	for r.more() && !r.hasModule {
		word := r.args[r.Rest]
		switch {
		case len(word) > 1 && word[0] == '-':
			r.readOption()
			continue
		case r.Rest == 0 && word == "run" && !r.codeFirst: // as in deno run
			r.Rest++
			continue
		case r.Rest == 0 && lists(r.code, word): // as in deno eval
			r.codeFirst = true
			r.Rest++
			continue
		case r.mayBeValue(word):
			r.Rest++
			continue
		}
		break
	}
	switch {
	case r.hasModule || len(r.Code) > 0:
	case r.more() && (r.codeFirst || strings.HasPrefix(r.args[r.Rest], "<(")):
		r.Code = append(r.Code, Code{From: r.Rest, To: r.Rest + 1})
		r.Rest++
	case !r.more() || r.args[r.Rest] == "-" || IsInput(r.args[r.Rest]):
		r.Input = !r.codeFirst
	default:
		r.Script = true
	}
}

// mayBeValue reports a bare word after a long option that the table lacks, as in --input-type module.
func (r *reader) mayBeValue(word string) bool {
	if r.Rest == 0 || r.codeFirst || strings.Trim(word, "abcdefghijklmnopqrstuvwxyz0123456789") != "" {
		return false
	}
	if Named(word).Kind != Other { // as in uv run --frozen python
		return false
	}
	before := r.args[r.Rest-1]
	return len(before) > 2 && strings.HasPrefix(before, "--") && !strings.Contains(before, "=")
}

// readOption reads a long option or a run of short ones, with the value if there is one.
func (r *reader) readOption() {
	word := r.args[r.Rest]
	r.Rest++
	if strings.HasPrefix(word, "--") {
		name, _, attached := strings.Cut(word, "=")
		if attached {
			r.readValue(name, len(name)+1)
		} else {
			r.readValue(name, 0)
		}
		return
	}
	for i := 1; i < len(word); i++ {
		name, skip := "-"+word[i:i+1], i+1
		if skip == len(word) {
			skip = 0
		} else if lists(r.code, name) && lists(r.code, "-"+word[skip:]) { // as in node -pe
			continue
		}
		if lists(r.attached, name) || r.readValue(name, skip) {
			return
		}
	}
}

// readValue reports whether an option takes a value. That begins skip bytes into the option's own
// word or, if skip is 0, it is the next word.
func (r *reader) readValue(option string, skip int) bool {
	isCode := lists(r.code, option)
	r.hasModule = r.hasModule || option == r.module
	if !isCode && !lists(r.valued, option) && option != r.module {
		return false
	}
	if skip == 0 {
		if !r.more() || isCode && lists(r.code, r.args[r.Rest]) { // as in node -p -e
			return true
		}
		r.Rest++
	}
	if isCode {
		r.Code = append(r.Code, Code{From: r.Rest - 1, To: r.Rest, Skip: skip})
	}
	return true
}

func lists(options, option string) bool { return slices.Contains(strings.Fields(options), option) }

// IsInput reports a file name that stands for a program's input, or for another open descriptor.
func IsInput(name string) bool {
	return name == "/dev/stdin" || strings.HasPrefix(name, "/dev/fd/") || strings.HasPrefix(name, "/proc/self/fd/")
}

// GitVerb returns the index of git's verb among its arguments, past options such as -C dir.
// It is the number of arguments if there is no verb.
func GitVerb(args []string) int {
	const valued = "-C -c --attr-source --config-env --git-dir --namespace --super-prefix --work-tree"
	i := 0
	for i < len(args) && strings.HasPrefix(args[i], "-") {
		if lists(valued, args[i]) {
			i++
		}
		i++
	}
	return min(i, len(args))
}

// GitCode returns the lines of shell that git runs for submodule foreach, bisect run and rebase --exec.
func GitCode(args []string) Call {
	r := reader{args: args}
	verb := GitVerb(args)
	r.Rest = verb + 1
	switch {
	case verb == len(args):
	case args[verb] == "submodule", args[verb] == "bisect":
		at := slices.IndexFunc(args[verb:], func(word string) bool { return word == "foreach" || word == "run" })
		if at >= 0 {
			r.Program = Program{joins: true}
			r.Rest = verb + at + 1
			r.readWrapper()
		}
	case args[verb] == "rebase":
		r.Program = Program{code: "-x --exec", valued: "-C -X -s", operands: len(args)}
		r.readWrapper()
	}
	return Call{Code: r.Code, Rest: len(args)}
}

// StartsCommand reports the option after which find or fd has the command that it runs on each file.
func StartsCommand(name, option string) bool {
	if name == "fd" || name == "fdfind" {
		return slices.Contains([]string{"-x", "-X", "--exec", "--exec-batch"}, option)
	}
	return slices.Contains([]string{"-exec", "-execdir", "-ok", "-okdir"}, option)
}
