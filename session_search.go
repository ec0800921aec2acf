package skills

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/skills/skills/internal/text"
	"github.com/skills/skills/internal/toolcall"
)

const (
	defaultSearchLimit = 10
	maxSearchLimit     = 50
)

// A SearchFunc ranks skills for a query, best first.
type SearchFunc func(ctx context.Context, request SearchRequest) ([]*Skill, error)

// A SearchRequest is one search by one session.
type SearchRequest struct {
	Query  string
	Limit  int
	Skills []*Skill // those that the session's model may call, in listing order; any other result is dropped
	// Confident says that Query is a user's message, which may need no skill at all. It asks for only
	// the skills that fit it well, and for none if none does.
	Confident bool
}

func (s *Session) callSearch(ctx context.Context, in toolcall.Input) (ToolResult, error) {
	found, err := s.Search(ctx, in.Query, min(int(in.Limit), maxSearchLimit))
	if err != nil {
		return ToolResult{}, err
	}
	return ToolResult{Content: cmp.Or(found.Text, "No skill matches. Try other words, or go on without one.")}, nil
}

// Search lists the skills that the model may call and that best fit a query, best first and with
// no description dropped. A limit below 1 stands for 10. It needs [SessionOptions.Search].
func (s *Session) Search(ctx context.Context, query string, limit int) (Listing, error) {
	return s.search(ctx, SearchRequest{Query: query, Limit: cmp.Or(max(limit, 0), defaultSearchLimit)})
}

// Suggest returns a short note on the skills that fit the user's message and whose descriptions the
// model has not seen, or "" if there are none. Append it to the message: the prompt stays as it is.
// It needs [SessionOptions.Search].
func (s *Session) Suggest(ctx context.Context, message string) (note string, err error) {
	const most, searchedLength = 3, 4000
	if listing := s.Listing(); listing.Cost == listing.FullCost || strings.TrimSpace(message) == "" {
		return "", nil
	}
	found, err := s.search(ctx, SearchRequest{Query: text.FitWidth(message, searchedLength), Limit: most, Confident: true})
	s.mu.Lock()
	defer s.mu.Unlock()
	var unseen []*Skill
	for _, match := range found.Entries {
		id := match.Skill.ID()
		described := slices.ContainsFunc(s.currentListing().Entries, func(e Entry) bool { return e.Name == match.Name && !e.Dropped })
		if !described && !s.suggested[id] && !s.history.Has(id) {
			s.suggested[id] = true
			unseen = append(unseen, match.Skill)
		}
	}
	if len(unseen) == 0 {
		return "", err
	}
	return "These skills may fit the request, and are available with the " + ToolSkill + " tool:\n\n" + s.describe(unseen...).Text, nil
}

func (s *Session) search(ctx context.Context, request SearchRequest) (Listing, error) {
	switch query := request.Query; {
	case s.options.Search == nil:
		return Listing{}, newError(ErrRequest, "", "the session has no search function")
	case strings.TrimSpace(query) == "":
		return Listing{}, newError(ErrRequest, "", "the query is empty")
	case len(query) > maxArgumentsSize:
		return Listing{}, newError(ErrLimit, "", "the query is over the limit of 1 MiB")
	}
	c := s.Catalog()
	request.Skills = slices.DeleteFunc(c.Skills(), func(skill *Skill) bool { return !s.offersModel(skill) })
	found, err := s.options.Search(ctx, request)
	if err != nil {
		return Listing{}, err
	}
	// The function may answer with the skills of another catalog, whose visibility is not ours.
	var own []*Skill
	for _, skill := range found {
		if skill == nil || len(own) == request.Limit {
			continue
		}
		skill = c.ByID(skill.ID())
		holdsItsName := skill != nil && c.indexed().byName[skill.name] == skill
		if holdsItsName && s.offersModel(skill) && !slices.Contains(own, skill) {
			own = append(own, skill)
		}
	}
	return s.describe(own...), nil
}

// describe lists some skills with no description dropped.
func (s *Session) describe(skills ...*Skill) Listing {
	if len(skills) == 0 {
		return Listing{Budget: NoBudget}
	}
	return Lister{Budget: NoBudget, Format: s.options.Lister.Format}.list(skills[0].catalog.found.Policy, skills, s.offersModel)
}
