package skills

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/history"
	"github.com/skills/skills/internal/permission"
	"github.com/skills/skills/internal/text"
	"github.com/skills/skills/internal/tree"
	"github.com/skills/skills/internal/turn"
)

// stateVersion is that of the saved form. testdata/state holds a sample of each.
const stateVersion = 3

// savedState holds no skill: a resumed session loads them again, under the trust and the settings of that day.
type savedState struct {
	Version    int             `json:"version"`
	SessionID  string          `json:"sessionId"`
	Owner      string          `json:"owner,omitempty"`
	IsFork     bool            `json:"isFork,omitempty"`
	ForkedFor  []string        `json:"forkedFor,omitempty"`
	Touched    []string        `json:"touched,omitempty"`
	Dir        string          `json:"dir,omitempty"` // the working directory of those touches
	Usage      Usage           `json:"usage,omitempty"`
	Inherited  Usage           `json:"inherited,omitempty"` // the part of Usage that came from earlier conversations
	Ranking    Usage           `json:"ranking,omitempty"`
	Prompt     string          `json:"prompt"`
	Listing    string          `json:"listingDigest"` // of what the prompt and the notes since have told the model
	Turn       []turn.Effect   `json:"turn,omitempty"`
	Named      []string        `json:"named,omitempty"`
	Unanswered []string        `json:"unanswered,omitempty"`
	History    history.History `json:"history,omitempty"`
	Hooks      []savedHooks    `json:"hooks,omitempty"`
}

// Save returns the session as JSON, for [ResumeSession]. The result holds this turn's grants and as much
// rendered content as a compaction would carry, so keep it as safe as the conversation itself.
func (s *Session) Save() ([]byte, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	state := savedState{
		Version:    stateVersion,
		SessionID:  s.ID(),
		Owner:      s.options.Owner,
		IsFork:     s.isFork,
		ForkedFor:  s.forkedFor,
		Touched:    s.catalog.found.Touched(),
		Usage:      s.Usage(),
		Inherited:  s.usage.inherited,
		Ranking:    s.ranking,
		Prompt:     s.prompt,
		Listing:    text.Digest(s.currentListing().Text),
		Turn:       s.turn.Effects,
		Named:      s.turn.Named,
		Unanswered: s.turn.Unanswered,
		History:    s.history.Saved(s.options.Lister.charsPerToken()),
		Hooks:      append(saveHooks(s.hooks), s.absentHooks...),
	}
	if len(state.Touched) > 0 {
		state.Dir = s.catalog.loader.Dir
	}
	return json.Marshal(state)
}

// touchedIn returns the touched paths for a working directory to which the project may have moved.
// Without them, its nested skills and their guards would not be found.
func (state savedState) touchedIn(dir string) []string {
	return convert(state.Touched, func(name string) string {
		rel, wasInside := tree.Below(tree.Slash(state.Dir), name)
		_, isInside := tree.Below(tree.Slash(dir), name)
		if state.Dir != "" && wasInside && !isInside {
			return "./" + rel
		}
		return name
	})
}

// ResumeSession continues a session that was saved, in this or another process, on a freshly
// loaded catalog. Every restriction holds, but only the grants, model and hooks that its skills have
// today; a call that a hook guarded is asked about if that hook is gone. If the skills are as they were,
// the prompt has the same bytes as before; see [Session.PromptChanged]. The saved usage replaces that of opts.Lister.
func ResumeSession(ctx context.Context, catalog *Catalog, saved []byte, opts *SessionOptions) (*Session, error) {
	options := *cmp.Or(opts, &SessionOptions{})
	state, err := readState(saved, options.Owner)
	if err != nil {
		return nil, err
	}
	options.Renderer.SessionID = cmp.Or(options.Renderer.SessionID, state.SessionID)
	options.Lister.Usage = state.Usage
	s := newSession(catalog, options)
	s.isFork = state.IsFork
	s.forkedFor = state.ForkedFor
	s.usage.inherited = state.Inherited
	s.ranking = state.Ranking
	s.history = state.History
	s.turn.Named = state.Named
	s.turn.Unanswered = state.Unanswered
	s.absentHooks = state.Hooks
	if _, err := s.Touch(ctx, state.touchedIn(s.catalog.loader.Dir)...); err != nil {
		return nil, err
	}
	if err := s.restoreEffects(ctx, state.Turn); err != nil {
		return nil, err
	}
	if err := s.restoreHooks(ctx); err != nil {
		return nil, err
	}
	for _, absent := range s.absentHooks {
		const message = "the hooks of %s do not run, because it is gone, has changed or has none that it may run"
		options.Renderer.refuse(ctx, nil, newError(ErrUnknown, "", message, absent.ID))
	}
	s.prompt = state.Prompt
	if text.Digest(s.currentListing().Text) != state.Listing {
		s.prompt = s.writePrompt()
	}
	s.promptChanged = s.prompt != state.Prompt
	return s, nil
}

