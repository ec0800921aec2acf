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
)

// score returns the relevance of each document, zero for one that shares no
// term with the query. It is the sum of a BM25 score for each field, so that a
// body which repeats a word cannot hide whether the summary has it.
//
// Every statistic comes from docs alone, which keeps one session's skills from
// affecting the results of another.
func score(ctx context.Context, query string, docs []*document) []float64 {
	q := newQuery(query)
	matches := findMatches(ctx, q, docs)

	holders := make([]float64, len(q.weights))
	for _, ofDoc := range matches {
		for _, m := range ofDoc {
			holders[m.term]++
		}
	}
	weights := make([]float64, len(holders))
	for i, n := range holders {
		weights[i] = q.weights[i] * math.Log(1+(float64(len(docs))-n+0.5)/(n+0.5))
	}
	scores := make([]float64, len(docs))
	for d, ofDoc := range matches {
		for _, m := range ofDoc {
			scores[d] += weights[m.term] * float64(m.strength)
		}
	}
	return scores
}

// A match is a term of the query that a document has.
type match struct {
	term     int32   // its number in the query
	strength float32 // up to 1 for each field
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
		var terms sieve
		for d := range share {
			doc := docs[d]
			var halfway [fieldCount]float32 // the count that gives half the strength
			for f, words := range doc.words {
				halfway[f] = saturation * (1 - lengthWeight + lengthWeight*float32(words)/max(meanWords[f], 1))
			}
			candidates := terms.pick(q, doc)
			found := make([]match, 0, len(candidates))
			for _, candidate := range candidates {
				if number, ok := q.numbers[candidate.term]; ok {
					m := match{term: number}
					for f, count := range candidate.counts {
						m.strength += float32(count) / (float32(count) + halfway[f])
					}
					found = append(found, m)
				}
			}
			matches[d] = found
		}
	})
	return matches
}
