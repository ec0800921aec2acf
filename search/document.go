package search

import (
	"math"
	"slices"
)

// A field is a part of a skill that is scored by itself.
type field int

const (
	summary field = iota // name, description and when_to_use
	body
	fieldCount
)

// A document holds the terms of one skill. It never changes.
type document struct {
	terms  []term               // each once, in order of first appearance
	counts [][fieldCount]uint16 // of the term at the same position
	words  [fieldCount]int      // the length of each field
}

// A counter makes documents, one at a time, reusing its memory.
type counter struct {
	positions map[term]int
	draft     document
}

func (c *counter) document(texts [fieldCount]string) *document {
	if c.positions == nil {
		c.positions = make(map[term]int)
	}
	clear(c.positions)
	c.draft = document{terms: c.draft.terms[:0], counts: c.draft.counts[:0]}
	for f, text := range texts {
		scanTerms(text, func(t term) { c.count(field(f), t) })
	}
	return &document{terms: slices.Clone(c.draft.terms), counts: slices.Clone(c.draft.counts), words: c.draft.words}
}

func (c *counter) count(f field, t term) {
	d := &c.draft
	i, seen := c.positions[t]
	if !seen {
		i = len(d.terms)
		c.positions[t] = i
		d.terms = append(d.terms, t)
		d.counts = append(d.counts, [fieldCount]uint16{})
	}
	if d.counts[i][f] < math.MaxUint16 {
		d.counts[i][f]++
	}
	if t&pairBit == 0 {
		d.words[f]++
	}
}
