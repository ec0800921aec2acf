package search

import (
	"hash/fnv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// A term is the hash of a word's stem, or of two words in a row. Hashes need no
// shared vocabulary, so skills are indexed and forgotten one by one. It has 48 bits.
type term uint64

// pairBit is set in the terms of word pairs and in no others.
const pairBit term = 1 << 47

func wordTerm(word []byte) term {
	h := fnv.New64a()
	h.Write(word)
	return term(h.Sum64()) % pairBit
}

func pairTerm(first, second term) term {
	const oddMultiplier = 0x9e3779b97f4a7c15 // makes the order matter
	return (first*oddMultiplier+second)%pairBit | pairBit
}

// A scanner turns text into terms.
type scanner struct {
	emit func(term)
	// onWord, if it is set, sees each word as written before its term is emitted, and returns the term to emit.
	onWord   func(word string, t term) term
	previous term   // the word that the next one pairs with, or zero
	folded   []byte // reused from word to word
}

// scanTerms calls emit for each term of text, in order.
func scanTerms(text string, emit func(term)) {
	s := scanner{emit: emit}
	s.scan(text)
}

func (s *scanner) scan(text string) {
	text = norm.NFKC.String(text)
	for text != "" {
		class, size := classify(text)
		switch class {
		case spaced:
			size = s.word(text)
		case unspaced:
			size = s.characters(text)
		case punctuation:
			s.previous = 0
		}
		text = text[size:]
	}
}

type charClass int

const (
	punctuation charClass = iota // ends a phrase
	joiner                       // separates the words of one phrase
	spaced                       // part of a word
	unspaced                     // part of a script in which spaces do not mark words
)

// classify returns the class and size of the first character of text.
func classify(text string) (charClass, int) {
	switch c := text[0]; {
	case isLower(c), isUpper(c), isDigit(c):
		return spaced, 1
	case c == ' ', c == '-', c == '_':
		return joiner, 1
	case c < utf8.RuneSelf:
		return punctuation, 1
	}
	r, size := utf8.DecodeRuneInString(text)
	switch {
	case !unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark), unicode.Is(unicode.Variation_Selector, r):
		return punctuation, size
	// Korean has spaces, but joins particles to its words. The Japanese
	// long-vowel mark belongs to no one script.
	case r == 'ー', unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul,
		unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar):
		return unspaced, size
	}
	return spaced, size
}

// leading returns the characters of one class with which text starts.
func leading(text string, class charClass) string {
	end := 0
	for end < len(text) {
		if class == spaced && isLower(text[end]) { // most characters are
			end++
			continue
		}
		next, size := classify(text[end:])
		if next != class {
			break
		}
		end += size
	}
	return text[:end]
}

// word emits the word at the start of text and returns its size. An identifier
// such as "GitHub" counts both whole and in parts, as people type it both ways.
func (s *scanner) word(text string) int {
	word := leading(text, spaced)
	if len(word) == 1 { // C++, C# and F# are not C and F
		for _, sign := range [...]string{"++", "#"} {
			if strings.HasPrefix(text[1:], sign) {
				word = text[:1+len(sign)]
			}
		}
	}
	start := 0
	for i := 1; i < len(word); i++ {
		if startsPart(word, i) {
			s.phraseWord(word[start:i])
			start = i
		}
	}
	s.phraseWord(word[start:])
	if start > 0 {
		s.emit(s.stemTerm(word))
	}
	return len(word)
}

// startsPart finds the "File" in "readFile" and "PDFFile", and no "Fs" in "PDFs".
func startsPart(word string, i int) bool {
	if !isUpper(word[i]) {
		return false
	}
	twoLowerFollow := i+2 < len(word) && isLower(word[i+1]) && isLower(word[i+2])
	return isLower(word[i-1]) || twoLowerFollow
}

// phraseWord emits a word, and the pair that it forms with the word before.
func (s *scanner) phraseWord(word string) {
	t := s.stemTerm(word)
	// A small number says something in "Vue 3", but alone it numbers a list.
	isSmallNumber := len(word) <= 2 && isDigit(word[0]) && isDigit(word[len(word)-1])
	if !isSmallNumber {
		s.emit(t)
	}
	if s.previous != 0 {
		s.emit(pairTerm(s.previous, t))
	}
	s.previous = t
}

func (s *scanner) stemTerm(word string) term {
	s.folded = appendFolded(s.folded[:0], word)
	t := wordTerm(stem(s.folded))
	if s.onWord != nil {
		return s.onWord(word, t)
	}
	return t
}

// appendFolded appends a word without case and accents.
func appendFolded(to []byte, word string) []byte {
	start := len(to)
	for _, c := range []byte(word) {
		if c >= utf8.RuneSelf {
			return append(to[:start], foldUnicode(word)...)
		}
		if isUpper(c) {
			c += 'a' - 'A'
		}
		to = append(to, c)
	}
	return to
}

// foldUnicode removes case and accents. It keeps the marks of other scripts,
// which are often their vowels.
func foldUnicode(word string) string {
	return strings.Map(func(r rune) rune {
		if '\u0300' <= r && r <= '\u036f' {
			return -1
		}
		return r
	}, norm.NFD.String(cases.Fold().String(word)))
}

// characters emits the unspaced run at the start of text and returns its size.
// With no dictionary to find its words, any two neighbours count as one. So
// does each character that can be a word: an ideograph or a Korean syllable.
func (s *scanner) characters(text string) int {
	run := leading(text, unspaced)
	before := 0
	for i, r := range run {
		end := i + utf8.RuneLen(r)
		if end-i == len(run) || unicode.In(r, unicode.Han, unicode.Hangul) {
			s.emit(wordTerm([]byte(run[i:end])))
		}
		if i > 0 {
			s.emit(wordTerm([]byte(run[before:end])))
		}
		before = i
	}
	s.previous = 0
	return len(run)
}

func isLower(c byte) bool { return 'a' <= c && c <= 'z' }
func isUpper(c byte) bool { return 'A' <= c && c <= 'Z' }
func isDigit(c byte) bool { return '0' <= c && c <= '9' }
