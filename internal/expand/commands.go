package expand

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"unicode"

	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/shell"
	"github.com/skills/skills/internal/template"
	"github.com/skills/skills/internal/text"
	"github.com/skills/skills/internal/tree"
)

const (
	// MaxOutputLength is how many characters of a command's output are kept.
	MaxOutputLength = 30_000
	// MaxOutputSize is how much of it a runner needs to keep for that, in bytes.
	MaxOutputSize = 8 * MaxOutputLength
	// maxCommandPieces is more than a command that the shell parser accepts can have.
	maxCommandPieces = 64 << 10
	// A parsed script takes a hundred times its length in memory, so a longer one is parsed again when it is needed.
	maxKeptScript   = 1 << 10
	disabledCommand = "[shell command execution disabled by policy]"
)

// A Command is a script with its values filled in.
type Command struct {
	Text            string
	ExitOneIsAnswer bool
	Script          func() shell.Script // what the rules need to know of it
	Written         string              // as it stands in the body
	offset          int                 // in the result's text, where its output belongs
}

// command fills in a command and sets it aside.
func (e *expansion) command(written string) error {
	if e.Commands == Untrusted {
		return notRun(diag.Untrusted, written,
			errors.New("the skill is not trusted to run commands, so the user must read it and then trust it or its directory"))
	}
	var segments []shell.Segment
	for piece := range template.Pieces(strings.ReplaceAll(written, "\r\n", "\n"), e.names) {
		segment, err := e.segment(piece)
		if err != nil {
			return err
		}
		if e.Commands == Disabled {
			continue // its placeholders still count as used
		}
		if segment.Value != nil {
			if e.valuesSize += max(len(segment.Value.Text), 1); e.valuesSize > MaxContentSize {
				return TooLarge()
			}
		}
		if segments = append(segments, segment); len(segments) > maxCommandPieces {
			return notRun(diag.Limit, written, shell.ErrTooLong)
		}
	}
	if e.Commands == Disabled {
		return e.write(disabledCommand)
	}
	if err := NeedsPath(written, e.Pathless); err != nil {
		return notRun(diag.Unsafe, written, err)
	}
	fill := shell.Bash
	if e.PowerShell {
		fill = shell.PowerShell
	}
	script, err := fill(segments)
	if errors.Is(err, shell.ErrLimit) {
		return notRun(diag.Limit, written, err)
	} else if err != nil {
		return notRun(diag.Unsafe, written, err)
	}
	command := Command{Text: script.Text, ExitOneIsAnswer: script.ExitOneIsAnswer, Written: written, offset: e.text.Len()}
	command.Script = func() shell.Script { return script }
	if len(written) > maxKeptScript {
		command.Script = func() shell.Script {
			again, _ := fill(segments) // as it has just been
			return again
		}
	}
	e.commands = append(e.commands, command)
	return e.ctx.Err()
}

// FolderVariables lists the variables that stand for a folder.
func FolderVariables() []string {
	return []string{"CLAUDE_SKILL_DIR", "CLAUDE_PROJECT_DIR", "CLAUDE_PLUGIN_ROOT", "CLAUDE_PLUGIN_DATA"}
}

// NeedsPath fails for a command that uses the variable of a folder with no path: to a shell,
// ${CLAUDE_SKILL_DIR}/go.sh would then be /go.sh. pathless is told whether the variable stands as a
// path. A command that gives a default of its own is fine.
func NeedsPath(written string, pathless func(variable string, asPath bool) bool) error {
	if !strings.Contains(written, "CLAUDE_") {
		return nil
	}
	for _, use := range folderUse().FindAllStringSubmatch(written, -1) {
		if name := use[2] + use[3]; pathless(name, use[1] != "" || use[4] != "") {
			return fmt.Errorf("${%s} has no value here, because the skill has no such folder that a command could reach", name)
		}
	}
	return nil
}

var folderUse = sync.OnceValue(func() *regexp.Regexp {
	names := strings.Join(FolderVariables(), "|")
	return regexp.MustCompile(`(\bcd\s+"?)?\$(?:\{(` + names + `)\}|(` + names + `)\b)("?/)?`)
})

func notRun(kind diag.Kind, command string, cause error) error {
	failure := diag.Fail(kind, "the command %s is not run: %v", Quote(command), cause)
	failure.Command = command
	return failure
}

// segment is fill for a piece of a command.
func (e *expansion) segment(piece template.Piece) (shell.Segment, error) {
	text, filled, err := e.fill(piece)
	if !filled && err == nil && piece.Kind == template.Variable && e.Unset != nil && e.Unset(piece.VariableName()) {
		return shell.Segment{Value: &shell.Value{}}, nil
	}
	if !filled {
		return shell.Segment{Text: text, Missing: piece.Kind == template.Word}, err
	}
	value := e.values[piece.Text]
	if value == nil {
		if !e.PowerShell && strings.HasPrefix(piece.Text, "${CLAUDE_") {
			text = tree.Slash(text) // Git Bash on Windows takes C:/a, and programs that it starts may eat a backslash
		}
		value = &shell.Value{Text: text, Words: []string{text}, Argument: piece.Kind != template.Variable}
		if piece.Kind == template.Arguments {
			value.Words = e.words()
		} else if piece.Kind == template.Named && piece.Index >= len(e.words()) {
			value.Words = nil // like an unset variable, it gives no word at all
		}
		if e.values == nil {
			e.values = map[string]*shell.Value{}
		}
		e.values[piece.Text] = value
	}
	return shell.Segment{Value: value}, nil
}

// Quote returns a command as a message shows it.
func Quote(command string) string {
	if command == "" {
		return ""
	}
	short, _ := text.Ellipsize(command, 500, "…")
	return "`" + short + "`"
}

// Run returns the result's text with the output of each command in its place. It stops at the first error.
func (r Result) Run(run func(Command) (output string, err error)) (string, error) {
	if len(r.Commands) == 0 {
		return r.Text, nil
	}
	var whole strings.Builder
	at := 0
	for _, command := range r.Commands {
		output, err := run(command)
		if err != nil {
			return "", err
		}
		whole.WriteString(r.Text[at:command.offset])
		whole.WriteString(output)
		at = command.offset
	}
	whole.WriteString(r.Text[at:])
	return whole.String(), nil
}

// TidyOutput keeps the indent of the first line that has text.
func TidyOutput(output string) string {
	output = strings.TrimRightFunc(output, unicode.IsSpace)
	blank := len(output) - len(strings.TrimLeftFunc(output, unicode.IsSpace))
	output = output[strings.LastIndexByte(output[:blank], '\n')+1:]
	if short, cut := text.Ellipsize(output, MaxOutputLength, ""); cut {
		output = short + "\n[output cut after 30,000 characters]"
	}
	return strings.ToValidUTF8(output, "\uFFFD")
}
