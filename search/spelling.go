package search

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"unicode"
	"unicode/utf8"
)

const (
	// A shorter word is one mistake away from too many others, and a longer one was not typed.
	minMistyped, maxMistyped = 5, 30
	// maxRespelled bounds the work for a long text in a language that no skill uses.
	maxRespelled = 32
)

// respell returns, for each longer one of the words that no document has, the term of the word one typing
// mistake away on which the documents dwell most.
//
// It tries every mistake, since looking up a hash is cheaper than comparing with every word.
func respell(ctx context.Context, words []word, docs []*document) (meant map[term]term) {
	guesses := map[term][]term{}
	all := newQuery("", nil)
	for _, w := range words {
		if w.known || len(guesses) == maxRespelled {
			continue
		}
		for other := range respellings(w.folded) {
			guess := wordTerm(stem([]byte(other)))
			guesses[w.term] = append(guesses[w.term], guess)
			all.add(guess)
		}
	}
	if len(guesses) == 0 {
		return nil
	}

	use := map[term]float32{}
	for _, ofDoc := range findMatches(ctx, all, docs) {
		for _, m := range ofDoc {
			use[all.terms[m.term]] += m.strength[summary] + m.strength[body]
		}
	}
	meant = map[term]term{}
	for typed, others := range guesses {
		best := slices.MaxFunc(others, func(a, b term) int { return cmp.Compare(use[a], use[b]) })
		if use[best] > 0 {
			meant[typed] = best
		}
	}
	return meant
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
