package shell

import (
	"fmt"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A bashFiller writes a plain value where it stands, so that an everyday command reads as its
// author wrote it, and reaches any other through a variable.
type bashFiller struct {
	*probe
	variables
	edits  []edit
	opened map[*syntax.Redirect]bool
	local  map[localVariable]bool
}

// A localVariable is one that a function assigns for itself.
type localVariable struct {
	function *syntax.FuncDecl
	name     string
}

func fillBash(p *probe, file *syntax.File) (string, error) {
	if len(p.slots) == 0 {
		return p.text, nil
	}
	f := bashFiller{probe: p, opened: map[*syntax.Redirect]bool{}, local: map[localVariable]bool{}}
	for i, at := range p.places(file) {
		if err := f.fill(p.slots[i], at); err != nil {
			return "", err
		}
	}
	return f.prelude.String() + p.apply(f.edits), nil
}

func (f *bashFiller) fill(s slot, at place) error {
	value := s.value
	plain := at.quoting == bare && allPlain(value.Words) || at.quoting != bare && isPlain(value.Text)
	text := value.Text
	if at.quoting == bare {
		text = strings.Join(value.Words, " ")
	}
	switch {
	case at.node == nil:
		return errNoPlace
	case at.quoting == comment:
		text = ""
	case (at.leading || at.chooses) && value.Argument:
		return errCommandName
	case (at.evaluated || at.compared) && !plain, at.verbatim && !isPlain(text):
		return errEvaluated
	case at.verbatim && f.joins(s):
		return errNoPlace
	case at.verbatim, plain && f.standsAsIs(s, at):
	default:
		if err := f.separate(s, at); err != nil {
			return err
		}
		text = f.reference(value, at)
	}
	f.edits = append(f.edits, edit{start: s.start, end: s.end, text: text})
	return nil
}

// standsAsIs reports whether a plain value can be written in place.
func (f *bashFiller) standsAsIs(s slot, at place) bool {
	switch {
	case at.expansion || f.joins(s):
		return false
	case at.quoting == singleQuotes || at.quoting == doubleQuotes:
		return !strings.HasSuffix(f.text[:s.start], "$") && s.value.Text != ""
	case at.quoting != bare || !at.plainWord:
		return false
	case at.name: // a path is neither a keyword nor, without "=", an assignment
		return len(s.value.Words) == 1 && strings.Contains(s.value.Text, "/") && !strings.Contains(s.value.Text, "=")
	}
	for _, word := range s.value.Words {
		if word == "" {
			return false
		}
	}
	return true
}

// joins reports that a value written at s would continue an escape or a variable's name.
func (f *bashFiller) joins(s slot) bool {
	before := f.text[:s.start]
	name := strings.TrimRightFunc(before, func(r rune) bool { return r < 0x80 && simpleName(byte(r)) })
	return strings.HasSuffix(before, `\`) || strings.HasSuffix(name, "$") || strings.HasSuffix(before, f.mark)
}

func simpleName(c byte) bool {
	return c == '_' || c >= '0' && c <= '9' || c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z'
}

// separate keeps what precedes s from taking the reference there as its own.
func (f *bashFiller) separate(s slot, at place) error {
	if at.literal != nil {
		return f.openHereDocument(at)
	}
	if at.quoting == singleQuotes {
		return nil
	}
	before := f.text[:s.start]
	loose := -1 // a backslash or dollar sign that has nothing to act on but the value
	if trailing(before, `\`)%2 == 1 {
		loose = s.start - 1
	} else if dollars := trailing(before, "$"); dollars > 0 && at.quoting != dollarQuotes {
		if (dollars+trailing(before[:len(before)-dollars], `\`))%2 == 1 {
			loose = s.start - 1
		}
	}
	if at.backquote && (loose >= 0 || strings.HasSuffix(before, `\`)) {
		return errNoPlace
	}
	if loose >= 0 {
		f.edits = append(f.edits, edit{start: loose, end: loose, text: `\`})
	}
	return nil
}

func trailing(s, char string) int { return len(s) - len(strings.TrimRight(s, char)) }

// openHereDocument unquotes the delimiter and escapes the text instead, so that it can hold a reference.
func (f *bashFiller) openHereDocument(at place) error {
	redirect := at.literal
	if f.opened[redirect] {
		return nil
	}
	f.opened[redirect] = true
	delimiter := f.written(redirect.Word)
	unquoted := delimiter
	if !isPlain(delimiter) || strings.HasPrefix(delimiter, "-") {
		unquoted = "__skill_end"
	}
	if at.backquote || unquoted != delimiter && strings.Contains(f.text, unquoted) {
		return errNoPlace
	}
	f.edits = append(f.edits, edit{start: int(redirect.Word.Pos().Offset()), end: int(redirect.Word.End().Offset()), text: unquoted})
	offset := int(redirect.Hdoc.Pos().Offset())
	for line := range strings.Lines(f.text[offset:]) {
		text := strings.TrimSuffix(line, "\n")
		if text == delimiter || redirect.Op == syntax.DashHdoc && strings.TrimLeft(text, "\t") == delimiter {
			f.edits = append(f.edits, edit{start: offset + len(text) - len(delimiter), end: offset + len(text), text: unquoted})
			return nil
		}
		for i := range len(line) {
			if strings.IndexByte("\\$`", line[i]) >= 0 {
				f.edits = append(f.edits, edit{start: offset + i, end: offset + i, text: `\`})
			}
		}
		offset += len(line)
	}
	return errNoPlace
}

func (f *bashFiller) reference(value *Value, at place) string {
	if at.quoting == bare && (len(value.Words) != 1 || value.Words[0] != value.Text) {
		return `"${` + f.variable(variable{value, true}, at) + `[@]}"`
	}
	reference := "${" + f.variable(variable{value, false}, at) + "}"
	switch {
	case at.quoting == singleQuotes:
		return `'"` + reference + `"'`
	case at.quoting == dollarQuotes:
		return `'"` + reference + `"$'`
	case at.quoting == bare || at.expansion && at.quoting != arithmetic && !at.innerQuotes:
		return `"` + reference + `"`
	}
	return reference
}

// variable returns the name of one that holds a value. A function assigns it again for itself,
// since it may be exported to a shell that has not seen the start of the script.
func (f *bashFiller) variable(of variable, at place) string {
	name := f.name(of, func(name string) string { return assignment(name, of, quoteBash) })
	if key := (localVariable{at.function, name}); at.function != nil && !f.local[key] {
		f.local[key] = true
		start, end := int(at.function.Body.Cmd.Pos().Offset()), int(at.function.Body.Cmd.End().Offset())
		opening := "{ " + assignment(name, of, escapeBash) + "; "
		f.edits = append(f.edits, edit{start: start, end: start, text: opening}, edit{start: end, end: end, text: "; }"})
	}
	return name
}

func assignment(name string, of variable, quote func(string) string) string {
	if !of.words {
		return name + "=" + quote(of.value.Text)
	}
	quoted := make([]string, len(of.value.Words))
	for i, word := range of.value.Words {
		quoted[i] = quote(word)
	}
	return name + "=(" + strings.Join(quoted, " ") + ")"
}

// escapeBash quotes s without any character that could end a here-document or backquotes around it.
func escapeBash(s string) string {
	var text strings.Builder
	for i := range len(s) {
		if simpleName(s[i]) || s[i] == ' ' {
			text.WriteByte(s[i])
		} else {
			fmt.Fprintf(&text, `\x%02x`, s[i])
		}
	}
	return "$'" + text.String() + "'"
}

func quoteBash(s string) string { return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'" }
