package inspect

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/skills/skills/internal/plugin"
	"github.com/skills/skills/internal/skillfile"
	"github.com/skills/skills/internal/tree"
)

// folders are the names of the config folders, which hold skills, commands and settings.
type folders []string

// with adds the personal folder, which may have any name.
func (f folders) with(personal tree.Path) folders {
	if personal.IsZero() || f.isConfig(personal) {
		return f
	}
	return append(slices.Clone(f), strings.TrimPrefix(tree.Slash(personal.Name()), "/"))
}

// nameOf returns the name by which dir is a config folder, or "".
func (f folders) nameOf(dir tree.Path) string {
	for _, name := range f {
		if strings.HasSuffix("/"+tree.Slash(dir.Name()), "/"+name) {
			return name
		}
	}
	return ""
}

func (f folders) isConfig(dir tree.Path) bool { return f.nameOf(dir) != "" }

// configOf returns the nearest config folder above p, and the names that lead from there to p.
func (f folders) configOf(p tree.Path) (config tree.Path, steps []string, ok bool) {
	for ; p.Parent() != p; p = p.Parent() {
		if steps = slices.Insert(steps, 0, p.Base()); f.isConfig(p.Parent()) {
			return p.Parent(), steps, true
		}
	}
	return tree.Path{}, nil, false
}

// owner returns the directory that holds a config folder.
func (f folders) owner(config tree.Path) tree.Path {
	for range 1 + strings.Count(f.nameOf(config), "/") {
		config = config.Parent()
	}
	return config
}

// skips reports a folder that tools fill, which holds nobody's own skills.
func (f folders) skips(ctx context.Context, dir tree.Path) bool {
	switch dir.Base() {
	case ".git", ".hg", ".svn", "node_modules", ".venv", "site-packages", "__pycache__", "__MACOSX":
		return true
	case "plugins", "worktrees", "projects", "file-history":
		return f.isConfig(dir.Parent())
	case "synced":
		return dir.Parent().Base() == "skills" && !dir.Child(skillfile.FileName).Exists(ctx)
	}
	return false
}

// isPlugin also takes a marketplace, which keeps its list in the same folder.
func isPlugin(ctx context.Context, dir tree.Path) bool {
	return dir.Child(path.Dir(plugin.ManifestPath)).IsDir(ctx)
}

// enclosing returns the nearest folder of a skill or plugin that a skill file lies deep within,
// looking no higher than levels above the file's own folder.
func enclosing(ctx context.Context, file tree.Path, levels int) (tree.Path, bool) {
	for dir := file.Parent(); levels > 0 && dir.Parent() != dir; levels-- {
		if dir = dir.Parent(); isPlugin(ctx, dir) || dir.Base() != "skills" && dir.Child(skillfile.FileName).Exists(ctx) {
			return dir, true
		}
	}
	return tree.Path{}, false
}

// misplacement says what is wrong with where a SKILL.md stands within a config folder, if anything,
// and how to mend it.
func misplacement(ctx context.Context, file, config tree.Path, steps []string) (problem, fix string) {
	switch {
	case steps[0] == "commands" && len(steps) > 2, steps[0] == "skills" && len(steps) == 3:
		return "", ""
	case len(steps) == 1 || len(steps) == 2 && isSkillsLike(steps[0]):
		return "a skill needs a folder of its own", fmt.Sprintf("move the file to %s", config.Child("skills/"+declaredName(ctx, file)+"/"+skillfile.FileName))
	case steps[0] != "skills":
		problem = fmt.Sprintf("skills are read from %s, not from %s", config.Child("skills"), config.Child(steps[0]))
	case len(steps) == 4:
		problem = "the skill is one level too deep"
	default:
		problem = fmt.Sprintf("the skill is %d levels too deep", len(steps)-3)
	}
	return problem, moveFolder(ctx, file, config.Child("skills/"+steps[len(steps)-2]))
}

// moveFolder says how the folder of a skill file gets to destination. A plain move onto a folder
// that exists would put it one level too deep.
func moveFolder(ctx context.Context, file, destination tree.Path) string {
	if _, inside := below(destination.String(), file.String()); inside {
		return "move the contents of its folder up into " + destination.String()
	}
	if destination.Exists(ctx) {
		return "move its folder to " + destination.Parent().String() + " under another name, since " + destination.Base() + " is taken"
	}
	return "move its folder to " + destination.String()
}

func isSkillsLike(name string) bool {
	return strings.EqualFold(name, "skills") || strings.EqualFold(name, "skill") || name == "commands"
}
