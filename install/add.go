package install

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/skills/skills/internal/marketplace"
	"github.com/skills/skills/internal/repo"
)

// Add installs from a source and pins what it installs, once [Installer.Confirm] agrees. A name is that of a plugin,
// which is installed whole, or that of a skill, or the path of either in the source. No names mean every plugin and every
// other skill, except those that are internal, fixtures or templates. Adding again from the same source moves a pin.
func (in *Installer) Add(ctx context.Context, source string, names ...string) (*Plan, error) {
	return in.add(ctx, source, names, "")
}

// AddAs is [Installer.Add] for one skill or plugin, which is installed under the name as. A plugin's skills get that
// for their prefix. name may be empty if the source offers only one.
func (in *Installer) AddAs(ctx context.Context, source, name, as string) (*Plan, error) {
	if err := (pins{}).checkName(as); err != nil {
		return nil, fmt.Errorf("%q cannot be used: %w", as, err)
	}
	if name == "" {
		return in.add(ctx, source, nil, as)
	}
	return in.add(ctx, source, []string{name}, as)
}

func (in *Installer) add(ctx context.Context, source string, names []string, as string) (*Plan, error) {
	targets, err := in.targets(ctx)
	if err != nil {
		return nil, err
	}
	r, err := parseRequest(source)
	if err != nil {
		return nil, err
	}
	sources := in.newSourceSet()
	defer sources.close()
	parcels, notes, err := sources.gather(ctx, r, names)
	if err != nil {
		return nil, err
	}
	if as != "" {
		if len(parcels) != 1 {
			return nil, errorf(ErrInvalid, "only one skill or plugin can be called %s, and the source has %d: name one", as, len(parcels))
		}
		if parcels[0], err = parcels[0].renamed(ctx, as); err != nil {
			return nil, err
		}
	}
	parcels, refusals := distinct(parcels)
	if len(refusals) > 0 && (len(names) > 0 || len(parcels) == 0) {
		return nil, errors.Join(refusals...)
	}
	for _, refusal := range refusals { // nobody asked for these, so they do not stop the others
		notes = append(notes, refusal.Error())
	}
	for _, p := range parcels {
		p.pin.location = in.recorded(p.pin.location)
		for _, t := range targets {
			if err := t.admit(p); err != nil {
				return nil, err
			}
			notes = append(notes, t.alsoAlone(p)...)
		}
	}
	plan, err := propose(ctx, targets, notes)
	if err != nil || len(plan.Changes) == 0 {
		return plan, err
	}
	if err := in.confirm(ctx, plan); err != nil {
		return nil, err
	}
	if err := perform(ctx, targets); err != nil {
		return nil, err
	}
	return plan, nil
}

// admit adds the step that installs a parcel, unless that would replace another skill of the same name.
func (t *target) admit(p parcel) error {
	const advice = "remove it first, add this under another name, or force this"
	before := t.locked[p.name]
	switch {
	case before == nil || t.Force:
	case !before.sameSource(p.pin.location):
		return errorf(ErrConflict, "%s is installed from %s: %s", p.name, before.Source, advice)
	case !isWithin(p.pin.Path, before.Path) && before.Digest != p.pin.Digest:
		return errorf(ErrConflict, "%s is installed from ./%s, and this is ./%s: %s", p.name, before.Path, p.pin.Path, advice)
	}
	t.steps = append(t.steps, &step{parcel: p, before: before})
	return nil
}

// alsoAlone notes the skills of a plugin that were installed on their own before, and would now be listed twice.
func (t *target) alsoAlone(p parcel) []string {
	if p.pin.Plugin == nil {
		return nil
	}
	var twice []string
	for _, name := range t.locked.names() {
		old := t.locked[name]
		if old.Plugin == nil && name != p.name && old.sameSource(p.pin.location) && slices.Contains(p.skillDirs, old.Path) {
			twice = append(twice, name)
		}
	}
	if len(twice) == 0 {
		return nil
	}
	return []string{fmt.Sprintf("the plugin %s holds skills that are also installed alone, and can be removed: %s", p.name, firstOf(twice))}
}

