package search

// filterSize leaves the filter nearly empty even for a query of several pages.
const filterSize = 1 << 15

// A query is the set of terms that a search looks for, numbered from zero.
type query struct {
	numbers map[term]int32
	weights []float64        // by number: how much the query stresses the term
	filter  [filterSize]bool // spares most terms of a document the map lookup
}

func newQuery(text string) *query {
	q := &query{numbers: make(map[term]int32)}
	scanTerms(text, func(t term) {
		number, seen := q.numbers[t]
		if !seen {
			number = int32(len(q.weights))
			q.numbers[t] = number
			q.weights = append(q.weights, 0)
			q.filter[t%filterSize] = true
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
	counts    [fieldCount]uint16
}

func (q *query) match(docs []*document) []match {
	var matches []match
	for d, doc := range docs {
		for i, t := range doc.terms {
			if !q.filter[t%filterSize] {
				continue
			}
			if number, ok := q.numbers[t]; ok {
				matches = append(matches, match{doc: int32(d), term: number, counts: doc.counts[i]})
			}
		}
	}
	return matches
}
