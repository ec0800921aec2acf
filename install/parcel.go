package install

import (
	"context"
	"fmt"
	"path"
	"slices"

	"github.com/skills/skills/internal/folder"
	"github.com/skills/skills/internal/repo"
)

// A parcel is the content of one folder to install: a skill, or a whole plugin.
type parcel struct {
	name      string
	pin       *pin
	source    *Source
	files     []folder.File // in source, which must stay open
	notes     []string      // why it is a plugin, and what it lacks
	skillDirs []string      // for a plugin, the folders of its skills in source
}

// renamed returns the parcel as another folder. A plugin has its name in its manifest too.
func (p parcel) renamed(ctx context.Context, name string) (parcel, error) {
	if p.pin.Plugin == nil || p.name == name {
		p.name = name
		return p, nil
	}
	other, err := p.source.pack(ctx, name, p.pin.Path, p.pin.Plugin.called(name))
	other.notes = p.notes
	return other, err
}

// parcels packs the chosen plugins whole, and each other skill alone unless it needs its plugin.
func (o offer) parcels(ctx context.Context, chosen choice) ([]parcel, error) {
	var packed []parcel
	whole := map[*repo.Plugin]bool{}
	for _, plugin := range chosen.plugins {
		var without []string
		if chosen.unnamed {
			without = o.internalOf(plugin)
		}
		p, err := o.packPlugin(ctx, plugin, without)
		if err != nil {
			return nil, err
		}
		packed = append(packed, p)
		whole[plugin] = true
	}
	singles, err := o.singles(ctx, slices.DeleteFunc(slices.Clone(chosen.skills), func(s repo.Skill) bool { return whole[s.Plugin] }))
	if err != nil {
		return nil, err
	}
	for _, s := range singles {
		if s.need == "" || whole[s.skill.Plugin] {
			continue
		}
		p, err := o.packPlugin(ctx, s.skill.Plugin, nil)
		if err != nil {
			return nil, fmt.Errorf("%s %s, so it needs its plugin: %w", s.skill.Name, s.need, err)
		}
		p.notes = append(p.notes, fmt.Sprintf("%s %s, so the whole plugin %s comes with it", s.skill.Name, s.need, p.name))
		packed = append(packed, p)
		whole[s.skill.Plugin] = true
	}
	for _, s := range singles {
		if !whole[s.skill.Plugin] {
			packed = append(packed, s.parcel)
		}
	}
	return packed, nil
}

// A single is a skill that was chosen on its own.
type single struct {
	parcel
	skill repo.Skill
	need  string // why it cannot do without its plugin, or ""
}

func (o offer) singles(ctx context.Context, chosen []repo.Skill) ([]single, error) {
	singles := make([]single, len(chosen))
	for i, skill := range chosen {
		var err error
		if singles[i], err = o.packAlone(ctx, skill); err != nil {
			return nil, err
		}
	}
	for i, s := range singles {
		isRival := func(other single) bool { return other.name == s.name && other.pin.digest() != s.pin.digest() }
		if s.need == "" && s.skill.Plugin != nil && slices.ContainsFunc(singles, isRival) {
			singles[i].need = "shares its name with another skill" // within its plugin it keeps the prefix
		}
	}
	return singles, nil
}

func (o offer) packAlone(ctx context.Context, skill repo.Skill) (single, error) {
	switch {
	case skill.Dir == "" && skill.Plugin == nil:
		return single{}, errorf(ErrInvalid, "%q is a command file outside any plugin; only skills and plugins are installed", skill.File)
	case skill.Dir == "":
		return single{skill: skill, need: "is a command"}, nil
	}
	p, err := o.pack(ctx, skill.Folder(), skill.Dir, nil)
	if err != nil {
		return single{}, err
	}
	s := single{parcel: p, skill: skill}
	if skill.Plugin != nil {
		s.need = o.needOfPlugin(skill, p.files)
		const alone = "a skill of %s comes alone, without any hooks, agents or servers of that plugin: name the plugin to have them"
		s.notes = append(s.notes, fmt.Sprintf(alone, skill.Plugin.Name))
	}
	if name := o.namedOutside(skill, ".", p.files); name != "" {
		s.notes = append(s.notes, fmt.Sprintf("%s names %s, which lies outside its folder and is not a part of it", skill.Name, name))
	}
	return s, nil
}

// pack reads a folder of the source and pins it. plugin is nil for a skill.
func (s *Source) pack(ctx context.Context, name, dir string, plugin *pluginPin) (parcel, error) {
	files, notes, err := s.list(ctx, dir, plugin)
	if err == nil {
		err = folder.Sum(ctx, files)
	}
	if err != nil {
		return parcel{}, fmt.Errorf("%s: %w", path.Join(s.location.name(), dir), err)
	}
	pinned := &pin{location: s.location, Path: dir, Plugin: plugin}
	pinned.Download = s.artifacts[pinned.siteFolder()]
	pinned.record(files)
	notes = append(notes, uncommittable(name, files)...)
	return parcel{name: name, pin: pinned, source: s, files: files, notes: notes}, nil
}

// distinct drops a parcel that is a copy of another. It also drops one whose name is unfit for a folder or is
// taken, and returns the reason.
func distinct(parcels []parcel) (kept []parcel, refusals []error) {
	const advice = "add it alone, under another name"
	taken := pins{}
	for _, p := range parcels {
		first, unfit := taken[p.name], taken.checkName(p.name)
		switch {
		case unfit != nil:
			refusals = append(refusals, fmt.Errorf("%q cannot be installed, since %w: %s", p.name, unfit, advice))
		case first == nil:
			kept = append(kept, p)
			taken[p.name] = p.pin
		case first.Digest != p.pin.Digest:
			const format = "./%s cannot be installed, since ./%s differs and is called %s too: %s"
			refusals = append(refusals, errorf(ErrConflict, format, p.pin.Path, first.Path, p.name, advice))
		}
	}
	return kept, refusals
}
