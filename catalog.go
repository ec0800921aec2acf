package skills

import (
	"context"
	"slices"
	"sync"

	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/discover"
)

// A Catalog is the skills and settings found by [Loader.Load]. It never changes, so it can serve any
// number of sessions at once; Touch and Refresh derive a new one that shares the rest.
type Catalog struct {
	loader *Loader // with its defaults filled in
	found  *discover.Snapshot
	*index
}

// An index says which name means which skill. Catalogs that differ only by touches that changed
// nothing share one.
type index struct {
	all       []Skill
	winners   []*Skill
	byName    map[string]*Skill
	ambiguous map[string][]*Skill // bare names that only qualified skills have
	clashes   diag.List

	byAlias func() map[string]*Skill
	byID    func() map[string]*Skill
}

func emptyCatalog() *Catalog {
	return newCatalog(&Loader{}, discover.Empty())
}

// orEmpty lets a host without skills pass nil.
func (c *Catalog) orEmpty() *Catalog {
	if c == nil || c.index == nil {
		return emptyCatalog()
	}
	return c
}

func newCatalog(loader *Loader, found *discover.Snapshot) *Catalog {
	c := &Catalog{loader, found, &index{}}
	c.assignNames()
	c.applyPolicy()
	c.byID = sync.OnceValue(func() map[string]*Skill {
		skills := make(map[string]*Skill, len(c.all))
		for i := range c.all {
			skills[c.all[i].ID()] = &c.all[i]
		}
		return skills
	})
	return c
}

// Skills returns the skills that have a name of their own, in listing order. That includes those
// that are hidden or could not be read.
func (c *Catalog) Skills() []*Skill { return slices.Clone(c.winners) }

// Shadowed returns the skills that lost their name to another, or to the prefix of a plugin.
func (c *Catalog) Shadowed() []*Skill {
	var shadowed []*Skill
	for i := range c.all {
		if c.all[i].shadowedBy != nil || c.all[i].reserved {
			shadowed = append(shadowed, &c.all[i])
		}
	}
	return shadowed
}

// ByID returns the skill with that [Skill.ID], even a shadowed one, or nil.
func (c *Catalog) ByID(id string) *Skill { return c.byID()[id] }

// Diagnostics returns all that the load noticed: in settings and folders first, then in skill files.
func (c *Catalog) Diagnostics() []Diagnostic {
	all := slices.Clone(c.found.Notes)
	for _, s := range c.found.Collections() {
		all = append(all, s.Diagnostics...)
	}
	all = append(all, c.clashes...)
	for i := range c.all {
		all = append(all, c.all[i].file.Diagnostics()...)
	}
	return publicDiagnostics(all)
}

// Loader returns a copy of the Loader that the catalog came from, with its defaults filled in.
func (c *Catalog) Loader() *Loader {
	return c.loader.clone()
}

// Refresh reads the folders and settings again and returns the catalog as it is now, touches
// included. It opens only files that have changed, and returns c itself if none has.
func (c *Catalog) Refresh(ctx context.Context) (*Catalog, error) {
	found, err := c.found.Refresh(ctx)
	switch {
	case err != nil:
		return nil, publicError(err, "")
	case found == c.found:
		return c, nil
	}
	return newCatalog(c.loader, found), nil
}

// Touch returns the catalog as it is once the agent has read or edited these files: with the
// nested skills above them loaded, and the skills whose paths match them shown to the model.
// Relative paths are taken from the working directory.
func (c *Catalog) Touch(ctx context.Context, paths ...string) (*Catalog, error) {
	return c.touch(ctx, c.found.Layout.Absolute(paths), map[string]bool{})
}

func (c *Catalog) touch(ctx context.Context, paths []string, seen map[string]bool) (*Catalog, error) {
	found, gained, err := c.found.Touch(ctx, paths, seen)
	switch {
	case err != nil:
		return nil, err
	case gained:
		return newCatalog(c.loader, found), nil
	}
	return &Catalog{c.loader, found, c.index}, nil
}
