package install

import (
	"context"
	"fmt"
	"path"
	"slices"

	"github.com/skills/skills/internal/plugin"
	"github.com/skills/skills/internal/repo"
)

// Update moves pins to what their sources hold now, on the branch or tag that each was added from,
// once [Installer.Confirm] agrees. Without names, it takes every pin.
func (in *Installer) Update(ctx context.Context, names ...string) (*Plan, error) {
	locked, err := in.readLock(ctx)
	if err != nil {
		return nil, err
	}
	chosen, err := locked.only(names)
	if err != nil {
		return nil, err
	}
	var parcels []parcel
	var steps []*step
	err = in.eachSource(ctx, chosen, toLatest, func(src *Source, names []string) error {
		o, err := src.offer(ctx)
		if err != nil {
			return err
		}
		for _, name := range names {
			p, err := o.successor(name, locked[name])
			if err != nil {
				return err
			}
			p.pin.Source = locked[name].Source
			parcels = append(parcels, p)
			if p.name == name {
				continue
			}
			if other := locked[p.name]; other != nil && (other.Plugin == nil || !other.sameSource(p.pin.location)) {
				return errorf(ErrConflict, "%s now needs its plugin %s, and that name is taken: remove one of the two", name, p.name)
			}
			steps = append(steps, &step{parcel: parcel{name: name}, before: locked[name]})
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if parcels, err = distinct(parcels); err != nil {
		return nil, err
	}
	for _, p := range parcels {
		steps = append(steps, &step{parcel: p, before: locked[p.name], keepEdits: p.pin.Digest == locked[p.name].digest()})
	}
	return in.propose(ctx, steps, nil)
}

// successor packs what the source now holds in place of a pin. A skill may have moved within it,
// or have come to need its plugin.
func (o offer) successor(name string, old *pin) (parcel, error) {
	if old.Plugin != nil {
		return o.pluginSuccessor(name, old)
	}
	meant := o.filter(func(s repo.Skill) bool { return s.Dir == old.Path })
	if len(meant) == 0 {
		// The finder counts copies once, and may have chosen another.
		if p, err := o.pack(name, old.Path, nil); err == nil {
			return p, nil
		}
		if meant = o.filter(func(s repo.Skill) bool { return s.Dir != "" && folderFor(s) == name }); len(meant) != 1 {
			return parcel{}, o.lost(name, old)
		}
	}
	parcels, err := o.parcels(meant[:1])
	if err != nil {
		return parcel{}, fmt.Errorf("%s: %w", name, err)
	}
	if parcels[0].pin.Plugin == nil {
		parcels[0].name = name
	}
	return parcels[0], nil
}

func (o offer) pluginSuccessor(name string, old *pin) (parcel, error) {
	_, absent := o.root.Stat(path.Join(old.Path, plugin.ManifestPath))
	switch i := slices.IndexFunc(o.Plugins, func(p *repo.Plugin) bool { return p.Name == name }); {
	case i >= 0 && o.Plugins[i].Entry != nil:
		return o.pack(name, o.Plugins[i].Dir, o.pinPlugin(o.Plugins[i]))
	case i >= 0 && absent != nil:
		return o.pack(name, o.Plugins[i].Dir, old.Plugin)
	case absent != nil && len(old.Plugin.Manifest) == 0:
		return parcel{}, o.lost(name, old)
	}
	return o.pack(name, old.Path, old.Plugin) // a marketplace that declared anything for it is elsewhere
}

func (o offer) lost(name string, old *pin) error {
	return errorf(ErrNotFound, "%s is no longer at %s in %s: remove it, and add it from where it is now", name, old.Path, o.location)
}

// Remove deletes installed skills and their pins. It does not ask.
func (in *Installer) Remove(ctx context.Context, names ...string) (*Plan, error) {
	locked, err := in.readLock(ctx)
	if err != nil || len(names) == 0 {
		return &Plan{}, err
	}
	chosen, err := locked.only(names)
	if err != nil {
		return nil, err
	}
	var steps []*step
	for _, name := range chosen.names() {
		steps = append(steps, &step{parcel: parcel{name: name}, before: chosen[name]})
	}
	return in.perform(ctx, steps)
}

// only returns the pins with these names, or all for none.
func (p pins) only(names []string) (pins, error) {
	if len(names) == 0 {
		return p, nil
	}
	chosen := pins{}
	for _, name := range names {
		if chosen[name] = p[name]; p[name] == nil {
			return nil, fmt.Errorf("in the lock, %w", unknownName(name, p.names()))
		}
	}
	return chosen, nil
}