// gather fetches a source, and packs what the names mean.
func (set *sourceSet) gather(ctx context.Context, r request, names []string) (parcels []parcel, notes []string, err error) {
	wanted := map[string]*artifact{}
	for _, name := range names {
		wanted[name] = nil
	}
	src, err := set.open(ctx, r, wanted)
	if err != nil {
		return nil, nil, err
	}
	o, err := src.offer(ctx)
	if err != nil {
		return nil, nil, err
	}
	local, remote := o.divide(ctx, names)
	if len(local) > 0 || len(remote) == 0 {
		chosen, err := o.choose(ctx, local)
		if err != nil {
			return nil, nil, err
		}
		if chosen.unnamed {
			chosen = o.withoutBroken(ctx, chosen)
		}
		if parcels, err = o.parcels(ctx, chosen); err != nil {
			return nil, nil, err
		}
		notes = slices.Concat(src.Notes, chosen.notes)
	}
	for _, i := range slices.Sorted(maps.Keys(remote)) {
		more, moreNotes, err := set.gatherRemote(ctx, src.location, o.Remote[i], remote[i])
		if err != nil {
			return nil, nil, fmt.Errorf("the plugin %q: %w", o.Remote[i].Name, err)
		}
		parcels = append(parcels, more...)
		notes = append(notes, moreNotes...)
	}
	return parcels, notes, nil
}

// withoutBroken leaves out the skills outside plugins that would not load, unless there is nothing else.
func (o offer) withoutBroken(ctx context.Context, chosen choice) choice {
	sound := chosen
	sound.skills = matching(chosen.skills, func(skill repo.Skill) bool {
		if skill.Plugin != nil {
			return true
		}
		_, err := o.parse(ctx, skill)
		if err != nil {
			sound.notes = append(sound.notes, fmt.Sprintf("%q is left out, since it would not load: %v", skill.Dir, err))
		}
		return err == nil
	})
	if len(sound.skills)+len(sound.plugins) == 0 {
		return chosen
	}
	return sound
}

// divide sets apart the names that mean a marketplace's remote entry or one of its skills, by the entry's index.
func (o offer) divide(ctx context.Context, names []string) (local []string, remote map[int][]string) {
	remote = map[int][]string{}
	for _, name := range names {
		prefix, _, _ := strings.Cut(name, ":")
		i := slices.IndexFunc(o.Remote, func(e marketplace.Entry) bool { return e.Name == prefix })
		if _, err := o.lookUp(ctx, name); i >= 0 && errors.Is(err, ErrNotFound) {
			remote[i] = append(remote[i], name)
		} else {
			local = append(local, name)
		}
	}
	return local, remote
}

// gatherRemote fetches a plugin that the marketplace at market lists in another repository.
func (set *sourceSet) gatherRemote(
	ctx context.Context, market location, entry marketplace.Entry, names []string,
) (parcels []parcel, notes []string, err error) {
	at, err := remoteLocation(market, entry.Source)
	if err != nil {
		return nil, nil, err
	}
	src, err := set.open(ctx, request{location: at}, nil)
	if err != nil {
		return nil, nil, err
	}
	found, err := repo.FindPlugin(ctx, src.files, entry)
	if err != nil {
		return nil, nil, err
	}
	if len(found.Plugins) == 0 {
		return nil, nil, errorf(ErrNotFound, "there is no plugin in the folder %q of %s", entry.Source.Dir, src.location)
	}
	for i, name := range names { // the plugin's own name may not be its entry's
		names[i] = found.Plugins[0].Name + strings.TrimPrefix(name, entry.Name)
	}
	o := offer{Source: src, Contents: found}
	chosen, err := o.choose(ctx, names)
	if err != nil {
		return nil, nil, err
	}
	parcels, err = o.parcels(ctx, chosen)
	return parcels, src.Notes, err
}

func remoteLocation(market location, from marketplace.Source) (location, error) {
	at := location{Kind: kindGit, Source: from.Location, Ref: from.Ref}
	if shorthand().MatchString(at.Source) {
		at.Source = gitHubURL(at.Source)
	}
	if from.SHA != "" {
		at.Ref = from.SHA // an update stays on the commit that the marketplace chose
		at.Commit = from.SHA
	}
	switch {
	case from.Kind == marketplace.Command:
		return at, errorf(ErrInvalid, "its source is a command, and nothing that is fetched is run; only git sources can be added")
	case from.Kind != marketplace.Git:
		return at, errorf(ErrInvalid, "its source is of the kind %s (%q); only git sources can be added", from.Kind, from.Location)
	case at.isLocal() && !market.isLocal():
		return at, errorf(ErrInvalid, "a marketplace elsewhere may not name %q, which is on this machine", at.Source)
	}
	return at, nil
}
