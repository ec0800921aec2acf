package shell

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// PowerShell is [Bash] for a PowerShell script.
func PowerShell(segments []Segment) (Script, error) {
	p, err := newProbe(withoutMissingIndexes(segments))
	if err != nil {
		return Script{}, err
	}
	if len(p.text) > maxParsed && len(p.slots) == 0 && !bracketsTooDeep(p.text) {
		script := Script{Text: p.text, Opaque: "it is too long to be parsed"}
		script.addUnparsed(strings.ReplaceAll(p.text, `\`, "/"))
		return script, nil
	}
	tokens, closed := tokenize(p.text)
	if !closed && len(p.slots) > 0 {
		return Script{}, errors.New("the command has an unclosed string, comment or bracket, so a value has no safe place in it")
	}
	f := psFiller{probe: &p, opaque: !closed, evaluated: evaluatesText(p.text)}
	if err := f.read(tokens); err != nil {
		return Script{}, err
	}
	f.script.Text = f.prelude.String() + p.apply(f.edits)
	if f.opaque {
		f.script.Opaque = "it has brackets, an expression or a redirect, which no pattern grants in PowerShell"
	}
	if f.opaque || f.evaluated {
		f.script.addUnparsed(strings.ReplaceAll(p.reveal(p.text, true), `\`, "/"))
	}
	if f.tooDeep {
		return f.script, ErrTooDeep
	}
	return f.script, nil
}

// withoutMissingIndexes makes an empty value of each $ARGUMENTS[N] that has no word, outside single
// quotes. A missing $1 can stay: to PowerShell it is a variable that is not set.
func withoutMissingIndexes(segments []Segment) []Segment {
	if !slices.ContainsFunc(segments, func(s Segment) bool { return s.Missing }) {
		return segments
	}
	var text strings.Builder
	offsets := make([]int, len(segments))
	for i, segment := range segments {
		offsets[i] = text.Len()
		text.WriteString(segment.Text)
	}
	tokens, _ := tokenize(text.String())
	segments, empty := slices.Clone(segments), &Value{}
	for i, segment := range segments {
		for len(tokens) > 0 && tokens[0].end <= offsets[i] {
			tokens = tokens[1:]
		}
		if segment.Missing && strings.HasSuffix(segment.Text, "]") && len(tokens) > 0 && tokens[0].kind != psLiteral {
			segments[i].Value = empty
		}
	}
	return segments
}

// stopParsing acts on the arguments of a program even when it comes from a variable.
const stopParsing = "--%"

var errStopParsing = errors.New("PowerShell would take the value " + stopParsing + " as an order to stop parsing")

type psFiller struct {
	*probe
	variables
	edits     []edit
	script    Script
	evaluated bool
	opaque    bool
	tooDeep   bool
}

// A psCommand is a command or an expression, as far as it has been read.
type psCommand struct {
	words   [][]token
	inWord  bool
	invoked bool // it follows the call operator
}

func (c *psCommand) add(t token) {
	if !c.inWord {
		c.words = append(c.words, nil)
		c.inWord = true
	}
	c.words[len(c.words)-1] = append(c.words[len(c.words)-1], t)
}

func (f *psFiller) read(tokens []token) error {
	var current psCommand
	var outer []psCommand
	for _, t := range append(tokens, token{kind: psSeparator}) {
		switch t.kind {
		case psOpen:
			outer = append(outer, current)
			f.opaque = true
			f.tooDeep = f.tooDeep || len(outer) > maxNesting
			current = psCommand{invoked: current.invoked && len(current.words) == 0 && f.text[t.start] == '('}
		case psSeparator, psClose:
			if err := f.command(current.words, current.invoked); err != nil {
				return err
			}
			// A lone & is the call operator; the second of && is not.
			current = psCommand{invoked: t.content == "&" && !strings.HasSuffix(f.text[:t.start], "&")}
			if t.kind == psClose {
				current, outer = outer[len(outer)-1], outer[:len(outer)-1]
				current.add(t)
			}
		case psComment:
			for _, n := range f.slotsIn(t.content) {
				f.edits = append(f.edits, edit{start: f.slots[n].start, end: f.slots[n].end, text: ""})
			}
			current.inWord = false
		case psSpace:
			current.inWord = false
		default:
			current.add(t)
		}
	}
	return nil
}

// evaluatesText reports a script that runs text as code anywhere: a pipeline can carry a value there.
func evaluatesText(script string) bool {
	script = strings.ToLower(script)
	words := strings.FieldsFunc(script, func(r rune) bool {
		return unicode.IsSpace(r) || strings.ContainsRune(psSeparators+`"'`, r)
	})
	// The leading word keeps an echo at the start from vouching for the whole script.
	startsShell := slices.ContainsFunc(evaluations(append([]string{"&"}, words...)), func(e evaluation) bool {
		return e.from < e.to && !e.interpreted
	})
	return slices.Contains(words, "iex") || slices.Contains(words, "invoke-expression") || startsShell ||
		slices.Contains(words, "/c") || strings.Contains(script, "scriptblock]") || strings.Contains(script, "$executioncontext")
}

// command records one command and fills its words. invoked says that it follows the call operator.
func (f *psFiller) command(words [][]token, invoked bool) error {
	if len(words) > 1 && len(words[0]) == 1 && words[0][0].content == "." {
		words = words[1:]
		invoked = true
		f.opaque = true
	}
	if len(words) == 0 {
		return nil
	}
	first := words[0][0]
	if (invoked || first.kind == psBare) && f.startsWithArgument(first.content) {
		return errCommandName
	}
	isCommand := invoked || first.kind == psBare && !strings.ContainsAny(first.content[:1], "$[@!-+0123456789")
	f.opaque = f.opaque || !isCommand
	shown := make([]Word, len(words))
	written := make([]string, len(words))
	for i, word := range words {
		var text, marked strings.Builder
		for _, t := range word {
			marked.WriteString(t.text())
			text.WriteString(f.reveal(t.text(), t.kind != psBare))
			// A # within a word may or may not start a comment, and after --% nothing is parsed.
			harmless := len(word) == 1 && slices.Contains([]string{"2>&1", ">$null", "2>$null", "*>$null"}, t.content)
			f.opaque = f.opaque || t.kind == psBare && !harmless && (strings.ContainsAny(t.content, "<>#") || t.content == stopParsing)
		}
		written[i] = marked.String()
		shown[i] = powerShellWord(text.String(), word)
		if !isCommand && i > 0 && shown[i-1].Text == "." && f.startsWithArgument(word[0].content) {
			return errCommandName
		}
		if i == 0 && !invoked && first.kind == psBare && strings.HasPrefix(first.content, f.mark) {
			f.edits = append(f.edits, edit{start: first.start, end: first.start, text: "& "}) // a string alone would only be printed
		}
		if err := f.fill(word, isCommand && i > 0); err != nil {
			return err
		}
	}
	f.script.add(Command{Words: shown, Dirs: []string{""}})
	f.script.ExitOneIsAnswer = exitOneIsAnswer(Texts(shown))
	return f.checkCode(written)
}

// checkCode refuses a value in an interpreter's code. Where code comes from a pipe, a variable or an
// expression, any value of the script may be in it.
func (f *psFiller) checkCode(words []string) error {
	for _, e := range evaluations(words) {
		code := e.code(words)
		if e.input || e.from < e.to && (code == "" || strings.Contains(code, "$")) {
			code = f.text
		}
		if e.interpreted && f.valueIn(code, (*Value).isCode) {
			return errInterpreted
		}
		if !e.interpreted && e.input && f.valueIn(code, (*Value).isSyntax) {
			return errEvaluated
		}
	}
	return nil
}

// powerShellWord describes the word that tokens make, which reads as text.
func powerShellWord(text string, tokens []token) Word {
	word := Word{Text: text, Home: strings.HasPrefix(text, "~/") || strings.HasPrefix(text, `~\`)}
	expands := slices.ContainsFunc(tokens, func(t token) bool { return t.kind != psLiteral && strings.Contains(t.content, "$") })
	if dollar := strings.IndexByte(text, '$'); expands && dollar >= 0 && !strings.HasSuffix(text, ">$null") {
		word.Expansions, word.known = []string{text[dollar:]}, dollar
	}
	return word
}

// fill makes a word refer to its values. Single quotes become double ones, which can hold a reference.
func (f *psFiller) fill(word []token, isOperand bool) error {
	start, end := word[0].start, word[len(word)-1].end
	var slots []int
	for _, t := range word {
		slots = append(slots, f.slotsIn(t.content)...)
	}
	if len(slots) == 0 {
		return nil
	}
	alone := len(slots) == 1 && f.slots[slots[0]].start == start && f.slots[slots[0]].end == end
	for _, n := range slots {
		if value := f.slots[n].value; f.evaluated && !isPlain(value.Text) && (!alone || !allPlain(value.Words)) {
			return errEvaluated
		} else if value.Text == stopParsing || slices.Contains(value.Words, stopParsing) {
			return errStopParsing
		}
	}
	if alone {
		f.edits = append(f.edits, edit{start: start, end: end, text: f.words(f.slots[slots[0]].value, isOperand)})
		return nil
	}
	// An operand is one string. In an expression such as $x=$0, what is around the value is syntax.
	unquoted := slices.ContainsFunc(word, func(t token) bool { return t.kind == psBare && strings.Contains(t.content, f.mark) })
	if unquoted && (isOperand || len(word) == 1 && !strings.HasPrefix(word[0].content, "$")) {
		var text strings.Builder
		if word[0].kind == psBare { // a redirect or a parameter's name stays outside the string
			n := syntaxPrefix(word[0].content)
			start, word[0].content = start+n, word[0].content[n:]
		}
		for _, t := range word {
			if t.kind == psClose || t.here {
				return errNoPlace
			}
			text.WriteString(f.expandable(t))
		}
		f.edits = append(f.edits, edit{start: start, end: end, text: `"` + text.String() + `"`})
		return nil
	}
	for _, t := range word {
		switch {
		case !strings.Contains(t.content, f.mark):
		case t.kind != psLiteral:
			f.edits = append(f.edits, edit{start: t.offset, end: t.offset + len(t.content), text: f.expandable(t)})
		case t.here:
			f.edits = append(f.edits, edit{start: t.start, end: t.end, text: "@\"\n" + f.expandable(t) + "\n\"@"})
		default:
			f.edits = append(f.edits, edit{start: t.start, end: t.end, text: `"` + f.expandable(t) + `"`})
		}
	}
	return nil
}

// syntaxPrefix measures the "2>" or "-Name:" that a word starts with.
func syntaxPrefix(word string) int {
	if rest := strings.TrimLeft(word, "0123456789*"); strings.HasPrefix(rest, ">") {
		return len(word) - len(strings.TrimLeft(rest, ">"))
	}
	name, _, found := strings.Cut(word, ":")
	if found && len(name) > 1 && name[0] == '-' && strings.TrimFunc(name[1:], unicode.IsLetter) == "" {
		return len(name) + 1
	}
	return 0
}

// words returns a value that stands alone. Each word is in quotes, or a program would get it with
// its wildcards expanded.
func (f *psFiller) words(value *Value, isOperand bool) string {
	if len(value.Words) == 1 && value.Words[0] == value.Text {
		return `"` + f.reference(value, false) + `"`
	}
	list := f.reference(value, true)
	if !isOperand {
		return list
	}
	each := make([]string, len(value.Words))
	for i := range each {
		each[i] = `"$(` + list + "[" + strconv.Itoa(i) + `])"`
	}
	return strings.Join(each, " ")
}

// expandable returns a token as it reads within double quotes, with references for its markers.
func (f *psFiller) expandable(t token) string {
	content := t.content
	if t.kind == psLiteral {
		content = escapeEach(t.text(), "`$"+psDoubleQuotes, func(rune) rune { return '`' })
	}
	fields := strings.Split(content, f.mark)
	for i, n := range f.slotsIn(content) {
		before := &fields[2*i]
		if trailing(*before, "`")%2 == 1 {
			*before += "`"
		} else if strings.HasSuffix(*before, "$") && !strings.HasSuffix(*before, "`$") {
			*before = strings.TrimSuffix(*before, "$") + "`$"
		}
		fields[2*i+1] = f.reference(f.slots[n].value, false)
	}
	return strings.Join(fields, "")
}

func (f *psFiller) reference(value *Value, words bool) string {
	return "${" + f.name(variable{value, words}, func(name string) string {
		if !words {
			return "$" + name + " = " + quotePowerShell(value.Text)
		}
		quoted := make([]string, len(value.Words))
		for i, word := range value.Words {
			quoted[i] = quotePowerShell(word)
		}
		return "$" + name + " = @(" + strings.Join(quoted, ", ") + ")"
	}) + "}"
}

func quotePowerShell(s string) string {
	return "'" + escapeEach(s, psSingleQuotes, func(quote rune) rune { return quote }) + "'"
}

func escapeEach(s, special string, escape func(rune) rune) string {
	var text strings.Builder
	for _, r := range s {
		if strings.ContainsRune(special, r) {
			text.WriteRune(escape(r))
		}
		text.WriteRune(r)
	}
	return text.String()
}
