package shell

import (
	"path"
	"slices"
	"strings"
)

// An evaluation is a use of some of a command's words by a shell, as something other than data.
type evaluation struct {
	from, to int  // words[from:to] are read as code
	options  int  // words[options:from] are where a shell looks for its options
	input    bool // the command's input is read as code
	operands bool // words[to] is the code's $0, and those after it its $1 and on
}

// maxEvaluations is how many shells are told apart in one command. All after them counts as code.
const maxEvaluations = 8

// evaluations finds where the words of a command reach eval, a shell or their like.
func evaluations(words []string) []evaluation {
	// Many programs run a command that follows them, so only those known not to are exempt.
	if len(words) == 0 || slices.Contains([]string{"echo", "printf", "grep", "egrep", "fgrep", "rg"}, words[0]) {
		return nil
	}
	var found []evaluation
	for i := 0; i < len(words); i++ {
		rest := evaluation{from: i + 1, to: len(words), options: i + 1}
		if len(found) == maxEvaluations {
			return append(found, evaluation{from: i, to: len(words), options: i, input: true})
		}
		isBuiltin := i == 0 || IsWrapper(words[0])
		switch name := programName(words[i]); name {
		case "flock", "runuser", "script", "su":
			if flag := slices.IndexFunc(words[i:], isCommandFlag); isBuiltin && flag >= 0 && i+flag+1 < len(words) {
				found = append(found, evaluation{from: i + flag + 1, to: i + flag + 2, options: i + flag + 1})
			}
		case "eval", "trap", "let", "alias":
			if isBuiltin {
				return append(found, rest)
			}
		case "source", ".":
			if isBuiltin && words[i] == name && i+1 < len(words) {
				found = append(found, scriptFile(words, i+1, i+1))
			}
		case "pwsh", "powershell":
			if flag := slices.IndexFunc(words[i:], isPowerShellCommandFlag); flag >= 0 {
				rest.from = i + flag + 1
				rest.input = slices.Equal(words[rest.from:], []string{"-"})
				return append(found, rest)
			}
			rest.from, rest.input = len(words), !slices.ContainsFunc(words[i:], func(word string) bool { return strings.HasSuffix(word, ".ps1") })
			rest.options = rest.from
			return append(found, rest)
		case "sh", "bash", "zsh", "dash", "ksh", "mksh", "ash", "fish", "csh", "tcsh", "$BASH", "$SHELL":
			e := shellEvaluation(words, i+1)
			found, i = append(found, e), e.to-1
		}
	}
	return found
}

// programName returns the program that a word most likely names: bash for /bin/bash, ${X:-bash} and $(which bash).
func programName(word string) string {
	if inner, ok := strings.CutPrefix(word, "${"); ok && strings.HasSuffix(inner, "}") {
		name, fallback, _ := strings.Cut(strings.TrimSuffix(inner, "}"), ":")
		word = strings.Trim(fallback, `-="'`)
		if name == "SHELL" || name == "BASH" {
			return "$" + name
		}
	} else if inner := strings.Trim(word, "$()`"); word != inner && (strings.HasPrefix(inner, "which ") || strings.HasPrefix(inner, "command -v ")) {
		word = inner[strings.LastIndexByte(inner, ' ')+1:]
	}
	return strings.TrimSuffix(path.Base(word), ".exe")
}

// isCommandFlag reports the option after which su and its like take a line for the shell.
func isCommandFlag(word string) bool {
	return word == "--command" || len(word) > 1 && word[0] == '-' && word[1] != '-' && strings.HasSuffix(word, "c")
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
			command, input = command || strings.Contains(word, "c"), input || strings.Contains(word, "s")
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
	isInput := words[i] == "/dev/stdin" || strings.HasPrefix(words[i], "/dev/fd/") || strings.HasPrefix(words[i], "/proc/self/fd/")
	return evaluation{from: i + 1, to: i + 1, options: start, input: isInput}
}
