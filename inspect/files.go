package inspect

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

const defaultFolder = ".claude"

func isSkillFile(name string) bool { return strings.EqualFold(name, skillfile.FileName) }

// isMarkdown leaves out the ._ files that macOS writes beside others.
func isMarkdown(name string) bool {
	return strings.EqualFold(path.Ext(name), ".md") && len(name) > len(".md") && !strings.HasPrefix(name, "._")
}

func stem(name string) string { return strings.TrimSuffix(name, path.Ext(name)) }

// isPlainName reports whether name can be that of a folder, and leads nowhere else.
func isPlainName(name string) bool {
	return fs.ValidPath(name) && name != "." && !strings.ContainsAny(name, `/\`)
}

// below is [tree.Below] for paths as they are shown.
func below(dir, name string) (rel string, ok bool) {
	rel, ok = tree.Below(tree.Slash(dir), tree.Slash(name))
	return rel, ok && dir != ""
}

func same(a, b tree.Path) bool { return !a.IsZero() && !b.IsZero() && a.Key() == b.Key() }

// realPath is p with its links followed, as far as they can be.
func realPath(ctx context.Context, p tree.Path) tree.Path {
	if resolved, err := p.Real(ctx); err == nil {
		return resolved
	}
	return p
}

// ancestors returns dir and its parents, up to the root of its repository or else of the file system.
// It serves for files that are linted where they lie, apart from any project.
func ancestors(ctx context.Context, dir tree.Path) (dirs []tree.Path, inRepository bool) {
	layout := discover.Layout{Config: discover.Config{Folders: []string{defaultFolder}}, Work: dir}
	roots := layout.Roots(ctx)
	return roots.Dirs, roots.Top.Child(".git").Exists(ctx)
}

// existsFrom reports whether a relative path, which may lead upwards, names something.
func existsFrom(ctx context.Context, dir tree.Path, rel string) bool {
	for rel = path.Clean(rel) + "/"; strings.HasPrefix(rel, "../"); rel = rel[len("../"):] {
		dir = dir.Parent()
	}
	return dir.Child(strings.TrimSuffix(rel, "/")).Exists(ctx)
}

func hasSkillFile(ctx context.Context, dir tree.Path) bool {
	_, found := dir.AnyCase(ctx, skillfile.FileName)
	return found
}

func readFile(ctx context.Context, file tree.Path) ([]byte, error) {
	return file.ReadFile(ctx, tree.Path{}, tree.MaxConfigSize)
}

// frontmatterOf reads a file that is not loaded. One that cannot be read declares nothing.
func frontmatterOf(ctx context.Context, file tree.Path) skills.Frontmatter {
	data, _ := readFile(ctx, file)
	skill, err := skills.Parse("", data, nil)
	if err != nil {
		return skills.Frontmatter{}
	}
	return skill.Frontmatter()
}

const unnamed = "<name>"

// declaredName is a name for the folder of a skill that has none.
func declaredName(ctx context.Context, file tree.Path) string {
	if name := frontmatterOf(ctx, file).Name; isPlainName(name) {
		return name
	}
	return unnamed
}
