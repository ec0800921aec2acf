package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/skills/skills/internal/program"
)

// An evaluation is a use of some of a command's words as code, not as data.
type evaluation struct {
	from, to int // words[from:to] are read as code
	skip     int // but for this many bytes, which are an option as in --command=ls
	options  int // words[options:from] are where a shell looks for its options

	input       bool // the command's input is read as code
	operands    bool // words[to] is the code's $0, and those after it its $1 and on
	interpreted bool // the code is not a shell's
	remote      bool // it runs on another machine
}

// code returns the text that is evaluated.
func (e evaluation) code(words []string) string {
	code := strings.Join(words[e.from:e.to], " ")
	return code[min(e.skip, len(code)):]
}

// maxEvaluations is how many shells are told apart in one command. All after them counts as code.
const maxEvaluations = 8

// evaluations finds where the words of a command reach eval, a shell, an interpreter or their like.
func evaluations(words []string) []evaluation {
	// Many programs run a command that follows them, so only those known not to are exempt.
	if len(words) == 0 || slices.Contains([]string{"echo", "printf", "grep", "egrep", "fgrep", "rg"}, words[0]) {
		return nil
	}
	var found []evaluation
	wrapped := IsWrapper(words[0])
	for i := 0; i < len(words); i++ {
		if len(found) >= maxEvaluations {
			return append(found, evaluation{from: i, to: len(words), options: i, input: true})
		}
		name := programName(words[i])
		p := program.Named(name)
		isCommand := i == 0 || wrapped
		switch {
		case isCommand && slices.Contains([]string{"eval", "trap", "let", "alias"}, name):
			return append(found, evaluation{from: i + 1, to: len(words), options: i + 1})
		case isCommand && (words[i] == "source" || words[i] == ".") && i+1 < len(words):
			found = append(found, scriptFile(words, i+1, i+1))
		case isCommand && name == "git":
			found = append(found, callEvaluations(p, program.GitCode(words[i+1:]), i+1)...)
		case p.Kind == program.PowerShell:
			return append(found, powerShellEvaluation(words, i+1))
		case p.Kind == program.Shell, name == "$BASH", name == "$SHELL":
			e := shellEvaluation(words, i+1)
			found = append(found, e)
			i = e.to - 1
		case p.Kind == program.Interpreter, isCommand && p.Kind != program.Other:
			call := p.Read(words[i+1:])
			// Further on, the bare name of an interpreter is more often data, as in "which node".
			call.Input = call.Input && (isCommand || slices.Contains(words[:i], "run") || slices.Contains(words[:i], "exec"))
			found = append(found, callEvaluations(p, call, i+1)...)
			i += call.Rest
		}
	}
	if programName(words[0]) == "xargs" {
		for i, e := range found {
			found[i].input = e.input || takesCodeFromXargs(e, words)
		}
	}
	return found
}

// callEvaluations returns those of a program whose arguments begin at the word with the index start.
func callEvaluations(p program.Program, call program.Call, start int) []evaluation {
	var found []evaluation
	add := func(code program.Code, input bool) {
		found = append(found, evaluation{
			from:        start + code.From,
			to:          start + code.To,
			skip:        code.Skip,
			options:     start + code.From,
			input:       input,
			interpreted: p.Kind == program.Interpreter,
			remote:      p.Kind == program.Remote,
		})
	}
	for _, code := range call.Code {
		add(code, false)
	}
	if call.Input {
		add(program.Code{From: call.Rest, To: call.Rest}, true)
	}
	return found
}

// takesCodeFromXargs reports that xargs puts its input into the code, as in xargs -I{} sh -c 'ls {}'.
func takesCodeFromXargs(e evaluation, words []string) bool {
	placeholder := "{}"
	for i, word := range words[:min(e.from, len(words)-1)] {
		if word == "-I" {
			placeholder = words[i+1]
		} else if attached, ok := strings.CutPrefix(word, "-I"); ok {
			placeholder = attached
		}
	}
	return e.operands && e.from == len(words) || strings.Contains(e.code(words), placeholder)
}

// evaluations also knows a program that the script has put in a variable, as in PY=python3; $PY -c x.
func (p *probe) evaluations(words []string) []evaluation {
	if len(words) == 0 || !strings.HasPrefix(words[0], "$") {
		return evaluations(words)
	}
	held := p.programs[strings.Trim(words[0], "${}[@]")]
	if held == nil {
		return evaluations(words)
	}
	found := evaluations(slices.Concat(held, words[1:]))
	written := func(index int) int { return max(index-len(held)+1, 1) }
	for i, e := range found {
		found[i].from = written(e.from)
		found[i].to = written(e.to)
		found[i].options = written(e.options)
	}
	return found
}

