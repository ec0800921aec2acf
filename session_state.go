package skills

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"

	"github.com/skills/skills/internal/history"
	"github.com/skills/skills/internal/hook"
	"github.com/skills/skills/internal/permission"
	"github.com/skills/skills/internal/turn"
)

// stateVersion is that of the saved form. testdata/state holds a sample of each.
const stateVersion = 2

// savedState holds no skill: a resumed session loads them again, under the trust and the settings of that day.
type savedState struct {
	Version   int             `json:"version"`
	SessionID string          `json:"sessionId"`
	Owner     string          `json:"owner,omitempty"`
	IsFork    bool            `json:"isFork,omitempty"`
	ForkedFor []string        `json:"forkedFor,omitempty"`
	Touched   []string        `json:"touched,omitempty"`
	Usage     Usage           `json:"usage,omitempty"`
	Ranking   Usage           `json:"ranking,omitempty"`
	Prompt    string          `json:"prompt"`
	Listing   string          `json:"listingDigest"` // of what the prompt and the notes since have told the model
	Turn      []turn.Effect   `json:"turn,omitempty"`
	Named     []string        `json:"named,omitempty"`
	History   history.History `json:"history,omitempty"`
	Hooks     []savedHooks    `json:"hooks,omitempty"`
}

// savedHooks say that a skill's hooks apply. They hold no command, so a state cannot make one run.
type savedHooks struct {
	ID         string   `json:"id"`
	OfSubagent bool     `json:"ofSubagent,omitempty"`
	Spent      []string `json:"spent,omitempty"` // keys of those that were to run once, and have
}

// Save returns the session as JSON, for [ResumeSession]. The result holds this turn's grants and as much
// rendered content as a compaction would carry, so keep it as safe as the conversation itself.
func (s *Session) Save() ([]byte, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	hooks := slices.Clone(s.absentHooks)
	for _, h := range s.hooks {
		if len(hooks) == 0 || hooks[len(hooks)-1].ID != h.skill.ID() {
			hooks = append(hooks, savedHooks{ID: h.skill.ID(), OfSubagent: h.OfSubagent})
		}
		if last := &hooks[len(hooks)-1]; h.Spent() {
			last.Spent = append(last.Spent, h.Key())
		}
	}
	return json.Marshal(savedState{
		stateVersion, s.ID(), s.options.Owner, s.isFork, s.forkedFor, s.catalog.found.Touched(), s.Usage(), s.ranking, s.prompt,
		history.Digest(s.currentListing().Text), s.turn.Effects, s.turn.Named, s.history.Saved(s.options.Lister.charsPerToken()), hooks,
	})
}

