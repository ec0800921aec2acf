package place

import (
	"context"
	"io/fs"
	"path"
	"strings"

	"github.com/skills/skills"
	"github.com/skills/skills/internal/discover"
	"github.com/skills/skills/internal/skillfile"
	"github.com/skills/skills/internal/tree"
)

// DefaultFolder is the config folder of Claude Code.
const DefaultFolder = ".claude"

// IsSkillFile takes SKILL.md in any case.
func IsSkillFile(name string) bool { return strings.EqualFold(name, skillfile.FileName) }

// IsMarkdown leaves out the ._ files that macOS writes beside others.
func IsMarkdown(name string) bool {
	return strings.EqualFold(path.Ext(name), ".md") && len(name) > len(".md") && !strings.HasPrefix(name, "._")
}

// Stem is a file's name without its extension.
func Stem(name string) string { return strings.TrimSuffix(name, path.Ext(name)) }

// IsPlainName reports whether name can be that of a folder, and leads nowhere else.
func IsPlainName(name string) bool {
	return fs.ValidPath(name) && name != "." && !strings.ContainsAny(name, `/\`)
}

// Below is [tree.Below] for paths as they are shown.
func Below(dir, name string) (rel string, ok bool) {
	rel, ok = tree.Below(tree.Slash(dir), tree.Slash(name))
	return rel, ok && dir != ""
}

// Same reports whether two paths are one, as they are written.
func Same(a, b tree.Path) bool { return !a.IsZero() && !b.IsZero() && a.Key() == b.Key() }

// Real is p with its links followed, as far as they can be.
func Real(ctx context.Context, p tree.Path) tree.Path {
	if resolved, err := p.Real(ctx); err == nil {
		return resolved
	}
	return p
}

// Ancestors returns dir and its parents, up to the root of its repository or else of the file system.
// It serves for files that are linted where they lie, apart from any project.
func Ancestors(ctx context.Context, dir tree.Path) (dirs []tree.Path, inRepository bool) {
	layout := discover.Layout{Config: discover.Config{Folders: []string{DefaultFolder}}, Work: dir}
	roots := layout.Roots(ctx)
	return roots.Dirs, roots.Top.Child(".git").Exists(ctx)
}

// From returns what a relative path, which may lead upwards, means from dir.
func From(dir tree.Path, rel string) tree.Path {
	for rel = path.Clean(rel) + "/"; strings.HasPrefix(rel, "../"); rel = rel[len("../"):] {
		dir = dir.Parent()
	}
	return dir.Child(strings.TrimSuffix(rel, "/"))
}

// HasSkillFile reports whether dir is the folder of a skill.
func HasSkillFile(ctx context.Context, dir tree.Path) bool {
	_, found := dir.AnyCase(ctx, skillfile.FileName)
	return found
}

// ReadFile reads a regular file of the size that a skill may have, wherever its links lead.
func ReadFile(ctx context.Context, file tree.Path) ([]byte, error) {
	return file.ReadFile(ctx, tree.Path{}, tree.MaxConfigSize)
}

// FrontmatterOf reads a file that is not loaded. One that cannot be read declares nothing.
func FrontmatterOf(ctx context.Context, file tree.Path) skills.Frontmatter {
	data, _ := ReadFile(ctx, file)
	skill, err := skills.Parse("", data, nil)
	if err != nil {
		return skills.Frontmatter{}
	}
	return skill.Frontmatter()
}

// Unnamed stands for a name that the author must choose.
const Unnamed = "<name>"

// DeclaredName is a name for the folder of a skill that has none.
func DeclaredName(ctx context.Context, file tree.Path) string {
	if name := FrontmatterOf(ctx, file).Name; IsPlainName(name) {
		return name
	}
	return Unnamed
}
