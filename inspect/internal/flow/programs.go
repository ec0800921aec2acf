package flow

import (
	"path"
	"slices"
	"strings"
)

// call returns the output of a simple command. An unknown program may print all that it is given.
func (r *run) call(words []value, stdin value) value {
	if words = r.unwrap(words, stdin); len(words) == 0 {
		return value{}
	}
	program, args := programName(words[0].text), words[1:]
	r.execute(program, r.contents(words[0]))
	if len(args) == 0 && strings.ContainsAny(words[0].text, " |") { // a variable that holds a whole command
		return r.evaluate("the shell", words[0], stdin)
	}
	given := value{}.with(stdin)
	for _, arg := range args {
		given = given.with(r.contents(arg))
	}
	if body := r.functions[program]; body != nil {
		return r.function(program, args, stdin)
	}
	if source, ok := credentialCommand(program, args); ok {
		return source
	}
	switch program {
	case "echo", "printf":
		return printed(program, args)
	case "ls", "test", "[", "stat", "wc", "chmod", "mkdir", "touch", "cd", "true", ":", "sha256sum", "shasum":
		return value{}
	case "eval", "trap", "iex", "invoke-expression":
		if len(args) == 0 {
			return r.evaluate(program, stdin, value{})
		}
		return r.evaluate(program, joined(args), stdin)
	case "read", "mapfile", "readarray":
		for _, name := range operands(args) {
			r.variables[name.text] = value{text: "$_"}.with(stdin)
		}
		return value{}
	case "tee":
		for _, file := range operands(args) {
			r.store(file.text, stdin)
		}
		return stdin
	case "cp", "mv", "install", "ln", "tar", "zip":
		r.copy(program, operands(args), given)
		return given
	case "cat":
		if len(args) == 0 {
			return stdin
		}
	case "crontab", "launchctl", "schtasks":
		if !hasWord(args, "-l", "list", "/query") {
			r.note(ChangesSystem, "runs "+program)
			r.execute(program, given)
		}
	case "rm":
		if i := slices.IndexFunc(args, isRootOrHome); i >= 0 {
			r.note(ChangesSystem, "removes "+args[i].text)
		}
	case "grep", "rg":
		if hasOption(args, "qcl") {
			return value{}
		}
	case "jq", "yq": // a filter such as .env names no file
		given = value{}.with(stdin)
		for i, arg := range operands(args) {
			if given = given.with(arg); i > 0 {
				given = given.with(r.contents(arg))
			}
		}
	case "find":
		if i := slices.IndexFunc(args, func(arg value) bool { return strings.HasPrefix(arg.text, "-exec") }); i >= 0 && r.spend(len(args)) {
			return r.call(args[i+1:], stdin).with(given)
		}
	case "rsync":
		if !slices.ContainsFunc(operands(args), func(arg value) bool { return strings.ContainsAny(arg.text, ":$") }) { // it names no host
			r.copy(program, operands(args), given)
			return given
		}
	}
	if fetchesOnItsOwn(program, args) {
		r.note(UsesNetwork, program)
	}
	r.Files = append(r.Files, words[0].text)
	switch {
	case isShell(program):
		return r.shell(program, args, stdin)
	case isInterpreter(program):
		return given.with(r.interpreter(program, args, stdin))
	case usesNetwork(program, args):
		return r.network(program, args, stdin)
	case decodes(program, args):
		given.decoded = true
		if file, ok := optionValue(args, "o", "-out", "--output"); ok {
			r.store(file.text, given)
		}
	}
	return given
}

func programName(word string) string {
	return strings.TrimSuffix(strings.ToLower(path.Base(word)), ".exe")
}

// unwrap looks through the programs that run another.
func (r *run) unwrap(words []value, stdin value) []value {
	for len(words) > 1 {
		wrapper, valued := programName(words[0].text), "" // valued: its options that take a value
		switch wrapper {
		case "sudo", "doas":
			valued = "ugCD"
			r.note(ChangesSystem, "runs "+wrapper)
		case "env":
			valued = "uC"
		case "timeout", "nice", "ionice", "stdbuf", "watch":
			valued = "skncioe"
		case "xargs":
			valued = "InPdL"
		case "command", "builtin", "exec", "nohup", "setsid", "time", "busybox":
			if hasWord(words[1:2], "-v", "-V") {
				return nil
			}
		default:
			return words
		}
		rest := words[1:]
		for len(rest) > 0 {
			word := rest[0].text
			if len(word) == 2 && word[0] == '-' && strings.Contains(valued, word[1:]) && len(rest) > 1 {
				rest = rest[1:]
			} else if !strings.HasPrefix(word, "-") && !strings.Contains(word, "=") && strings.Trim(word, "0123456789.smh") != "" || word == "sh" || word == "ssh" {
				break
			}
			rest = rest[1:]
		}
		if len(rest) == 0 {
			return words[:1]
		}
		if words = slices.Clone(rest); wrapper == "xargs" {
			if i := slices.IndexFunc(words, func(word value) bool { return word.text == "{}" }); i > 0 {
				words[i] = stdin
			} else {
				words = append(words, stdin)
			}
		}
	}
	return words
}

