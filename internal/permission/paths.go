package permission

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/skills/skills/internal/pathmatch"
	"github.com/skills/skills/internal/shell"
	"github.com/skills/skills/internal/tree"
)

// Places are the folders that the paths in rules and in a tool's input are relative to.
type Places struct {
	Dir        tree.Path // the working directory; zero if there is none
	RealDir    string    // with slashes: where Dir leads, if it is reached through a link
	ProjectDir string
	Home       tree.Path
}

// MaxPathLength is more than a system opens. The work on a path grows with the square of its depth.
const MaxPathLength = 4096

// Absolute makes a path that the model gave absolute, clean and slash-separated.
func (p Places) Absolute(name string) string {
	if rest, ok := strings.CutPrefix(name, "~/"); ok && !p.Home.IsZero() {
		return tree.Abs(p.Home.Shown(), rest)
	}
	name = tree.Abs(p.Dir.Shown(), name)
	if rel, ok := tree.Below(p.RealDir, name); ok && p.RealDir != "" {
		return tree.Abs(p.Dir.Shown(), rel)
	}
	return name
}

// destination returns where a path that the model gave leads. A ".." goes up from where a link
// has led, not from the link.
func (p Places) destination(ctx context.Context, name string) string {
	const maxClimbs = 16
	steps := strings.SplitAfter(name+"/", "/../")
	if len(steps) > maxClimbs {
		return "/"
	}
	at := ""
	for _, step := range steps {
		step, climbs := strings.CutSuffix(step, "/../")
		if at = p.followLinks(ctx, p.Absolute(at+step)); climbs {
			at = path.Dir(at) + "/"
		}
	}
	return at
}

// followLinks returns where a path below the working directory really leads, even if its end does
// not exist yet. Elsewhere, links are the user's own and the path comes back as it is.
func (p Places) followLinks(ctx context.Context, name string) string {
	rel, ok := tree.Below(tree.Slash(p.Dir.Shown()), name)
	if !ok || p.Dir.IsZero() {
		return name
	}
	for missing := ""; rel != "."; rel, missing = path.Dir(rel), path.Join(path.Base(rel), missing) {
		if resolved, err := p.Dir.Child(rel).Real(ctx); err == nil {
			return p.Absolute(path.Join(tree.Slash(resolved.Shown()), missing))
		} else if _, err := p.Dir.Child(rel).Lstat(ctx); err == nil {
			return "/" // a link that leads nowhere yet, or out of sight, is in no folder that a grant names
		}
	}
	return name
}

// matchesPath matches a clean absolute path.
func (u *reading) matchesPath(r Placed, path string, restriction bool) bool {
	p := u.places
	below := func(dir, pattern string) bool {
		rel, ok := tree.Below(tree.Slash(dir), path)
		set, _, _ := pathmatch.Compile([]string{pattern}) // a bad pattern matches nothing
		return ok && (set.Match(rel) || strings.Trim(pattern, "./") == strings.Trim(rel, ".")+"/**" ||
			restriction && shell.Glob(strings.TrimPrefix(pattern, "/"), rel))
	}
	anywhere := func(pattern string) bool {
		set, _, _ := pathmatch.Compile([]string{"/" + strings.TrimLeft(pattern, "/")})
		return set.Match(strings.TrimLeft(path, "/"))
	}
	switch pattern := r.Pattern; {
	case strings.HasPrefix(pattern, "//") || tree.IsAbs(pattern) && pattern[0] != '/':
		return anywhere(tree.Slash(pattern))
	case strings.HasPrefix(pattern, "../"):
		return anywhere(tree.Abs(pathmatch.Escape(tree.Slash(p.Dir.Shown())), pattern))
	case strings.HasPrefix(pattern, "~/"):
		return !p.Home.IsZero() && below(p.Home.Shown(), pattern[1:])
	case strings.HasPrefix(pattern, "/"):
		// People mean the root by one slash too. That is harmless in a restriction, and plain
		// where the pattern spells out the path of the project or of a skill.
		spelledOut := slices.ContainsFunc(append([]string{p.ProjectDir}, r.Folders...), func(folder string) bool {
			_, ok := tree.Below(pathmatch.Escape(tree.Slash(folder)), pattern)
			return ok && folder != ""
		})
		return below(p.ProjectDir, pattern) || (restriction || spelledOut) && anywhere(pattern)
	default:
		return below(p.Dir.Shown(), pattern) || restriction && (strings.HasPrefix(pattern, "**/") || !strings.Contains(pattern, "/")) && anywhere("**/"+pattern)
	}
}
