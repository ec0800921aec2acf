package discover

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/pathmatch"
	"github.com/skills/skills/internal/text"
	"github.com/skills/skills/internal/tree"
)

func sortNested(collections []*Collection) []*Collection {
	slices.SortStableFunc(collections, func(a, b *Collection) int { return strings.Compare(a.nestedDir, b.nestedDir) })
	return collections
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
	consider(workTree{dir: d.Work, repository: d.project.repository})
	for i, root := range d.sourceRoots {
		if d.Sources[i].Nested {
			consider(workTree{root, root, &d.Sources[i]})
		}
	}
	return best, bestRel
}

// nestedCollections loads the skills in the directories between each touched file and its tree.
func (d *discovery) nestedCollections(touched []string, seen map[string]bool) []*Collection {
	var collections []*Collection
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
					collections = append(collections, d.nestedCollection(t, rel, skills))
				}
			}
		}
	}
	return sortNested(slices.DeleteFunc(collections, (*Collection).isEmpty))
}

// isConfigDir keeps an example inside a skill's own folder from loading when the model reads it.
func (d *discovery) isConfigDir(rel string) bool {
	return slices.ContainsFunc(d.Folders, func(folder string) bool { return strings.Contains("/"+rel+"/", "/"+folder+"/skills/") })
}

func (d *discovery) nestedCollection(t workTree, rel string, skills tree.Path) *Collection {
	dir := t.dir.Child(rel)
	trusted := t.host != nil && t.host.Trusted || t.host == nil && d.trusts(dir)
	o := newOrigin(d.ctx, ScopeNested, cmp.Or(t.repository, t.dir), trusted)
	o.ID, o.Qualifier, o.Clash, o.nestedDir = skills.String(), rel, EqualsQualify, dir.Shown()
	if t.host != nil {
		o.base, o.Qualifier = t.dir.Shown(), t.host.Name+"/"+rel
	}
	if d.gitIgnores(t.repository, dir) {
		s := &Collection{Origin: o}
		s.Diagnostics.Add(diag.Info, diag.CodeSkipped, skills.String(), 0, "skills here do not load because git ignores %s", rel)
		return s
	}
	return d.skillsIn(o, skills, false)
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
