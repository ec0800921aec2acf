package search

import (
	"iter"
	"strings"
	"unicode"
)

// shelves is how many parts a vocabulary has, of which a look-up reads one.
const shelves = 16

// A vocabulary holds the words of a document, folded, so that they can be found by how they start.
// A term is a hash, which cannot tell that. Each word follows a space, on the shelf that its start decides.
type vocabulary [shelves]string

// shelfOf takes a word of at least minRoot bytes.
func shelfOf[Word string | []byte](word Word) int {
	return int(word[0]+word[1]+word[2]) % shelves
}

// startingWith yields the words with a start of at least minRoot bytes.
func (v *vocabulary) startingWith(start string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for word := range strings.SplitSeq(v[shelfOf(start)], " ") {
			if strings.HasPrefix(word, start) && !yield(word) {
				return
			}
		}
	}
}

func (v *vocabulary) size() (bytes int) {
	for _, shelf := range v {
		bytes += len(shelf)
	}
	return bytes
}

// A vocabularyBuilder makes vocabularies, one at a time, reusing its memory.
type vocabularyBuilder struct {
	shelves [shelves][]byte
	folded  []byte
}

// reset starts again from a vocabulary.
func (b *vocabularyBuilder) reset(from vocabulary) {
	for i, shelf := range from {
		b.shelves[i] = append(b.shelves[i][:0], shelf...)
	}
}

// add passes over a word that is too short to have forms, or has a digit.
func (b *vocabularyBuilder) add(word string) {
	b.folded = appendFolded(b.folded[:0], word)
	if len(b.folded) >= minRoot && !strings.ContainsFunc(word, unicode.IsDigit) {
		shelf := &b.shelves[shelfOf(b.folded)]
		*shelf = append(append(*shelf, ' '), b.folded...)
	}
}

func (b *vocabularyBuilder) build() (v vocabulary) {
	for i, shelf := range b.shelves {
		v[i] = string(shelf)
	}
	return v
}
