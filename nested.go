package skills

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/pathmatch"
	"github.com/skills/skills/internal/permission"
	"github.com/skills/skills/internal/text"
	"github.com/skills/skills/internal/tree"
)

// A touchLog lists touched files, the latest first. Catalogs share its tail.
type touchLog struct {
	path    string // absolute, clean and with slashes, as the model sees it
	earlier *touchLog
}

// all returns the paths, oldest first.
func (t *touchLog) all() []string {
	var paths []string
	for ; t != nil; t = t.earlier {
		paths = append(paths, t.path)
	}
	slices.Reverse(paths)
	return paths
}

// Touch returns the catalog as it is once the agent has read or edited these files: with the
// nested skills above them loaded, and the skills whose paths match them shown to the model.
// Relative paths are taken from the working directory.
func (c *Catalog) Touch(ctx context.Context, paths ...string) (*Catalog, error) {
	return c.touch(ctx, c.absolute(paths), map[string]bool{})
}

func (c *Catalog) absolute(paths []string) []string {
	var absolute []string
	for _, p := range paths {
		if p != "" && len(p) <= permission.MaxPathLength {
			absolute = append(absolute, c.layout.places().Absolute(p))
		}
	}
	return absolute
}

// touch looks for nested skills only in directories that are not in seen, and adds them to it.
func (c *Catalog) touch(ctx context.Context, paths []string, seen map[string]bool) (*Catalog, error) {
	next := c.contents
	for _, p := range paths {
		next.touched = &touchLog{p, next.touched}
	}
	d := c.newDiscovery(ctx)
	found := slices.DeleteFunc(d.nestedSources(paths, seen), func(s *source) bool {
		return slices.ContainsFunc(c.nested, func(known *source) bool { return known.id == s.id })
	})
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if len(found) > 0 {
		next.nested = sortNested(slices.Concat(c.nested, found))
		next.activate(found, next.touched.all())
	}
	next.activate(c.conditional, paths)
	if len(found) > 0 || len(next.active) != len(c.active) {
		return newCatalog(next), nil
	}
	return &Catalog{next, c.index}, nil
}

func sortNested(sources []*source) []*source {
	slices.SortStableFunc(sources, func(a, b *source) int { return strings.Compare(a.nestedDir, b.nestedDir) })
	return sources
}

// activate marks the skills of sources whose paths match one of the touched files.
func (c *contents) activate(sources []*source, touched []string) {
	if len(touched) == 0 {
		return
	}
	shared := true
	for _, s := range sources {
		var relative []string
		for _, p := range touched {
			if rel, ok := tree.Below(tree.Slash(s.pathsBase(c.layout)), p); ok && rel != "." {
				relative = append(relative, rel)
			}
		}
		for _, f := range s.files {
			if len(f.Paths) == 0 || c.active[s.id+"/"+f.Rel] {
				continue
			}
			if set, _, _ := pathmatch.Compile(f.Paths); !slices.ContainsFunc(relative, set.Match) { // its faults were reported at the load
				continue
			}
			if shared {
				earlier := c.active
				c.active, shared = map[string]bool{}, false
				maps.Copy(c.active, earlier)
			}
			c.active[s.id+"/"+f.Rel] = true
		}
	}
}

func (o *origin) pathsBase(l *layout) string {
	if o.base != "" {
		return o.base
	}
	return l.Dir
}

// A workTree is a directory below which a touch finds nested skills.
type workTree struct {
	dir, repository tree.Path // repository is zero outside one
	host            *Source   // nil for the working directory
}

// workTreeOf returns the innermost tree that holds a touched file, and the file's place in it.
func (d *discovery) workTreeOf(touched string) (best workTree, bestRel string) {
	consider := func(t workTree) {
		rel, ok := tree.Below(tree.Slash(t.dir.Shown()), touched)
		if ok && t.dir.Shown() != "" && (bestRel == "" || len(rel) <= len(bestRel)) {
			best, bestRel = t, rel
		}
	}
	consider(workTree{dir: d.dir, repository: d.project.repository})
	for i, root := range d.sourceRoots {
		if d.Sources[i].Nested {
			consider(workTree{root, root, &d.Sources[i]})
		}
	}
	return best, bestRel
}

// nestedSources loads the skills in the directories between each touched file and its tree.
func (d *discovery) nestedSources(touched []string, seen map[string]bool) []*source {
	var sources []*source
	if d.skips(ScopeNested) || d.policy.PluginsOnly.Value {
		return nil
	}
	for _, file := range touched {
		t, rel := d.workTreeOf(file)
		if t.host == nil && d.skips(ScopeProject) {
			continue
		}
		for rel = path.Dir(rel); rel != "."; rel = path.Dir(rel) {
			dir := t.dir.Child(rel)
			if seen[dir.Shown()] {
				break
			}
			seen[dir.Shown()] = true
			for _, folder := range d.Folders {
				if skills := dir.Child(folder + "/skills"); !d.isConfigDir(rel) && skills.Exists(d.ctx) {
					sources = append(sources, d.nestedSource(t, rel, skills))
				}
			}
		}
	}
	return sortNested(slices.DeleteFunc(sources, (*source).isEmpty))
}

// isConfigDir keeps an example inside a skill's own folder from loading when the model reads it.
func (d *discovery) isConfigDir(rel string) bool {
	return slices.ContainsFunc(d.Folders, func(folder string) bool { return strings.Contains("/"+rel+"/", "/"+folder+"/skills/") })
}

func (d *discovery) nestedSource(t workTree, rel string, skills tree.Path) *source {
	dir := t.dir.Child(rel)
	o := origin{id: skills.String(), scope: ScopeNested, qualifier: rel, clash: equalsQualify, nestedDir: dir.Shown()}
	if t.host != nil {
		o.trusted, o.base, o.qualifier = t.host.Trusted, t.dir.Shown(), t.host.Name+"/"+rel
	} else {
		o.trusted = d.trusts(dir)
	}
	o.boundary = confine(d.ctx, project{repository: t.repository}.top(t.dir), o.trusted)
	if d.gitIgnores(t.repository, dir) {
		s := &source{origin: o}
		s.diagnostics.Add(diag.Info, diag.CodeSkipped, skills.String(), 0, "skills here do not load because git ignores %s", rel)
		return s
	}
	return d.skillsSource(o, skills, false)
}

// gitIgnores applies the repository's .gitignore files and its .git/info/exclude to a directory.
func (d *discovery) gitIgnores(repository, dir tree.Path) bool {
	if repository.IsZero() {
		return false
	}
	type layer struct {
		patterns pathmatch.Set
		prefix   string
	}
	read := func(name, prefix string) layer {
		data, _ := repository.Child(name).ReadFile(d.ctx, tree.Path{}, tree.MaxConfigSize) // like git, go on without one that cannot be read
		return layer{pathmatch.Gitignore(string(text.Decode(data))), prefix}
	}
	layers := []layer{read(".git/info/exclude", "")}
	rel, ok := repository.Rel(dir)
	if !ok { // the working directory is a link into the repository
		rel, _ = confine(d.ctx, repository, false).Rel(confine(d.ctx, dir, false))
	}
	prefix := ""
	for name := range strings.SplitSeq(rel, "/") {
		layers = append(layers, read(prefix+".gitignore", prefix))
		for _, l := range slices.Backward(layers) {
			if ignored, found := l.patterns.Decide(strings.TrimPrefix(prefix+name, l.prefix), true); ignored || name == ".git" {
				return true
			} else if found {
				break
			}
		}
		prefix += name + "/"
	}
	return false
}
