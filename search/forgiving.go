package search

import (
	"cmp"
	"context"
	"strings"
	"unicode"
)

// A word is one of a query, for which the documents may have another spelling or another form.
type word struct {
	term   term
	folded string
	known  bool // a document has it
	ascii  bool // as it was typed
}

// compareForgiving compares text with docs, and forgives typing mistakes and endings that the stemmer does not know.
func compareForgiving(ctx context.Context, text string, docs []*document) comparison {
	exact := compare(ctx, newQuery(text, nil), docs)
	words := wordsOf(text, exact)
	meant := respell(ctx, words, docs)
	forms := findForms(ctx, words, docs)
	if len(meant) == 0 && len(forms) == 0 {
		return exact
	}
	q := newQuery(text, func(_ string, t term) term { return cmp.Or(meant[t], t) })
	for _, w := range words {
		for _, form := range forms[w.term] {
			q.addForm(cmp.Or(meant[w.term], w.term), form)
		}
	}
	forgiving := compare(ctx, q, docs)
	forgiving.respelled = len(meant) > 0
	return forgiving
}

// wordsOf returns the words of a query that have no digit, each once.
func wordsOf(text string, exact comparison) []word {
	var words []word
	seen := map[term]bool{}
	s := scanner{emit: func(term) {}}
	s.onWord = func(written string, t term) term {
		if !seen[t] && !strings.ContainsFunc(written, unicode.IsDigit) {
			seen[t] = true
			words = append(words, word{
				term:   t,
				folded: string(appendFolded(nil, written)),
				known:  exact.holders[exact.numbers[t]] > 0,
				ascii:  isASCII(written),
			})
		}
		return t
	}
	s.scan(text)
	return words
}

func isASCII(word string) bool {
	return !strings.ContainsFunc(word, func(r rune) bool { return r > unicode.MaxASCII })
}
