package skills

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/skills/skills/internal/permission"
	"github.com/skills/skills/internal/turn"
)

// A Turn is what the skills invoked since the user's last message ask of the host.
type Turn struct {
	Model           string // empty for the host's own
	Effort          Effort // empty for the host's own
	AllowedTools    []Rule
	DisallowedTools []Rule
	// OnlyTools, if not nil, are all the tools that a fork's agent has.
	OnlyTools []Rule
}

// Removes reports whether the turn's skills or its agent disallow every use of a tool. To choose the tools
// to offer the model, use [Session.Removes], which knows the settings too.
func (t Turn) Removes(tool string) bool {
	disallowed := slices.ContainsFunc(t.DisallowedTools, func(r Rule) bool { return permission.Rule(r).Removes(tool) })
	agentLacksIt := t.OnlyTools != nil && !permission.Toolset{Rules: internalRules(t.OnlyTools)}.Offers(tool)
	return disallowed || agentLacksIt
}

// A turnSnapshot is the session as it was when a call began.
type turnSnapshot struct {
	catalog *Catalog
	lister  Lister
	turn    turn.State
}

func (s *Session) snapshot() turnSnapshot {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.lockedSnapshot()
}

// lockedSnapshot is snapshot for a caller that holds s.mu.
func (s *Session) lockedSnapshot() turnSnapshot {
	return turnSnapshot{catalog: s.catalog, lister: s.lister(), turn: s.turn}
}

// BeginTurn ends what skills have granted, removed and chosen. Call it at each user message that
// does not go through [Session.Slash].
func (s *Session) BeginTurn() { s.beginTurn("") }

// beginTurn lets the model call, for this turn, each skill that message has as a word after a slash.
func (s *Session) beginTurn(message string) turnSnapshot {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.turn = s.turn.Next()
	for word := range strings.FieldsSeq(message) {
		if name, _ := cutSlash(strings.TrimRight(word, ".,;:!?")); name != "" {
			if skill := s.catalog.named(name); skill != nil && s.offersUser(skill) && !slices.Contains(s.turn.Named, skill.ID()) {
				s.turn.Named = append(s.turn.Named, skill.ID())
			}
		}
	}
	return s.lockedSnapshot()
}

// Turn returns the state of this turn. Ask before each request to the model: an invocation may
// have changed it. Where skills disagree on the model or the effort, the latest wins.
func (s *Session) Turn() Turn {
	var t Turn
	state := s.snapshot().turn
	for _, e := range state.Effects {
		t.Model = cmp.Or(e.Model, t.Model)
		t.Effort = cmp.Or(Effort(e.Effort), t.Effort)
		t.AllowedTools = append(t.AllowedTools, publicRules(e.Allowed)...)
		t.DisallowedTools = append(t.DisallowedTools, publicRules(e.Disallowed)...)
	}
	if only := state.Only(); only != nil {
		t.OnlyTools = append([]Rule{}, publicRules(only)...)
	}
	known := t
	for _, name := range slices.Sorted(maps.Keys(s.options.HostTools)) { // so that Removes answers to the host's names
		if known.Removes(s.mapping(name).Tool) {
			t.DisallowedTools = append(t.DisallowedTools, Rule{Tool: name})
		} else if t.OnlyTools != nil {
			t.OnlyTools = append(t.OnlyTools, Rule{Tool: name})
		}
	}
	return t
}
