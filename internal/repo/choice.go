package repo

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/skills/skills"
	"github.com/skills/skills/internal/tree"
)

// An Aside says why a skill or a plugin is not meant for a repository's users. It is empty for one that is.
type Aside string

// The reasons for setting something aside.
const (
	Internal Aside = "internal"       // its metadata says so
	Fixture  Aside = "a test fixture" // it lies among tests or examples
	Template Aside = "a template"     // it is the start of a new one
)

// AsideByPlace judges the folder of a skill or a plugin, or a command file, by its path.
func AsideByPlace(place string) Aside {
	steps := strings.Split(strings.ToLower(place), "/")
	isCategory := false // below a folder of skills, "test" is a subject like any other
	for _, step := range steps[:len(steps)-1] {
		switch strings.Trim(step, "_.") {
		case skillsFolder, "commands":
			isCategory = true
		case "fixtures", "fixture", "testdata":
			return Fixture
		case "test", "tests", "e2e", "evals", "examples", "example":
			if !isCategory {
				return Fixture
			}
		case "template", "templates":
			if !isCategory {
				return Template
			}
		}
	}
	switch strings.Trim(steps[len(steps)-1], "_.") {
	case "template", "skill-template", "template-skill", "plugin-template":
		return Template
	}
	return ""
}

func isInternal(skill *skills.Skill) bool {
	return strings.EqualFold(fmt.Sprint(skill.Frontmatter().Metadata["internal"]), "true")
}

// Default returns what a user means who names nothing: all that is not set aside and, of differing copies, the first.
// The notes say what that leaves out. Where a tree has nothing but fixtures and templates, they are what it offers.
func (c *Contents) Default() (chosen []Skill, plugins []*Plugin, notes []string) {
	hasMore := slices.ContainsFunc(c.Skills, func(s Skill) bool { return s.Aside == "" || s.Aside == Internal }) ||
		slices.ContainsFunc(c.Plugins, func(p *Plugin) bool { return p.Aside == "" })
	isAside := func(why Aside) bool { return why == Internal || why != "" && hasMore }

	leftOut := map[Aside][]string{}
	for _, p := range c.Plugins {
		if isAside(p.Aside) {
			leftOut[p.Aside] = append(leftOut[p.Aside], "./"+p.Dir)
		} else {
			plugins = append(plugins, p)
		}
	}
	taken := map[string]Skill{} // by name without a prefix
	var winners []string
	for _, skill := range c.Skills {
		first, isTaken := taken[skill.LocalName()]
		switch {
		case skill.Plugin != nil && isAside(skill.Plugin.Aside):
		case isAside(skill.Aside):
			leftOut[skill.Aside] = append(leftOut[skill.Aside], "./"+skill.place())
		case !isTaken:
			taken[skill.LocalName()] = skill
			chosen = append(chosen, skill)
		case skill.Plugin != nil: // its prefix tells it from the other
			chosen = append(chosen, skill)
		case first.Dir == "" && skill.Dir != "": // a command is no copy of a skill
			taken[skill.LocalName()] = skill
			chosen = append(chosen, skill)
		case !slices.Contains(winners, "./"+first.place()):
			winners = append(winners, "./"+first.place())
		}
	}
	if len(winners) > 0 {
		notes = append(notes, "of differing copies, the one that Claude Code would load is taken: "+firstFew(winners))
	}
	for _, why := range []Aside{Internal, Fixture, Template} {
		if places := leftOut[why]; len(places) > 0 {
			notes = append(notes, fmt.Sprintf("what is %s is left out unless it is named: %s", why, firstFew(places)))
		}
	}
	return chosen, plugins, notes
}

func firstFew(names []string) string {
	const maxShown = 5
	if len(names) <= maxShown {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:maxShown], ", "), len(names)-maxShown)
}

// Drop leaves skills out. An identical copy that is not dropped takes the place of one that is.
func (c *Contents) Drop(unwanted func(Skill) bool) {
	kept := map[string]bool{} // by file
	c.Skills = slices.DeleteFunc(c.Skills, unwanted)
	for _, skill := range c.Skills {
		kept[skill.File] = true
	}
	c.Repeats = slices.DeleteFunc(c.Repeats, func(skill Skill) bool {
		if unwanted(skill) {
			return true
		}
		if kept[skill.original] {
			return false
		}
		kept[skill.original] = true
		c.Skills = append(c.Skills, skill)
		return true
	})
}

// Within keeps only what lies in one of the folders. A skill that is kept still knows its plugin.
func (c *Contents) Within(dirs ...string) {
	isOutside := func(name string) bool {
		return !slices.ContainsFunc(dirs, func(dir string) bool {
			_, inside := tree.Below(dir, name)
			return inside || name == dir || path.Clean(dir) == "."
		})
	}
	c.Drop(func(skill Skill) bool { return isOutside(skill.File) })
	c.Plugins = slices.DeleteFunc(c.Plugins, func(p *Plugin) bool { return isOutside(p.Dir) })
	c.Problems = slices.DeleteFunc(c.Problems, func(d skills.Diagnostic) bool { return isOutside(d.Path) })
	c.Remote = nil
}
