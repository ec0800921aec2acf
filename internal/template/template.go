// Package template divides the body of a skill into text, placeholders and commands. It looks at
// the body alone, so nothing that is later put in can be scanned again.
package template

import (
	"iter"
	"strconv"
	"strings"
)

// Kind says what a [Piece] stands for.
type Kind uint8

// The kinds of piece.
const (
	Text      Kind = iota
	Arguments      // $ARGUMENTS
	Word           // $ARGUMENTS[N] or $N
	Named          // $name
	Variable       // ${NAME}, which the caller may or may not know
)

// UserConfig starts the name of a [Variable] that stands for an option of a plugin.
const UserConfig = "user_config."

// A Piece is a stretch of the body.
type Piece struct {
	Kind   Kind
	Text   string // as written
	Offset int
	Index  int // of the word, for Word and Named
}

// VariableName is the name in a [Variable] piece.
func (p Piece) VariableName() string { return p.Text[2 : len(p.Text)-1] }

// Pieces yields text divided at its placeholders, less the backslashes that protect one.
func Pieces(text string, names *Names) iter.Seq[Piece] {
	return func(yield func(Piece) bool) {
		awk := awkFinder{text: text}
		start := 0
		for at := 0; ; {
			next := strings.IndexByte(text[at:], '$')
			if next < 0 {
				break
			}
			dollar := at + next
			at = dollar + 1
			piece, escapable := placeholder(text, dollar, names)
			if escapable && endsInEscape(text[start:dollar]) { // a backslash before start is part of a name
				if !yield(Piece{Text: text[start : dollar-1], Offset: start}) {
					return
				}
				start = dollar
				continue
			}
			if piece.Kind == Text || piece.Kind == Word && isDigit(text[at]) && awk.inProgram(dollar) {
				continue
			}
			if start < dollar && !yield(Piece{Text: text[start:dollar], Offset: start}) {
				return
			}
			if !yield(piece) {
				return
			}
			start = dollar + len(piece.Text)
			at = start
		}
		if start < len(text) {
			yield(Piece{Text: text[start:], Offset: start})
		}
	}
}

func endsInEscape(text string) bool {
	return strings.HasSuffix(text, `\`) && !strings.HasSuffix(text, `\\`)
}

// placeholder reads what follows a "$". escapable says that a backslash before it is ours to
// remove, which holds for a price too.
func placeholder(text string, dollar int, names *Names) (piece Piece, escapable bool) {
	rest := text[dollar+1:]
	found := func(kind Kind, length, index int) Piece {
		return Piece{Kind: kind, Text: text[dollar : dollar+1+length], Offset: dollar, Index: index}
	}
	if length, index := names.match(rest); length > 0 {
		return found(Named, length, index), true
	}
	if after, ok := strings.CutPrefix(rest, "ARGUMENTS"); ok {
		if inner, ok := strings.CutPrefix(after, "["); ok {
			if n := span(inner, isDigit); n > 0 && strings.HasPrefix(inner[n:], "]") {
				return found(Word, len("ARGUMENTS[]")+n, position(inner[:n])), true
			}
		}
		return found(Arguments, len("ARGUMENTS"), 0), true
	}
	if n := span(rest, isDigit); n > 0 {
		hasLeadingZero := n > 1 && rest[0] == '0'
		runsIntoWord := n < len(rest) && isWord(rest[n])
		if hasLeadingZero || runsIntoWord || isPrice(text[:dollar], rest[n:]) {
			return Piece{}, true
		}
		return found(Word, n, position(rest[:n])), true
	}
	if inner, ok := strings.CutPrefix(rest, "{"); ok {
		n := span(inner, isWord)
		if key, ok := strings.CutPrefix(inner, UserConfig); ok {
			n = len(UserConfig) + span(key, func(c byte) bool { return isWord(c) || c == '-' })
		}
		if n > 0 && strings.HasPrefix(inner[n:], "}") {
			return found(Variable, n+2, 0), false
		}
	}
	return Piece{}, false
}

func position(digits string) int {
	n, _ := strconv.Atoi(digits) // too large a number comes back as the largest, which no word has
	return n
}

// isPrice recognises $1.50, $1,000 and US$1 by what stands around the digits.
func isPrice(before, after string) bool {
	if len(after) > 1 && (after[0] == '.' || after[0] == ',') && isDigit(after[1]) {
		return true
	}
	capitals := 0
	for i := len(before) - 1; i >= 0 && isWord(before[i]); i-- {
		capitals++
		if capitals > 2 || before[i] < 'A' || before[i] > 'Z' {
			return false
		}
	}
	return capitals > 0
}

func span(s string, in func(byte) bool) int {
	for i := range len(s) {
		if !in(s[i]) {
			return i
		}
	}
	return len(s)
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

func isWord(c byte) bool {
	return isDigit(c) || c == '_' || c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z'
}

// Names are the declared names of a skill's arguments. A nil *Names has none.
type Names struct {
	next  map[byte]*Names // a trie keeps a scan linear however many names there are
	index int             // of the name that ends here, plus one
}

// MaxNameLength is the length in bytes past which a name is never matched.
const MaxNameLength = 128

// NewNames indexes names by their position.
func NewNames(names []string) *Names {
	if len(names) == 0 {
		return nil
	}
	root := &Names{}
	for i, name := range names {
		if len(name) > MaxNameLength {
			continue
		}
		node := root
		for _, c := range []byte(name) {
			if node.next == nil {
				node.next = map[byte]*Names{}
			}
			if node.next[c] == nil {
				node.next[c] = &Names{}
			}
			node = node.next[c]
		}
		if node.index == 0 {
			node.index = i + 1
		}
	}
	return root
}

// match finds the longest name that text starts with and that no word character or "[" follows.
func (n *Names) match(text string) (length, index int) {
	for i := 0; n != nil; i++ {
		if n.index > 0 && (i == len(text) || !isWord(text[i]) && text[i] != '[') {
			length, index = i, n.index-1
		}
		if i == len(text) || text[i] == '$' {
			break
		}
		n = n.next[text[i]]
	}
	return length, index
}
