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

// A document holds the terms of one skill, each once. It never changes.
type document struct {
	tags       []tag           // of each term, kept apart so that a search reads little memory
	terms      []storedTerm    // in the same order
	words      [fieldCount]int // the length of each field
	vocabulary vocabulary      // a word for each term that is not a pair
}

// A tag is the low bits of a term: enough to tell most terms from those of a query.
type tag uint16

// A storedTerm is a termCount without its tag. An index is made of little else, so it is kept small.
type storedTerm struct {
	highBits uint32
	counts   [fieldCount]uint16
}

type termCount struct {
	term   term
	counts [fieldCount]uint16
}

func (d *document) at(i int) termCount {
	return termCount{term: term(d.terms[i].highBits)<<16 | term(d.tags[i]), counts: d.terms[i].counts}
}

// size is the memory that the terms and the vocabulary take, in bytes.
func (d *document) size() int { return 10*len(d.terms) + d.vocabulary.size() }

// A counter makes documents, one at a time, reusing its memory.
type counter struct {
	positions  map[term]int
	draft      document
	vocabulary vocabularyBuilder
}

func (c *counter) document(texts [fieldCount]string) *document {
	c.reset()
	for f, text := range texts {
		c.scan(field(f), text)
	}
	return c.finish()
}

// withSummary returns a document that has the body of doc and another summary.
func (c *counter) withSummary(doc *document, text string) *document {
	c.reset()
	c.vocabulary.reset(doc.vocabulary)
	c.scan(summary, text)
	for i := range doc.terms {
		if t := doc.at(i); t.counts[body] > 0 {
			c.count(body, t.term, int(t.counts[body]))
		}
	}
	return c.finish()
}

// scan counts the terms of a field's text, and adds each word with a new term to the vocabulary.
func (c *counter) scan(f field, text string) {
	var word string
	var ofWord term
	s := scanner{
		onWord: func(written string, t term) term {
			word, ofWord = written, t
			return t
		},
		emit: func(t term) {
			if isNew := c.count(f, t, 1); isNew && t == ofWord {
				c.vocabulary.add(word)
			}
		},
	}
	s.scan(text)
}

func (c *counter) reset() {
	// Clearing a map costs as much as it ever held, so all would pay for one huge skill.
	if c.positions == nil || len(c.positions) > 1<<13 {
		c.positions = make(map[term]int)
	}
	clear(c.positions)
	c.draft = document{terms: c.draft.terms[:0], tags: c.draft.tags[:0]}
	c.vocabulary.reset(vocabulary{})
}

func (c *counter) count(f field, t term, times int) (isNew bool) {
	d := &c.draft
	i, seen := c.positions[t]
	if !seen {
		i = len(d.terms)
		c.positions[t] = i
		d.terms = append(d.terms, storedTerm{highBits: uint32(t >> 16)})
		d.tags = append(d.tags, tag(t))
	}
	d.terms[i].counts[f] = uint16(min(int(d.terms[i].counts[f])+times, math.MaxUint16))
	if t&pairBit == 0 {
		d.words[f] += times
	}
	return !seen
}

func (c *counter) finish() *document {
	return &document{
		terms:      slices.Clone(c.draft.terms),
		tags:       slices.Clone(c.draft.tags),
		words:      c.draft.words,
		vocabulary: c.vocabulary.build(),
	}
}
