package shell

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// maxParsed bounds the text given to the parser.
const maxParsed = 64 << 10

// The limits of a command. Each of them is an [ErrLimit].
var (
	ErrLimit   = errors.New("it is over the limit")
	ErrTooLong = fmt.Errorf("%w of 64 KiB for a command with placeholders", ErrLimit)
	ErrTooDeep = fmt.Errorf("%w of %d levels of nesting in one command", ErrLimit, maxNesting)
)

var errDoubtful = errors.New("it is unclear where a comment or a here-document ends")

// ParseBash parses text as bash would. It fails with a [syntax.ParseError], with an [ErrLimit], or
// where the parser cannot be relied on.
func ParseBash(text string) (*syntax.File, error) {
	if len(text) <= maxParsed {
		return ParseBashFile(text)
	}
	if bracketsTooDeep(text) {
		return nil, ErrTooDeep
	}
	return nil, ErrTooLong
}

// ParseBashFile is [ParseBash] for a script of any length.
func ParseBashFile(text string) (*syntax.File, error) {
	file, err := parseLikeBash(text)
	if err == nil && nestsTooDeep(file) || err != nil && bracketsTooDeep(text) {
		return nil, ErrTooDeep
	}
	return file, err
}

// A parseBudget counts what has been parsed of the code that one script gives to eval or a shell.
// Such code can hold more of its kind, so that the same text is met many times over.
type parseBudget int

func (b *parseBudget) spent() bool { return *b > 4*maxParsed }

func (b *parseBudget) parse(code string) (*syntax.File, bool) {
	const overhead = 256 // of a parser, whatever it is given
	*b += parseBudget(len(code) + overhead)
	if b.spent() {
		return nil, false
	}
	file, err := ParseBash(code)
	return file, err == nil
}

// parseLikeBash mends or refuses the corners in which the parser departs from bash, each of which
// could hide a command from the rules. TestBashRunsNoCommandThatRulesDoNotSee looks for more.
func parseLikeBash(text string) (*syntax.File, error) {
	if strings.IndexByte(text, 0) >= 0 {
		return nil, errNUL
	}
	// To the parser a carriage return is a space. To bash it is part of a word, as this character is.
	source := []byte(strings.ReplaceAll(text, "\r", "\x1f"))
	const attempts = 3
	for range attempts {
		file, err := syntax.NewParser(syntax.KeepComments(true)).Parse(shallowReader{bytes.NewReader(source)}, "")
		if err != nil || !strings.Contains(text, "#") && !strings.Contains(text, "<<") {
			return file, err
		}
		doubtful, mended := false, false
		syntax.Walk(file, func(node syntax.Node) bool {
			switch node := node.(type) {
			case *syntax.Comment:
				start := int(node.Hash.Offset())
				doubtful = doubtful || start > 0 && strings.IndexByte(" \t\n;&|(`", source[start-1]) < 0
				// A backslash does not continue a comment, though the parser thinks so.
				if line, _, ended := strings.Cut(text[start:], "\n"); ended && source[start+len(line)-1] == '\\' {
					source[start+len(line)-1] = ' '
					mended = true
				}
			case *syntax.Redirect:
				doubtful = doubtful || (node.Op == syntax.Hdoc || node.Op == syntax.DashHdoc) && mayEndEarly(node, text)
			}
			return true
		})
		if doubtful {
			break
		}
		if !mended {
			return file, nil
		}
	}
	return nil, errDoubtful
}

// mayEndEarly reports a here-document that bash may end before the parser does.
func mayEndEarly(redirect *syntax.Redirect, text string) bool {
	if len(redirect.Word.Parts) != 1 {
		return true
	}
	var delimiter string
	switch part := redirect.Word.Parts[0].(type) {
	case *syntax.Lit:
		delimiter = strings.TrimPrefix(part.Value, `\`)
	case *syntax.SglQuoted:
		if !part.Dollar {
			delimiter = part.Value
		}
	case *syntax.DblQuoted:
		delimiter = (&syntax.Word{Parts: part.Parts}).Lit()
	}
	if delimiter == "" || !isPlain(strings.ReplaceAll(delimiter, " ", "")) {
		return true
	}
	if redirect.Hdoc == nil {
		return false
	}
	const maxSubstitution = 4 << 10 // or nested ones would be read again at every level
	var body strings.Builder
	for _, part := range redirect.Hdoc.Parts {
		start, end := int(part.Pos().Offset()), min(int(part.End().Offset()), len(text))
		if literal, ok := part.(*syntax.Lit); ok {
			body.WriteString(literal.Value)
		} else if start <= end && end-start <= maxSubstitution {
			body.WriteString(text[start:end]) // bash finds the delimiter first, even within a substitution
		} else {
			return true
		}
	}
	inSubstitution := strings.Contains(text[:min(int(redirect.OpPos.Offset()), len(text))], "(")
	for line := range strings.SplitSeq(strings.ReplaceAll(body.String(), "\\\n", ""), "\n") {
		rest, ok := strings.CutPrefix(strings.TrimLeft(line, "\t"), delimiter)
		if ok && (rest == "" || inSubstitution && strings.Contains(rest, ")")) {
			return true
		}
	}
	return false
}
