// Package place knows where skills belong: config folders, plugins, and the files in and around them.
package place

import (
	"context"
	"fmt"
	"io/fs"
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/skills/skills/internal/plugin"
	"github.com/skills/skills/internal/repo"
	"github.com/skills/skills/internal/skillfile"
	"github.com/skills/skills/internal/tree"
	"github.com/skills/skills/internal/upload"
)

// Folders are the names of the config folders, which hold skills, commands and settings.
type Folders []string

// With adds the personal folder, which may have any name.
func (f Folders) With(personal tree.Path) Folders {
	if personal.IsZero() || f.IsConfig(personal) {
		return f
	}
	return append(slices.Clone(f), strings.TrimPrefix(tree.Slash(personal.Name()), "/"))
}

// NameOf returns the name by which dir is a config folder, or "".
func (f Folders) NameOf(dir tree.Path) string { return repo.ConfigName(dir, f) }

// IsConfig reports whether dir is a config folder.
func (f Folders) IsConfig(dir tree.Path) bool { return f.NameOf(dir) != "" }

// ConfigOf returns the nearest config folder above p, and the names that lead from there to p.
func (f Folders) ConfigOf(p tree.Path) (config tree.Path, steps []string, ok bool) {
	for ; p.Parent() != p; p = p.Parent() {
		steps = slices.Insert(steps, 0, p.Base())
		if f.IsConfig(p.Parent()) {
			return p.Parent(), steps, true
		}
	}
	return tree.Path{}, nil, false
}

// Owner returns the directory that holds a config folder.
func (f Folders) Owner(config tree.Path) tree.Path {
	for range 1 + strings.Count(f.NameOf(config), "/") {
		config = config.Parent()
	}
	return config
}

// Skips reports a folder that [repo.Walk] leaves out, or the one of the installed plugins, which a load finds by their record.
func (f Folders) Skips(ctx context.Context, dir tree.Path) bool {
	return repo.IsFilledByTool(ctx, dir, f) || dir.Base() == "plugins" && f.IsConfig(dir.Parent())
}

// IsPlugin also takes a marketplace, which keeps its list in the same folder.
func IsPlugin(ctx context.Context, dir tree.Path) bool {
	return dir.Child(path.Dir(plugin.ManifestPath)).IsDir(ctx)
}

// Enclosing returns the nearest folder of a skill or plugin that a skill file lies deep within,
// looking no higher than levels above the file's own folder.
func Enclosing(ctx context.Context, file tree.Path, levels int) (tree.Path, bool) {
	for dir := file.Parent(); levels > 0 && dir.Parent() != dir; levels-- {
		dir = dir.Parent()
		isSkill := dir.Base() != "skills" && dir.Child(skillfile.FileName).Exists(ctx)
		if isSkill || IsPlugin(ctx, dir) {
			return dir, true
		}
	}
	return tree.Path{}, false
}

// Misplacement says what is wrong with where a SKILL.md stands within a config folder, if anything,
// and how to mend it.
func Misplacement(ctx context.Context, file, config tree.Path, steps []string) (problem, fix string) {
	switch {
	case steps[0] == "commands" && len(steps) > 2, steps[0] == "skills" && len(steps) == 3:
		return "", ""
	case len(steps) == 1 || len(steps) == 2 && IsSkillsLike(steps[0]):
		right := config.Child(path.Join("skills", DeclaredName(ctx, file), skillfile.FileName))
		return "a skill needs a folder of its own", "move the file to " + right.String()
	case steps[0] != "skills":
		problem = fmt.Sprintf("skills are read from %s, not from %s", config.Child("skills"), config.Child(steps[0]))
	case len(steps) == 4:
		problem = "the skill is one level too deep"
	default:
		problem = fmt.Sprintf("the skill is %d levels too deep", len(steps)-3)
	}
	return problem, MoveFolder(ctx, file, config.Child("skills/"+steps[len(steps)-2]))
}

// MoveFolder says how the folder of a skill file gets to destination. A plain move onto a folder
// that exists would put it one level too deep.
func MoveFolder(ctx context.Context, file, destination tree.Path) string {
	if _, inside := Below(destination.String(), file.String()); inside {
		return "move the contents of its folder up into " + destination.String()
	}
	if destination.Exists(ctx) {
		return "move its folder to " + destination.Parent().String() + " under another name, since " + destination.Base() + " is taken"
	}
	return "move its folder to " + destination.String()
}

// IsSkillsLike reports whether a folder of this name is meant to hold skills or commands.
func IsSkillsLike(name string) bool {
	return strings.EqualFold(name, "skills") || strings.EqualFold(name, "skill") || name == "commands"
}

// FilesBelow yields the files at any depth of a folder, but for those that tools leave there. It follows
// no links, and stops soon after the most that an upload may hold. leaves, if not nil, picks more folders to leave out.
func (f Folders) FilesBelow(ctx context.Context, dir tree.Path, leaves func(dir tree.Path) bool) iter.Seq2[tree.Path, fs.DirEntry] {
	return func(yield func(tree.Path, fs.DirEntry) bool) {
		met := 0
		for queue := []tree.Path{dir}; len(queue) > 0 && met <= upload.MaxFiles; queue = queue[1:] {
			entries, _ := queue[0].SortedDir(ctx) // a folder that cannot be listed shows none
			for _, entry := range entries {
				switch child := queue[0].Child(entry.Name()); {
				case f.Skips(ctx, child), entry.IsDir() && leaves != nil && leaves(child):
				case entry.IsDir():
					queue = append(queue, child)
				default:
					met++
					if !yield(child, entry) {
						return
					}
				}
			}
		}
	}
}
