package skills

import (
	"context"
	"maps"
	"reflect"
	"slices"
	"sync"

	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/settings"
	"github.com/skills/skills/internal/skillfile"
	"github.com/skills/skills/internal/tree"
)

// A Catalog is the skills and settings found by [Loader.Load]. It never changes, so it can serve any
// number of sessions at once; Touch and Refresh derive a new one that shares the rest.
type Catalog struct {
	contents
	*index
}

// An index says which name means which skill. Catalogs that differ only by touches that changed
// nothing share one.
type index struct {
	all         []Skill
	winners     []*Skill
	byName      map[string]*Skill
	ambiguous   map[string][]*Skill // bare names that only qualified skills have
	conditional []*source           // the files that wait for a touch
	clashes     diag.List

	byAlias    func() map[string]*Skill
	byID       func() map[string]*Skill
	byLocation func() map[tree.Key]*skillfile.File
}

// contents are what was found, before it is settled which name means which skill.
type contents struct {
	layout  *layout
	project project
	policy  *settings.Policy
	sources []*source // in the order of precedence
	nested  []*source
	notes   diag.List
	touched *touchLog
	active  map[string]bool // ids of the skills whose paths have matched
}

func emptyCatalog() *Catalog {
	return newCatalog(contents{layout: &layout{}, policy: &settings.Policy{}})
}

// orEmpty lets a host without skills pass nil.
func (c *Catalog) orEmpty() *Catalog {
	if c == nil || c.index == nil {
		return emptyCatalog()
	}
	return c
}

func newCatalog(found contents) *Catalog {
	c := &Catalog{found, &index{}}
	c.assignNames()
	c.applyPolicy()
	c.byID = sync.OnceValue(func() map[string]*Skill {
		skills := make(map[string]*Skill, len(c.all))
		for i := range c.all {
			skills[c.all[i].ID()] = &c.all[i]
		}
		return skills
	})
	c.byLocation = sync.OnceValue(func() map[tree.Key]*skillfile.File {
		files := make(map[tree.Key]*skillfile.File, len(c.all))
		for i := range c.all {
			files[c.all[i].file.Location.Key()] = c.all[i].file
		}
		return files
	})
	return c
}

func (c *contents) allSources() []*source { return slices.Concat(c.sources, c.nested) }

func (c *contents) equal(other *contents) bool {
	sameSource := func(a, b *source) bool {
		return a.id == b.id && a.trusted == b.trusted && a.plugin == b.plugin && a.boundary.String() == b.boundary.String() &&
			slices.Equal(a.files, b.files) && slices.Equal(a.diagnostics, b.diagnostics)
	}
	return c.layout == other.layout && c.project.repository == other.project.repository && reflect.DeepEqual(c.policy, other.policy) &&
		slices.Equal(c.notes, other.notes) && maps.Equal(c.active, other.active) && slices.EqualFunc(c.allSources(), other.allSources(), sameSource)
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
	all := slices.Clone(c.notes)
	for _, s := range c.allSources() {
		all = append(all, s.diagnostics...)
	}
	all = append(all, c.clashes...)
	for i := range c.all {
		all = append(all, c.all[i].file.Diagnostics()...)
	}
	return publicDiagnostics(all)
}

// Loader returns a copy of the Loader that the catalog came from, with its defaults filled in.
func (c *Catalog) Loader() *Loader {
	loader := c.layout.clone()
	return &loader
}

// Refresh reads the folders and settings again and returns the catalog as it is now, touches
// included. It opens only files that have changed, and returns c itself if none has.
func (c *Catalog) Refresh(ctx context.Context) (*Catalog, error) {
	return discover(ctx, c.layout, c)
}
