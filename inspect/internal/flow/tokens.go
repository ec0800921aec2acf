package flow

import (
	"iter"
	"strings"
	"unicode"

	"github.com/skills/skills/internal/text"
)

// A Language has no parser here. It only says how comments and strings are written.
type Language uint8

// The languages. Any other is read as Python.
const (
	Python     Language = iota
	JavaScript          // and TypeScript
	Ruby                // and Perl and PHP, where backticks run a command too
	PowerShell          // whose commands are called without brackets
)

// LanguageOf takes the name of an interpreter, or a file's extension.
func LanguageOf(name string) Language {
	switch strings.TrimRight(strings.ToLower(name), "0123456789.") {
	case "node", "nodejs", "bun", "deno", "tsx", ".js", ".mjs", ".cjs", ".ts", ".mts", ".tsx":
		return JavaScript
	case "ruby", "perl", "php", ".rb", ".pl", ".php":
		return Ruby
	case "pwsh", "powershell", ".ps":
		return PowerShell
	}
	return Python
}

// A token is a name, in lower case, or the text of a string.
type token struct {
	text          string
	quote         byte   // that opens a string; 0 for a name
	before, after string // the code around it, without the nearest spaces
}

// A statement is a line of code, with the lines that its open brackets take in.
type statement struct {
	line   int
	code   string // without comments and regular expressions
	tokens []token
}

var regexpPattern = text.Pattern(`^/(?:[^/\\\[\n]|\\.|\[(?:[^\]\\\n]|\\.)*\])+/`)

// A scanner divides code into statements.
type scanner struct {
	language Language
	code     string
	at, line int
	open     []bool         // for each open bracket, whether a statement goes on within it
	unclosed map[string]int // for a mark, the offset before which it is known to have no end
}

func statementsOf(code string, language Language) iter.Seq[statement] {
	return func(yield func(statement) bool) {
		s := scanner{language: language, code: code, line: 1, unclosed: map[string]int{}}
		for s.at < len(code) {
			if !yield(s.statement()) {
				return
			}
		}
	}
}

func (s *scanner) statement() statement {
	const maxLines = 60 // after which a bracket counts as a mistake
	next := statement{line: s.line}
	var code strings.Builder
	for s.at < len(s.code) {
		if n := s.ignored(); n > 0 {
			s.advance(n)
			continue
		}
		t, n := s.token()
		if n > 0 {
			next.tokens = append(next.tokens, t)
			code.WriteString(s.advance(n))
			continue
		}
		mark := s.code[s.at]
		s.noteBracket(mark)
		code.WriteString(s.advance(1))
		if mark != '\n' && mark != ';' {
			continue
		}
		isOpen := len(s.open) > 0 && s.open[len(s.open)-1]
		goesOn := isOpen || strings.HasSuffix(s.before(), "|")
		if !goesOn || s.line-next.line >= maxLines {
			break
		}
	}
	next.code = code.String()
	return next
}

func (s *scanner) advance(n int) string {
	passed := s.code[s.at : s.at+n]
	s.at += n
	s.line += strings.Count(passed, "\n")
	return passed
}

// before returns the last of the code that has been passed, without the spaces at its end.
func (s *scanner) before() string {
	const enough = 80
	return strings.TrimRight(s.code[max(s.at-enough, 0):s.at], " \t\n")
}

func (s *scanner) follows(marks string) bool {
	before := s.before()
	return before == "" || strings.ContainsAny(before[len(before)-1:], marks) || strings.HasSuffix(before, "return")
}

func (s *scanner) noteBracket(mark byte) {
	switch mark {
	case '(', '[':
		s.open = append(s.open, true)
	case '{':
		s.open = append(s.open, s.language == Python || s.follows("(,=:[")) // a value, and not a block
	case ')', ']', '}':
		s.open = s.open[:max(len(s.open)-1, 0)]
	}
}

// ignored returns the length of the comment or the regular expression that starts here, or 0.
func (s *scanner) ignored() int {
	rest := s.code[s.at:]
	isJavaScript := s.language == JavaScript
	startsWord := s.at == 0 || strings.IndexByte(" \t\n", s.code[s.at-1]) >= 0
	switch {
	case isJavaScript && strings.HasPrefix(rest, "//"), !isJavaScript && rest[0] == '#' && startsWord:
		line, _, _ := strings.Cut(rest, "\n")
		return len(line)
	case isJavaScript && strings.HasPrefix(rest, "/*"):
		return s.enclosed("/*", "*/")
	case isJavaScript && rest[0] == '/' && s.follows("(,=:[!&|?{;>"):
		return s.regularExpression()
	}
	return 0
}

func (s *scanner) regularExpression() int {
	if s.at < s.unclosed["/"] {
		return 0
	}
	n := len(regexpPattern().FindString(s.code[s.at:]))
	if n == 0 {
		line, _, _ := strings.Cut(s.code[s.at:], "\n")
		s.unclosed["/"] = s.at + len(line)
	}
	return n
}

// token returns the name or the string that starts here, and its length in the code, or 0.
func (s *scanner) token() (t token, n int) {
	rest := s.code[s.at:]
	switch quote := s.quote(); {
	case quote != "":
		if n = s.enclosed(quote, quote); n > 0 {
			t = token{text: rest[len(quote) : n-len(quote)], quote: quote[0]}
		}
	case rest[0] < 'A':
	default:
		n = s.nameLength(rest)
		t.text = strings.ToLower(rest[:n])
	}
	if n > 0 {
		t.before, t.after = s.before(), strings.TrimLeft(rest[n:], " \t")
	}
	return t, n
}

// nameLength returns the length of the name with which rest starts, or 0.
func (s *scanner) nameLength(rest string) int {
	for i, c := range rest {
		starts := unicode.IsLetter(c) || c == '_'
		goesOn := unicode.IsNumber(c) || c == '-' && s.language == PowerShell
		if !starts && (i == 0 || !goesOn) {
			return i
		}
	}
	return len(rest)
}

// quote returns the marks that open a string here, or "".
func (s *scanner) quote() string {
	switch rest := s.code[s.at:]; {
	case s.language == Python && (strings.HasPrefix(rest, `"""`) || strings.HasPrefix(rest, "'''")):
		return rest[:3]
	case rest[0] == '"', rest[0] == '\'', rest[0] == '`' && (s.language == JavaScript || s.language == Ruby):
		return rest[:1]
	}
	return ""
}

// enclosed returns the length of what starts here, with both marks. It is 0 if that never ends, so that the rest counts as code.
func (s *scanner) enclosed(start, end string) int {
	if s.at < s.unclosed[start] {
		return 0
	}
	endsWithLine := start == `"` || start == "'"
	hasEscapes := s.language != PowerShell && start == end
	rest := s.code[s.at:]
	for i := len(start); i < len(rest); i++ {
		switch {
		case strings.HasPrefix(rest[i:], end):
			return i + len(end)
		case rest[i] == '\n' && endsWithLine:
			s.unclosed[start] = s.at + i
			return 0
		case rest[i] == '\\' && hasEscapes:
			i++
		}
	}
	s.unclosed[start] = len(s.code)
	return 0
}
