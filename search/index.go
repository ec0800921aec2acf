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
// it needs no telling about a touch or a refresh. Whenever it takes in a new
// skill it forgets those that have been garbage collected.
type Index struct {
	cache cache
}

// Search returns the skills of the request that match its query, best first: at
// most Limit, or all of them if Limit is below 1. It is a [skills.SearchFunc].
// Skills outside the request have no effect on the result.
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
	scores := score(ctx, request.Query, docs)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	type result struct {
		position int
		name     nameMatch
		score    float64
	}
	var results []result
	name := asName(request.Query)
	for i, score := range scores {
		if match := matchName(request.Skills[i].Name(), name); score > 0 || match != otherName {
			results = append(results, result{i, match, score})
		}
	}
	slices.SortFunc(results, func(a, b result) int {
		return cmp.Or(cmp.Compare(b.name, a.name), cmp.Compare(b.score, a.score), cmp.Compare(a.position, b.position))
	})
	if request.Limit > 0 {
		results = results[:min(request.Limit, len(results))]
	}
	found := make([]*skills.Skill, len(results))
	for i, r := range results {
		found[i] = request.Skills[r.position]
	}
	return found, nil
}

// A nameMatch says how nearly a query is a skill's name. Higher is nearer.
type nameMatch int

const (
	otherName       nameMatch = iota
	unqualifiedName           // "deploy" for "web:deploy"
	wholeName
)

// asName turns "/code review" into "code-review".
func asName(query string) string {
	return strings.TrimPrefix(strings.Join(strings.Fields(query), "-"), "/")
}

func matchName(name, wanted string) nameMatch {
	switch {
	case wanted == "":
		return otherName
	case strings.EqualFold(name, wanted):
		return wholeName
	case strings.EqualFold(name[strings.LastIndexByte(name, ':')+1:], wanted):
		return unqualifiedName
	}
	return otherName
}
