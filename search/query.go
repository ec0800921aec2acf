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

// A sieve picks the terms of documents that a query may have, reusing its memory.
type sieve struct {
	positions []int32
	picked    []termCount
}

// pick returns the terms of doc whose tags are in q, valid until the next call.
// This is where a search spends its time. Neither loop branches on what it
// reads, so the processor can fetch many terms from memory at once.
func (s *sieve) pick(q *query, doc *document) []termCount {
	positions := slices.Grow(s.positions[:0], len(doc.tags))[:len(doc.tags)]
	found := 0
	for i, tag := range doc.tags {
		positions[found] = int32(i)
		found += int(q.hasTag[tag])
	}
	picked := s.picked[:0]
	for _, i := range positions[:found] {
		picked = append(picked, doc.terms[i])
	}
	s.positions, s.picked = positions, picked
	return picked
}