// ResumeSession continues a session that was saved, in this or another process, on a freshly
// loaded catalog. Every restriction holds, but only the grants, model and hooks that its skills have
// today. If the skills are as they were, the prompt has the same bytes as before; see
// [Session.PromptChanged]. The saved usage replaces that of opts.Lister.
func ResumeSession(ctx context.Context, catalog *Catalog, saved []byte, opts *SessionOptions) (*Session, error) {
	var state savedState
	options := *cmp.Or(opts, &SessionOptions{})
	switch err := json.Unmarshal(saved, &state); {
	case state.Version > stateVersion:
		return nil, newError(ErrRequest, "", "the saved session has format version %d, and this release reads up to %d: use a newer one", state.Version, stateVersion)
	case err != nil:
		return nil, newError(ErrRequest, "", "the saved session cannot be read, so it is damaged or from a newer release: %v", err).because(err)
	case state.Version < 1:
		return nil, newError(ErrRequest, "", "the data is not a saved session: it has no version")
	case state.Version > 1 && state.Owner != options.Owner: // version 1 has no owner
		return nil, newError(ErrDenied, "", "the saved session has another owner")
	}
	options.Renderer.SessionID, options.Lister.Usage = cmp.Or(options.Renderer.SessionID, state.SessionID), state.Usage
	s := newSession(catalog, options)
	s.forkedFor, s.ranking, s.history, s.turn.Named = state.ForkedFor, maps.Clone(state.Ranking), state.History, state.Named
	s.isFork = state.IsFork || len(s.forkedFor) > 0 // version 1 says only what it was forked for
	if _, err := s.Touch(ctx, state.Touched...); err != nil {
		return nil, err
	}
	for _, e := range state.Turn {
		today, _, err := s.currentEffects(ctx, s.catalog, e.ID)
		if err != nil {
			return nil, err
		}
		e.Allowed = slices.DeleteFunc(e.Allowed, func(r permission.Rule) bool { return !slices.Contains(today.AllowedTools, Rule(r)) })
		if e.Model != "" || e.Effort != "" {
			e.Model, e.Effort = today.Model, string(today.Effort)
		}
		s.turn.Effects = append(s.turn.Effects, e)
	}
	s.absentHooks = state.Hooks
	if err := s.restoreHooks(ctx); err != nil {
		return nil, err
	}
	for _, saved := range s.absentHooks {
		options.Renderer.refuse(ctx, nil, newError(ErrUnknown, "", "the hooks of %s do not run, because that skill is gone or has none that it may run", saved.ID))
	}
	if s.prompt = state.Prompt; history.Digest(s.currentListing().Text) != state.Listing {
		s.prompt = s.writePrompt()
	}
	s.promptChanged = s.prompt != state.Prompt
	return s, nil
}

// restoreHooks activates the absent hooks of each skill that has hooks today. The others wait.
func (s *Session) restoreHooks(ctx context.Context) error {
	s.mu.Lock()
	c, absent := s.catalog, s.absentHooks
	s.mu.Unlock()
	for _, saved := range absent {
		today, _, err := s.currentEffects(ctx, c, saved.ID)
		if err != nil {
			return err
		}
		hooks, _ := hook.Parse(today.Hooks)
		s.mu.Lock()
		if len(hooks) > 0 && s.stopWaitingFor(saved.ID) {
			s.hooks = append(slices.Clip(s.hooks), convert(hooks, func(h hook.Hook) activeHook {
				return activeHook{hook.Activate(h, saved.OfSubagent, slices.Contains(saved.Spent, h.Key())), today.Skill}
			})...)
		}
		s.mu.Unlock()
	}
	return nil
}

// stopWaitingFor reports whether the hooks of a skill were absent. s.mu is held.
func (s *Session) stopWaitingFor(id string) bool {
	before := len(s.absentHooks)
	s.absentHooks = slices.DeleteFunc(slices.Clone(s.absentHooks), func(absent savedHooks) bool { return absent.ID == id })
	return len(s.absentHooks) < before
}

// currentEffects returns what invoking a skill would now ask of the host, which is nothing for one that is gone.
func (s *Session) currentEffects(ctx context.Context, c *Catalog, id string) (inv *Invocation, powers Powers, err error) {
	skill := c.ByID(id)
	if gone := skill == nil || skill.file.Broken != nil; gone {
		return &Invocation{}, 0, nil
	}
	r := &rendering{Renderer: s.options.Renderer, ctx: ctx, skill: skill}
	var data []byte
	if r.Trust != nil {
		data, err = skill.file.Contents(ctx, skill.origin.Boundary(), &r.problems)
	}
	if err == nil {
		powers, err = r.describe(data)
	}
	if err == nil && !skill.ModelInvocable() && !skill.UserInvocable() {
		return &Invocation{Skill: skill, Hooks: r.inv.Hooks}, 0, nil
	}
	return r.inv, powers, publicError(err, skill.name)
}

// PromptChanged reports whether [ResumeSession] wrote the prompt anew, because the skills are not
// as they were. A host that stores the system prompt must then replace it.
func (s *Session) PromptChanged() bool { return s.promptChanged }
