package search

import (
	"bytes"
	"strings"
)

// minStem keeps short words apart: "sing" is not a form of "s".
const minStem = 3

// stem removes English inflections from a lower-case word, in place. The
// result need not be a word: it only has to be the same for each form.
func stem(word []byte) []byte {
	// Endings come off until none is left, as spelling cannot tell an ending
	// from a part of the word: "alias" and "aliases" must end up alike.
	for {
		shorter := trimEnding(word)
		if len(shorter) == len(word) {
			break
		}
		word = shorter
	}
	if last := len(word) - 1; last >= minStem && word[last] == 'y' {
		word[last] = 'i' // "query", as in "queries"
	}
	return word
}

func trimEnding(word []byte) []byte {
	last := len(word) - 1
	if last < minStem {
		return word
	}
	switch word[last] {
	case 's':
		if word[last-1] != 's' {
			return word[:last]
		}
	case 'e':
		return word[:last]
	case 'd':
		return trimVerbEnding(word, "ed")
	case 'g':
		return trimVerbEnding(word, "ing")
	}
	return word
}

func trimVerbEnding(word []byte, ending string) []byte {
	root, ok := bytes.CutSuffix(word, []byte(ending))
	if !ok || len(root) < minStem || !bytes.ContainsAny(root, "aeiouy") {
		return word
	}
	// "running" doubles its consonant for the ending; "calling" had two already.
	last := len(root) - 1
	if last >= minStem && root[last] == root[last-1] && strings.IndexByte("bdgmnprt", root[last]) >= 0 {
		return root[:last]
	}
	return root
}
