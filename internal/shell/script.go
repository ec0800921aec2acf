package shell

import (
	"errors"
	"fmt"
	"path"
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

// A Segment is script text or, where Value is set, the place of a value.
type Segment struct {
	Text  string
	Value *Value
}

// A Script is a command with what permission rules need to know about it.
type Script struct {
	Text string
	// Parts are its simple commands, each as unquoted words joined by one space.
	Parts []string
	// Disguised are commands that the parts may run in turn, such as the "rm x" of "sudo rm x".
	// A restriction matches these too; a grant does not.
	Disguised []string
	// Computed holds, for each part with a word that is only known when it runs, the text before that.
	Computed []string
	// Opaque says that it does more than its parts show, so no pattern can grant it.
	Opaque bool
	// ExitOneIsAnswer says that its last command uses exit status 1 for "no", as grep does.
	ExitOneIsAnswer bool

	// readsIndexes says that bash will take some text as a variable's name, and run what is in its [index].
	readsIndexes bool
}

// Reasons for which a value cannot be put into a command.
var (
	errCommandName = errors.New("an argument would choose which command runs")
	errEvaluated   = errors.New("the shell would evaluate a value here as code, so it may hold only letters, digits and _ . / : @ = + , -")
	errIndex       = errors.New("the shell would read a value as an array's index, and run the command in it")
	errNoPlace     = errors.New("a placeholder stands where the shell takes no data")
	errNUL         = errors.New("a value holds a NUL character, which no command can receive")
)

// isPlain reports that s means nothing to a shell.
func isPlain(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_./:@=+,-", r)
	})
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
		fmt.Fprintf(&text, "%s%d%s", p.mark, len(p.slots), p.mark)
		p.slots = append(p.slots, slot{segment.Value, start, text.Len()})
	}
	p.text = text.String()
	return p, nil
}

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
			if fields[i] = p.slots[n].value.Text; !quoted {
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

// addPart records a simple command, with the commands that it may be a disguise for.
func (s *Script) addPart(words []string) {
	const maxWrapperWords = 16
	part := strings.Join(words, " ")
	s.Parts = append(s.Parts, part)
	if !isWrapper(words[0]) {
		words = words[:1]
	}
	for i, word := range words[:min(len(words), maxWrapperWords)] {
		if i > 0 {
			s.Disguised = append(s.Disguised, part)
		}
		if slash := strings.LastIndexByte(word, '/'); slash >= 0 {
			s.Disguised = append(s.Disguised, part[slash+1:])
		}
		part = part[min(len(word)+1, len(part)):]
	}
}

// addUnparsed records the commands that text seems to hold, for restrictions to match.
func (s *Script) addUnparsed(text string) {
	var guess Script
	text = strings.NewReplacer(`"`, "", "'", "", `\`, "").Replace(text)
	for command := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(";&|(){}`\n", r) }) {
		words := strings.Fields(command)
		for len(words) > 0 && (strings.Contains(words[0], "=") || slices.Contains([]string{"if", "then", "else", "do", "while", "!"}, words[0])) {
			words = words[1:]
		}
		if len(words) > 0 {
			guess.addPart(words)
		}
	}
	s.Disguised = append(append(s.Disguised, guess.Parts...), guess.Disguised...)
}

func isWrapper(name string) bool {
	switch path.Base(name) {
	case "builtin", "command", "doas", "env", "exec", "nice", "nohup", "setsid", "stdbuf", "sudo", "time", "timeout", "xargs":
		return true
	}
	return false
}

// evaluatedFrom returns the index of the first word that a shell will read as code, or -1.
func evaluatedFrom(words []string) int {
	for i, word := range words {
		if (word == "eval" || word == "trap" || word == "let") && (i == 0 || isWrapper(words[0])) {
			return i + 1
		}
	}
	// Many programs run a command that follows them, so only those known not to are exempt.
	if len(words) == 0 || slices.Contains([]string{"echo", "printf", "grep", "egrep", "fgrep", "rg"}, words[0]) {
		return -1
	}
	return shellCodeFrom(words)
}

// shellCodeFrom returns the index of the word after the -c of a shell, or -1.
func shellCodeFrom(words []string) int {
	shell := false
	for i, word := range words {
		switch strings.TrimSuffix(path.Base(word), ".exe") {
		case "sh", "bash", "zsh", "dash", "ksh", "ash", "pwsh", "powershell", "$BASH", "${BASH}", "$SHELL", "${SHELL}":
			shell = true
		}
		shortOptions := strings.HasPrefix(word, "-") && !strings.HasPrefix(word, "--")
		if shell && shortOptions && (strings.Contains(word, "c") || word == "-Command") {
			return i + 1
		}
	}
	return -1
}

func exitOneIsAnswer(words []string) bool {
	switch path.Base(words[0]) {
	case "grep", "egrep", "fgrep", "rg", "find", "diff", "test", "[":
		return true
	case "git":
		for i := 1; i < len(words); i++ {
			if words[i] == "-C" || words[i] == "-c" {
				i++
			} else if !strings.HasPrefix(words[i], "-") {
				return words[i] == "diff" || words[i] == "grep"
			}
		}
	}
	return false
}
