package git

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/unicode/norm"

	"github.com/skills/skills/internal/pathmatch"
	"github.com/skills/skills/internal/text"
	"github.com/skills/skills/internal/tree"
)

// Ignores says which files git ignores. It asks git once for each repository and keeps the answer, so make a new
// one for each look at the disk. The zero value works, for several goroutines at once.
//
// Where git gives no answer, the .gitignore files are read here. That is so without git, outside a repository, and
// in one that git refuses because another user owns it, as is common in a container.
type Ignores struct {
	mu        sync.Mutex
	starts    map[string]*place // by the folder as Has was given it
	workTrees map[string]*place
	personal  *pathmatch.Set // the user's own excludes, once they are read
}

// A place is a folder, with the rules for its entries.
type place struct {
	dir      string
	listed   map[string]bool   // the paths that git ignores in this repository; nil if git gave no answer
	layers   []layer           // what decides then, the outermost first
	children map[string]*place // nil for a folder that is ignored
}

// A layer is the patterns of one file, which apply below dir.
type layer struct {
	dir      string
	patterns pathmatch.Set
}

// Has reports whether git ignores name, a path with slashes in the folder dir, or a folder between the two. Within a
// submodule or another nested repository, that repository decides.
//
// A repository that ignores dir itself has no opinion on what belongs there, so then only what is within dir decides.
func (x *Ignores) Has(ctx context.Context, dir, name string, isDir bool) (bool, error) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.starts == nil {
		x.starts = map[string]*place{}
		x.workTrees = map[string]*place{}
	}
	if x.starts[dir] == nil {
		start, err := x.start(ctx, dir)
		if err != nil {
			return false, err
		}
		x.starts[dir] = start
	}
	segments := strings.Split(name, "/")
	last := len(segments) - 1
	parent, err := x.descend(ctx, x.starts[dir], segments[:last])
	if err != nil {
		return false, err
	}
	return parent == nil || parent.ignores(segments[last], isDir), nil
}

// start finds the rules for a folder, from the nearest repository above it.
func (x *Ignores) start(ctx context.Context, dir string) (*place, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if dir, err = filepath.EvalSymlinks(dir); err != nil {
		return nil, err
	}
	top, below := dir, []string(nil)
	for ; !isWorkTree(top) && top != filepath.Dir(top); top = filepath.Dir(top) {
		below = slices.Insert(below, 0, filepath.Base(top))
	}
	if isWorkTree(top) {
		root, err := x.workTree(ctx, top)
		if err != nil {
			return nil, err
		}
		if at, err := x.descend(ctx, root, below); at != nil || err != nil {
			return at, err
		}
	}
	return x.withoutGit(ctx, dir)
}

// descend goes down through folders. It returns nil if one of them is ignored.
func (x *Ignores) descend(ctx context.Context, at *place, names []string) (*place, error) {
	for _, name := range names {
		child, known := at.children[name]
		if !known && !at.ignores(name, true) {
			var err error
			if child, err = x.enter(ctx, at, filepath.Join(at.dir, name)); err != nil {
				return nil, err
			}
		}
		at.children[name] = child
		if child == nil {
			return nil, nil
		}
		at = child
	}
	return at, nil
}

func (x *Ignores) enter(ctx context.Context, parent *place, dir string) (*place, error) {
	switch {
	case isWorkTree(dir):
		return x.workTree(ctx, dir)
	case parent.listed != nil:
		return &place{dir: dir, listed: parent.listed, children: map[string]*place{}}, nil
	}
	return layered(ctx, dir, parent.layers)
}

func isWorkTree(dir string) bool {
	_, err := os.Lstat(filepath.Join(dir, ".git"))
	return err == nil
}

// workTree asks git about a whole repository, unless it has been asked before.
func (x *Ignores) workTree(ctx context.Context, dir string) (*place, error) {
	if known := x.workTrees[dir]; known != nil {
		return known, nil
	}
	at := &place{dir: dir, listed: map[string]bool{}, children: map[string]*place{}}
	names := &splitter{ends: "\x00", record: func(name []byte) {
		at.listed[pathKey(filepath.Join(dir, string(name)))] = true
	}}
	g := newRunner(Remote{}, dir, Options{})
	g.env = append(g.env, "GIT_CEILING_DIRECTORIES="+filepath.Dir(dir)) // or a broken .git would be passed over
	err := g.exec(ctx, dir, names, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	if err != nil {
		if at, err = x.withoutGit(ctx, dir); err != nil {
			return nil, err
		}
	}
	x.workTrees[dir] = at
	return at, nil
}

// withoutGit returns the rules of the files that git would read for a repository in dir.
func (x *Ignores) withoutGit(ctx context.Context, dir string) (*place, error) {
	if x.personal == nil {
		patterns, _ := readPatterns(ctx, personalExcludes(ctx)) // git too goes on without them
		x.personal = &patterns
	}
	excluded, err := readPatterns(ctx, filepath.Join(dir, ".git", "info", "exclude"))
	if err != nil {
		return nil, err
	}
	return layered(ctx, dir, []layer{{dir: dir, patterns: slices.Concat(*x.personal, excluded)}})
}

func personalExcludes(ctx context.Context) string {
	configured, _ := newRunner(Remote{}, "", Options{}).run(ctx, "config", "--global", "--includes", "--path", "core.excludesFile")
	home, _ := os.UserHomeDir()
	configHome := cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config"))
	return cmp.Or(configured, filepath.Join(configHome, "git", "ignore"))
}

// layered returns the place at dir, whose own .gitignore outranks the layers above it.
func layered(ctx context.Context, dir string, above []layer) (*place, error) {
	own, err := readPatterns(ctx, filepath.Join(dir, ".gitignore"))
	layers := append(slices.Clip(above), layer{dir: dir, patterns: own})
	return &place{dir: dir, layers: layers, children: map[string]*place{}}, err
}

func readPatterns(ctx context.Context, file string) (pathmatch.Set, error) {
	data, err := tree.Local(file).ReadFile(ctx, tree.Path{}, tree.MaxConfigSize)
	if err != nil && !tree.IsMissing(err) {
		return nil, fmt.Errorf("%s says what to leave out, and cannot be read: %w", file, err)
	}
	return pathmatch.Gitignore(foldCase(string(text.Decode(data)))), nil
}

// ignores decides for one entry of the folder.
func (p *place) ignores(name string, isDir bool) bool {
	entry := pathKey(filepath.Join(p.dir, name))
	for _, l := range slices.Backward(p.layers) {
		below, _ := tree.Below(pathKey(l.dir), entry)
		if ignored, found := l.patterns.Decide(below, isDir); found {
			return ignored
		}
	}
	return p.listed[entry]
}

// pathKey gives one spelling to a path, since git composes names on macOS.
func pathKey(name string) string { return foldCase(norm.NFC.String(filepath.ToSlash(name))) }

// foldCase follows git, which ignores case on the systems that do.
func foldCase(s string) string {
	if runtime.GOOS == "darwin" || runtime.GOOS == "windows" {
		return strings.ToLower(s)
	}
	return s
}
