package repo

import (
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/skills/skills"
	"github.com/skills/skills/internal/text"
)

// AppendSources adds the sources that load the contents from dir, the folder on disk that was searched.
// Outside plugins, a skill whose name is taken gets the prefix of the folder that holds it.
func (c *Contents) AppendSources(sources []skills.Source, dir string, trusted bool) []skills.Source {
	add := func(source skills.Source) {
		wanted := strings.ReplaceAll(text.OneLine(source.Name), " ", "-")
		source.Name, source.Trusted = wanted, trusted
		for i := 2; slices.ContainsFunc(sources, func(s skills.Source) bool { return s.Name == source.Name }); i++ {
			source.Name = wanted + "-" + strconv.Itoa(i)
		}
		sources = append(sources, source)
	}
	for _, p := range c.Plugins {
		source := p.source()
		source.Dir = filepath.Join(dir, p.Dir)
		add(source)
	}
	label := func(folder string) string {
		if folder == "." {
			return c.name
		}
		return strings.ReplaceAll(strings.TrimPrefix(folder, "."), "/", "-")
	}
	byParent := map[string]int{} // the index of its source
	for _, skill := range c.looseSkills {
		if isUnnamed(skill.Dir) { // the loader calls a skill at a source's root after the source
			add(skills.Source{Name: skill.Name, Dir: filepath.Join(dir, skill.Dir), Scope: skills.ScopeAdded, Skills: []string{"."}})
			continue
		}
		parent := path.Dir(skill.Dir)
		if _, known := byParent[parent]; !known {
			byParent[parent] = len(sources)
			add(skills.Source{Name: label(parent), Dir: dir, Scope: skills.ScopeAdded})
		}
		source := &sources[byParent[parent]]
		source.Skills = append(source.Skills, skill.Dir)
	}
	for _, folder := range c.looseCommands {
		add(skills.Source{Name: label(folder), Dir: dir, Scope: skills.ScopeAdded, Commands: []string{folder}})
	}
	return sources
}
