// Package script says which of a skill's files are scripts, and with which command each is run.
package script

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/folder"
	"github.com/skills/skills/internal/junk"
	"github.com/skills/skills/internal/shell"
	"github.com/skills/skills/internal/text"
)

var byExtension = map[string][]string{
	".bash": {"bash"},
	".cjs":  {"node"},
	".js":   {"node"},
	".mjs":  {"node"},
	".php":  {"php"},
	".pl":   {"perl"},
	".ps1":  {"pwsh", "-NoProfile", "-NonInteractive", "-File"},
	".py":   {"python3"},
	".rb":   {"ruby"},
	".sh":   {"bash"},
	".ts":   {"node"},
}

// otherName gives the name that a rule's author may have used for the same interpreter.
var otherName = map[string]string{"python3": "python", "python": "python3", "bash": "sh", "sh": "bash"}

// Looks reports whether a file of a skill looks like a script. It goes by the name alone, since reading
// a remote skill's files is slow.
func Looks(name string) bool {
	extension := strings.ToLower(path.Ext(name))
	inScripts := strings.HasPrefix(name, "scripts/") || strings.HasPrefix(name, "bin/")
	isRunnable := byExtension[extension] != nil || inScripts && extension == ""
	return isRunnable && path.Base(name) != "__init__.py" && !isLeftOver(name)
}

// isLeftOver reports a file that may not count in the digest of its folder, so that no approval covers it.
func isLeftOver(name string) bool { return folder.IsClutter(name) || junk.InCache(path.Dir(name)) }

// A Call is one run of a script.
type Call struct {
	Interpreter []string // the program and its options
	File        string   // relative to the skill's folder, with slashes
	Args        []string
}

// NewCall picks the interpreter for a file that holds data: the one on its first line, or else the one
// for its extension.
func NewCall(file string, data []byte, args []string) (Call, error) {
	call := Call{Interpreter: interpreterOnFirstLine(data), File: file, Args: args}
	if len(call.Interpreter) == 0 {
		call.Interpreter = byExtension[strings.ToLower(path.Ext(file))]
	}
	switch {
	case isLeftOver(file):
		return Call{}, diag.Fail(diag.Denied, "%s is not one of the skill's own files", file)
	case call.Interpreter == nil:
		extensions := strings.Join(slices.Sorted(maps.Keys(byExtension)), " ")
		return Call{}, diag.Fail(diag.Request, "%s is not a script: it starts with no #! and ends in none of %s", file, extensions)
	case strings.Contains(strings.Join(call.Words(""), ""), "\x00"):
		return Call{}, diag.Fail(diag.Request, "an argument cannot hold a zero byte")
	}
	return call, nil
}

func interpreterOnFirstLine(data []byte) []string {
	line, _, _ := strings.Cut(string(text.Decode(data[:min(len(data), 1024)])), "\n")
	line, ok := strings.CutPrefix(line, "#!")
	if !ok {
		return nil
	}
	words := shell.Words(line)
	if len(words) < 2 || path.Base(words[0]) != "env" {
		return words
	}
	program := words[1:]
	if program[0] == "-S" {
		program = program[1:]
	}
	if len(program) == 0 || strings.HasPrefix(program[0], "-") || strings.Contains(program[0], "=") {
		return words // env has more to do than to find the program
	}
	return program
}

// Words returns the program and the arguments that run the script of a skill whose folder is dir.
func (c Call) Words(dir string) []string {
	return slices.Concat(c.Interpreter, []string{path.Join(dir, c.File)}, c.Args)
}

// Lines returns the commands that a person might write for the call, in which file stands for the script.
// A rule for any of them is about the call.
func (c Call) Lines(file string) []string {
	program, options := c.Interpreter[0], c.Interpreter[1:]
	name := path.Base(program)
	var lines []string
	for _, program := range slices.Compact([]string{program, name, otherName[name]}) {
		if program != "" {
			lines = append(lines, shell.CommandLine(slices.Concat([]string{program}, options, []string{file}, c.Args)))
		}
	}
	return append(lines, shell.CommandLine(append([]string{file}, c.Args...)))
}
