package expand

import (
	"github.com/skills/skills/internal/shell"
	"github.com/skills/skills/internal/template"
)

func (e *expansion) words() []string {
	if e.split == nil {
		e.split = append([]string{}, shell.Words(e.Args)...)
	}
	return e.split
}

// fill returns what a piece becomes. filled is false if it stays as written.
func (e *expansion) fill(piece template.Piece) (text string, filled bool, err error) {
	switch piece.Kind {
	case template.Variable:
		if text, filled, err = e.variable(piece.VariableName()); filled || err != nil {
			return text, filled, err
		}
	case template.Arguments:
		e.usedArguments = true
		return e.Args, true, nil
	case template.Word, template.Named:
		if piece.Index < len(e.words()) {
			e.usedArguments = true
			return e.words()[piece.Index], true, nil
		}
		if piece.Kind == template.Named {
			e.usedArguments = true
			return "", true, nil
		}
	}
	return piece.Text, false, nil
}

func (e *expansion) variable(name string) (value string, known bool, err error) {
	if value, known = e.variables[name]; known {
		return value, true, nil
	}
	if value, known, err = e.Variable(name); known {
		if e.variables == nil {
			e.variables = map[string]string{}
		}
		e.variables[name] = value
	}
	return value, known, err
}
