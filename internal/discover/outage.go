package discover

import (
	"errors"
	"slices"

	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/plugin"
	"github.com/skills/skills/internal/skillfile"
	"github.com/skills/skills/internal/tree"
)

// A collectionKey finds a collection again at a refresh.
type collectionKey struct {
	id       string
	commands bool
}

func (c *Collection) key() collectionKey { return collectionKey{id: c.ID, commands: c.commands} }

// keepThroughOutage keeps what an earlier load found wherever c's file system fails now: an outage must not
// tell the model that skills are gone, or give their names to others.
func (d *discovery) keepThroughOutage(c *Collection) *Collection {
	earlier := d.earlier[c.key()]
	if earlier == nil || earlier.trusted != c.trusted { // what was read under other trust cannot stand in
		return c
	}
	if c.outage != nil {
		c.Origin = earlier.Origin
		c.Files = earlier.Files
		c.plugins = earlier.plugins
		c.outage = nil
		c.Diagnostics.Add(diag.Warning, diag.CodeUnreadable, c.where(), 0, "its skills stay as they were until it can be read again")
		return c
	}
	var byRel map[string]*skillfile.File
	for i, f := range c.Files {
		if !f.Unfetched() || !inTransit(f.Location, f.Broken.Err) {
			continue
		}
		if byRel == nil { // not by location, since how SKILL.md is spelt cannot be seen now
			byRel = make(map[string]*skillfile.File, len(earlier.Files))
			for _, old := range earlier.Files {
				byRel[old.Rel] = old
			}
		}
		if old := byRel[f.Rel]; old != nil && old.Broken == nil && old.Name == f.Name {
			c.Files[i] = old
			c.Diagnostics.Add(diag.Warning, diag.CodeUnreadable, f.Path(), 0,
				"the skill stays as it was until its file can be read again: %s", diag.Reason(f.Broken.Err))
		}
	}
	return c
}

// mayStillBePlugin reports a folder that was a plugin at the last load, and whose manifest is not known to be gone.
func (d *discovery) mayStillBePlugin(folder tree.Path) bool {
	if folder.IsLocal() {
		return false
	}
	manifest := folder.Child(plugin.ManifestPath)
	if _, was := d.earlierPluginFiles[manifest.Key()]; !was {
		return false
	}
	_, err := manifest.Stat(d.ctx)
	return !tree.IsMissing(err)
}

// inTransit tells a failure of a host's file system from a fault of the file at p.
func inTransit(p tree.Path, err error) bool {
	isFault := func(fault error) bool { return errors.Is(err, fault) }
	faults := []error{tree.ErrNotRegular, tree.ErrOutside, tree.ErrTooLarge}
	return !p.IsLocal() && !tree.IsMissing(err) && !slices.ContainsFunc(faults, isFault)
}

func (c *Collection) where() string {
	if c.Source != "" {
		return "the source " + c.Source
	}
	return c.ID
}

// requireManaged fails if managed skills cannot be listed, since any others could take their names.
func requireManaged(collections []*Collection) error {
	for _, c := range collections {
		if c.Scope == ScopeManaged && c.outage != nil {
			failure := diag.Fail(diag.Unreadable, "managed skills must load, but %s cannot be read", c.where()).Because(c.outage)
			failure.Detail = diag.Reason(c.outage)
			return failure
		}
	}
	return nil
}
