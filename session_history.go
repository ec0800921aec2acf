package skills

import (
	"slices"
	"strings"

	"github.com/skills/skills/internal/history"
	"github.com/skills/skills/internal/text"
)

// pastInvocation returns what the history keeps of an invocation.
func (s *Session) pastInvocation(inv *Invocation) history.Invocation {
	attached := strings.TrimPrefix(inv.Message, inv.Skill.heading(s.options.FileTool))
	attached = strings.TrimPrefix(attached, inv.Content)
	attached = strings.TrimSuffix(attached, variantsNote(inv.Variants))
	var images [][]byte
	for _, attachment := range inv.Attachments {
		if attachment.Data != nil {
			images = append(images, attachment.Data)
		}
	}
	past := history.Invocation{ID: inv.Skill.ID(), Name: inv.Name, Dir: inv.Skill.Dir(), Content: inv.Content, Attached: attached}
	return past.Trimmed(images, s.options.Lister.charsPerToken())
}

// Forget tells the session that the model no longer has the text of these skills or, with no names, of
// any: after a run that failed and is tried again, say. They are next sent in full, and a compaction
// does not carry them. Their hooks and this turn's restrictions stay.
func (s *Session) Forget(names ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.history = slices.DeleteFunc(s.history, func(past history.Invocation) bool {
		return len(names) == 0 || slices.ContainsFunc(names, func(name string) bool {
			skill := s.catalog.named(text.CleanName(name))
			return name == past.Name || skill != nil && skill.ID() == past.ID
		})
	})
}

// Compact tells the session that the host has replaced the conversation by a summary. It returns
// the invocations whose messages are to follow that summary, newest first and marked as history:
// the first 5,000 tokens of each, and 25,000 in all. They grant nothing, and Skill is nil in one
// whose skill is gone. Prompt is written anew, ranked by the usage so far.
func (s *Session) Compact() []*Invocation {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.history = s.history.Compacted(s.options.Lister.charsPerToken())
	s.ranking = s.Usage()
	s.listing = nil
	s.suggested = map[string]bool{}
	s.prompt = s.writePrompt()
	var carried []*Invocation
	for _, past := range slices.Backward(s.history) {
		skill := s.catalog.ByID(past.ID)
		heading := folderHeading(past.Dir)
		if skill != nil && heading == "" {
			heading = skill.heading(s.options.FileTool)
		}
		carried = append(carried, &Invocation{Skill: skill, Name: past.Name, Content: past.Content, Message: past.Message(heading)})
	}
	return carried
}
