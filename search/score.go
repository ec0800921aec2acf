package search

import "math"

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
func score(query string, docs []*document) []float64 {
	q := newQuery(query)
	matches := q.match(docs)

	holders := make([]float64, len(q.weights))
	for _, m := range matches {
		holders[m.term]++
	}
	total := float64(len(docs))
	weights := make([]float64, len(holders))
	for i, n := range holders {
		weights[i] = q.weights[i] * math.Log(1+(total-n+0.5)/(n+0.5))
	}
	var meanWords [fieldCount]float64
	for _, doc := range docs {
		for f, words := range doc.words {
			meanWords[f] += float64(words) / total
		}
	}

	scores := make([]float64, len(docs))
	for _, m := range matches {
		for f, count := range m.counts {
			if count == 0 {
				continue
			}
			length := float64(docs[m.doc].words[f]) / max(meanWords[f], 1)
			n := float64(count)
			scores[m.doc] += weights[m.term] * n / (n + saturation*(1-lengthWeight+lengthWeight*length))
		}
	}
	return scores
}
