package install

import (
	"fmt"
	"path"
	"slices"

	"github.com/skills/skills"
	"github.com/skills/skills/internal/repo"
	"github.com/skills/skills/internal/upload"
)

// A parcel is the content of one folder to install: a skill, or a whole plugin.
type parcel struct {
	name  string
	pin   *pin
	files []upload.File
	note  string // why it is a plugin, or what it lacks
}

// parcels packs each skill alone, unless it or another chosen skill of its plugin needs the plugin.
func (o offer) parcels(chosen []repo.Skill) ([]parcel, error) {
	alone := make([]parcel, len(chosen))
	var packed []parcel
	whole := map[*repo.Plugin]bool{}
	needs := make([]string, len(chosen))
	for i, skill := range chosen {
		var err error
		if alone[i], needs[i], err = o.packAlone(skill); err != nil {
			return nil, err
		}
	}
	for i, skill := range chosen {
		need := needs[i]
		isRival := func(other parcel) bool {
			return other.name == alone[i].name && other.pin.digest() != alone[i].pin.digest()
		}
		if need == "" && skill.Plugin != nil && slices.ContainsFunc(alone, isRival) {
			need = "shares its name with another skill" // within its plugin it keeps the prefix
		}
		if need == "" || whole[skill.Plugin] {
			continue
		}
		p, err := o.pack(skill.Plugin.Name, skill.Plugin.Dir, o.pinPlugin(skill.Plugin))
		if err != nil {
			return nil, fmt.Errorf("%s %s, so it needs its plugin: %w", skill.Name, need, err)
		}
		p.note = fmt.Sprintf("%s %s, so the whole plugin %s comes with it", skill.Name, need, p.name)
		packed, whole[skill.Plugin] = append(packed, p), true
	}
	for i, skill := range chosen {
		if !whole[skill.Plugin] {
			packed = append(packed, alone[i])
		}
	}
	return packed, nil
}

// packAlone also says why the skill needs its plugin, if it does.
func (o offer) packAlone(skill repo.Skill) (p parcel, need string, err error) {
	switch {
	case skill.Dir == "" && skill.Plugin == nil:
		return p, "", errorf(ErrInvalid, "%q is a command file outside any plugin; only skills and plugins are installed", skill.File)
	case skill.Dir == "":
		return p, "is a command", nil
	}
	if p, err = o.pack(folderFor(skill), skill.Dir, nil); err == nil && skill.Plugin != nil {
		need = o.needOfPlugin(skill, p.files)
	}
	if name := o.namedOutside(skill, ".", p.files); name != "" {
		p.note = fmt.Sprintf("%s names %s, which lies outside its folder and does not come with it", skill.Name, name)
	}
	return p, need, err
}

// pack reads a folder of the source and pins it. plugin is nil for a skill.
func (s *Source) pack(name, dir string, plugin *pluginPin) (parcel, error) {
	files, err := s.read(dir, plugin)
	if err != nil {
		return parcel{}, fmt.Errorf("%s: %w", path.Join(s.location.name(), dir), err)
	}
	pinned := &pin{location: s.location, Path: dir, Plugin: plugin, Digest: digestOf(files), Executable: executables(files)}
	pinned.Download = s.artifacts[pinned.siteFolder()]
	return parcel{name: name, pin: pinned, files: files}, nil
}

func (s *Source) read(dir string, plugin *pluginPin) ([]upload.File, error) {
	m, err := collect(s.root.FS(), dir)
	if err != nil {
		return nil, err
	}
	if plugin == nil {
		skill, err := m.Skill()
		if err == nil {
			_, err = parseSkill(skill.Files)
		}
		return skill.Files, err
	}
	files, err := m.Files()
	if err != nil {
		return nil, err
	}
	return plugin.applyTo(files)
}

// parseSkill reads the SKILL.md of files that come from [upload.Manifest.Skill].
func parseSkill(files []upload.File) (*skills.Skill, error) {
	i := slices.IndexFunc(files, func(f upload.File) bool { return f.Path == upload.SkillFile })
	return skills.Parse(upload.SkillFile, files[i].Data, nil)
}

// distinct drops a parcel that is a copy of another, and refuses two that differ and want one folder.
func distinct(parcels []parcel) ([]parcel, error) {
	var kept []parcel
	taken := pins{}
	for _, p := range parcels {
		if err := taken.checkName(p.name); err != nil {
			return nil, fmt.Errorf("%q cannot be installed: %w", p.name, err)
		}
		switch first := taken[p.name]; {
		case first == nil:
			kept, taken[p.name] = append(kept, p), p.pin
		case first.Digest != p.pin.Digest:
			return nil, errorf(ErrConflict, "./%s and ./%s differ and are both called %s: name the skills that you want, this one by its path", first.Path, p.pin.Path, p.name)
		}
	}
	return kept, nil
}
