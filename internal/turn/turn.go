// Package turn keeps what skills have granted, removed and chosen since the user's last message.
package turn

import (
	"slices"

	"github.com/skills/skills/internal/permission"
	"github.com/skills/skills/internal/text"
)

// A State is one turn. Its lists are replaced, never changed in place, so a copy needs no lock.
type State struct {
	Number  int
	Effects []Effect // one for each skill, oldest first
	Named   []string // ids of the skills that the user's message names
	// Unanswered holds a digest of each use of a tool whose guard hook failed when it last ran.
	Unanswered []string
}

// An Effect is one skill's part in a turn. Its JSON is part of a saved session.
type Effect struct {
	ID         string            `json:"id"`
	Name       string            `json:"name"`
	Model      string            `json:"model,omitempty"`
	Effort     string            `json:"effort,omitempty"`
	Allowed    []permission.Rule `json:"allowedTools,omitempty"`
	Disallowed []permission.Rule `json:"disallowedTools,omitempty"`
	Only       []permission.Rule `json:"onlyTools,omitzero"`  // the tools of a fork's agent; nil for all
	OnlyReads  bool              `json:"onlyReads,omitempty"` // a fork's agent may only read, so any other command is asked about
	Folders    []string          `json:"folders,omitempty"`   // that variables may have put into the rules
	Lasting    bool              `json:"lasting,omitempty"`   // a fork was started with it, so no turn ends it
}

// Grants returns the effect's allowed tools.
func (e Effect) Grants() []permission.Placed {
	return permission.Place(e.Allowed, "the allowed-tools of "+e.Name, e.Folders...)
}

// Denials returns the effect's disallowed tools.
func (e Effect) Denials() []permission.Placed {
	return permission.Place(e.Disallowed, "the disallowed-tools of "+e.Name)
}

// Inherited returns the part of the effect that binds a subagent for as long as it lives.
func (e Effect) Inherited() Effect {
	e.Model, e.Effort = "", ""
	e.Allowed = nil
	e.Lasting = true
	return e
}

// Next returns the turn that follows.
func (s State) Next() State {
	lasting := slices.DeleteFunc(slices.Clone(s.Effects), func(e Effect) bool { return !e.Lasting })
	return State{Number: s.Number + 1, Effects: lasting}
}

// Add puts an effect in the place of any that its skill had for this turn alone. What that one
// disallowed stays so, or a model could shed a restriction by editing the skill and invoking it again.
func (s *State) Add(e Effect) {
	earlier := s.Effects
	s.Effects = nil
	for _, old := range earlier {
		if old.ID != e.ID || old.Lasting {
			s.Effects = append(s.Effects, old)
			continue
		}
		for _, rule := range old.Disallowed {
			if !slices.Contains(e.Disallowed, rule) {
				e.Disallowed = append(slices.Clip(e.Disallowed), rule)
			}
		}
	}
	s.Effects = append(s.Effects, e)
}

// SetUnanswered notes whether the guards of a use gave no answer. An empty input stands for any.
func (s *State) SetUnanswered(tool, input string, unanswered bool) {
	key := useKey(tool, input)
	s.Unanswered = slices.DeleteFunc(slices.Clone(s.Unanswered), func(other string) bool { return other == key })
	if unanswered {
		s.Unanswered = append(s.Unanswered, key)
	}
}

// IsUnanswered reports whether the guards of a use gave no answer when they last ran.
func (s State) IsUnanswered(tool, input string) bool {
	return slices.Contains(s.Unanswered, useKey(tool, input)) || slices.Contains(s.Unanswered, useKey(tool, ""))
}

func useKey(tool, input string) string { return text.Digest(tool + "\x00" + input)[:16] }

// Grants returns the allowed tools of every effect.
func (s State) Grants() (rules []permission.Placed) {
	for _, e := range s.Effects {
		rules = append(rules, e.Grants()...)
	}
	return rules
}

// Limits returns the restrictions of the turn, but for the disallowed tools of the skill with the id except.
func (s State) Limits(except string) (limits permission.Rules) {
	for _, e := range s.Effects {
		if e.ID != except {
			for _, rule := range e.Denials() {
				rule.OnlyTool = e.OnlyReads // such an agent lacks Edit, but a command that writes is asked about
				limits.Deny = append(limits.Deny, rule)
			}
		}
		if e.OnlyReads {
			limits.OnlyReads = "the agent of " + e.Name
		}
		if e.Only != nil {
			tools := permission.Toolset{Rules: e.Only, Origin: "the tools of the agent of " + e.Name, Folders: e.Folders}
			limits.Toolsets = append(limits.Toolsets, tools)
		}
	}
	return limits
}

// Only returns the tools that every agent in the turn has, or nil if none has a list.
func (s State) Only() (only []permission.Rule) {
	for _, e := range s.Effects {
		if e.Only == nil {
			continue
		}
		earlier := permission.Toolset{Rules: only}
		only = slices.DeleteFunc(slices.Clone(e.Only), func(r permission.Rule) bool {
			return earlier.Rules != nil && !earlier.Offers(r.Tool)
		})
	}
	return only
}
