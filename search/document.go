package search

import "slices"

// A field is a part of a skill that is scored by itself.
type field int

const (
	summary field = iota // name, description and when_to_use
	body
	fieldCount
)

// A document holds the terms of one skill. It never changes.
type document struct {
	terms []termCount     // each once, in order of first appearance
	tags  []tag           // of each term, kept apart so that a search reads little memory
	words [fieldCount]int // the length of each field
}

type termCount struct {
	term   term
	counts [fieldCount]uint32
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
	c.draft = document{terms: c.draft.terms[:0], tags: c.draft.tags[:0]}
	for f, text := range texts {
		scanTerms(text, func(t term) { c.count(field(f), t) })
	}
	return &document{terms: slices.Clone(c.draft.terms), tags: slices.Clone(c.draft.tags), words: c.draft.words}
}

func (c *counter) count(f field, t term) {
	d := &c.draft
	i, seen := c.positions[t]
	if !seen {
		i = len(d.terms)
		c.positions[t] = i
		d.terms = append(d.terms, termCount{term: t})
		d.tags = append(d.tags, t.tag())
	}
	d.terms[i].counts[f]++
	if t&pairBit == 0 {
		d.words[f]++
	}
}
