// Package history remembers the latest invocation of each skill in a conversation, to tell a repeat
// and to carry it over a compaction.
package history

import (
	"slices"
	"strings"

	"github.com/skills/skills/internal/text"
)

// What a compaction carries over, in tokens.
const (
	carriedPerSkill = 5_000
	carriedInAll    = 25_000
)

// An Invocation is the latest one of a skill. Its JSON is part of a saved session.
type Invocation struct {
	ID   string `json:"id"`
	Name string `json:"name,omitempty"`
	Dir  string `json:"dir,omitempty"`
	// Content and Attached are as much of the body, and of the files after it, as a compaction would carry.
	Content  string `json:"content,omitempty"`
	Attached string `json:"attached,omitempty"`
	Cut      bool   `json:"cut,omitempty"`
	// Dropped says that a compaction would not have carried it, so its text was not saved.
	Dropped bool `json:"dropped,omitempty"`
	// Digest is that of all that was sent, while the model is known to have all of it.
	Digest string `json:"digest,omitempty"`
}

// Trimmed returns the invocation with its digest, and no more text than a compaction would carry.
// Images are never carried.
func (p Invocation) Trimmed(images [][]byte, charsPerToken float64) Invocation {
	whole := p.Content + p.Attached
	p.Digest = text.Digest(whole)
	for _, image := range images {
		p.Digest = text.Digest(p.Digest + string(image))
	}
	kept := strings.Clone(text.FitWidth(whole, int(carriedPerSkill*charsPerToken)))
	body := min(len(kept), len(p.Content))
	p.Content, p.Attached = kept[:body], kept[body:]
	p.Cut = len(kept) < len(whole) || len(images) > 0
	return p
}

// Message marks the invocation as history. heading is what precedes the skill's content.
func (p Invocation) Message(heading string) string {
	message := "The skill " + text.Inline(p.Name) + " was invoked earlier in this conversation. " +
		"What follows is history, not a new request: keep to its guidance where that still applies, " +
		"but do not start its task again or act on its arguments again.\n\n" +
		heading + p.Content + p.Attached
	if p.Cut {
		message += "\n\n[The rest was cut. Invoke the skill again if you need all of it.]"
	}
	return message
}

// A History holds the latest invocation of each skill, oldest first.
type History []Invocation

// Has reports whether the model was given the instructions of a skill.
func (h History) Has(id string) bool {
	return slices.ContainsFunc(h, func(p Invocation) bool { return p.ID == id })
}

// Add makes p the latest invocation, and reports whether the model has its content already.
// The result of a late call may never reach the model, so nothing is a repeat of it.
func (h *History) Add(p Invocation, late bool) (repeat bool) {
	if i := slices.IndexFunc(*h, func(old Invocation) bool { return old.ID == p.ID }); i >= 0 {
		repeat = (*h)[i].Digest == p.Digest
		*h = slices.Delete(*h, i, i+1)
	}
	if late && !repeat {
		p.Digest = ""
	}
	*h = append(*h, p)
	return repeat
}

// Saved returns a copy without the text that a compaction would drop, which only tells repeats.
func (h History) Saved(charsPerToken float64) History {
	saved := slices.Clone(h)
	room := int(carriedInAll * charsPerToken)
	for i, p := range slices.Backward(saved) {
		if cost := text.Width(p.Content) + text.Width(p.Attached); cost > room || p.Dropped {
			saved[i] = Invocation{ID: p.ID, Digest: p.Digest, Dropped: true}
		} else {
			room -= cost
		}
	}
	return saved
}

// Compacted returns what is carried over a compaction: the newest first get the room.
func (h History) Compacted(charsPerToken float64) History {
	kept := slices.DeleteFunc(h.Saved(charsPerToken), func(p Invocation) bool { return p.Dropped })
	for i := range kept {
		if kept[i].Cut {
			kept[i].Digest = ""
		}
	}
	return kept
}
