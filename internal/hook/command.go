package hook

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/skills/skills/internal/expand"
	"github.com/skills/skills/internal/shell"
	"github.com/skills/skills/internal/template"
	"github.com/skills/skills/internal/tree"
)

// Values are what a hook's command is filled in with.
type Values struct {
	PowerShell bool
	// Folders holds each variable of a folder that the hook may use. It is "" if the folder has no path.
	Folders map[string]string
	Options map[string]Option // those of its plugin, by key
}

// An Option is one of a plugin's.
type Option struct {
	Value                string
	SetByUser, Sensitive bool
}

const hiddenValue = "[sensitive]"

// Hidden returns the values without those of sensitive options, for a command that is only shown.
func (v Values) Hidden() Values {
	v.Options = maps.Clone(v.Options)
	for key, option := range v.Options {
		if option.Sensitive {
			option.Value = hiddenValue
			v.Options[key] = option
		}
	}
	return v
}

// Hide takes the values of sensitive options out of a text.
func (v Values) Hide(s string) string {
	var secrets []string
	for _, option := range v.Options {
		if option.Sensitive && option.Value != "" {
			secrets = append(secrets, option.Value, inJSON(option.Value))
		}
	}
	slices.SortFunc(secrets, func(a, b string) int { return len(b) - len(a) }) // one may be part of another
	for _, secret := range secrets {
		s = strings.ReplaceAll(s, secret, hiddenValue)
	}
	return s
}

// variable returns the value of a folder or of user_config.KEY. Any other is left to the shell.
func (v Values) variable(name string) (value string, known bool) {
	if key, isOption := strings.CutPrefix(name, template.UserConfig); isOption {
		option, declared := v.Options[key]
		return option.Value, declared
	}
	folder := v.Folders[name]
	if !v.PowerShell {
		folder = tree.Slash(folder)
	}
	return folder, folder != ""
}

// environment returns the folders and the options that the user has set, as KEY=value.
func (v Values) environment() []string {
	var env []string
	for _, name := range slices.Sorted(maps.Keys(v.Folders)) {
		if folder, known := v.variable(name); known {
			env = append(env, name+"="+folder)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(v.Options)) {
		if option := v.Options[key]; option.SetByUser {
			env = append(env, "CLAUDE_PLUGIN_OPTION_"+strings.Map(inVariableName, strings.ToUpper(key))+"="+option.Value)
		}
	}
	return env
}

func inVariableName(r rune) rune {
	if 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' {
		return r
	}
	return '_'
}

// A Program is a command hook with its variables filled in.
type Program struct {
	Script string   // for a hook with args, a command that does the same
	Args   []string // the program and its arguments, if there is to be no shell
	Env    []string // as KEY=value
}

var errOptionInScript = errors.New("a shell command cannot hold ${user_config.KEY}: use args, or $CLAUDE_PLUGIN_OPTION_KEY")

func (h Hook) hasOptionInScript() bool {
	return h.Args == nil && strings.Contains(h.Command, "${"+template.UserConfig)
}

// Program fills in a command hook. If it fails, the program has the command as it is written.
func (h Hook) Program(v Values) (Program, error) {
	p := Program{Script: h.Command, Env: v.environment()}
	if h.hasOptionInScript() {
		return p, errOptionInScript
	}
	words := append([]string{h.Command}, h.Args...)
	err := expand.NeedsPath(strings.Join(words, " "), func(name string, asPath bool) bool {
		folder, applies := v.Folders[name]
		return asPath && applies && folder == ""
	})
	if err != nil {
		return p, err
	}
	if h.Args != nil {
		p.Args = v.fillWords(h)
		p.Script = shell.Exec(p.Args, v.PowerShell)
		return p, nil
	}
	fill := shell.Bash
	if v.PowerShell {
		fill = shell.PowerShell
	}
	// Where no value is safe the command stays as written, and finds the folders in its environment.
	if script, err := fill(v.segments(h.Command)); err == nil {
		p.Script = script.Text
	}
	if !v.PowerShell {
		p.Script = v.quoteFolders(p.Script)
	}
	return p, nil
}

// fillWords returns the program and the arguments of a hook that has no shell.
func (v Values) fillWords(h Hook) []string {
	words := []string{v.fillWord(h.Command)}
	for _, arg := range h.Args {
		words = append(words, v.fillWord(arg))
	}
	return words
}

func (v Values) fillWord(written string) string {
	var word strings.Builder
	for _, segment := range v.segments(written) {
		word.WriteString(segment.Text)
		if segment.Value != nil {
			word.WriteString(segment.Value.Text)
		}
	}
	return word.String()
}

func (v Values) segments(written string) []shell.Segment {
	var list []shell.Segment
	at := 0
	for piece := range template.Pieces(written, nil) {
		if piece.Kind != template.Variable {
			continue
		}
		if value, known := v.variable(piece.VariableName()); known {
			list = append(list, shell.Segment{Text: written[at:piece.Offset]})
			list = append(list, shell.Segment{Value: &shell.Value{Text: value, Words: []string{value}}})
			at = piece.Offset + len(piece.Text)
		}
	}
	return append(list, shell.Segment{Text: written[at:]})
}
