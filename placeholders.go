package skills

import (
	"cmp"
	"fmt"

	"github.com/skills/skills/internal/shell"
	"github.com/skills/skills/internal/template"
)

// A filler says what the placeholders of one rendering stand for.
type filler struct {
	rendering     *rendering
	args          string
	names         *template.Names
	usedArguments bool

	split    []string
	computed map[string]string       // the source's variables, each computed once
	shared   map[string]*shell.Value // by placeholder, so that a script assigns each once
}

func (f *filler) words() []string {
	if f.split == nil {
		f.split = append([]string{}, shell.Words(f.args)...)
	}
	return f.split
}

// text returns what a piece becomes. filled is false if it stays as written.
func (f *filler) text(piece template.Piece) (text string, filled bool, err error) {
	switch piece.Kind {
	case template.Variable:
		if text, filled, err = f.variable(piece.VariableName()); filled || err != nil {
			return text, filled, err
		}
	case template.Arguments:
		f.usedArguments = true
		return f.args, true, nil
	case template.Word, template.Named:
		if piece.Index < len(f.words()) {
			f.usedArguments = true
			return f.words()[piece.Index], true, nil
		}
		if piece.Kind == template.Named {
			f.usedArguments = true
			return "", true, nil
		}
	}
	return piece.Text, false, nil
}

// segment is text for a piece of a command.
func (f *filler) segment(piece template.Piece) (shell.Segment, error) {
	text, filled, err := f.text(piece)
	if !filled {
		return shell.Segment{Text: text}, err
	}
	value := f.shared[piece.Text]
	if value == nil {
		value = &shell.Value{Text: text, Words: []string{text}, Argument: piece.Kind != template.Variable}
		if piece.Kind == template.Arguments {
			value.Words = f.words()
		} else if piece.Kind == template.Named && piece.Index >= len(f.words()) {
			value.Words = nil // like an unset variable, it gives no word at all
		}
		if f.shared == nil {
			f.shared = map[string]*shell.Value{}
		}
		f.shared[piece.Text] = value
	}
	return shell.Segment{Value: value}, nil
}

func (f *filler) variable(name string) (value string, known bool, err error) {
	r, s := f.rendering, f.rendering.skill
	switch name {
	case "CLAUDE_SESSION_ID":
		value = r.SessionID
	case "CLAUDE_EFFORT":
		if value = string(r.Effort); s.Trusted() {
			value = cmp.Or(s.file.Fields().Effort, value)
		}
	default:
		value = s.folderVariable(name)
	}
	compute := s.catalog.loader.variable(s.origin.Source, name)
	if value != "" || compute == nil {
		return value, value != "", nil
	}
	if value, known = f.computed[name]; !known {
		if value, err = compute(r.ctx, VariableInput{Skill: s, Catalog: s.catalog, Lister: r.lister}); err != nil {
			return "", false, fmt.Errorf("skill %s: ${%s}: %w", s.name, name, err)
		}
		if f.computed == nil {
			f.computed = map[string]string{}
		}
		f.computed[name] = value
	}
	return value, true, nil
}

// folderVariable returns "" for a name that is not one, or that has no value for this skill.
func (s *Skill) folderVariable(name string) string {
	switch name {
	case "CLAUDE_SKILL_DIR":
		return s.Dir()
	case "CLAUDE_PROJECT_DIR":
		return s.catalog.loader.ProjectDir
	case "CLAUDE_PLUGIN_ROOT":
		return s.origin.Plugin.Root.Shown()
	case "CLAUDE_PLUGIN_DATA":
		return s.origin.Plugin.Data
	}
	return ""
}
