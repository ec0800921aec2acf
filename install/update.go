package install

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/skills/skills/internal/plugin"
	"github.com/skills/skills/internal/repo"
)

// Update moves pins to what their sources hold now, on the branch or tag that each was added from. Without names, it
// takes every pin. It asks [Installer.Confirm] only if [Plan.ChangesFiles].
//
// A skill that has left its source keeps its pin, and the plan's notes say so. A source that cannot be read does not stop
// the others either: Update then returns the plan that it carried out together with an error.
func (in *Installer) Update(ctx context.Context, names ...string) (*Plan, error) {
	u := &updater{sources: in.newSourceSet(), onEdit: refuseEdits}
	defer u.sources.close()
	plan, err := u.propose(ctx, in, names)
	if err != nil {
		return nil, err
	}
	if plan.ChangesFiles() {
		if err := in.confirm(ctx, plan); err != nil {
			return nil, err
		}
	}
	if err := perform(ctx, u.targets); err != nil {
		return nil, err
	}
	return plan, errors.Join(u.failures...)
}

// PlanUpdate returns the plan of [Installer.Update], and changes nothing. It includes what is new for a folder that
// was edited, which Update would refuse to replace.
func (in *Installer) PlanUpdate(ctx context.Context, names ...string) (*Plan, error) {
	u := &updater{sources: in.newSourceSet(), onEdit: replaceEdits}
	defer u.sources.close()
	plan, err := u.propose(ctx, in, names)
	if err != nil {
		return nil, err
	}
	return plan, errors.Join(u.failures...)
}

// An updater looks for what follows each pin.
type updater struct {
	sources *sourceSet
	onEdit  editPolicy

	targets  []*target
	found    int     // how many pins have a successor
	gone     []error // the pins that have left their sources
	failures []error
	notes    []string
}

func (u *updater) propose(ctx context.Context, in *Installer, names []string) (*Plan, error) {
	var err error
	if u.targets, err = in.lockedTargets(ctx); err != nil {
		return nil, err
	}
	if err := checkLocked(u.targets, names); err != nil {
		return nil, err
	}
	for _, t := range u.targets {
		var parcels []parcel
		for _, g := range t.bySource(t.locked.only(names), toLatest) {
			more, err := u.follow(ctx, t, g)
			if err != nil {
				return nil, err
			}
			parcels = append(parcels, more...)
		}
		parcels, refusals := distinct(parcels)
		if len(refusals) > 0 {
			return nil, errors.Join(refusals...)
		}
		for _, p := range parcels {
			s := &step{parcel: p, before: t.locked[p.name], onEdit: u.onEdit}
			if p.pin.Digest == s.before.digest() {
				s.onEdit = keepEdits // there is nothing new, so they are in nobody's way
			}
			t.steps = append(t.steps, s)
		}
	}
	if problems := slices.Concat(u.gone, u.failures); u.found == 0 && len(problems) > 0 {
		return nil, fmt.Errorf("%w%s", errors.Join(problems...), strings.Join(append([]string{""}, u.notes...), "\n"))
	}
	for _, gone := range u.gone {
		u.notes = append(u.notes, gone.Error())
	}
	return propose(ctx, u.targets, u.notes)
}

// follow packs the successors of the pins that share a source.
func (u *updater) follow(ctx context.Context, t *target, g *group) ([]parcel, error) {
	src, err := u.sources.open(ctx, request{location: g.at}, g.wanted)
	var o offer
	if err == nil {
		o, err = src.offer(ctx)
	}
	if err != nil {
		u.failures = append(u.failures, fmt.Errorf("%s cannot be updated: %w", firstOf(g.names), err))
		return nil, ctx.Err()
	}
	var parcels []parcel
	for _, name := range g.names {
		old := t.locked[name]
		p, err := o.successor(ctx, name, old)
		if errors.Is(err, ErrNotFound) {
			u.gone = append(u.gone, err)
			continue
		} else if err != nil {
			u.failures = append(u.failures, fmt.Errorf("%s cannot be updated: %w", name, err))
			continue
		}
		u.found++
		p.pin.Source = old.Source
		parcels = append(parcels, p)
		if p.name == name {
			continue
		}
		if other := t.locked[p.name]; other != nil && (other.Plugin == nil || !other.sameSource(p.pin.location)) {
			return nil, errorf(ErrConflict, "%s now needs its plugin %s, and that name is taken: remove one of the two", name, p.name)
		}
		t.steps = append(t.steps, &step{parcel: parcel{name: name}, before: old, onEdit: u.onEdit})
	}
	u.notes = slices.Concat(u.notes, src.Notes, u.news(ctx, o, t, g, parcels))
	return parcels, ctx.Err()
}

// successor packs what the source now holds in place of a pin. A skill may have moved within it,
// or have come to need its plugin.
func (o offer) successor(ctx context.Context, name string, old *pin) (parcel, error) {
	if old.Plugin != nil {
		return o.pluginSuccessor(ctx, name, old)
	}
	meant := matching(slices.Concat(o.Skills, o.Repeats), func(s repo.Skill) bool { return s.Dir == old.Path })
	if len(meant) == 0 {
		// The finder does not look in every place where a pin may lie.
		if p, err := o.pack(ctx, name, old.Path, nil); err == nil {
			return p, nil
		}
		hasItsName := func(s repo.Skill) bool {
			return s.Dir != "" && (s.Folder() == name || s.Folder() == path.Base(old.Path))
		}
		if meant = matching(o.Skills, hasItsName); len(meant) != 1 {
			return parcel{}, o.lost(name, old)
		}
	}
	parcels, err := o.parcels(ctx, choice{skills: meant[:1]})
	if err != nil {
		return parcel{}, err
	}
	if parcels[0].pin.Plugin == nil {
		parcels[0].name = name
	}
	return parcels[0], nil
}

func (o offer) pluginSuccessor(ctx context.Context, name string, old *pin) (parcel, error) {
	p := o.pluginOf(name, old)
	hasManifest := o.has(path.Join(old.Path, plugin.ManifestPath))
	switch {
	case p != nil && p.Entry != nil:
		wasKept := func(place string) bool { return !slices.Contains(old.Plugin.Without, place) }
		pinned := o.pinPlugin(p, slices.DeleteFunc(o.internalOf(p), wasKept))
		if p.Name != name {
			pinned = pinned.called(name)
		}
		return o.pack(ctx, name, p.Dir, pinned)
	case p != nil:
		return o.pack(ctx, name, p.Dir, old.Plugin)
	case !o.has(old.Path), !hasManifest && len(old.Plugin.Manifest) == 0:
		return parcel{}, o.lost(name, old)
	}
	return o.pack(ctx, name, old.Path, old.Plugin) // a marketplace that declared anything for it is elsewhere
}

// pluginOf finds a pinned plugin by its folder or, if that has none or several, by its name.
func (o offer) pluginOf(name string, old *pin) *repo.Plugin {
	inPlace := slices.DeleteFunc(slices.Clone(o.Plugins), func(p *repo.Plugin) bool { return p.Dir != old.Path })
	if len(inPlace) == 1 && len(old.Plugin.Without) == 0 { // or it may have shared the folder with that one
		return inPlace[0]
	}
	if i := slices.IndexFunc(o.Plugins, func(p *repo.Plugin) bool { return p.Name == name }); i >= 0 {
		return o.Plugins[i]
	}
	return nil
}

func (o offer) lost(name string, old *pin) error {
	return errorf(ErrNotFound, "%s is no longer at %s in %s, so its pin stays: remove it, or add it from where it is now",
		name, old.Path, o.location)
}
