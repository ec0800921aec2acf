package repo

import (
	"context"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/skills/skills/internal/junk"
	"github.com/skills/skills/internal/plugin"
	"github.com/skills/skills/internal/skillfile"
	"github.com/skills/skills/internal/tree"
)

const (
	configFolder = ".claude"
	skillsFolder = "skills"
)

// An Inventory is what a walk of a tree met, copies included. Its paths have forward slashes and start at the tree's root.
type Inventory struct {
	SkillFiles []string // each SKILL.md, in any case, of a folder that is not part of another skill
	InnerFiles []string // each SKILL.md that is part of another skill, such as an example

	CommandDirs []string // the folders of command files
	PluginDirs  []string // the folders that hold .claude-plugin, with a manifest, a marketplace or neither
	ConfigDirs  []string // the config folders, or links that have the name of one

	Links    []string // those outside the skills' own folders
	Unlisted []Unlisted
}

// Unlisted is a folder that could not be listed.
type Unlisted struct {
	Dir string
	Err error
}

// Walk lists what lies below root, and reads no file. It enters no link, since what one leads to
// within the tree is met where it really is, and no folder that a tool fills.
// configFolders are the names of the config folders; none means .claude.
func Walk(ctx context.Context, root tree.Path, configFolders ...string) Inventory {
	w := walker{ctx: ctx, root: root, configFolders: configFolders}
	if len(configFolders) == 0 {
		w.configFolders = []string{configFolder}
	}
	w.walk(".", false)
	return w.Inventory
}

type walker struct {
	Inventory
	ctx           context.Context
	root          tree.Path
	configFolders []string
}

func (w *walker) walk(dir string, inSkill bool) {
	entries, err := w.root.Child(dir).SortedDir(w.ctx)
	if err != nil {
		w.Unlisted = append(w.Unlisted, Unlisted{Dir: dir, Err: err})
	}
	if w.isConfig(dir) {
		w.ConfigDirs = append(w.ConfigDirs, dir)
	}
	isPlugin := !inSkill && slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == path.Dir(plugin.ManifestPath) })
	if isPlugin {
		w.PluginDirs = append(w.PluginDirs, dir)
	}
	// SKILL.md sorts before its other spellings, and so wins.
	switch i := slices.IndexFunc(entries, isSkillFile); {
	case i >= 0 && inSkill:
		w.InnerFiles = append(w.InnerFiles, path.Join(dir, entries[i].Name()))
	case i >= 0:
		w.SkillFiles = append(w.SkillFiles, path.Join(dir, entries[i].Name()))
		// In these places a SKILL.md introduces the skills below it, and does not own them.
		inSkill = dir != "." && !isPlugin && path.Base(dir) != skillsFolder
	case !inSkill && path.Base(dir) == "commands" && w.mayHoldCommands(path.Dir(dir)):
		w.CommandDirs = append(w.CommandDirs, dir)
	}
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		switch {
		case entry.IsDir() && !w.skips(name):
			w.walk(name, inSkill)
		case entry.Type()&fs.ModeSymlink != 0 && !inSkill && !w.skips(name):
			w.Links = append(w.Links, name)
			if w.isConfig(name) {
				w.ConfigDirs = append(w.ConfigDirs, name)
			}
		}
	}
}

func isSkillFile(entry fs.DirEntry) bool {
	return !entry.IsDir() && strings.EqualFold(entry.Name(), skillfile.FileName)
}

func (w *walker) isConfig(dir string) bool {
	return ConfigName(w.root.Child(dir), w.configFolders) != ""
}

func (w *walker) skips(dir string) bool {
	return IsFilledByTool(w.ctx, w.root.Child(dir), w.configFolders)
}

// ConfigName returns the one of the names by which dir is a config folder, or "".
func ConfigName(dir tree.Path, names []string) string {
	for _, name := range names {
		if strings.HasSuffix("/"+tree.Slash(dir.Name()), "/"+name) {
			return name
		}
	}
	return ""
}

// IsFilledByTool reports a folder that holds nobody's own skills. A skill may still have such a name, as in skills/venv.
func IsFilledByTool(ctx context.Context, dir tree.Path, configFolders []string) bool {
	name, parent := dir.Base(), dir.Parent()
	var isFilled bool
	switch name {
	case "worktrees", "projects", "file-history":
		isFilled = ConfigName(parent, configFolders) != ""
	case "cache", "marketplaces":
		isFilled = parent.Base() == "plugins" && ConfigName(parent.Parent(), configFolders) != ""
	case "synced":
		isFilled = parent.Base() == skillsFolder && ConfigName(parent.Parent(), configFolders) != ""
	default:
		isFilled = junk.IsFolder(name)
	}
	if !isFilled {
		return false
	}
	if mayBeSkill := parent.Base() == skillsFolder || !strings.ContainsAny(name, "._"); !mayBeSkill {
		return true
	}
	_, isSkill := dir.AnyCase(ctx, skillfile.FileName)
	return !isSkill
}

// mayHoldCommands tells the home of a folder of commands from source code, a manual or a skill that has one of that name.
func (w *walker) mayHoldCommands(dir string) bool {
	switch {
	case w.isConfig(dir), w.holds(dir, path.Dir(plugin.ManifestPath)):
		return true
	case w.holds(dir, skillfile.FileName):
		return false
	}
	signs := []string{skillsFolder, "agents", ".git", "LICENSE"}
	return dir == "." || slices.ContainsFunc(signs, func(name string) bool { return w.holds(dir, name) })
}

func (w *walker) holds(dir, name string) bool {
	_, err := w.root.Child(path.Join(dir, name)).Lstat(w.ctx)
	return err == nil
}
