package hook

import (
	"os"
	"path"
	"slices"
	"strings"

	"github.com/skills/skills/internal/program"
	"github.com/skills/skills/internal/shell"
	"github.com/skills/skills/internal/tree"
)

// MissingScript returns the file that a hook which did not succeed needed to start, if that is gone.
// Python and uv then exit with 2, which would otherwise block every call for good. A hook that blocks
// with a reason of its own keeps its say. isMissing gets a path that may be relative, or start with ~.
func (h Hook) MissingScript(v Values, said Answer, isMissing func(name string) bool) string {
	for _, script := range h.Scripts(v) {
		explains := said.Reason == "" || strings.Contains(said.Reason, path.Base(script))
		if explains && isMissing(script) {
			return script
		}
	}
	return ""
}

// Scripts returns the files that the hook starts, as far as its text tells.
func (h Hook) Scripts(v Values) []string {
	var scripts []string
	for _, command := range h.commands(v) {
		word := scriptOf(command.Words)
		known := word.Text != "" && word.Glob == ""
		name := os.Expand(word.Text, func(variable string) string {
			if variable == "HOME" {
				return "~"
			}
			value, isFolder := v.variable(variable)
			known = known && isFolder
			return value
		})
		hasMoved := slices.ContainsFunc(command.Dirs, func(dir string) bool { return dir != "" })
		isPlaced := tree.IsAbs(name) || strings.HasPrefix(name, "~/") || !hasMoved
		if known && isPlaced && !strings.ContainsAny(word.Text, "`(") {
			scripts = append(scripts, name)
		}
	}
	return scripts
}

func (h Hook) commands(v Values) []shell.Command {
	parse, written := shell.Bash, h.Command
	if h.Args != nil {
		written = quote(append([]string{h.Command}, h.Args...), false)
	} else if v.PowerShell {
		parse = shell.PowerShell
	}
	script, _ := parse([]shell.Segment{{Text: written}}) // one that cannot be read has no commands
	return slices.Concat(script.Commands, script.Indirect)
}

// scriptOf returns the word that names the file which a command runs, or the zero Word.
func scriptOf(words []shell.Word) shell.Word {
	if len(words) == 0 {
		return shell.Word{}
	}
	args := shell.Texts(words[1:])
	runner := program.Named(words[0].Text)
	switch runner.Kind {
	case program.Interpreter:
		if call := runner.Read(args); call.Script && path.Ext(args[call.Rest]) != "" { // not the tool in "uv run ruff"
			return words[1+call.Rest]
		}
	case program.Shell, program.PowerShell:
		if len(args) > 0 && !strings.HasPrefix(args[0], "-") {
			return words[1]
		}
		if i := slices.IndexFunc(args, func(arg string) bool { return strings.EqualFold(arg, "-File") }); i >= 0 && i+1 < len(args) {
			return words[i+2]
		}
	case program.Other:
		if strings.Contains(words[0].Text, "/") {
			return words[0]
		}
	}
	return shell.Word{}
}
