package hook

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/skills/skills/internal/program"
	"github.com/skills/skills/internal/shell"
	"github.com/skills/skills/internal/text"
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
	written, restore := h.withStandIns(v)
	parse := shell.Bash
	if v.PowerShell && h.Args == nil {
		parse = shell.PowerShell
	}
	parsed, _ := parse([]shell.Segment{{Text: written}}) // one that cannot be read has no commands
	var scripts []string
	for _, command := range slices.Concat(parsed.Commands, parsed.Indirect) {
		dir := cmp.Or(command.Dirs...) // it is where a cd was meant to lead
		for _, word := range scriptWords(command.Words) {
			switch {
			case !word.IsFixed():
			case dir == "" || word.Home || tree.IsAbs(word.Text):
				scripts = append(scripts, restore.Replace(word.Text))
			case dir != shell.UnknownDir:
				scripts = append(scripts, restore.Replace(path.Join(dir, word.Text)))
			}
		}
	}
	return scripts
}

// shellVariable matches $NAME, ${NAME} and ${NAME:-default}.
var shellVariable = text.Pattern(`\$(\w+)|\$\{(\w+)(?::?-[^{}]*)?\}`)

// withStandIns returns the command with a plain absolute path for each known folder, which reads the same
// inside and outside quotes. restore puts the folders in their place.
func (h Hook) withStandIns(v Values) (script string, restore *strings.Replacer) {
	if h.Args != nil {
		return shell.Exec(v.fillWords(h), false), strings.NewReplacer()
	}
	var pairs []string
	script = shellVariable().ReplaceAllStringFunc(h.Command, func(written string) string {
		groups := shellVariable().FindStringSubmatch(written)
		name := groups[1] + groups[2]
		folder, known := v.variable(name)
		switch name {
		case "HOME":
			folder, known = "~", true
		case "PWD":
			return "."
		}
		if !known {
			return written
		}
		standIn := "/@" + name + "@"
		pairs = append(pairs, standIn, folder)
		return standIn
	})
	return script, strings.NewReplacer(pairs...)
}

// scriptWords returns the word that names the file which a command runs, if any. Where that file is a
// launcher, as in "bash find-python.sh hooks/guard.py", it also returns the script after it.
func scriptWords(words []shell.Word) []shell.Word {
	if len(words) == 0 {
		return nil
	}
	name, args := words[0].Text, shell.Texts(words[1:])
	switch runner := program.Named(name); {
	case !words[0].IsFixed(): // as in "$PYTHON" hooks/guard.py
	case runner.Kind == program.Interpreter:
		if call := runner.Read(args); call.Script && strings.ContainsAny(args[call.Rest], "./") { // not the tool in "uv run ruff"
			return words[1+call.Rest:][:1]
		}
		return nil
	case runner.Kind == program.Shell, runner.Kind == program.PowerShell, name == ".", name == "source":
		words = words[1+shellScriptIndex(args):]
	case runner.Kind != program.Other || !strings.Contains(name, "/"):
		return nil
	}
	if len(words) > 1 && isScriptPath(words[1].Text) {
		return words[:2]
	}
	return words[:min(1, len(words))]
}

func isScriptPath(name string) bool {
	return strings.Contains(name, "/") && slices.Contains([]string{".py", ".js", ".mjs", ".cjs", ".ts", ".sh"}, path.Ext(name))
}

// shellScriptIndex returns where the script stands among a shell's arguments, or their number if that is not plain.
func shellScriptIndex(args []string) int {
	if i := slices.IndexFunc(args, func(arg string) bool { return strings.EqualFold(arg, "-File") }); i >= 0 {
		return i + 1
	}
	for i, arg := range args {
		if !strings.HasPrefix(arg, "-") {
			return i
		}
		if isSwitch := strings.Trim(arg, "-elux") == ""; !isSwitch {
			break
		}
	}
	return len(args)
}
