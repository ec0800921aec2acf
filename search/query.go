package search

import "slices"

// A tag is a few bits of a term: enough to tell most terms from those of a query.
type tag uint16

func (t term) tag() tag { return tag(t) }

// A query is the set of terms that a search looks for, numbered from zero.
type query struct {
	numbers map[term]int32
	weights []float64      // by number: how much the query stresses the term
	hasTag  [1 << 16]uint8 // 1 or 0
}

func newQuery(text string) *query {
	q := &query{numbers: make(map[term]int32)}
	scanTerms(text, func(t term) {
		number, seen := q.numbers[t]
		if !seen {
			number = int32(len(q.weights))
			q.numbers[t] = number
			q.weights = append(q.weights, 0)
			q.hasTag[t.tag()] = 1
		}
		if t&pairBit == 0 {
			q.weights[number]++
		} else {
			q.weights[number] += pairWeight
		}
	})
	return q
}

// A match is a term of the query that a document has.
type match struct {
	doc, term int32
	counts    [fieldCount]uint32
}

func (q *query) match(docs []*document) []match {
	var matches []match
	var candidates []int32
	for d, doc := range docs {
		candidates = q.candidates(doc.tags, candidates)
		for _, i := range candidates {
			if number, ok := q.numbers[doc.terms[i].term]; ok {
				matches = append(matches, match{doc: int32(d), term: number, counts: doc.terms[i].counts})
			}
		}
	}
	return matches
}

// candidates returns the positions of the tags that the query has too, reusing
// buffer. It is the inner loop of a search, and is written to have no branch.
func (q *query) candidates(tags []tag, buffer []int32) []int32 {
	buffer = slices.Grow(buffer[:0], len(tags))[:len(tags)]
	found := 0
	for i, tag := range tags {
		buffer[found] = int32(i)
		found += int(q.hasTag[tag])
	}
	return buffer[:found]
}
