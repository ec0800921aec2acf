package repo

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/skills/skills"
	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/skillfile"
	"github.com/skills/skills/internal/text"
	"github.com/skills/skills/internal/tree"
)

// addLooseSkills adds the skills that are neither a plugin's nor a repeat of one already found.
func (f *finder) addLooseSkills(seen copies) {
	type candidate struct {
		Skill
		rank int
	}
	var candidates []candidate
	for _, file := range slices.Concat(f.SkillFiles, f.linkedSkillFiles()) {
		if !seen.loaded[file] {
			skill := f.looseSkill(file)
			candidates = append(candidates, candidate{Skill: skill, rank: f.rank(skill)})
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Or(a.rank-b.rank, plainestFirst(a.File, b.File)) })
	for _, c := range candidates {
		if c.original = seen.original(c.Skill); c.original != "" {
			f.Repeats = append(f.Repeats, c.Skill)
			continue
		}
		seen.add(c.Skill)
		f.Skills = append(f.Skills, c.Skill)
		f.looseSkills = append(f.looseSkills, c.Skill)
	}
}

// linkedSkillFiles returns the SKILL.md of each link to a skill's folder, and reports the links that leave the tree.
func (f *finder) linkedSkillFiles() []string {
	var files []string
	for _, link := range f.Links {
		switch target, err := f.real(link); {
		case errors.Is(err, tree.ErrOutside):
			f.report(skills.SeverityWarning, diag.CodeLinkOutside, link, 0, "the link leads outside the source, so it is not followed")
		case err == nil && f.exists(target, skillfile.FileName):
			files = append(files, path.Join(link, skillfile.FileName))
		}
	}
	return files
}

func (f *finder) looseSkill(file string) Skill {
	dir := path.Dir(file)
	skill := Skill{Name: path.Base(dir), File: file, Dir: dir, Aside: AsideByPlace(dir)}
	data, _ := f.readText(file) // the loader reports a file that cannot be read
	parsed, err := skills.Parse("", data, nil)
	if err == nil && isInternal(parsed) {
		skill.Aside = Internal
	}
	switch {
	case !isUnnamed(dir):
	case err == nil && isOneWord(parsed.Name()):
		skill.Name = parsed.Name()
	case path.Dir(dir) == ".":
		skill.Name = f.name
	case !isUnnamed(path.Dir(dir)):
		skill.Name = path.Base(path.Dir(dir))
	}
	return skill
}

// isUnnamed reports a folder whose name says nothing of the skill in it. A checkout's own folder may have any name.
func isUnnamed(dir string) bool {
	return slices.Contains([]string{".", "skill", skillsFolder, "src"}, strings.ToLower(path.Base(dir)))
}

func isOneWord(name string) bool {
	return name != "" && text.IsTypable(name) && !strings.ContainsAny(name, `/\`)
}

// rank orders the copies of a skill outside plugins. The lowest is the one that Claude Code would load.
func (f *finder) rank(skill Skill) int {
	homes := []string{path.Join(configFolder, skillsFolder), skillsFolder}
	if file, _ := f.real(skill.File); file != skill.File {
		return len(homes) + 2 // a link, which counts only if what it leads to does not
	}
	if skill.Aside != "" {
		return len(homes) + 1
	}
	for i, home := range homes {
		if dir, err := f.real(path.Join(home, path.Base(skill.Dir))); err == nil && dir == skill.Dir {
			return i
		}
	}
	return len(homes)
}

// plainestFirst orders paths so that, of several copies, the one that the author most likely edits counts.
func plainestFirst(a, b string) int {
	hidden := func(name string) int { return strings.Count("/"+name, "/.") }
	return cmp.Or(hidden(a)-hidden(b), strings.Count(a, "/")-strings.Count(b, "/"))
}

// addLooseCommands adds each folder that holds a command which has not been found before.
func (f *finder) addLooseCommands(seen copies) {
	for _, dir := range slices.SortedStableFunc(slices.Values(f.CommandDirs), plainestFirst) {
		commands := f.load(".", skills.Source{Commands: []string{dir}}, nil)
		commands = slices.DeleteFunc(commands, func(command Skill) bool { return seen.original(command) != "" })
		for _, command := range commands {
			seen.add(command)
		}
		if len(commands) > 0 {
			f.Skills = append(f.Skills, commands...)
			f.looseCommands = append(f.looseCommands, dir)
		}
	}
}