// findPrograms notes the variables whose value names eval, a shell or an interpreter.
func (p *probe) findPrograms(file *syntax.File) {
	p.programs = map[string][]string{}
	syntax.Walk(file, func(node syntax.Node) bool {
		assign, ok := node.(*syntax.Assign)
		if !ok || assign.Name == nil {
			return true
		}
		_, value, _ := strings.Cut(strings.ReplaceAll(p.source(assign), ":-", " "), "=")
		fields := strings.FieldsFunc(value, func(r rune) bool { return strings.ContainsRune(" \"'`(){}", r) })
		first := slices.IndexFunc(fields, func(field string) bool {
			kind := program.Named(field).Kind
			return field == "eval" || kind != program.Other && kind != program.Wrapper
		})
		if first < 0 {
			return true
		}
		end := first + 1
		for end < len(fields) && strings.HasPrefix(fields[end], "-") { // as in run="sh -c"
			end++
		}
		p.programs[assign.Name.Value] = fields[first:end]
		return true
	})
}

// programName returns the program that a word most likely names: bash for /bin/bash, ${X:-bash} and $(which bash).
func programName(word string) string {
	if inner, ok := strings.CutPrefix(word, "${"); ok && strings.HasSuffix(inner, "}") {
		name, fallback, _ := strings.Cut(strings.TrimSuffix(inner, "}"), ":")
		word = strings.Trim(fallback, `-="'`)
		if name == "SHELL" || name == "BASH" {
			return "$" + name
		}
	}
	inner := strings.Trim(word, "$()`")
	if word != inner && (strings.HasPrefix(inner, "which ") || strings.HasPrefix(inner, "command -v ")) {
		word = inner[strings.LastIndexByte(inner, ' ')+1:]
	}
	return strings.TrimSuffix(path.Base(word), ".exe")
}

// powerShellEvaluation reads the arguments of pwsh, which begin at words[start].
func powerShellEvaluation(words []string, start int) evaluation {
	e := evaluation{from: len(words), to: len(words), options: len(words)}
	if flag := slices.IndexFunc(words[start:], isPowerShellCommandFlag); flag >= 0 {
		e.options = start
		e.from = start + flag + 1
		e.input = slices.Equal(words[e.from:], []string{"-"})
		return e
	}
	e.input = !slices.ContainsFunc(words[start:], func(word string) bool { return strings.HasSuffix(word, ".ps1") })
	return e
}

// isPowerShellCommandFlag reports -Command, which may be shortened and in any case.
func isPowerShellCommandFlag(word string) bool {
	const longest = "-commandwithargs"
	word = strings.ToLower(word)
	return len(word) > 1 && strings.HasPrefix(longest, word) || word == "-cwa"
}

// shellEvaluation reads the arguments of a shell, which begin at words[start].
func shellEvaluation(words []string, start int) evaluation {
	var command, input bool
	computed := -1 // the first word that may turn out to be options, or else the script's file
	i := start
options:
	for ; i < len(words); i++ {
		switch word := words[i]; {
		case word == "--" || word == "-":
			i++
			break options
		case word == "--rcfile" || word == "--init-file":
			i++
		case strings.HasPrefix(word, "--"):
		case strings.HasPrefix(word, "-") || strings.HasPrefix(word, "+"):
			command = command || strings.Contains(word, "c")
			input = input || strings.Contains(word, "s")
			i += strings.Count(strings.ToLower(word), "o") // each takes the name of an option
		case !command && computed < 0 && strings.HasPrefix(word, "$") && !strings.Contains(word, "/"):
			computed = i
		default:
			break options
		}
	}
	i = min(i, len(words))
	switch {
	case command:
		return evaluation{from: i, to: min(i+1, len(words)), options: start, operands: true}
	case input || i == len(words):
		return evaluation{from: i, to: i, options: start, input: input || computed < 0}
	}
	return scriptFile(words, start, i)
}

// scriptFile is the evaluation of a shell that runs the file words[i].
func scriptFile(words []string, start, i int) evaluation {
	if strings.HasPrefix(words[i], "<(") {
		return evaluation{from: i, to: i + 1, options: start}
	}
	return evaluation{from: i + 1, to: i + 1, options: start, input: program.IsInput(words[i])}
}
