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

// Add installs skills from a source and pins them, once [Installer.Confirm] agrees. A name is that of
// a skill, its path in the source, or a plugin's name for all of its skills and commands. Without
// names, every skill is added. Adding a skill again from the same source moves its pin.
func (in *Installer) Add(ctx context.Context, source string, names ...string) (*Plan, error) {
	locked, err := in.readLock(ctx)
	if err != nil && !errors.Is(err, ErrNotFound) {
		return nil, err
	}
	r, err := parseRequest(source)
	if err != nil {
		return nil, err
	}
	parcels, notes, err := in.gather(ctx, r, names)
	if err != nil {
		return nil, err
	}
	if parcels, err = distinct(parcels); err != nil {
		return nil, err
	}
	var steps []*step
	for _, p := range parcels {
		p.pin.location = in.recorded(p.pin.location)
		before := locked[p.name]
		switch {
		case before == nil || in.Force:
		case !before.sameSource(p.pin.location):
			return nil, errorf(ErrConflict, "%s is installed from %s: remove it first, or force this", p.name, before.Source)
		case !isWithin(p.pin.Path, before.Path) && before.Digest != p.pin.Digest: // another skill of that name
			return nil, errorf(ErrConflict, "%s is installed from ./%s, and this is ./%s: remove it first, or force this", p.name, before.Path, p.pin.Path)
		}
		steps = append(steps, &step{parcel: p, before: before})
	}
	return in.propose(ctx, steps, notes)
}

func (f Fetcher) gather(ctx context.Context, r request, names []string) (parcels []parcel, notes []string, err error) {
	wanted := map[string]*artifact{}
	for _, name := range names {
		wanted[name] = nil
	}
	src, err := f.open(ctx, r, wanted)
	if err != nil {
		return nil, nil, err
	}
	defer src.Close()
	o, err := src.offer(ctx)
	if err != nil {
		return nil, nil, err
	}
	local, remote := o.divide(names)
	if len(local) > 0 || len(remote) == 0 {
		chosen, err := o.choose(local)
		if err != nil {
			return nil, nil, err
		}
		if parcels, err = o.parcels(chosen); err != nil {
			return nil, nil, err
		}
	}
	for _, i := range slices.Sorted(maps.Keys(remote)) {
		more, err := f.gatherRemote(ctx, src.location, o.Remote[i], remote[i])
		if err != nil {
			return nil, nil, fmt.Errorf("the plugin %q: %w", o.Remote[i].Name, err)
		}
		parcels = append(parcels, more...)
	}
	if len(names) == 0 {
		return parcels, o.remarks(), nil
	}
	return parcels, src.Notes, nil
}

// divide sets apart the names that mean a marketplace's remote entry or one of its skills, by the entry's index.
func (o offer) divide(names []string) (local []string, remote map[int][]string) {
	remote = map[int][]string{}
	for _, name := range names {
		prefix, _, _ := strings.Cut(name, ":")
		i := slices.IndexFunc(o.Remote, func(e marketplace.Entry) bool { return e.Name == prefix })
		if _, err := o.lookUp(name); i >= 0 && errors.Is(err, ErrNotFound) {
			remote[i] = append(remote[i], name)
		} else {
			local = append(local, name)
		}
	}
	return local, remote
}

// gatherRemote fetches a plugin that the marketplace at market lists in another repository.
func (f Fetcher) gatherRemote(ctx context.Context, market location, entry marketplace.Entry, names []string) ([]parcel, error) {
	at := location{Kind: kindGit, Source: entry.Source.Location, Ref: entry.Source.Ref}
	if shorthand.MatchString(at.Source) {
		at.Source = gitHubURL(at.Source)
	}
	if sha := entry.Source.SHA; sha != "" {
		at.Ref, at.Commit = sha, sha // an update stays on the commit that the marketplace chose
	}
	switch kind := entry.Source.Kind; {
	case kind == marketplace.Command:
		return nil, errorf(ErrInvalid, "its source is a command, and nothing that is fetched is run; only git sources can be added")
	case kind != marketplace.Git:
		return nil, errorf(ErrInvalid, "its source is of the kind %s (%q); only git sources can be added", kind, entry.Source.Location)
	case at.isLocal() && !market.isLocal():
		return nil, errorf(ErrInvalid, "a marketplace elsewhere may not name %q, which is on this machine", at.Source)
	}
	src, err := f.open(ctx, request{location: at}, nil)
	if err != nil {
		return nil, err
	}
	defer src.Close()
	found, err := repo.FindPlugin(ctx, src.root.FS(), entry)
	if err != nil {
		return nil, err
	}
	o := offer{src, found}
	var chosen []repo.Skill
	for _, name := range names {
		meant := o.Skills
		if _, skill, qualified := strings.Cut(name, ":"); qualified && len(o.Plugins) > 0 {
			if meant, err = o.lookUp(o.Plugins[0].Name + ":" + skill); err != nil {
				return nil, err
			}
		}
		chosen = append(chosen, meant...)
	}
	if len(chosen) == 0 {
		return nil, errorf(ErrNotFound, "there is no skill in the folder %q of %s", entry.Source.Dir, src.location)
	}
	return o.parcels(chosen)
}
