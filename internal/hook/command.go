package hook

import (
	"strings"

	"github.com/skills/skills/internal/expand"
	"github.com/skills/skills/internal/shell"
	"github.com/skills/skills/internal/template"
	"github.com/skills/skills/internal/tree"
)

// A Program is a command hook with its variables filled in.
type Program struct {
	Script string   // for a hook with args, a command that does the same
	Args   []string // the program and its arguments, if there is to be no shell
	Env    []string // the folders, as KEY=value
}

// Program fills in a command hook. folder gives the value of a folder's variable, or "", and option
// that of a plugin's option. Any other variable is left to the shell.
func (h Hook) Program(powerShell, inPlugin bool, folder func(variable string) string, option func(key string) (string, bool)) (Program, error) {
	p := Program{Script: h.Command}
	folders := map[string]string{}
	for _, name := range expand.FolderVariables() {
		value := folder(name)
		if name == "CLAUDE_PLUGIN_ROOT" && !inPlugin {
			value = folder("CLAUDE_SKILL_DIR")
		}
		if !powerShell {
			value = tree.Slash(value)
		}
		if value != "" {
			folders[name], p.Env = value, append(p.Env, name+"="+value)
		}
	}
	variable := func(name string) (string, bool) {
		if key, ok := strings.CutPrefix(name, template.UserConfig); ok {
			return option(key)
		}
		return folders[name], folders[name] != ""
	}
	written := append([]string{h.Command}, h.Args...)
	pathless := func(name string, asPath bool) bool {
		return asPath && folders[name] == "" && (inPlugin || name != "CLAUDE_PLUGIN_DATA")
	}
	if err := expand.NeedsPath(strings.Join(written, " "), pathless); err != nil {
		return p, err
	}
	if h.Args != nil {
		for _, word := range written {
			p.Args = append(p.Args, fillWord(segments(word, variable)))
		}
		p.Script = quote(p.Args, powerShell)
		return p, nil
	}
	fill := shell.Bash
	if powerShell {
		fill = shell.PowerShell
	}
	// Where no value is safe the command stays as written, and finds the folders in its environment.
	if script, err := fill(segments(h.Command, variable)); err == nil {
		p.Script = script.Text
	}
	return p, nil
}

func fillWord(segments []shell.Segment) string {
	var word strings.Builder
	for _, segment := range segments {
		if word.WriteString(segment.Text); segment.Value != nil {
			word.WriteString(segment.Value.Text)
		}
	}
	return word.String()
}

func segments(written string, variable func(string) (string, bool)) []shell.Segment {
	var list []shell.Segment
	at := 0
	for piece := range template.Pieces(written, nil) {
		if piece.Kind != template.Variable {
			continue
		}
		if value, known := variable(piece.VariableName()); known {
			list = append(list, shell.Segment{Text: written[at:piece.Offset]}, shell.Segment{Value: &shell.Value{Text: value, Words: []string{value}}})
			at = piece.Offset + len(piece.Text)
		}
	}
	return append(list, shell.Segment{Text: written[at:]})
}

func quote(args []string, powerShell bool) string {
	script, escape := "exec", strings.NewReplacer("'", `'\''`)
	if powerShell { // it also takes the typographic quotes for apostrophes
		script, escape = "&", strings.NewReplacer("'", "''", "‘", "‘‘", "’", "’’", "‚", "‚‚", "‛", "‛‛")
	}
	for _, arg := range args {
		script += " '" + escape.Replace(arg) + "'"
	}
	return script
}
