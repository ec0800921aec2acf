package inspect

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/skills/skills"
)

// folders are the names of the config folders, which hold skills, commands and settings.
type folders []string

func (f folders) isConfig(dir place) bool {
	return slices.ContainsFunc(f, func(name string) bool { return strings.HasSuffix("/"+dir.slashed(), "/"+name) })
}

// configOf returns the nearest config folder above p, and the names that lead from there to p.
func (f folders) configOf(p place) (config place, steps []string, ok bool) {
	for {
		steps = slices.Insert(steps, 0, p.base())
		if p, ok = p.parent(); !ok || f.isConfig(p) {
			return p, steps, ok
		}
	}
}

// owner returns the directory that holds a config folder.
func (f folders) owner(config place) place {
	for _, name := range f {
		if strings.HasSuffix("/"+config.slashed(), "/"+name) {
			return config.join(strings.Repeat("../", 1+strings.Count(name, "/")))
		}
	}
	return config
}

// skips reports a folder that tools fill, which holds nobody's own skills.
func (f folders) skips(dir place) bool {
	switch dir.base() {
	case ".git", ".hg", ".svn", "node_modules", ".venv", "site-packages", "__pycache__", "__MACOSX":
		return true
	case "plugins", "worktrees", "projects", "file-history":
		return f.isConfig(dir.join(".."))
	case "synced":
		return dir.join("..").base() == "skills" && !dir.join(skillFileName).exists()
	}
	return false
}

func isPlugin(dir place) bool { return dir.join(".claude-plugin").isDir() }

// enclosing returns the nearest folder of a skill or plugin that a skill file lies deep within,
// looking no higher than levels above the file's own folder.
func enclosing(file place, levels int) (place, bool) {
	dir, _ := file.parent()
	for range levels {
		var ok bool
		if dir, ok = dir.parent(); !ok {
			break
		}
		if isPlugin(dir) || dir.base() != "skills" && dir.join(skillFileName).exists() {
			return dir, true
		}
	}
	return place{}, false
}

// misplacement says what is wrong with where a SKILL.md stands within a config folder, if anything,
// and how to mend it.
func misplacement(file, config place, steps []string) (problem, fix string) {
	switch {
	case steps[0] == "commands" && len(steps) > 2, steps[0] == "skills" && len(steps) == 3:
		return "", ""
	case len(steps) == 1 || len(steps) == 2 && isSkillsLike(steps[0]):
		return "a skill needs a folder of its own", fmt.Sprintf("move the file to %s", config.join("skills/"+declaredName(file)+"/"+skillFileName).shown)
	case steps[0] != "skills":
		problem = fmt.Sprintf("skills are read from %s, not from %s", config.join("skills").shown, config.join(steps[0]).shown)
	case len(steps) == 4:
		problem = "the skill is one level too deep"
	default:
		problem = fmt.Sprintf("the skill is %d levels too deep", len(steps)-3)
	}
	return problem, moveFolder(file, config.join("skills/"+steps[len(steps)-2]))
}

// moveFolder says how the folder of a skill file gets to destination. A plain move onto a folder
// that exists would put it one level too deep.
func moveFolder(file, destination place) string {
	if _, inside := below(destination.shown, file.shown); inside {
		return "move the contents of its folder up into " + destination.shown
	}
	if destination.exists() {
		return "move its folder to " + destination.join("..").shown + " under another name, since " + destination.base() + " is taken"
	}
	return "move its folder to " + destination.shown
}

func isSkillsLike(name string) bool {
	return strings.EqualFold(name, "skills") || strings.EqualFold(name, "skill") || name == "commands"
}

// parseFile reads a file that is not loaded. It returns nil if that fails.
func parseFile(file place) *skills.Skill {
	data, err := file.read()
	if err != nil {
		return nil
	}
	skill, _ := skills.Parse("", data, nil)
	return skill
}

func frontmatterOf(file place) skills.Frontmatter {
	if skill := parseFile(file); skill != nil {
		return skill.Frontmatter()
	}
	return skills.Frontmatter{}
}

const unnamed = "<name>"

// declaredName is a name for the folder of a skill that has none.
func declaredName(file place) string {
	if name := frontmatterOf(file).Name; isPlainName(name) {
		return name
	}
	return unnamed
}

// with adds the personal folder, which may have any name.
func (f folders) with(personal place) folders {
	if personal.isZero() || f.isConfig(personal) {
		return f
	}
	return append(slices.Clone(f), strings.TrimPrefix(personal.slashed(), "/"))
}

// isPlainName reports whether name can be that of a folder, and leads nowhere else.
func isPlainName(name string) bool {
	return fs.ValidPath(name) && name != "." && !strings.ContainsAny(name, `/\`)
}

func hasSkillFile(dir place) bool {
	entries, _ := dir.list() // one that cannot be listed shows none
	return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return isSkillFile(entry.Name()) })
}
