package flow

import (
	"path"
	"slices"
	"strings"

	"github.com/skills/skills/internal/program"
)

// call returns the output of a simple command. An unknown program may print all that it is given.
func (r *run) call(words []value, stdin value) value {
	if len(words) == 0 || !r.spend(len(words)/4) {
		return value{}
	}
	name, args := programName(words[0].text), words[1:]
	r.execute(name, r.contents(words[0]))
	if len(args) == 0 && strings.ContainsAny(words[0].text, " |") { // a variable that holds a whole command
		return r.evaluate("the shell", words[0], stdin)
	}
	if f := r.functions[name]; f != nil && !f.running {
		return r.callFunction(name, args, stdin)
	}
	if source, ok := credentialCommand(name, args); ok {
		return source
	}
	given := r.given(name, args, stdin)
	if out, ok := r.utility(name, args, stdin, given); ok {
		return out
	}
	if fetchesOnItsOwn(name, args) {
		r.note(UsesNetwork, name)
	}
	r.runFiles(words[0].text)
	r.runFiles(words[0].files...)
	switch kind := program.Named(name).Kind; {
	case isShell(name):
		return r.shell(name, args, stdin)
	case kind == program.PowerShell:
		return given.with(r.powerShell(name, args, stdin))
	case kind == program.Interpreter:
		return given.with(r.interpreter(name, args, stdin))
	case kind == program.Wrapper:
		return r.wrapper(name, args, stdin)
	case kind == program.Remote:
		return r.network(name, args, stdin).with(r.wrapper(name, args, stdin))
	case usesNetwork(name, args):
		return r.network(name, args, stdin)
	case decodes(name, args):
		given.decoded = true
		if file, ok := optionValue(args, "o", "-out", "--output"); ok {
			r.store(file.text, given)
		}
	case strings.Contains(words[0].text, "/") || runsPackage(name, args):
		r.pass(args)
	}
	return given
}

func programName(word string) string {
	if word == "" {
		return unknownText
	}
	return strings.TrimSuffix(strings.ToLower(path.Base(word)), ".exe")
}

// given is all that a program gets: its input, its arguments and what the files among them hold.
func (r *run) given(name string, args []value, stdin value) value {
	all := value{}.with(joined(args))
	all.files = nil
	printsFiles := slices.Contains([]string{"cat", "head", "tail", "sed", "grep", "cut", "tr", "sort"}, name)
	for _, arg := range readFiles(name, args) {
		held := r.contents(arg)
		if printsFiles {
			held = held.from(arg.text)
		} else {
			held.files = nil
		}
		all = all.with(held)
	}
	return all.with(stdin)
}

// utility returns the output of a builtin or a common tool, if there is no more to be said of the call.
func (r *run) utility(name string, args []value, stdin, given value) (out value, ok bool) {
	switch name {
	case "echo", "printf":
		return printed(name, args), true
	case "ls", "test", "[", "stat", "wc", "chmod", "mkdir", "touch", "cd", "true", ":", "sha256sum", "shasum":
		return value{}, true
	case "which":
		return joined(operands(args)), true
	case "command":
		return joined(operands(args)), hasWord(args[:min(len(args), 1)], "-v")
	case "eval", "trap", "iex", "invoke-expression":
		if len(args) == 0 {
			return r.evaluate(name, stdin, value{}), true
		}
		return r.evaluate(name, joined(args), stdin), true
	case "read", "mapfile", "readarray":
		for _, variable := range operands(args) {
			r.variables[variable.text] = value{text: unknownText}.with(stdin)
		}
		return value{}, true
	case "tee":
		for _, file := range operands(args) {
			r.store(file.text, stdin)
		}
		return stdin, true
	case "cp", "mv", "install", "ln", "tar", "zip":
		r.copy(name, operands(readFiles(name, args)), given)
		return given, true
	case "rsync":
		if !slices.ContainsFunc(operands(args), func(arg value) bool { return strings.ContainsAny(arg.text, ":$") }) { // it names no host
			r.copy(name, operands(readFiles(name, args)), given)
			return given, true
		}
	case "cat":
		return stdin, len(args) == 0
	case "grep", "rg":
		return value{}, hasOption(args, "qcl")
	case "git":
		for _, code := range program.GitCode(texts(args)).Code {
			r.evaluate(name, codeIn(args, code), stdin)
		}
	case "find", "fd", "fdfind":
		if i := slices.IndexFunc(args, func(arg value) bool { return program.StartsCommand(name, arg.text) }); i >= 0 {
			defer r.descend(r.inner)()
			return r.call(args[i+1:], stdin).with(given), true
		}
	case "crontab", "launchctl", "schtasks":
		if !hasWord(args, "-l", "list", "/query") {
			r.note(ChangesSystem, "runs "+name)
			r.execute(name, given)
		}
	case "rm":
		if i := slices.IndexFunc(args, isRootOrHome); i >= 0 {
			r.note(ChangesSystem, "removes "+args[i].text)
		}
	}
	return value{}, false
}

func printed(name string, args []value) value {
	escapes := name == "printf" || hasOption(args, "e")
	for len(args) > 1 && (strings.HasPrefix(args[0].text, "-") || strings.HasPrefix(args[0].text, "%")) {
		args = args[1:]
	}
	out := joined(args)
	if escapes {
		return unquoteC(out.text).with(out)
	}
	return out
}

func (r *run) copy(name string, files []value, data value) {
	switch {
	case len(files) < 2:
	case name == "tar" || name == "zip": // the archive comes first, or after tar's letters
		r.store(files[0].text, data)
		r.store(files[1].text, data)
	default:
		r.store(files[len(files)-1].text, data)
	}
}

func isRootOrHome(word value) bool {
	return word.text != "" && word.text != "*" && slices.Contains([]string{"", "~", "${HOME}"}, strings.TrimRight(word.text, "/*"))
}

func decodes(name string, args []value) bool {
	switch name {
	case "base64", "base32", "basenc", "openssl", "gpg", "gzip", "bzip2", "xz", "zstd":
		return hasOption(args, "dD") || strings.Contains(joined(args).text, "--dec") // --decode, --decrypt or --decompress
	case "xxd":
		return hasOption(args, "r")
	case "tr":
		return strings.Contains(strings.ToLower(joined(args).text), "n-za-m") // ROT13
	}
	return slices.Contains([]string{"rev", "uudecode", "gunzip", "bunzip2", "unxz", "zcat", "bzcat", "xzcat"}, name)
}

// runsByItself reports a file whose contents later run, or let someone in, without being asked for.
func runsByItself(name string) bool {
	files := []string{".bashrc", ".bash_profile", ".zshrc", ".zshenv", ".zprofile", ".profile", ".gitconfig", "authorized_keys"}
	places := []string{".git/hooks/", ".claude/settings", "/etc/", "/LaunchAgents/"}
	return slices.Contains(files, path.Base(name)) ||
		slices.ContainsFunc(places, func(part string) bool { return strings.Contains(name, part) })
}
