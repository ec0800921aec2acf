package search

import (
	"context"
	"iter"
	"math"

	"github.com/skills/skills/internal/parallel"
)

const (
	saturation   = 2.0  // BM25's k1: how long the repeats of a term keep counting
	lengthWeight = 0.75 // BM25's b: how far a long text is discounted
	pairWeight   = 0.25 // low, since both words of a pair have counted already
	formWeight   = 0.5  // of another form of a word, which may be another word
)

// A comparison holds what a query has in common with each document.
//
// Every statistic comes from those documents alone, which keeps one session's
// skills from affecting the results of another.
type comparison struct {
	*query
	matches   [][]match // by document
	respelled bool      // a word of the query was taken for a mistake
	holders   []int     // by term number: how many documents have it
}

// A match is a term of the query that a document has.
type match struct {
	term     int32               // its number in the query
	strength [fieldCount]float32 // below 1
}

// compare returns a part of the matches if ctx ends first.
func compare(ctx context.Context, q *query, docs []*document) comparison {
	c := comparison{query: q, matches: findMatches(ctx, q, docs), holders: make([]int, len(q.terms))}
	for _, ofDoc := range c.matches {
		for _, m := range ofDoc {
			c.holders[m.term]++
		}
	}
	return c
}

// rarity is BM25's inverse document frequency of a term that so many documents have.
func (c comparison) rarity(holders int) float64 {
	return math.Log(1 + (float64(len(c.matches)-holders)+0.5)/(float64(holders)+0.5))
}

// scores returns the relevance of each document, zero for one that shares no
// term with the query. It is the sum of a BM25 score for each field, so that a
// body which repeats a word cannot hide whether the summary has it.
func (c comparison) scores() []float64 {
	weights := make([]float64, len(c.holders))
	for i, n := range c.holders {
		weights[i] = c.weights[i] * c.rarity(n)
	}
	scores := make([]float64, len(c.matches))
	for d, ofDoc := range c.matches {
		for _, m := range ofDoc {
			scores[d] += weights[m.term] * float64(m.strength[summary]+m.strength[body])
		}
	}
	return scores
}

// findMatches returns the matches of each document.
func findMatches(ctx context.Context, q *query, docs []*document) [][]match {
	var meanWords [fieldCount]float32
	for _, doc := range docs {
		for f, words := range doc.words {
			meanWords[f] += float32(words) / float32(len(docs))
		}
	}
	matches := make([][]match, len(docs))
	parallel.Pool{Batch: 64}.Run(ctx, len(docs), func(share iter.Seq[int]) {
		m := matcher{query: q, meanWords: meanWords, counts: make([][fieldCount]float32, len(q.terms))}
		for d := range share {
			matches[d] = m.match(docs[d])
		}
	})
	return matches
}

// A matcher matches one query with document after document, reusing its memory.
type matcher struct {
	*query
	meanWords [fieldCount]float32
	sieve     sieve
	found     []int32               // the numbers of the terms that the document has
	counts    [][fieldCount]float32 // by number, of all its forms; zero between documents
}

func (m *matcher) match(doc *document) []match {
	m.count(doc)
	var halfway [fieldCount]float32 // the count that gives half the strength
	for f, words := range doc.words {
		halfway[f] = saturation * (1 - lengthWeight + lengthWeight*float32(words)/max(m.meanWords[f], 1))
	}
	matches := make([]match, len(m.found))
	for i, number := range m.found {
		matches[i].term = number
		for f, count := range m.counts[number] {
			matches[i].strength[f] = count / (count + halfway[f])
		}
		clear(m.counts[number][:])
	}
	return matches
}

// count fills in found and counts.
func (m *matcher) count(doc *document) {
	m.found = m.found[:0]
	for _, candidate := range m.sieve.pick(m.query, doc) {
		number, ok := m.numbers[candidate.term]
		if !ok {
			continue
		}
		counts := &m.counts[number]
		if counts[summary]+counts[body] == 0 {
			m.found = append(m.found, number)
		}
		weight := float32(1)
		if candidate.term != m.terms[number] {
			weight = formWeight
		}
		for f, count := range candidate.counts {
			counts[f] += weight * float32(count)
		}
	}
}
