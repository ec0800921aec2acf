// Package expand fills in the body of a skill: its placeholders, its commands and the files that
// it mentions. It reads the body once, so nothing that is put in is scanned again.
package expand

import (
	"context"
	"strings"

	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/shell"
	"github.com/skills/skills/internal/template"
)

// The limits of one body.
const (
	MaxContentSize = 16 << 20
	maxCommands    = 256
)

// An Input is a body with what its placeholders stand for.
type Input struct {
	Heading string // goes before the content as it is
	Body    string
	Args    string   // as typed, trimmed
	ByModel bool     // the model passed Args
	Names   []string // of the arguments, by position
	// Variable returns the value of ${name}. If known is false, the placeholder stays as written.
	Variable func(name string) (value string, known bool, err error)
	// Unset, which may be nil, reports a variable that is declared and has no value. In a command it
	// is empty, and in prose it stays as written.
	Unset func(name string) bool
	// Pathless reports the variable of a folder that no shell can reach; see [NeedsPath].
	Pathless func(variable string, asPath bool) bool

	Commands   Mode
	PowerShell bool
	Mentions   bool // look for @path
}

// A Mode says what becomes of a body's commands.
type Mode uint8

// The modes.
const (
	Disabled  Mode = iota // each becomes a note that says so
	Untrusted             // the first fails the expansion
	Enabled
)

// A Result is the heading and the content, but for the output of the commands.
type Result struct {
	Text     string
	Commands []Command
	Mentions []string // the paths after an @, as they stand in Text
}

// An expansion is one call of [Body].
type expansion struct {
	Input
	ctx   context.Context
	names *template.Names
	text  strings.Builder

	usedArguments bool
	split         []string
	variables     map[string]string       // each is computed once
	values        map[string]*shell.Value // by placeholder, so that a script assigns each once
	valuesSize    int                     // of all that was put into commands
	commands      []Command

	mayMention bool
	insertions []insertion // in order
}

// Body fills in the placeholders of a body, and sets its commands aside.
func Body(ctx context.Context, in Input) (Result, error) {
	var commands []template.Command
	for command := range template.Commands(in.Body) {
		if commands = append(commands, command); len(commands) > maxCommands {
			return Result{}, diag.Fail(diag.Limit, "it is over the limit of %d commands", maxCommands)
		}
	}
	e := &expansion{Input: in, ctx: ctx, names: template.NewNames(in.Names)}
	e.mayMention = in.Mentions && (strings.Contains(in.Body, "@") || strings.Contains(in.Args, "@"))
	e.text.Grow(len(in.Heading) + len(in.Body) + len(in.Args) + 256)
	e.text.WriteString(in.Heading)
	at := 0
	for _, command := range commands {
		if err := e.prose(in.Body[at:command.Start]); err != nil {
			return Result{}, err
		}
		if err := e.command(command.Script); err != nil {
			return Result{}, err
		}
		at = command.End
	}
	err := e.prose(in.Body[at:])
	if err == nil && in.Args != "" && !e.usedArguments {
		err = e.write("\n\nARGUMENTS: " + in.Args)
		e.note(len(in.Args), template.Arguments)
	}
	if err != nil {
		return Result{}, err
	}
	return Result{Text: e.text.String(), Commands: e.commands, Mentions: e.mentions()}, nil
}

func (e *expansion) prose(body string) error {
	for piece := range template.Pieces(body, e.names) {
		text, filled, err := e.fill(piece)
		if err == nil {
			err = e.write(text)
		}
		if err != nil {
			return err
		}
		if filled {
			e.note(len(text), piece.Kind)
		}
	}
	return nil
}

func (e *expansion) write(s string) error {
	if e.text.Len()-len(e.Heading)+len(s) > MaxContentSize {
		return TooLarge()
	}
	e.text.WriteString(s)
	return nil
}

// TooLarge is the failure for content past [MaxContentSize].
func TooLarge() error {
	return diag.Fail(diag.Limit, "its rendered content is over the limit of 16 MiB")
}
