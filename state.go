package skills

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
)

// stateVersion is that of the saved form. testdata/state holds a sample of each that was released.
const stateVersion = 1

// savedState holds no skill: a resumed session loads them again, under the trust and the settings of that day.
type savedState struct {
	Version   int      `json:"version"`
	SessionID string   `json:"sessionId"`
	ForkedFor []string `json:"forkedFor,omitempty"`
	Touched   []string `json:"touched,omitempty"`
	Usage     Usage    `json:"usage,omitempty"`
	Ranking   Usage    `json:"ranking,omitempty"`
	Prompt    string   `json:"prompt"`
	Listing   string   `json:"listingDigest"` // of what the prompt and the notes since have told the model
	Turn      []grant  `json:"turn,omitempty"`
	History   []record `json:"history,omitempty"`
}

// Save returns the session as JSON, for [ResumeSession]. The result holds rendered content and this
// turn's grants, so keep it as safe as the conversation itself.
func (s *Session) Save() ([]byte, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return json.Marshal(savedState{
		stateVersion, s.options.Renderer.SessionID, s.forkedFor, s.catalog.found.Touched(), s.Usage(), s.ranking,
		s.prompt, digest(s.currentListing().Text), s.turn.grants, s.history,
	})
}

// ResumeSession continues a session that was saved, in this or another process, on a freshly
// loaded catalog. If the skills are as they were, the prompt and the listing are the same bytes as
// before; if not, the prompt is written anew. The saved usage replaces that of opts.Lister.
func ResumeSession(ctx context.Context, catalog *Catalog, saved []byte, opts *SessionOptions) (*Session, error) {
	var state savedState
	err := json.Unmarshal(saved, &state)
	switch {
	case state.Version > stateVersion:
		return nil, newError(ErrRequest, "", "the saved session has format version %d, and this release reads up to %d: use a newer one", state.Version, stateVersion)
	case err != nil:
		return nil, newError(ErrRequest, "", "the saved session cannot be read: %v", err).because(err)
	case state.Version < 1:
		return nil, newError(ErrRequest, "", "the data is not a saved session: it has no version")
	}
	options := *cmp.Or(opts, &SessionOptions{})
	options.Renderer.SessionID = cmp.Or(options.Renderer.SessionID, state.SessionID)
	options.Lister.Usage = state.Usage
	s := newSession(catalog, options)
	s.forkedFor, s.ranking, s.history = state.ForkedFor, maps.Clone(state.Ranking), state.History
	if _, err := s.Touch(ctx, state.Touched...); err != nil {
		return nil, err
	}
	for _, g := range state.Turn {
		// Every restriction holds, but only what the skill would still grant today.
		if skill := s.catalog.ByID(g.ID); skill == nil || !skill.Trusted() || !skill.ModelInvocable() && !skill.UserInvocable() {
			g = grant{ID: g.ID, Name: g.Name, Disallowed: g.Disallowed, Lasting: g.Lasting}
		} else {
			today := skill.fillRules(skill.file.Fields().AllowedTools)
			g.Allowed = slices.DeleteFunc(g.Allowed, func(r Rule) bool { return !slices.Contains(today, r) })
		}
		s.turn.grants = append(s.turn.grants, g)
	}
	if s.prompt = state.Prompt; digest(s.currentListing().Text) != state.Listing {
		s.prompt = s.writePrompt()
	}
	return s, nil
}