// readState reads a saved session of any version, and fills in what an older one lacks.
func readState(saved []byte, owner string) (state savedState, _ error) {
	switch err := json.Unmarshal(saved, &state); {
	case state.Version > stateVersion:
		const message = "the saved session has format version %d, and this release reads up to %d: use a newer one"
		return state, newError(ErrRequest, "", message, state.Version, stateVersion)
	case err != nil:
		const message = "the saved session cannot be read, so it is damaged or from a newer release: %v"
		return state, newError(ErrRequest, "", message, err).because(err)
	case state.Version < 1:
		return state, newError(ErrRequest, "", "the data is not a saved session: it has no version")
	case state.Version > 1 && state.Owner != owner: // version 1 has no owner
		return state, newError(ErrDenied, "", "the saved session has another owner")
	}
	state.IsFork = state.IsFork || len(state.ForkedFor) > 0 // version 1 says only what it was forked for
	for i, hooks := range state.Hooks {
		if state.Version < 3 {
			state.Hooks[i] = hooks.upgraded()
		}
	}
	return state, nil
}

// restoreEffects gives the turn its saved restrictions, and those of its grants and choices that still hold.
func (s *Session) restoreEffects(ctx context.Context, effects []turn.Effect) error {
	for _, e := range effects {
		today, err := s.effectToday(ctx, e.ID)
		if err != nil {
			return err
		}
		e.Allowed = slices.DeleteFunc(e.Allowed, func(r permission.Rule) bool { return !slices.Contains(today.AllowedTools, Rule(r)) })
		if e.Model != "" || e.Effort != "" {
			e.Model, e.Effort = today.Model, string(today.Effort)
		}
		s.turn.Effects = append(s.turn.Effects, e)
	}
	return nil
}

// currentEffects returns what invoking a skill would now ask of the host, which is nothing for one that is gone or off.
func (s *Session) currentEffects(ctx context.Context, skill *Skill) (*Invocation, error) {
	if skill.isGone() || !skill.ModelInvocable() && !skill.UserInvocable() {
		return &Invocation{}, nil
	}
	data, err := s.fileForTrust(ctx, skill)
	if err != nil {
		return nil, err
	}
	r := &rendering{Renderer: s.options.Renderer, ctx: ctx, skill: skill}
	_, err = r.describe(data)
	return r.inv, publicError(err, skill.name)
}

// isGone reports a skill that a catalog lacks, or could not read.
func (s *Skill) isGone() bool { return s == nil || s.file.Broken != nil }

// fileForTrust reads a skill's file if [Renderer.Trust] needs its digest.
func (s *Session) fileForTrust(ctx context.Context, skill *Skill) ([]byte, error) {
	if s.options.Renderer.Trust == nil {
		return nil, nil
	}
	data, err := skill.file.Contents(ctx, skill.origin.Boundary(), new(diag.List))
	return data, publicError(err, skill.name)
}

// PromptChanged reports whether [ResumeSession] wrote the prompt anew, because the skills are not
// as they were. A host that stores the system prompt must then replace it.
func (s *Session) PromptChanged() bool { return s.promptChanged }
