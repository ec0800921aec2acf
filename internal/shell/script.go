package shell

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// A Value is something to put into a command as data.
type Value struct {
	Text     string   // what it gives within quotes
	Words    []string // what it gives outside them
	Argument bool     // the caller chose it, so it may not name a command
}

func (v *Value) isOption() bool {
	return v.Argument && len(v.Words) > 0 && strings.IndexAny(v.Words[0], "-+") == 0
}

// A Segment is script text or, where Value is set, the place of a value.
type Segment struct {
	Text  string
	Value *Value
	// Missing says that Text is a position, such as $1, for which there is no word. It is left out
	// wherever the shell would expand it as its own.
	Missing bool
}

// A Script is a command with what permission rules need to know about it.
type Script struct {
	Text string
	// Commands are its simple commands, those in substitutions included.
	Commands []Command
	// Indirect are commands that those may run in turn, such as the "rm x" of "sudo rm x". Some are
	// guesses. A restriction matches these too; a grant does not.
	Indirect []Command
	// Incomplete says that the script is too long for Indirect to hold all that it may run.
	Incomplete bool
	// Assigned are the words that it gives to variables, by an assignment or in a loop.
	Assigned []Word
	// Opaque, unless empty, says why it does more than its commands show, so that no pattern can
	// grant it: "it defines a function".
	Opaque string
	// ExitOneIsAnswer says that its last command uses exit status 1 for "no", as grep does.
	ExitOneIsAnswer bool

	// readsIndexes says that bash will take some text as a variable's name, and run what is in its [index].
	readsIndexes  bool
	indirectWords int
}

// Reasons for which a value cannot be put into a command.
var (
	errCommandName = errors.New("an argument would choose which command runs")
	errEvaluated   = errors.New("the shell would evaluate a value here as code, so it may hold only letters, digits and _ . / : @ = + , -")
	errInterpreted = errors.New("an interpreter would run a value here as code, so it may hold only letters, digits, spaces and " +
		`_ . / : @ = + , - (pass it after the code instead, as in python3 -c 'import sys; print(sys.argv[1])' "$ARGUMENTS")`)
	errIndex   = errors.New("the shell would read a value as an array's index, and run the command in it")
	errNoPlace = errors.New("a placeholder stands where the shell takes no data")
	errNUL     = errors.New("a value holds a NUL character, which no command can receive")
)

// isPlain reports that s means nothing to a shell.
func isPlain(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_./:@=+,-", r)
	})
}

// isSyntax reports a value that a shell could take for more than a word.
func (v *Value) isSyntax() bool { return !isPlain(v.Text) }

// isCode reports a value that could end a string in an interpreter's code, or call a function there.
func (v *Value) isCode() bool {
	return strings.ContainsFunc(v.Text, func(r rune) bool { return r != ' ' && !unicode.IsMark(r) && !isPlain(string(r)) })
}

func allPlain(words []string) bool {
	return !slices.ContainsFunc(words, func(word string) bool { return !isPlain(word) })
}

// A probe is a script with a marker in the place of each value. Only probes are ever parsed, so a
// value has no say in how.
type probe struct {
	text  string
	mark  string // a character that the script lacks; a marker is a number between two of them
	slots []slot

	programs map[string][]string // the words that a variable holds, if they run code
}

type slot struct {
	value      *Value
	start, end int
}

func newProbe(segments []Segment) (probe, error) {
	const privateUse = 0xF0000
	taken := map[rune]bool{}
	for _, segment := range segments {
		for _, r := range segment.Text {
			if r >= privateUse {
				taken[r] = true
			}
		}
	}
	mark := rune(privateUse)
	for taken[mark] {
		mark++
	}
	p := probe{mark: string(mark)}
	var text strings.Builder
	for _, segment := range segments {
		if segment.Value == nil {
			text.WriteString(segment.Text)
			continue
		}
		if strings.IndexByte(segment.Value.Text, 0) >= 0 {
			return probe{}, errNUL
		}
		start := text.Len()
		text.WriteString(p.marker(len(p.slots)))
		p.slots = append(p.slots, slot{value: segment.Value, start: start, end: text.Len()})
	}
	p.text = text.String()
	return p, nil
}

func (p *probe) marker(n int) string { return p.mark + strconv.Itoa(n) + p.mark }

// slotsIn returns the numbers of the markers in s.
func (p *probe) slotsIn(s string) []int {
	if len(p.slots) == 0 {
		return nil
	}
	var numbers []int
	for i, field := range strings.Split(s, p.mark) {
		if n, err := strconv.Atoi(field); i%2 == 1 && err == nil && n < len(p.slots) {
			numbers = append(numbers, n)
		}
	}
	return numbers
}

// reveal replaces the markers in s by their values.
func (p *probe) reveal(s string, quoted bool) string {
	if len(p.slots) == 0 {
		return s
	}
	fields := strings.Split(s, p.mark)
	for i := 1; i < len(fields); i += 2 {
		if n, err := strconv.Atoi(fields[i]); err == nil && n < len(p.slots) {
			fields[i] = p.slots[n].value.Text
			if !quoted {
				fields[i] = strings.Join(p.slots[n].value.Words, " ")
			}
		}
	}
	return strings.Join(fields, "")
}

// startsWithArgument reports whether s begins with the marker of an argument.
func (p *probe) startsWithArgument(s string) bool {
	numbers := p.slotsIn(s)
	return len(numbers) > 0 && strings.HasPrefix(s, p.mark) && p.slots[numbers[0]].value.Argument
}

// valueIn reports whether s has the marker of a value for which is holds.
func (p *probe) valueIn(s string, is func(*Value) bool) bool {
	return slices.ContainsFunc(p.slotsIn(s), func(n int) bool { return is(p.slots[n].value) })
}

// An edit replaces a stretch of a probe.
type edit struct {
	start, end int
	text       string
}

func (p *probe) apply(edits []edit) string {
	slices.SortStableFunc(edits, func(a, b edit) int { return a.start - b.start })
	var text strings.Builder
	at := 0
	for _, e := range edits {
		text.WriteString(p.text[at:e.start])
		text.WriteString(e.text)
		at = e.end
	}
	return text.String() + p.text[at:]
}

// variables are assigned ahead of a script, which then refers to them. A shell never parses what
// a variable holds, so a value stays data even where this package misjudges its surroundings.
type variables struct {
	names   map[variable]string
	prelude strings.Builder
}

type variable struct {
	value *Value
	words bool
}

func (v *variables) name(of variable, assignment func(name string) string) string {
	name, ok := v.names[of]
	if !ok {
		if v.names == nil {
			v.names = map[variable]string{}
		}
		name = "__skill_" + strconv.Itoa(len(v.names)+1)
		v.names[of] = name
		v.prelude.WriteString(assignment(name) + "; ")
	}
	return name
}
