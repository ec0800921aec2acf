package skills

import (
	"context"
	"slices"
	"sync"

	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/discover"
	"github.com/skills/skills/internal/skillfile"
)

// A Catalog is the skills and settings found by [Loader.Load]. It never changes, so it can serve any
// number of sessions at once; Touch, Refresh and With derive a new one that shares the rest. The
// zero Catalog is empty.
type Catalog struct {
	loader *Loader // with its defaults filled in
	found  *discover.Snapshot
	index  *index // read it through indexed
}

// An index says which name means which skill. It is built when it is first needed, so a run of
// touches pays for one. Catalogs that differ only by touches that changed nothing share it.
type index struct {
	once    sync.Once
	catalog *Catalog

	all       []Skill
	winners   []*Skill
	byName    map[string]*Skill
	ambiguous map[string][]*Skill          // bare names that only qualified skills have
	variants  map[*Skill][]*Skill          // the qualified skills that share a skill's name
	links     map[*skillfile.File][]string // the other names by which a file was reached
	plugins   map[string]bool
	clashes   diag.List

	byAlias, byID func() map[string]*Skill
}

func init() {
	discover.Of = func(catalog any) *discover.Snapshot { return catalog.(*Catalog).orEmpty().found }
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
	c := &Catalog{loader: loader, found: found, index: &index{}}
	c.index.catalog = c
	return c
}

// indexed must not be called while the index is being built.
func (c *Catalog) indexed() *index {
	x := c.orEmpty().index
	x.once.Do(func() {
		x.assignNames()
		x.applyPolicy()
		x.byAlias, x.byID = sync.OnceValue(x.aliases), sync.OnceValue(x.ids)
	})
	return x
}

func (x *index) ids() map[string]*Skill {
	skills := make(map[string]*Skill, len(x.all))
	for i := range x.all {
		skills[x.all[i].ID()] = &x.all[i]
	}
	return skills
}

// Skills returns the skills that have a name of their own, in listing order. That includes those
// that are hidden or could not be read.
func (c *Catalog) Skills() []*Skill { return slices.Clone(c.indexed().winners) }

// Shadowed returns the skills that lost their name to another, or to the prefix of a plugin.
func (c *Catalog) Shadowed() []*Skill {
	var shadowed []*Skill
	for all, i := c.indexed().all, 0; i < len(all); i++ {
		if all[i].shadowedBy != nil || all[i].reserved {
			shadowed = append(shadowed, &all[i])
		}
	}
	return shadowed
}

// ByID returns the skill with that [Skill.ID], even a shadowed one, or nil.
func (c *Catalog) ByID(id string) *Skill { return c.indexed().byID()[id] }

// Diagnostics returns all that the load noticed: in settings and folders first, then in skill files.
func (c *Catalog) Diagnostics() []Diagnostic {
	c = c.orEmpty()
	x := c.indexed()
	inFiles := skillfile.DiagnosticsOf(len(x.all), func(i int) *skillfile.File { return x.all[i].file })
	return publicDiagnostics(slices.Concat(c.found.Diagnostics(), x.clashes, c.idleOverrides(), c.hookDiagnostics(), inFiles))
}

// Loader returns a copy of the Loader that the catalog came from, with its defaults filled in.
func (c *Catalog) Loader() *Loader { return c.orEmpty().loader.clone() }

// With derives one tenant's catalog from a shared one: it has c's skills and settings, these sources
// after c's own, and own laid over the host's settings. It opens no file of c, whose skills keep their
// ids and revisions, and leaves c's touches behind. It cannot enable or disable plugins.
//
// A refresh of the result reads only these sources, and takes the rest from the latest
// [Catalog.Refresh] of c or of a refresh of c. So refresh the shared catalog once for all tenants.
func (c *Catalog) With(ctx context.Context, own Settings, sources ...Source) (*Catalog, error) {
	if err := own.validate(); err != nil {
		return nil, err
	} else if len(own.EnabledPlugins) > 0 {
		return nil, newError(ErrRequest, "", "EnabledPlugins counts only at a load: give a tenant's plugin as a Source")
	}
	loader := c.Loader()
	shared := len(loader.Sources)
	loader.Sources, loader.Settings = append(loader.Sources, sources...), loader.Settings.with(own)
	loader = loader.clone()
	found, err := c.orEmpty().found.With(ctx, convert(loader.Sources[shared:], Source.internal), loader.Settings.internal())
	return loader.catalog(found, err)
}

// Refresh reads the folders and settings again and returns the catalog as it is now, touches
// included. It opens only files that have changed, and returns c itself if none has.
// The skills of a source that is down stay as they were, with a diagnostic.
func (c *Catalog) Refresh(ctx context.Context) (*Catalog, error) {
	c = c.orEmpty()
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
	c = c.orEmpty()
	next, _, err := c.touch(ctx, c.found.Layout.Absolute(paths), map[string]bool{})
	return next, err
}

func (c *Catalog) touch(ctx context.Context, paths []string, seen map[string]bool) (*Catalog, *discover.Gain, error) {
	found, gain, err := c.found.Touch(ctx, paths, seen)
	switch {
	case err != nil:
		return nil, nil, err
	case gain != nil:
		return newCatalog(c.loader, found), gain, nil
	}
	return &Catalog{loader: c.loader, found: found, index: c.index}, nil, nil
}
