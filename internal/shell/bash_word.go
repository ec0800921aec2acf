package shell

import (
	"path"
	"regexp"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A wordBuilder makes the words that one word of a script stands for. There may be none or several,
// since a value outside quotes gives as many words as it has.
type wordBuilder struct {
	*probe
	split bool // false where bash does not divide words, as in an assignment
	words []Word

	word          Word
	started, wild bool
	text, glob    strings.Builder
}

// words returns the words of a command.
func (p *probe) words(args []*syntax.Word) []Word {
	b := wordBuilder{probe: p, split: true}
	for _, arg := range args {
		b.build(arg)
	}
	return b.words
}

// word returns a word that stays whole. It is empty for nil.
func (p *probe) word(arg *syntax.Word) Word {
	if arg == nil {
		return Word{}
	}
	b := wordBuilder{probe: p, started: true}
	b.build(arg)
	return b.words[0]
}

// braces finds what may be {a,b} or {1..3}.
var braces = regexp.MustCompile(`(?s)\{.*(,|\.\.)[^}]*\}`)

func (b *wordBuilder) build(arg *syntax.Word) {
	var unquoted strings.Builder
	for _, part := range arg.Parts {
		if literal, ok := part.(*syntax.Lit); ok {
			unquoted.WriteString(literal.Value)
		}
	}
	list := b.elide(braces.FindString(unquoted.String()))
	if first, ok := firstLiteral(arg); ok && strings.HasPrefix(first, "~") {
		user, _, slash := strings.Cut(first, "/")
		b.word.Home = user == "~" && (slash || len(arg.Parts) == 1)
		if !b.word.Home {
			b.expansion(b.elide(user))
		}
	}
	for _, part := range arg.Parts {
		if literal, ok := part.(*syntax.Lit); ok {
			b.bare(literal.Value, list)
		} else {
			b.quoted(part)
		}
	}
	b.end()
}

func firstLiteral(word *syntax.Word) (string, bool) {
	if len(word.Parts) > 0 {
		if literal, ok := word.Parts[0].(*syntax.Lit); ok {
			return literal.Value, true
		}
	}
	return "", false
}

// bare adds text that stands outside quotes. list is the word's braces, if it has any.
func (b *wordBuilder) bare(text, list string) {
	numbers := b.slotsIn(text)
	for i, field := range strings.Split(text, b.mark) {
		if i%2 == 1 {
			b.value(b.slots[numbers[i/2]].value)
			continue
		}
		for at := 0; at < len(field); at++ {
			switch c := field[at]; {
			case c == '\\' && at+1 < len(field):
				at++
				b.literal(field[at : at+1])
			case c == '{' && list != "":
				b.expansion(list)
				b.literal("{")
			case c == '*' || c == '?' || c == '[':
				b.unknownFromHere()
				b.wild = true
				fallthrough
			case c == ']' || c == '-' || c == '!' || c == '^': // these mean something within [ ]
				b.started = true
				b.text.WriteByte(c)
				b.glob.WriteByte(c)
			default:
				b.literal(field[at : at+1])
			}
		}
	}
}

func (b *wordBuilder) value(value *Value) {
	for i, word := range value.Words {
		if i > 0 && b.split {
			b.end()
		} else if i > 0 {
			b.literal(" ")
		}
		b.literal(word)
	}
}

func (b *wordBuilder) quoted(part syntax.WordPart) {
	switch part := part.(type) {
	case *syntax.Lit:
		b.literal(b.reveal(b.unescape(part.Value, true), true))
	case *syntax.SglQuoted:
		if hasUnknownEscape(part) {
			b.expansion(b.elide(b.source(part)))
		}
		b.literal(b.reveal(singleQuoted(part), true))
	case *syntax.DblQuoted:
		b.started = true
		for _, inner := range part.Parts {
			b.quoted(inner)
		}
	default:
		source := b.elide(b.source(part))
		b.expansion(source)
		b.literal(source)
	}
}

func (b *wordBuilder) literal(text string) {
	b.started = true
	b.text.WriteString(text)
	for i := range len(text) {
		if strings.IndexByte(`\*?[]-!^`, text[i]) >= 0 {
			b.glob.WriteByte('\\')
		}
		b.glob.WriteByte(text[i])
	}
}

func (b *wordBuilder) expansion(source string) {
	b.unknownFromHere()
	b.word.Expansions = append(b.word.Expansions, source)
}

func (b *wordBuilder) unknownFromHere() {
	if !b.wild && len(b.word.Expansions) == 0 {
		b.word.known = b.text.Len()
	}
}

// unportable finds the brackets that bash and [path.Match] read differently, such as [[:alpha:]].
var unportable = regexp.MustCompile(`\[[:=.]|\[\^?\]`)

func (b *wordBuilder) end() {
	word, glob := b.word, strings.ReplaceAll(b.glob.String(), "[!", "[^")
	if word.Text = b.text.String(); b.wild && strings.ContainsAny(word.Text, "*?]") { // a [ alone is only itself
		if _, err := path.Match(glob, ""); err != nil || unportable.MatchString(glob) || strings.Contains(b.glob.String(), `\[!`) {
			word.Expansions = append(word.Expansions, word.Text)
		} else {
			word.Glob = glob
		}
	}
	if b.started {
		b.words = append(b.words, word)
	}
	*b = wordBuilder{probe: b.probe, split: b.split, words: b.words}
}
