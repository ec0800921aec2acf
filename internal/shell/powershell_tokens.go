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
	psSeparator // ends a command or opens a nested one
)

type token struct {
	kind       tokenKind
	start, end int
	content    string // without its quotes
	here       bool   // a here-string
}

// PowerShell takes typographic quotes as quotes.
const (
	psSingleQuotes = "'‘’‚‛"
	psDoubleQuotes = "\"“”„"
	psSeparators   = ";|&(){}\n\r"
)

// tokenize divides a script. closed is false if a string or a comment has no end.
func tokenize(text string) (tokens []token, closed bool) {
	for at := 0; at < len(text); {
		t, length := nextToken(text[at:], len(tokens) == 0 || tokens[len(tokens)-1].kind != psBare)
		if length < 0 {
			return tokens, false
		}
		t.start, t.end = at, at+length
		tokens, at = append(tokens, t), t.end
	}
	return tokens, true
}

func nextToken(s string, atStart bool) (token, int) {
	r, size := utf8.DecodeRuneInString(s)
	enclosed := func(t token, open int, closer string) (token, int) {
		content, _, found := strings.Cut(s[open:], closer)
		if t.content = content; !found {
			return t, -1
		}
		return t, open + len(content) + len(closer)
	}
	switch {
	case strings.ContainsRune(psSeparators, r):
		return token{kind: psSeparator, content: s[:size]}, size
	case unicode.IsSpace(r):
		return token{kind: psSpace}, size
	case strings.HasPrefix(s, "`\n"):
		return token{kind: psSpace}, 2
	case strings.HasPrefix(s, "<#"):
		return enclosed(token{kind: psComment}, 2, "#>")
	case r == '#' && atStart:
		if end := strings.IndexAny(s, "\r\n"); end >= 0 {
			s = s[:end]
		}
		return token{kind: psComment, content: s}, len(s)
	case strings.HasPrefix(s, "@'\n"):
		return enclosed(token{kind: psLiteral, here: true}, 3, "\n'@")
	case strings.HasPrefix(s, "@\"\n"):
		return enclosed(token{kind: psExpandable, here: true}, 3, "\n\"@")
	case strings.ContainsRune(psSingleQuotes, r):
		return quotedToken(psLiteral, s, psSingleQuotes)
	case strings.ContainsRune(psDoubleQuotes, r):
		return quotedToken(psExpandable, s, psDoubleQuotes)
	}
	length := bareLength(s)
	return token{kind: psBare, content: s[:length]}, length
}

func quotedToken(kind tokenKind, s, quotes string) (token, int) {
	_, open := utf8.DecodeRuneInString(s)
	for i := open; i < len(s); {
		r, size := utf8.DecodeRuneInString(s[i:])
		next, nextSize := utf8.DecodeRuneInString(s[i+size:])
		isQuote := strings.ContainsRune(quotes, r)
		if r == '`' && kind == psExpandable || isQuote && strings.ContainsRune(quotes, next) {
			size += nextSize
		} else if isQuote {
			return token{kind: kind, content: s[open:i]}, i + size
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
