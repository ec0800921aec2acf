package shell

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Go has no parser for PowerShell, so this is a tokenizer that errs towards calling a script
// opaque. Values reach a script only through variables, and do not depend on it to stay data.

type tokenKind uint8

const (
	psBare       tokenKind = iota
	psLiteral              // '...' or @'...'@
	psExpandable           // "..." or @"..."@
	psComment
	psSpace
	psSeparator // ends a command
	psOpen      // ( or {, or the $( within a string
	psClose
)

type token struct {
	kind       tokenKind
	start, end int
	content    string // without its quotes
	offset     int    // of content
	here       bool   // a here-string
	broken     bool   // the part of a string before a $(
}

// PowerShell takes typographic quotes as quotes.
const (
	psSingleQuotes = "'‘’‚‛"
	psDoubleQuotes = "\"“”„"
	psSeparators   = ";|&(){}\n\r"
)

// tokenize divides a script. closed is false if a string, a comment or a bracket has no end.
func tokenize(text string) (tokens []token, closed bool) {
	var open []token // for each open bracket, the token before it
	for at := 0; at < len(text); {
		var previous, t token
		previous.kind = psSpace
		if len(tokens) > 0 {
			previous = tokens[len(tokens)-1]
		}
		length := len("$(")
		switch {
		case previous.kind == psExpandable && previous.broken:
			t.kind = psOpen
		case previous.kind == psClose && previous.broken:
			t, length = stringToken(token{kind: psExpandable, here: previous.here}, text[at:], 0)
		default:
			t, length = nextToken(text[at:], previous.kind != psBare && previous.kind != psLiteral && previous.kind != psExpandable)
		}
		if length < 0 || t.kind == psClose && len(open) == 0 {
			return tokens, false
		}
		switch t.kind {
		case psOpen:
			open = append(open, previous)
		case psClose:
			before := open[len(open)-1]
			open = open[:len(open)-1]
			t.here = before.here
			t.broken = before.kind == psExpandable && before.broken
		}
		t.start, t.end = at, at+length
		t.offset += at
		tokens = append(tokens, t)
		at = t.end
	}
	return tokens, len(open) == 0 && (len(tokens) == 0 || !tokens[len(tokens)-1].broken)
}

func nextToken(s string, atStart bool) (token, int) {
	r, size := utf8.DecodeRuneInString(s)
	switch {
	case r == '(' || r == '{':
		return token{kind: psOpen}, size
	case r == ')' || r == '}':
		return token{kind: psClose}, size
	case strings.ContainsRune(psSeparators, r):
		return token{kind: psSeparator, content: s[:size]}, size
	case unicode.IsSpace(r):
		return token{kind: psSpace}, size
	case strings.HasPrefix(s, "`\n"):
		return token{kind: psSpace}, 2
	case strings.HasPrefix(s, "<#") && atStart:
		if end := strings.Index(s[2:], "#>"); end >= 0 {
			return token{kind: psComment, content: s[:end+2]}, end + len("<##>")
		}
		return token{}, -1
	case r == '#' && atStart:
		if end := strings.IndexAny(s, "\r\n"); end >= 0 {
			s = s[:end]
		}
		return token{kind: psComment, content: s}, len(s)
	case strings.HasPrefix(s, "@'\n"):
		return stringToken(token{kind: psLiteral, here: true}, s, 3)
	case strings.HasPrefix(s, "@\"\n"):
		return stringToken(token{kind: psExpandable, here: true}, s, 3)
	case strings.ContainsRune(psSingleQuotes, r):
		return stringToken(token{kind: psLiteral}, s, size)
	case strings.ContainsRune(psDoubleQuotes, r):
		return stringToken(token{kind: psExpandable}, s, size)
	}
	length := bareLength(s)
	return token{kind: psBare, content: s[:length]}, length
}

// stringToken reads from s[start:] to the end of the string, or to a $( in it.
func stringToken(t token, s string, start int) (token, int) {
	quotes, expands := psSingleQuotes, t.kind == psExpandable
	t.offset = start
	if expands {
		quotes = psDoubleQuotes
	}
	for i := start; i < len(s); {
		r, size := utf8.DecodeRuneInString(s[i:])
		next, nextSize := utf8.DecodeRuneInString(s[i+size:])
		isQuote := !t.here && strings.ContainsRune(quotes, r)
		t.content = s[start:i]
		switch {
		case t.here && strings.HasPrefix(s[i:], "\n"+quotes[:1]+"@"):
			return t, i + 3
		case expands && r == '`' && next != '\n', isQuote && strings.ContainsRune(quotes, next):
			size += nextSize
		case expands && r == '$' && next == '(':
			t.broken = true
			return t, i
		case isQuote:
			return t, i + size
		}
		i += size
	}
	return token{}, -1
}

func bareLength(s string) int {
	skip, inBraces := false, false
	for i, r := range s {
		switch {
		case skip:
			skip = false
		case inBraces:
			inBraces = r != '}'
		case r == '`':
			skip = true
		case r == '{' && strings.HasSuffix(s[:i], "$"):
			inBraces = true
		case r == '&' && strings.HasSuffix(s[:i], ">"): // 2>&1
		case unicode.IsSpace(r) || strings.ContainsRune(psSeparators+psSingleQuotes+psDoubleQuotes, r):
			return i
		}
	}
	return len(s)
}

// text returns what a token stands for, less its escapes.
func (t token) text() string {
	switch {
	case t.kind == psLiteral && t.here:
		return t.content
	case t.kind == psLiteral:
		return strings.ReplaceAll(t.content, "''", "'")
	}
	return strings.ReplaceAll(t.content, "`", "")
}