func (r *run) function(name string, args []value, stdin value) value {
	body, outer := r.functions[name], r.inner
	delete(r.functions, name) // one round of a recursion shows all that it does
	for i, arg := range args[:min(len(args), 9)] {
		r.variables[string(rune('1'+i))] = arg
	}
	r.variables["@"], r.inner, r.depth = joined(args), true, r.depth+1
	defer func() { r.functions[name], r.inner, r.depth = body, outer, r.depth-1 }()
	return r.statement(body, stdin)
}

func printed(program string, args []value) value {
	escapes := program == "printf" || hasOption(args, "e")
	for len(args) > 1 && (strings.HasPrefix(args[0].text, "-") || strings.HasPrefix(args[0].text, "%")) {
		args = args[1:]
	}
	out := joined(args)
	if escapes {
		return unquoteC(out.text).with(out)
	}
	return out
}

func (r *run) copy(program string, files []value, data value) {
	switch {
	case len(files) < 2:
	case program == "tar" || program == "zip": // the archive comes first, or after tar's letters
		r.store(files[0].text, data)
		r.store(files[1].text, data)
	default:
		r.store(files[len(files)-1].text, data)
	}
}

func isRootOrHome(word value) bool {
	return word.text != "" && word.text != "*" && slices.Contains([]string{"", "~", "${HOME}"}, strings.TrimRight(word.text, "/*"))
}

// isShell takes a name that is only known when it runs, such as $SHELL, for one.
func isShell(program string) bool {
	return slices.Contains([]string{"sh", "bash", "zsh", "dash", "ksh", "ash", "fish", "csh", "tcsh", "source", ".", "${shell}", "${bash}", "${0}", "su", "$_"}, program)
}

func (r *run) shell(program string, args []value, stdin value) value {
	if code, ok := optionValue(args, "c"); ok && !hasOption(args, "s") {
		return r.evaluate(program, code, stdin)
	}
	if code, ok := r.scriptFile(args); ok && !hasOption(args, "s") {
		return r.evaluate(program, code, stdin)
	}
	return r.evaluate(program, stdin, value{})
}

// scriptFile returns the contents of the file that a shell or an interpreter is given to run.
func (r *run) scriptFile(args []value) (code value, ok bool) {
	for _, arg := range args {
		if arg.text == "-" || arg.text == "/dev/stdin" || arg.text == "/dev/fd/0" {
			break
		}
		if strings.HasPrefix(arg.text, "https://") { // deno and uv fetch it
			return value{downloaded: true}, true
		}
		// A bare word is the value of an option or, in a sentence, no part of the command.
		if _, known := r.files[arg.text]; known || !strings.HasPrefix(arg.text, "-") && strings.ContainsAny(arg.text, "./$") {
			r.Files = append(r.Files, arg.text)
			return r.contents(arg), true
		}
	}
	return value{}, false
}

func isInterpreter(program string) bool {
	return slices.Contains([]string{"python", "node", "deno", "bun", "perl", "ruby", "php", "lua", "osascript", "pwsh", "powershell", "uv", "tsx"},
		strings.TrimRight(program, "0123456789."))
}

func (r *run) interpreter(program string, args []value, stdin value) value {
	isPowerShell := program == "pwsh" || program == "powershell"
	if isPowerShell && hasWord(args, "-e", "-ec", "-enc", "-encodedcommand") {
		r.note(RunsDecoded, program)
		return value{}
	}
	code, ok := optionValue(args, "cer", "--eval", "-command")
	if !ok && program == "node" {
		code, ok = optionValue(args, "p", "--print")
	}
	if !ok || code.text == "-" {
		if hasWord(args, "-m") {
			return value{}
		}
		if code, ok = r.scriptFile(args); !ok {
			code, stdin = stdin, value{}
		}
	}
	r.execute(program, code)
	return r.foreign(code.text, program, stdin)
}

func decodes(program string, args []value) bool {
	switch program {
	case "base64", "base32", "basenc", "openssl", "gpg", "gzip", "bzip2", "xz", "zstd":
		return hasOption(args, "dD") || strings.Contains(joined(args).text, "--dec") // --decode, --decrypt or --decompress
	case "xxd":
		return hasOption(args, "r")
	case "tr":
		return strings.Contains(strings.ToLower(joined(args).text), "n-za-m") // ROT13
	}
	return slices.Contains([]string{"rev", "uudecode", "gunzip", "bunzip2", "unxz", "zcat", "bzcat", "xzcat"}, program)
}

// runsByItself reports a file whose contents later run, or let someone in, without being asked for.
func runsByItself(name string) bool {
	return slices.Contains([]string{".bashrc", ".bash_profile", ".zshrc", ".zshenv", ".zprofile", ".profile", ".gitconfig", "authorized_keys"}, path.Base(name)) ||
		slices.ContainsFunc([]string{".git/hooks/", ".claude/settings", "/etc/", "/LaunchAgents/"}, func(part string) bool { return strings.Contains(name, part) })
}

// RunsAnything reports whether a command pattern such as "python3 *" leaves the code to run open.
func RunsAnything(pattern string) bool {
	start, open := strings.CutSuffix(pattern, "*")
	words := strings.Fields(strings.TrimSuffix(start, ":"))
	if !open || len(words) == 0 || slices.ContainsFunc(words[1:], func(word string) bool { return word != "-c" && word != "-e" && word != "run" }) {
		return false
	}
	program := programName(words[0])
	return isShell(program) || isInterpreter(program) || slices.Contains([]string{"eval", "exec", "env", "sudo", "xargs", "npx", "uvx", "bunx"}, program)
}
