package inspect

import (
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skills/skills"
	"github.com/skills/skills/inspect/internal/place"
	"github.com/skills/skills/internal/pathmatch"
	"github.com/skills/skills/internal/repo"
	"github.com/skills/skills/internal/tree"
)

// A lintRoot is a path to lint, and how the user wrote it.
type lintRoot struct {
	tree.Path
	given string
}

func newLintRoot(fsys fs.FS, name string) (lintRoot, error) {
	switch {
	case name == "": // as from a variable that is not set
		return lintRoot{}, &skills.Error{Code: skills.ErrRequest, Message: "an empty path has nothing to lint"}
	case fsys != nil:
		return lintRoot{Path: tree.InFS(fsys, "").Child(path.Clean(name)), given: path.Clean(name)}, nil
	}
	abs, _ := filepath.Abs(name) // if that fails, reading says what is wrong
	return lintRoot{Path: tree.Local(abs), given: filepath.Clean(name)}, nil
}

func (r lintRoot) rel(shown string) (string, bool) {
	if r.String() == "." {
		return shown, true
	}
	return place.Below(r.String(), shown)
}

// lintPaths are what the user asked to check and to leave out.
type lintPaths struct {
	starts  []lintRoot
	exclude pathmatch.Set
}

func compileExclusions(patterns, paths []string) (pathmatch.Set, error) {
	patterns = slices.Clone(patterns)
	for i, pattern := range patterns {
		for _, name := range paths { // a full path is meant from the folder that holds it
			if rel, ok := place.Below(name, pattern); ok && tree.IsAbs(name) {
				patterns[i] = "/" + rel
			}
		}
	}
	set, bad, err := pathmatch.Compile(patterns)
	if err != nil || len(bad) > 0 {
		message := fmt.Sprintf("the patterns to exclude cannot be read: %q", patterns)
		return nil, &skills.Error{Code: skills.ErrRequest, Message: message, Err: err}
	}
	return set, nil
}

func (p lintPaths) excludes(shown string) bool {
	return len(p.exclude) > 0 && slices.ContainsFunc(p.starts, func(root lintRoot) bool {
		rel, ok := root.rel(shown)
		if !ok {
			return false
		}
		asReported := path.Join(filepath.ToSlash(root.given), rel)
		return p.exclude.Match(rel) || !tree.IsAbs(root.given) && p.exclude.Match(asReported)
	})
}

// isFixture reports a file that lies among tests, examples or templates, unless the user named those.
func (p lintPaths) isFixture(shown string) bool {
	return !slices.ContainsFunc(p.starts, func(root lintRoot) bool {
		rel, ok := root.rel(shown)
		if place.IsSkillFile(path.Base(rel)) {
			rel = path.Dir(rel)
		}
		return ok && repo.AsideByPlace(rel) == ""
	})
}

// asGiven writes the paths of a diagnostic the way that the user wrote the root that holds them.
func (p lintPaths) asGiven(d skills.Diagnostic) skills.Diagnostic {
	for _, root := range p.starts {
		rel, ok := root.rel(d.Path)
		if !ok || root.given == root.String() {
			continue
		}
		d.Path = filepath.Join(root.given, rel)
		if cwd, ok := strings.CutSuffix(root.String(), root.given); ok {
			d.Message = strings.ReplaceAll(d.Message, " "+cwd, " ")
		} else if root.given == "." {
			d.Message = strings.ReplaceAll(d.Message, " "+root.String()+string(filepath.Separator), " ")
		}
		break
	}
	return d
}
