package flow

import (
	"slices"
	"strings"

	"github.com/skills/skills/internal/program"
)

// isShell also takes what reads shell code into this shell, and a name that is only known when it runs, such as $SHELL.
func isShell(word string) bool {
	standIns := []string{"source", ".", "${shell}", "${bash}", "${0}", unknownText}
	return program.Named(word).Kind == program.Shell || slices.Contains(standIns, programName(word))
}

func (r *run) shell(name string, args []value, stdin value) value {
	if hasOption(args, "s") && name != unknownText {
		return r.evaluate(name, stdin, value{})
	}
	if code, ok := optionValue(args, "c"); ok {
		return r.evaluate(name, code, stdin)
	}
	for i, arg := range args {
		if arg.text == "-" || arg.text == "/dev/stdin" || arg.text == "/dev/fd/0" {
			break
		}
		// A bare word is the value of an option or, in a sentence, no part of the command.
		_, isKnown := r.files[arg.text]
		isPath := !strings.HasPrefix(arg.text, "-") && strings.ContainsAny(arg.text, "./$")
		if !isKnown && !isPath && len(arg.files) == 0 {
			continue
		}
		if name == unknownText { // it may as well be a program that only reads the file
			r.pass(args)
			r.execute(name, r.contents(arg))
			return value{}
		}
		return r.evaluate(name, r.scriptFile(args[i:]).from(arg.text), stdin)
	}
	r.pass(args)
	return r.evaluate(name, stdin, value{})
}

// scriptFile returns the contents of the file that a shell or an interpreter runs. The other words are for that file.
func (r *run) scriptFile(words []value) value {
	file := words[0]
	if strings.HasPrefix(file.text, "https://") { // deno and uv fetch it
		return value{downloaded: true}
	}
	r.runFiles(file.text)
	r.runFiles(file.files...)
	r.pass(words[1:])
	return r.contents(file)
}

// wrapper looks through a program that runs another.
func (r *run) wrapper(name string, args []value, stdin value) (out value) {
	p := program.Named(name)
	if p.Elevates {
		r.note(ChangesSystem, "runs "+name)
	}
	call := p.Read(texts(args))
	for _, code := range call.Code {
		out = out.with(r.evaluate(name, codeIn(args, code), stdin))
	}
	if call.Input {
		return r.evaluate(name, stdin, value{})
	}
	command := slices.Clone(args[call.Rest:])
	switch {
	case len(command) == 0 && name == "env" && len(call.Code) == 0:
		return environment()
	case len(command) > 0 && name == "xargs":
		if i := slices.Index(texts(command), "{}"); i > 0 {
			command[i] = stdin
		} else {
			command = append(command, stdin)
		}
	}
	defer r.descend(r.inner)()
	return r.call(command, stdin).with(out)
}

func codeIn(args []value, code program.Code) value {
	return value{text: code.Text(texts(args))}.with(joined(args[code.From:code.To]))
}

func (r *run) interpreter(name string, args []value, stdin value) (out value) {
	call := program.Named(name).Read(texts(args))
	runCode := func(code, input value) {
		out = out.with(r.foreign(code.text, LanguageOf(name), input))
	}
	for _, stretch := range call.Code {
		code := codeIn(args, stretch)
		if !strings.HasSuffix(name, "awk") { // whose programs are often built around a number
			r.execute(name, code)
		}
		runCode(code, stdin)
	}
	switch rest := args[call.Rest:]; {
	case call.Input:
		r.execute(name, stdin)
		r.runFiles(stdin.files...)
		runCode(stdin, value{})
	case call.Script && program.Named(rest[0].text).Kind != program.Other: // as in uv run python
		defer r.descend(r.inner)()
		return r.call(rest, stdin)
	case call.Script:
		code := r.scriptFile(rest)
		r.execute(name, code)
		runCode(code, stdin)
	default:
		r.pass(rest)
		if module, ok := optionValue(args, "m"); ok {
			r.Passed = append(r.Passed, strings.ReplaceAll(module.text, ".", "/"))
		}
	}
	return out
}

func (r *run) powerShell(name string, args []value, stdin value) value {
	if hasWord(args, "-e", "-ec", "-enc", "-encodedcommand") {
		r.note(RunsDecoded, name)
		return value{}
	}
	command := slices.IndexFunc(args, func(arg value) bool { return hasWord([]value{arg}, "-c", "-command") })
	file := slices.IndexFunc(args, func(arg value) bool { return strings.ContainsAny(arg.text, "./$ ") })
	code := stdin
	switch {
	case command >= 0 && !hasWord(args, "-"):
		code = joined(args[command+1:])
	case file >= 0:
		code = r.scriptFile(args[file:])
		code.text += "\n" + args[file].text // without -File, it may be a command
	}
	r.execute(name, code)
	return r.foreign(code.text, PowerShell, stdin)
}

// RunsAnything reports whether a command pattern such as "python3 *" leaves the code to run open.
func RunsAnything(pattern string) bool {
	start, open := strings.CutSuffix(pattern, "*")
	words := strings.Fields(strings.TrimSuffix(start, ":"))
	narrows := func(word string) bool { return word != "-c" && word != "-e" && word != "run" }
	if !open || len(words) == 0 || slices.ContainsFunc(words[1:], narrows) {
		return false
	}
	name := programName(words[0])
	return isShell(name) || program.Named(name).Kind != program.Other || name == "eval" || runsPackage(name, nil)
}
