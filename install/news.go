package install

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// news mentions what a source offers and is not installed. For a repository, that is only what the pinned commit lacked.
// Other sources have no history to ask.
func (u *updater) news(ctx context.Context, o offer, t *target, g *group, parcels []parcel) []string {
	first := t.locked[g.names[0]]
	if first.Kind == kindGit && first.Commit == o.location.Commit {
		return nil
	}
	absent := o.offeredNames(ctx)
	for name, p := range t.locked {
		if p.sameSource(first.location) {
			maps.DeleteFunc(absent, func(offered, dir string) bool { return offered == name || p.holds(offered, dir) })
		}
	}
	for _, p := range parcels {
		delete(absent, p.name)
	}
	wording := "%s also offers %s"
	if first.Kind == kindGit && len(absent) > 0 {
		if pinned, err := u.pinnedNames(ctx, t.resolved(first.location)); err == nil {
			maps.DeleteFunc(absent, func(name, _ string) bool { return pinned[name] != "" })
			wording = "new in %s, and not installed: %s"
		}
	}
	if len(absent) == 0 {
		return nil
	}
	return []string{fmt.Sprintf(wording, first.location, firstOf(slices.Sorted(maps.Keys(absent))))}
}

// holds reports whether a skill or plugin, in the source's folder dir, is the pinned one or a skill of it.
func (p *pin) holds(name, dir string) bool {
	isPluginsSkill := strings.Contains(name, ":")
	return p.Path == dir || p.Plugin != nil && isPluginsSkill && isWithin(p.Path, dir)
}

// offeredNames returns the folder of each skill and plugin that no names would mean, by its name.
func (o offer) offeredNames(ctx context.Context) map[string]string {
	offered := map[string]string{}
	chosen, _ := o.everything(ctx) // only a remark depends on it
	for _, skill := range chosen.skills {
		offered[skill.Name] = skill.Dir
	}
	for _, p := range chosen.plugins {
		offered[p.Name] = p.Dir
	}
	for _, name := range o.unfetched {
		offered[name] = name
	}
	return offered
}

func (u *updater) pinnedNames(ctx context.Context, at location) (map[string]string, error) {
	src, err := u.sources.open(ctx, request{location: at}, nil)
	if err != nil {
		return nil, err
	}
	o, err := src.offer(ctx)
	if err != nil {
		return nil, err
	}
	return o.offeredNames(ctx), nil
}
