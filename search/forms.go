package search

import (
	"context"
	"strings"
	"unicode/utf8"
)

// Two words count as forms of one word if they start alike and differ only in short endings. That needs no
// knowledge of the language. The lengths are in letters.
const (
	minRoot      = 3
	minASCIIRoot = 4 // many short English words start alike
	maxEnding    = 4

	maxInflected = 128 // words of one query, to bound the work for a long text
)

// findForms returns the terms of the other forms that the documents have, by the term of each word.
// It passes over a word in ASCII that a document has, so that it leaves English to the stemmer.
func findForms(ctx context.Context, words []word, docs []*document) map[term][]term {
	forms := map[term][]term{}
	tried := 0
	for _, w := range words {
		if tried == maxInflected || ctx.Err() != nil {
			break
		}
		if w.ascii && w.known {
			continue
		}
		tried++
		if found := formsOf(w, docs); len(found) > 0 {
			forms[w.term] = found
		}
	}
	return forms
}

func formsOf(w word, docs []*document) (forms []term) {
	start := shortestRoot(w.folded)
	if start == "" {
		return nil
	}
	seen := map[string]bool{w.folded: true}
	for _, doc := range docs {
		for other := range doc.vocabulary.startingWith(start) {
			if !seen[other] && areForms(w.folded, other) {
				forms = append(forms, wordTerm(stem([]byte(other))))
			}
			seen[other] = true
		}
	}
	return forms
}

// shortestRoot returns what every form of a word starts with, or "" if the word is too short to have any.
func shortestRoot(word string) string {
	letters := []rune(word)
	length := max(minRoot, len(letters)-maxEnding)
	if isASCII(word) {
		length = max(length, minASCIIRoot)
	}
	if length > len(letters) {
		return ""
	}
	return string(letters[:length])
}

// areForms reports whether two words that share the shortest root of a differ only in their endings.
// Those may together be as long as what the words have in common.
func areForms(a, b string) bool {
	common := 0
	for a != "" {
		letter, rest := cutLetter(a)
		if !strings.HasPrefix(b, letter) {
			break
		}
		a, b = rest, b[len(letter):]
		common++
	}
	endingA, endingB := utf8.RuneCountInString(a), utf8.RuneCountInString(b)
	return endingB <= maxEnding && endingA+endingB <= common
}
