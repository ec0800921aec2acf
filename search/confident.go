package search

import "math"

const (
	minFit        = 0.45    // of what judge.fits computes
	minLoneShare  = 1.0 / 3 // of a message, for a skill's name that is all they have in common
	minScoreShare = 0.8     // of the best score
)

// fillerWords are English words that hold a sentence or a conversation together, whatever its
// subject. A few skills are too little text to tell that from how rare they are.
const fillerWords = `a about above after again all also am an and another any anything are as at be because been before
	being below between both but by can could d did didn do does doesn don down each either else even ever every few for from
	get give go going good got had has have he hello help her here hi him his how i if in into is isn it its just know let like
	ll look m make many may maybe me might more most much must my need never no nor not nothing now of off ok okay on once one
	only or other our out over own please re really right s same say see shall she should so some something sorry still such
	sure t take tell than thank that the their them then there these they thing think this those through to too try under
	until up us use user ve very want was way we well were what when where whether which while who whose why will with without
	won would yes yet you your`

// A judge says whether a skill fits a user's message well. A score cannot, since it grows with
// the message, and among many long bodies some have the words of any message.
type judge struct {
	comparison
	// importance is, by term number, 1 for a word that at most one skill has, less for a common
	// one, and 0 for fillers and pairs.
	importance []float64
	total      float64
}

func newJudge(c comparison) judge {
	j := judge{comparison: c, importance: make([]float64, len(c.terms))}
	fillers := newQuery(fillerWords, nil)
	for i, t := range c.terms {
		if _, filler := fillers.numbers[t]; !filler && t&pairBit == 0 {
			j.importance[i] = c.rarity(max(c.holders[i], 1)) / c.rarity(1)
			j.total += j.importance[i]
		}
	}
	return j
}

// fits reports whether the summary of a document has enough of the message's important words.
// Those in the name count twice. A longer message needs more, though not in proportion, since a
// whole task says much that no summary would.
func (j judge) fits(doc int, name string) bool {
	inName := map[term]bool{}
	scanTerms(unqualified(name), func(t term) { inName[t] = true })
	var words int
	var shared, named float64
	for _, m := range j.matches[doc] {
		if importance := j.importance[m.term]; importance > 0 && m.strength[summary] > 0 {
			words++
			shared += importance
			if inName[j.terms[m.term]] {
				named += importance
			}
		}
	}
	if words < 2 { // one word in common is chance, unless it is the whole name
		return len(inName) == 1 && named > 0 && named >= minLoneShare*j.total
	}
	return shared+named >= minFit*math.Sqrt(j.total)
}
