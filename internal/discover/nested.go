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
	slices.SortStableFunc(collections, func(a, b *Collection) int { return strings.Compare(a.holder, b.holder) })
	return collections
}

// A workTree is a directory below which a touch finds nested skills.
type workTree struct {
	dir, repository tree.Path // repository is zero outside one
	host            *Source   // nil for the working directory
}

// workTreeOf returns the innermost tree that holds a path, and the path's place in it.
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
			consider(workTree{dir: root, repository: root, host: &d.Sources[i]})
		}
	}
	return best, bestRel
}

// nestedCollections loads the skills in each of dirs and in those above it, within its tree.
func (d *discovery) nestedCollections(dirs []string, seen map[string]bool) []*Collection {
	var collections []*Collection
	if d.skips(ScopeNested) || d.policy.PluginsOnly.Value {
		return nil
	}
	for _, touched := range dirs {
		t, rel := d.workTreeOf(touched)
		if rel == "" || t.host == nil && d.skips(ScopeProject) {
			continue
		}
		for ; rel != "."; rel = path.Dir(rel) {
			dir := t.dir.Child(rel)
			if seen[dir.Shown()] {
				break
			}
			seen[dir.Shown()] = true
			for _, folder := range d.FoldersWithSkills() {
				if skills := dir.Child(folder + "/skills"); !d.isConfigDir(rel) && d.mayExist(skills) {
					collections = append(collections, d.nestedCollection(t, rel, skills))
				}
			}
		}
	}
	return sortNested(slices.DeleteFunc(collections, (*Collection).isEmpty))
}

// mayExist leaves a folder that was there before to the scan, which tells an outage from a removal.
func (d *discovery) mayExist(skills tree.Path) bool {
	return d.earlier[collectionKey{id: skills.String()}] != nil || skills.Exists(d.ctx)
}

// isConfigDir keeps an example inside a skill's own folder from loading when the model reads it.
func (d *discovery) isConfigDir(rel string) bool {
	return slices.ContainsFunc(d.FoldersWithSkills(), func(folder string) bool {
		return strings.Contains("/"+rel+"/", "/"+folder+"/skills/")
	})
}

func (d *discovery) nestedCollection(t workTree, rel string, skills tree.Path) *Collection {
	dir := t.dir.Child(rel)
	var trusted bool
	if t.host != nil {
		trusted = t.host.Trusted
	} else {
		trusted = d.trusts(dir)
	}
	o := newOrigin(d.ctx, ScopeNested, cmp.Or(t.repository, t.dir), trusted)
	o.ID = skills.String()
	o.Qualifier = rel
	o.Clash = EqualsQualify
	o.holder = dir.Shown()
	if t.host != nil {
		o.base = t.dir
		o.Qualifier = t.host.Name + "/" + rel
	}
	if d.gitIgnores(t.repository, dir) {
		s := &Collection{Origin: o}
		s.Diagnostics.Add(diag.Info, diag.CodeSkipped, skills.String(), 0, "skills here do not load because git ignores %s", rel).
			WithFix("take it out of .gitignore")
		return s
	}
	// A touch and a refresh reach folders in different orders, so links among them are left to [Snapshot.Entries].
	d.scanned = map[scanKey]visit{}
	found := d.skillsIn(o, skills, false)
	if refreshing := d.earlier != nil; refreshing && t.host != nil && t.host.Fixed {
		found.keepOnly(places(d.earlier[found.key()]))
	}
	return found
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
	read := func(file tree.Path, prefix string) layer {
		patterns, known := d.ignores[file.Key()]
		if !known {
			data, _ := file.ReadFile(d.ctx, tree.Path{}, tree.MaxConfigSize) // like git, go on without one that cannot be read
			patterns = pathmatch.Gitignore(string(text.Decode(data)))
			d.ignores[file.Key()] = patterns
		}
		return layer{patterns: patterns, prefix: prefix}
	}
	checkout := repository
	if repository == d.project.repository {
		checkout = cmp.Or(d.project.main, repository)
	}
	layers := []layer{read(checkout.Child(".git/info/exclude"), "")}
	rel, ok := repository.Rel(dir)
	if !ok { // the working directory is a link into the repository
		rel, _ = confine(d.ctx, repository, false).Rel(confine(d.ctx, dir, false))
	}
	prefix := ""
	for name := range strings.SplitSeq(rel, "/") {
		layers = append(layers, read(repository.Child(prefix+".gitignore"), prefix))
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
