package search

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// A shorter word is one mistake away from too many others, and a longer one was not typed.
	minMistyped, maxMistyped = 5, 30
	// maxRespelled bounds the work for a long text in a language that no skill uses.
	maxRespelled = 32
)

// compareForgiving compares text with docs. It reads a longer word that no document has as
// the word one typing mistake away on which the documents dwell most.
//
// Terms are hashes, so there is no vocabulary to look through. It tries every mistake instead.
func compareForgiving(ctx context.Context, text string, docs []*document) comparison {
	exact := compare(ctx, newQuery(text, nil), docs)

	guesses, all := map[term][]term{}, newQuery("", nil)
	words := scanner{emit: func(term) {}, respell: func(word string, t term) term {
		if number, ok := exact.numbers[t]; ok && exact.holders[number] == 0 && guesses[t] == nil && len(guesses) < maxRespelled && !strings.ContainsFunc(word, unicode.IsDigit) {
			for other := range respellings(foldUnicode(word)) {
				guess := wordTerm(stem([]byte(other)))
				guesses[t] = append(guesses[t], guess)
				all.add(guess)
			}
		}
		return t
	}}
	words.scan(text)
	if len(guesses) == 0 {
		return exact
	}

	use := map[term]float32{}
	for _, ofDoc := range findMatches(ctx, all, docs) {
		for _, m := range ofDoc {
			use[all.terms[m.term]] += m.strength[summary] + m.strength[body]
		}
	}
	if len(use) == 0 {
		return exact
	}
	meant := map[term]term{}
	for typed, others := range guesses {
		if best := slices.MaxFunc(others, func(a, b term) int { return cmp.Compare(use[a], use[b]) }); use[best] > 0 {
			meant[typed] = best
		}
	}
	forgiving := compare(ctx, newQuery(text, func(_ string, t term) term { return cmp.Or(meant[t], t) }), docs)
	forgiving.respelled = true
	return forgiving
}

// respellings yields what a lower-case word becomes when one letter is dropped, added, replaced or
// swapped with the next. It yields nothing for a word that is too short or too long.
func respellings(word string) iter.Seq[string] {
	return func(yield func(string) bool) {
		if n := utf8.RuneCountInString(word); n < minMistyped || n > maxMistyped {
			return
		}
		letters := alphabet(word)
		for i := range word + " " { // each letter, and the end
			head := word[:i]
			first, rest := cutLetter(word[i:])
			second, tail := cutLetter(rest)
			if !yield(head+rest) || !yield(head+second+first+tail) {
				return
			}
			for _, letter := range letters {
				if !yield(head+string(letter)+first+rest) || !yield(head+string(letter)+rest) {
					return
				}
			}
		}
	}
}

func cutLetter(text string) (letter, rest string) {
	_, size := utf8.DecodeRuneInString(text)
	return text[:size], text[size:]
}

// alphabet returns the letters that could stand in a word. Unicode keeps those of one script close
// together, so they are the ones in the same block of 128 as its first.
func alphabet(word string) (letters []rune) {
	first, _ := utf8.DecodeRuneInString(word)
	for r := first &^ 127; r <= first|127; r++ {
		if unicode.In(r, unicode.Lower, unicode.Lo, unicode.Mark) {
			letters = append(letters, r)
		}
	}
	return letters
}
