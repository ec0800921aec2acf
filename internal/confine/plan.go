package confine

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/skills/skills/internal/permission"
	"github.com/skills/skills/internal/tree"
)

// maxMounts keeps within the 9,000 arguments that bubblewrap takes.
const maxMounts = 1500

// A planner works out the mounts of one sandbox.
type planner struct {
	ctx      context.Context
	rules    *permission.FileRules
	links    resolver
	mounts   map[string]Mount
	own      []string       // as in Scope, with their links resolved
	searched map[place]bool // folders
	// hidesWork leaves a command only the system, its programs and its skill or plugin.
	hidesWork bool
}

// A place is a file under the name by which it was reached, and where that leads. A rule may match either.
type place struct{ name, real string }

func newPlanner(ctx context.Context, rules *permission.FileRules) *planner {
	return &planner{ctx: ctx, rules: rules, links: resolver{}, mounts: map[string]Mount{}, searched: map[place]bool{}}
}

func (p *planner) plan(scope *Scope, host *Host) ([]Mount, error) {
	folders, err := p.addFolders(scope, host)
	if err != nil {
		return nil, err
	}
	p.dropRedundant()
	for _, folder := range folders {
		p.search(folder)
	}
	p.searchWhereRulesPoint()
	for _, name := range host.Hide {
		p.hide(name)
	}
	if err := p.ctx.Err(); err != nil { // the search was cut short
		return nil, err
	}
	p.pinParents()
	return p.sorted()
}

// addFolders mounts all that a command sees before the rules take from it, and returns the folders to search.
// Of two mounts of one folder, the later counts.
func (p *planner) addFolders(scope *Scope, host *Host) ([]place, error) {
	homes := p.links.withTargets(host.Home, scope.Places.Home.Shown())
	p.addPrograms(scope, host, p.links.withTargets(slices.Concat(scope.Work, scope.Read, host.Read, host.Write, scope.Own)...))

	readable, writable := Readable, Writable
	if p.hidesWork {
		readable, writable = Unlisted, Unlisted
	}
	needed := slices.Concat(p.add(readable, scope.Work...), p.add(Readable, scope.Read...))
	p.add(Empty, homes...)
	named := slices.Concat(p.add(readable, host.Read...), p.add(writable, host.Write...))
	own := p.add(Writable, scope.Own...)
	for _, folder := range own {
		p.own = append(p.own, folder.real)
	}
	for _, folder := range needed {
		if folder.real == "/" || p.mounts[folder.real].Kind == Empty {
			return nil, fmt.Errorf("the sandbox hides the home directory, so it cannot show %s: work in a project's folder", folder.name)
		}
	}
	return slices.Concat(needed, named, own), nil
}

// addPrograms mounts the system and the programs, but follows nothing that lies in one of the folders.
// Whoever can write to a project could make its .venv/bin, or a file there, a link to anything.
func (p *planner) addPrograms(scope *Scope, host *Host, folders []string) {
	names := slices.Concat(host.System, scope.Programs)
	for folder, needs := range host.Programs {
		if !isBelowAny(folders, folder) {
			names = append(names, needs...)
		}
	}
	p.add(Readable, slices.DeleteFunc(names, func(name string) bool { return isBelowAny(folders, name) })...)
}

func isBelowAny(folders []string, name string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool {
		_, below := tree.Below(folder, name)
		return below && folder != ""
	})
}

// add mounts those of the names that exist, with the links that lead to them, and returns them.
func (p *planner) add(kind Kind, names ...string) []place {
	var added []place
	for _, name := range names {
		resolved := p.links.resolve(name)
		isOwnMount := kind == Empty && (resolved == "/" || resolved == "/tmp") // as a service's home may be
		if resolved == "" || isOwnMount {
			continue
		}
		if resolved != name {
			p.addLinks(filepath.Clean(name), 0)
		}
		p.mounts[resolved] = Mount{Path: resolved, Kind: kind}
		added = append(added, place{name: name, real: resolved})
	}
	return added
}

// addLinks copies the links on the way to a path, so that the name works in the sandbox too.
// It returns where the path leads.
func (p *planner) addLinks(name string, depth int) string {
	const maxDepth = 40
	if name == "/" {
		return name
	}
	parent := p.addLinks(filepath.Dir(name), depth)
	name = filepath.Join(parent, filepath.Base(name))
	target, err := os.Readlink(name)
	if err != nil || depth == maxDepth {
		return name
	}
	p.mounts[name] = Mount{Path: name, Kind: Link, Target: target}
	if !filepath.IsAbs(target) {
		target = filepath.Join(parent, target)
	}
	return p.addLinks(filepath.Clean(target), depth+1)
}

// kindAt returns the kind of the nearest mount at or above a path.
func (p *planner) kindAt(name string) Kind {
	for {
		if mount, ok := p.mounts[name]; ok {
			return mount.Kind
		}
		if name == "/" {
			return 0
		}
		name = filepath.Dir(name)
	}
}

func (p *planner) isVisible(name string) bool {
	kind := p.kindAt(name)
	return kind == Readable || kind == Writable
}

// dropRedundant removes the folders and links that an outer folder already shows. So a project within a
// folder that the host has opened for writing is writable too.
func (p *planner) dropRedundant() {
	for _, name := range slices.Sorted(maps.Keys(p.mounts)) {
		kind := p.mounts[name].Kind
		if (kind == Readable || kind == Link) && name != "/" && p.isVisible(filepath.Dir(name)) {
			delete(p.mounts, name)
		}
	}
}

// pinParents mounts each writable folder above a mount on itself. A mount point cannot be renamed, so a
// command cannot move a hidden file away from the rule that names it.
func (p *planner) pinParents() {
	for _, name := range slices.Sorted(maps.Keys(p.mounts)) {
		for parent := filepath.Dir(name); parent != "/" && p.kindAt(parent) == Writable; parent = filepath.Dir(parent) {
			p.mounts[parent] = Mount{Path: parent, Kind: Writable}
		}
	}
}

func (p *planner) sorted() ([]Mount, error) {
	var mounts []Mount
	for _, name := range slices.Sorted(maps.Keys(p.mounts)) {
		if p.kindAt(filepath.Dir(name)) == Hidden {
			delete(p.mounts, name)
			continue
		}
		mounts = append(mounts, p.mounts[name])
	}
	if len(mounts) > maxMounts {
		return nil, fmt.Errorf("the rules hide or protect %d paths, and the sandbox's limit is %d: "+
			"name their folders in the rules, not each file", len(mounts), maxMounts)
	}
	return mounts, nil
}
