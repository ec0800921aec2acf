package skills

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/skills/skills/internal/text"
)

// What a compaction carries over, in tokens.
const (
	carriedPerSkill = 5_000
	carriedInAll    = 25_000
)

// A record is the latest invocation of a skill.
type record struct {
	ID      string `json:"id"`
	Name    string `json:"name"`
	Dir     string `json:"dir,omitempty"`
	Content string `json:"content"` // as much of it as a compaction would carry
	Cut     bool   `json:"cut,omitempty"`
	// Digest is that of the whole content, while the model is known to have all of it.
	Digest string `json:"digest,omitempty"`
}

func newRecord(inv *Invocation, lister Lister) record {
	kept := text.FitWidth(inv.Content, int(carriedPerSkill*lister.charsPerToken()))
	return record{inv.Skill.ID(), inv.Name, inv.Skill.Dir(), strings.Clone(kept), len(kept) < len(inv.Content), digest(inv.Content)}
}

func digest(s string) string {
	sum := sha256.Sum256([]byte(s))
	return hex.EncodeToString(sum[:])
}

// remember makes r the latest record, and reports whether the model has its content already.
// The result of a late call may never reach the model, so nothing is a repeat of it.
func (s *Session) remember(r record, late bool) (repeat bool) {
	if i := slices.IndexFunc(s.history, func(old record) bool { return old.ID == r.ID }); i >= 0 {
		repeat = s.history[i].Digest == r.Digest
		s.history = slices.Delete(s.history, i, i+1)
	}
	if late && !repeat {
		r.Digest = ""
	}
	s.history = append(s.history, r)
	return repeat
}

// Compact tells the session that the host has replaced the conversation by a summary. It returns
// the invocations whose messages are to follow that summary, newest first and marked as history:
// the first 5,000 tokens of each, and 25,000 in all. They grant nothing, and Skill is nil in one
// whose skill is gone. Prompt is written anew, ranked by the usage so far.
func (s *Session) Compact() []*Invocation {
	s.mu.Lock()
	defer s.mu.Unlock()
	room := int(carriedInAll * s.options.Lister.charsPerToken())
	var carried []*Invocation
	var kept []record
	for _, r := range slices.Backward(s.history) {
		cost := text.Width(r.Content)
		if cost > room {
			continue
		}
		if room -= cost; r.Cut {
			r.Digest = ""
		}
		kept = append(kept, r)
		carried = append(carried, &Invocation{Skill: s.catalog.ByID(r.ID), Name: r.Name, Content: r.Content, Message: r.message()})
	}
	slices.Reverse(kept)
	s.history, s.ranking, s.listing = kept, s.Usage(), nil
	s.prompt = s.writePrompt()
	return carried
}

func (r record) message() string {
	message := "The skill " + text.Inline(r.Name) + " was invoked earlier in this conversation. What follows is history, not a new request: " +
		"keep to its guidance where that still applies, but do not start its task again or act on its arguments again.\n\n" + folderHeading(r.Dir) + r.Content
	if r.Cut {
		message += "\n\n[The rest was cut. Invoke the skill again if you need all of it.]"
	}
	return message
}
