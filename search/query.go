package search

import "slices"

// A query is the set of terms that a search looks for, numbered from zero.
type query struct {
	numbers map[term]int32 // the other forms of a word have its number too
	terms   []term         // by number
	weights []float64      // by number: how much the query stresses the term
	hasTag  [1 << 16]uint8 // 1 or 0
}

// newQuery returns the terms of text. onWord is that of a [scanner], and may be nil.
func newQuery(text string, onWord func(string, term) term) *query {
	q := &query{numbers: make(map[term]int32)}
	s := scanner{emit: q.add, onWord: onWord}
	s.scan(text)
	return q
}

func (q *query) add(t term) {
	number, seen := q.numbers[t]
	if !seen {
		number = int32(len(q.terms))
		q.numbers[t] = number
		q.terms = append(q.terms, t)
		q.weights = append(q.weights, 0)
		q.hasTag[tag(t)] = 1
	}
	if t&pairBit == 0 {
		q.weights[number]++
	} else {
		q.weights[number] += pairWeight
	}
}

// addForm makes form match as a form of the query's term t, unless the query has it already.
func (q *query) addForm(t, form term) {
	if _, seen := q.numbers[form]; !seen {
		q.numbers[form] = q.numbers[t]
		q.hasTag[tag(form)] = 1
	}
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
		picked = append(picked, doc.at(int(i)))
	}
	s.positions = positions
	s.picked = picked
	return picked
}
