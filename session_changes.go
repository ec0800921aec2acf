package skills

import (
	"context"
	"slices"
	"strings"

	"github.com/skills/skills/internal/discover"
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
// above them and shows the skills whose paths match. In a folder already seen it opens nothing.
func (s *Session) Touch(ctx context.Context, paths ...string) (Change, error) {
	return s.update(ctx, func(c *Catalog) (*Catalog, *discover.Gain, error) {
		fresh := slices.DeleteFunc(c.found.Layout.Absolute(paths), func(p string) bool { return s.touchedFiles[p] })
		if len(fresh) == 0 {
			return c, nil, nil
		}
		next, gain, err := c.touch(ctx, fresh, s.seenDirs)
		if err != nil {
			clear(s.seenDirs) // some may have been cut short
			return nil, nil, err
		}
		for _, p := range fresh {
			s.touchedFiles[p] = true
		}
		return next, gain, nil
	})
}

// Refresh picks up skills and settings that were added, edited or removed. Nothing watches the
// files, so call it when it suits: before each user message is cheap enough.
func (s *Session) Refresh(ctx context.Context) (Change, error) {
	change, err := s.update(ctx, func(c *Catalog) (*Catalog, *discover.Gain, error) {
		next, err := c.Refresh(ctx)
		return next, nil, err
	})
	if err != nil {
		return Change{}, err
	}
	s.followUpdatedPlugins()
	if err := s.restoreHooks(ctx); err != nil { // the change must reach the model all the same, and the hooks can wait
		s.options.Renderer.refuse(ctx, nil, err)
	}
	return change, nil
}

func (s *Session) update(ctx context.Context, derive func(*Catalog) (*Catalog, *discover.Gain, error)) (Change, error) {
	select {
	case s.loading <- struct{}{}:
		defer func() { <-s.loading }()
	case <-ctx.Done():
		return Change{}, ctx.Err()
	}
	old := s.Catalog()
	next, gain, err := derive(old)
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
	if gain != nil { // a touch: looking only at the names concerned keeps a long run of them linear
		old, next = newCatalog(old.loader, gain.Before), newCatalog(old.loader, gain.After)
	}
	change := compare(old, next, gain != nil)
	change.Note = s.note(old, next)
	return change, nil
}

// compare goes by name, since that is what the user and the model know a skill by.
func compare(old, next *Catalog, touch bool) Change {
	present := func(c *Catalog, name string) *Skill {
		s := c.indexed().byName[name]
		if s == nil {
			return nil
		}
		stillWaits := touch && s.waiting
		goneWithBundled := s.bundledOff() && !s.UserInvocable()
		if stillWaits || goneWithBundled || s.overridden(OverrideOff) {
			return nil
		}
		return s
	}
	var change Change
	for _, s := range next.indexed().winners {
		switch before := present(old, s.name); {
		case present(next, s.name) == nil:
		case before == nil:
			change.Added = append(change.Added, s.name)
		case !before.sameAs(s):
			change.Changed = append(change.Changed, s.name)
		}
	}
	change.Removed = names(old.indexed().winners, func(s *Skill) bool {
		return present(old, s.name) != nil && present(next, s.name) == nil
	})
	return change
}

func (s *Skill) sameAs(other *Skill) bool {
	state, _ := s.Override()
	otherState, _ := other.Override()
	sameFile := s.file == other.file || s.ID() == other.ID() && s.Revision() == other.Revision()
	sameCallers := s.ModelInvocable() == other.ModelInvocable() && s.UserInvocable() == other.UserInvocable()
	return sameFile && sameCallers && state == otherState && s.Trusted() == other.Trusted()
}

// note lists the entries that the model has not seen, and names those that are gone.
func (s *Session) note(old, next *Catalog) string {
	offered := func(c *Catalog, name string) *Skill {
		if skill := c.indexed().byName[name]; skill != nil && s.offersModel(skill) {
			return skill
		}
		return nil
	}
	listing := s.lister().list(next.found.Policy, next.indexed().winners, func(skill *Skill) bool {
		if !s.offersModel(skill) {
			return false
		}
		before := offered(old, skill.name)
		if before == nil {
			return true
		}
		return !before.sameAs(skill) && s.describe(before).Text != s.describe(skill).Text
	})
	var parts []string
	if listing.Text != "" {
		const heading = "These skills are new or changed, and available with the " + ToolSkill + " tool:\n\n"
		parts = append(parts, heading+listing.Text+s.searchHint(&listing))
	}
	gone := names(old.indexed().winners, func(skill *Skill) bool {
		return s.offersModel(skill) && offered(next, skill.name) == nil
	})
	if len(gone) > 0 {
		parts = append(parts, "These skills are no longer available by these names: "+text.Inline(strings.Join(gone, ", ")))
	}
	return strings.Join(parts, "\n\n")
}
