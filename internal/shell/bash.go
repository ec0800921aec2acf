package shell

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Bash puts values into a bash script, and refuses one that cannot be data where it stands.
// A script without values is refused only as [ErrTooDeep], and then still says what it seems to run.
func Bash(segments []Segment) (Script, error) {
	p, err := newProbe(withoutMissing(segments))
	if err != nil {
		return Script{}, err
	}
	file, err := ParseBash(p.text)
	if err != nil {
		return unparsedBash(&p, err)
	}
	script := analyzeBash(&p, file, []string{""}, new(parseBudget))
	if strings.Contains(p.text, "\r") { // bash on Windows drops it
		script.Opaque = "it holds a carriage return"
		script.addUnparsed(strings.ReplaceAll(p.reveal(p.text, true), "\r", " "))
	}
	if script.readsIndexes && p.argumentsMayIndex() {
		return Script{}, errIndex
	}
	if script.Text, err = fillBash(&p, file); err != nil {
		return Script{}, err
	}
	if err := p.checkFlow(file); err != nil {
		return Script{}, err
	}
	return script, nil
}

// withoutMissing turns each missing position that bash would expand as its own into an empty value.
// In a function $1 is the function's, and in single quotes it is for another program.
func withoutMissing(segments []Segment) []Segment {
	if !slices.ContainsFunc(segments, func(s Segment) bool { return s.Missing }) {
		return segments
	}
	empty, marked := &Value{}, slices.Clone(segments)
	for i := range marked {
		if marked[i].Missing {
			marked[i].Value = empty
		}
	}
	p, err := newProbe(marked)
	if err != nil {
		return segments
	}
	file, err := ParseBash(p.text)
	if err != nil {
		return segments
	}
	places, n := p.places(file), 0
	for i, segment := range marked {
		if segment.Value == nil {
			continue
		}
		at, before := places[n], p.text[:p.slots[n].start]
		quoted := at.quoting == singleQuotes || at.quoting == dollarQuotes || at.quoting == comment || at.literal != nil
		escaped := trailing(before, `\`)%2 == 1 || trailing(before, "$")%2 == 1 && !strings.HasSuffix(before, `\$`)
		n++
		if segment.Missing && (at.node == nil || at.function != nil || quoted || escaped) {
			marked[i].Value = nil
		}
	}
	return marked
}

// unparsedBash leaves it to bash to report a script that does not parse, unless a value is at stake.
func unparsedBash(p *probe, cause error) (Script, error) {
	for _, s := range p.slots {
		if s.value.Argument || !isPlain(s.value.Text) {
			return Script{}, fmt.Errorf("the command cannot be parsed, so a value has no safe place in it: %w", cause)
		}
	}
	script := Script{Text: p.reveal(p.text, true), Opaque: "it cannot be parsed"}
	script.addUnparsed(script.Text)
	if errors.Is(cause, ErrTooDeep) {
		return script, cause
	}
	return script, nil
}

// argumentsMayIndex reports that the arguments, put together, could spell a[$(command)].
func (p *probe) argumentsMayIndex() bool {
	var bracket, substitution bool
	for _, s := range p.slots {
		if s.value.Argument {
			bracket = bracket || strings.Contains(s.value.Text, "[")
			substitution = substitution || strings.ContainsAny(s.value.Text, "$`")
		}
	}
	return bracket && substitution
}

// source returns a node as it was written, or an ellipsis for one so long that repeating it at
// each level of nesting would be quadratic.
func (p *probe) source(node syntax.Node) string {
	const maxRepeated = 512
	start, end := int(node.Pos().Offset()), int(node.End().Offset())
	if start > end || end > len(p.text) || end-start > maxRepeated {
		if _, isProcess := node.(*syntax.ProcSubst); isProcess {
			return "<(...)"
		}
		return "$(...)"
	}
	return p.text[start:end]
}

// unquoted returns a word without its quotes, with its markers, and with expansions left as written.
func (p *probe) unquoted(parts []syntax.WordPart, quoted bool) string {
	var text strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			text.WriteString(p.unescape(part.Value, quoted))
		case *syntax.SglQuoted:
			text.WriteString(singleQuoted(part))
		case *syntax.DblQuoted:
			text.WriteString(p.unquoted(part.Parts, true))
		default:
			text.WriteString(p.elide(p.source(part)))
		}
	}
	return text.String()
}

// singleQuoted returns the text of '...' or $'...'. Of the escapes in the latter it knows \n and \t.
func singleQuoted(part *syntax.SglQuoted) string {
	if !part.Dollar {
		return part.Value
	}
	return strings.ReplaceAll(strings.ReplaceAll(part.Value, `\n`, "\n"), `\t`, "\t")
}

// hasUnknownEscape reports a text such as $'\x72m', which may stand for any other.
func hasUnknownEscape(part *syntax.SglQuoted) bool {
	return part.Dollar && strings.Contains(singleQuoted(part), `\`)
}

// elide drops the values from an expansion's source: they are matched where it is a part itself.
func (p *probe) elide(source string) string {
	fields := strings.Split(source, p.mark)
	for i := 1; i < len(fields); i += 2 {
		fields[i] = "..."
	}
	return strings.Join(fields, "")
}

func (p *probe) unescape(s string, quoted bool) string {
	if !strings.Contains(s, `\`) {
		return s
	}
	var text strings.Builder
	for i := 0; i < len(s); i++ {
		if rest := s[i+1:]; s[i] == '\\' && rest != "" && !strings.HasPrefix(rest, p.mark) &&
			(!quoted || strings.IndexByte("$`\"\\", rest[0]) >= 0) {
			i++
		}
		text.WriteByte(s[i])
	}
	return text.String()
}

// written returns a word without its quotes, and with its markers.
func (p *probe) written(word *syntax.Word) string { return p.unquoted(word.Parts, false) }

func (p *probe) writtenAll(args []*syntax.Word) []string {
	words := make([]string, len(args))
	for i, arg := range args {
		words[i] = p.written(arg)
	}
	return words
}
