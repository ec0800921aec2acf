package skills

import (
	"context"
	"slices"
	"strings"

	"github.com/skills/skills/internal/text"
)

// A Change is what a touch or a refresh did, by name.
type Change struct {
	Added   []string `json:"added"`
	Changed []string `json:"changed"`
	Removed []string `json:"removed"`
	// Note tells the model what is new to it, and is empty if nothing is. Append it to the
	// conversation, with the tool's result or the next message.
	Note string `json:"note"`
}

// Touch tells the session that the agent has read or edited files. That loads the nested skills
// above them and shows the skills whose paths match. In a folder already seen it reads nothing.
func (s *Session) Touch(ctx context.Context, paths ...string) (Change, error) {
	return s.update(ctx, true, func(c *Catalog) (*Catalog, error) {
		fresh := slices.DeleteFunc(c.found.Layout.Absolute(paths), func(p string) bool { return s.touchedFiles[p] })
		if len(fresh) == 0 {
			return c, nil
		}
		next, err := c.touch(ctx, fresh, s.seenDirs)
		if err != nil {
			clear(s.seenDirs) // some may have been cut short
			return nil, err
		}
		for _, p := range fresh {
			s.touchedFiles[p] = true
		}
		return next, nil
	})
}

// Refresh picks up skills and settings that were added, edited or removed. Nothing watches the
// files, so call it when it suits: before each user message is cheap enough.
func (s *Session) Refresh(ctx context.Context) (Change, error) {
	return s.update(ctx, false, func(c *Catalog) (*Catalog, error) { return c.Refresh(ctx) })
}

func (s *Session) update(ctx context.Context, touch bool, derive func(*Catalog) (*Catalog, error)) (Change, error) {
	select {
	case s.loading <- struct{}{}:
		defer func() { <-s.loading }()
	case <-ctx.Done():
		return Change{}, ctx.Err()
	}
	old := s.Catalog()
	next, err := derive(old)
	if err != nil {
		return Change{}, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.catalog = next
	if next.index == old.index {
		return Change{}, nil
	}
	s.listing = nil
	change := compare(old, next, touch)
	change.Note = s.note(old, next)
	return change, nil
}

// compare goes by name, since that is what the user and the model know a skill by.
func compare(old, next *Catalog, touch bool) Change {
	present := func(c *Catalog, name string) *Skill {
		s := c.byName[name]
		if s == nil || touch && s.waiting || s.overridden(OverrideOff) || s.bundledOff() && !s.UserInvocable() {
			return nil
		}
		return s
	}
	var change Change
	for _, s := range next.winners {
		switch before := present(old, s.name); {
		case present(next, s.name) == nil:
		case before == nil:
			change.Added = append(change.Added, s.name)
		case !before.sameAs(s):
			change.Changed = append(change.Changed, s.name)
		}
	}
	change.Removed = names(old.winners, func(s *Skill) bool { return present(old, s.name) != nil && present(next, s.name) == nil })
	return change
}

func (s *Skill) sameAs(other *Skill) bool {
	state, _ := s.Override()
	otherState, _ := other.Override()
	return (s.file == other.file || s.ID() == other.ID() && s.Revision() == other.Revision()) && state == otherState &&
		s.Trusted() == other.Trusted() && s.ModelInvocable() == other.ModelInvocable() && s.UserInvocable() == other.UserInvocable()
}

// note lists the entries that the model has not seen, and names those that are gone.
func (s *Session) note(old, next *Catalog) string {
	form := s.options.Lister.Format.form()
	offered := func(c *Catalog, name string) *Skill {
		if skill := c.byName[name]; skill != nil && s.offersModel(skill) {
			return skill
		}
		return nil
	}
	listing := s.lister().list(next.found.Policy, next.winners, func(skill *Skill) bool {
		before, limit := offered(old, skill.name), next.found.Policy.DescriptionCap()
		return s.offersModel(skill) && (before == nil || !before.sameAs(skill) &&
			(form.entry(before, limit).Description != form.entry(skill, limit).Description || form.end(before) != form.end(skill)))
	})
	var parts []string
	if listing.Text != "" {
		parts = append(parts, "These skills are new or changed, and available with the "+ToolSkill+" tool:\n\n"+listing.Text+s.searchHint(&listing))
	}
	if gone := names(old.winners, func(skill *Skill) bool { return s.offersModel(skill) && offered(next, skill.name) == nil }); len(gone) > 0 {
		parts = append(parts, "These skills are no longer available by these names: "+text.Inline(strings.Join(gone, ", ")))
	}
	return strings.Join(parts, "\n\n")
}
