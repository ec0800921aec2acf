package search

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/skills/skills"
)

// An Index ranks skills by their full text. The zero value is ready to use. It
// is safe for concurrent use, and must not be copied after the first search.
//
// An Index reads a skill when a search first includes that revision of it, so
// it needs no telling about a touch or a refresh. Catalogs that have a skill
// with the same ID and Revision share one reading of it, so one Index can serve
// many tenants. As it grows, it forgets skills that have been garbage collected,
// keeping no more of those than of the others, or than 8 MiB.
type Index struct {
	cache cache
}

// Search returns the skills of the request that match its query, best first: at
// most Limit, or all of them if Limit is below 1. It is a [skills.SearchFunc].
// Skills outside the request have no effect on the result.
//
// If the request is Confident, Search returns only skills that fit the query
// well, which for most messages of a conversation is none.
//
// A skill whose body cannot be read, as when the file was edited after the
// load, is found by its name, description and when_to_use, and the next search
// tries the body again. The only error is that of ctx. A cancelled search keeps
// what it has indexed so far.
func (x *Index) Search(ctx context.Context, request skills.SearchRequest) ([]*skills.Skill, error) {
	docs, err := x.cache.documents(ctx, request.Skills)
	if err != nil {
		return nil, err
	}
	compared := compareForgiving(ctx, request.Query, docs)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	results := rank(request, compared)
	if request.Confident && len(results) > 0 {
		judge := newJudge(compared)
		best := results[0].score
		results = slices.DeleteFunc(results, func(r result) bool {
			if r.name >= unqualifiedName { // the message is its name
				return false
			}
			return r.score < minScoreShare*best || !judge.fits(r.position, request.Skills[r.position].Name())
		})
	}
	if request.Limit > 0 {
		results = results[:min(request.Limit, len(results))]
	}
	found := make([]*skills.Skill, len(results))
	for i, r := range results {
		found[i] = request.Skills[r.position]
	}
	return found, nil
}

// A result is a skill that matches, by its position in the request.
type result struct {
	position int
	name     nameMatch
	score    float64
}

// rank returns the skills that match, best first.
func rank(request skills.SearchRequest, compared comparison) []result {
	var results []result
	wanted := asName(request.Query)
	near := map[string]bool{}
	if compared.respelled { // else the query is sound words, and "tests" is no mistake for "test"
		for name := range respellings(strings.ToLower(wanted)) {
			near[name] = true
		}
	}
	for i, score := range compared.scores() {
		match := matchName(request.Skills[i].Name(), wanted, near)
		if score > 0 || match != otherName {
			results = append(results, result{position: i, name: match, score: score})
		}
	}
	slices.SortFunc(results, func(a, b result) int {
		return cmp.Or(cmp.Compare(b.name, a.name), cmp.Compare(b.score, a.score), cmp.Compare(a.position, b.position))
	})
	return results
}

// A nameMatch says how nearly a query is a skill's name. Higher is nearer.
type nameMatch int

const (
	otherName       nameMatch = iota
	mistypedName              // "deplyo" for "deploy"
	unqualifiedName           // "deploy" for "web:deploy"
	wholeName
)

// asName turns "/code review" into "code-review".
func asName(query string) string {
	return strings.TrimPrefix(strings.Join(strings.Fields(query), "-"), "/")
}

func matchName(name, wanted string, near map[string]bool) nameMatch {
	switch {
	case wanted == "":
		return otherName
	case strings.EqualFold(name, wanted):
		return wholeName
	case strings.EqualFold(unqualified(name), wanted):
		return unqualifiedName
	case len(near) > 0 && near[strings.ToLower(unqualified(name))]:
		return mistypedName
	}
	return otherName
}

func unqualified(name string) string { return name[strings.LastIndexByte(name, ':')+1:] }
