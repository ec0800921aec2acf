package shell

import (
	"errors"
	"fmt"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Bash puts values into a bash script, and refuses one that cannot be data where it stands.
// A script without values is refused only as [ErrTooDeep], and then still says what it seems to run.
func Bash(segments []Segment) (Script, error) {
	p, err := newProbe(segments)
	if err != nil {
		return Script{}, err
	}
	file, err := ParseBash(p.text)
	if err != nil {
		return unparsedBash(&p, err)
	}
	script := analyzeBash(&p, file)
	if strings.Contains(p.text, "\r") { // bash on Windows drops it
		script.Opaque = true
		script.addUnparsed(strings.ReplaceAll(p.reveal(p.text, true), "\r", " "))
	}
	if script.readsIndexes && p.argumentsMayIndex() {
		return Script{}, errIndex
	}
	script.Text, err = fillBash(&p, file)
	return script, err
}

// unparsedBash leaves it to bash to report a script that does not parse, unless a value is at stake.
func unparsedBash(p *probe, cause error) (Script, error) {
	for _, s := range p.slots {
		if s.value.Argument || !isPlain(s.value.Text) {
			return Script{}, fmt.Errorf("the command cannot be parsed, so a value has no safe place in it: %w", cause)
		}
	}
	script := Script{Text: p.reveal(p.text, true), Opaque: true}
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
			bracket, substitution = bracket || strings.Contains(s.value.Text, "["), substitution || strings.ContainsAny(s.value.Text, "$`")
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
		return "$(...)"
	}
	return p.text[start:end]
}

// unquoted returns a word without its quotes, expansions left as written. show is applied to
// each stretch of it.
func (p *probe) unquoted(parts []syntax.WordPart, quoted bool, show func(s string, quoted bool) string) string {
	var text strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			text.WriteString(show(p.unescape(part.Value, quoted), quoted))
		case *syntax.SglQuoted:
			text.WriteString(show(part.Value, true))
		case *syntax.DblQuoted:
			text.WriteString(p.unquoted(part.Parts, true, show))
		default:
			text.WriteString(p.elide(p.source(part)))
		}
	}
	return text.String()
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
func (p *probe) written(word *syntax.Word) string {
	return p.unquoted(word.Parts, false, func(s string, _ bool) string { return s })
}
