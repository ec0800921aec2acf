package confine

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/skills/skills/internal/tree"
)

// search hides and protects what the rules ask for, at a place and below it.
func (p *planner) search(at place) {
	if info, err := os.Lstat(at.real); err == nil && p.isVisible(at.real) {
		p.visit(at, info.Mode(), p.kindAt(at.real) == Writable)
	}
}

// searchWhereRulesPoint finds what lies in the system's folders, and what a rule names by way of a link.
func (p *planner) searchWhereRulesPoint() {
	mounted := slices.Sorted(maps.Keys(p.mounts))
	for _, root := range p.rules.Roots() {
		resolved := p.links.resolve(root)
		if resolved == "" {
			continue
		}
		p.search(place{name: root, real: resolved})
		for _, mount := range mounted {
			if rel, below := tree.Below(resolved, mount); below {
				p.search(place{name: filepath.Join(root, rel), real: mount})
			}
		}
	}
}

func (p *planner) visit(at place, mode fs.FileMode, writable bool) {
	// A read-only mount does not stop a command from talking to whoever listens on a socket or a pipe.
	if mode&(fs.ModeSocket|fs.ModeNamedPipe) != 0 || at.matches(p.rules.ForbidRead) {
		p.hide(at.real)
		return
	}
	isLink := mode&fs.ModeSymlink != 0 // it may lead from a read-only folder into a writable one
	if (writable || isLink) && p.staysReadOnly(at) {
		p.protect(at.real)
		writable = false
	}
	if mode.IsDir() && !p.searched[at] && p.ctx.Err() == nil {
		p.searched[at] = true
		p.visitEntries(at, writable)
	}
}

func (p *planner) visitEntries(folder place, writable bool) {
	entries, err := tree.Local(folder.real).ReadDir(p.ctx)
	if err != nil { // a file in it may still open by its name
		p.hide(folder.real)
		return
	}
	checksAll := writable || folder.matches(p.rules.MayForbidRead)
	for _, entry := range entries {
		if !checksAll && entry.Type().IsRegular() && !p.rules.MayForbidRead(entry.Name()) {
			continue // as nearly every file does
		}
		child := folder.child(entry.Name())
		if _, isMount := p.mounts[child.real]; isMount {
			p.search(child)
		} else {
			p.visit(child, entry.Type(), writable)
		}
	}
}

func (p *planner) staysReadOnly(at place) bool {
	if at.matches(p.rules.ForbidWrite) {
		return true
	}
	// A plugin's data lies in the personal folder, which is protected as a whole.
	return !isBelowAny(p.own, at.real) && (p.rules.ForbidAllWrites() || at.matches(p.rules.Protect))
}

// hide masks a file or, for a link, what it leads to.
func (p *planner) hide(name string) {
	resolved := p.links.resolve(name)
	if resolved == "" || !p.isVisible(resolved) {
		return
	}
	info, err := os.Stat(resolved)
	p.mounts[resolved] = Mount{Path: resolved, Kind: Hidden, IsDir: err == nil && info.IsDir()}
}

// history returns the mounts that hide git's copies of forbidden files, in the repositories of the
// working folders and of whatever is hidden. Git still finds the repository and its branch.
func (p *planner) history(work []string) []Mount {
	var folders []string
	for _, folder := range work {
		if resolved := p.links.resolve(folder); resolved != "" {
			folders = append(folders, resolved)
		}
	}
	for _, mount := range p.mounts {
		if mount.Kind == Hidden {
			folders = append(folders, filepath.Dir(mount.Path))
		}
	}
	var mounts []Mount
	for _, store := range p.rules.ForbiddenStores(folders) {
		mount := Mount{Path: p.links.resolve(store), Kind: Unlisted}
		if mount.Path != "" && p.isVisible(mount.Path) && !slices.Contains(mounts, mount) {
			mounts = append(mounts, mount)
		}
	}
	return mounts
}

// protect makes a file read-only or, for a link, what it leads to.
func (p *planner) protect(name string) {
	if resolved := p.links.resolve(name); resolved != "" && p.kindAt(resolved) == Writable {
		p.mounts[resolved] = Mount{Path: resolved, Kind: Readable}
	}
}

func (at place) matches(rule func(name string) bool) bool {
	return rule(at.real) || at.name != at.real && rule(at.name)
}

func (at place) child(name string) place {
	resolved := at.real + "/" + name
	if at.name == at.real {
		return place{name: resolved, real: resolved}
	}
	return place{name: at.name + "/" + name, real: resolved}
}
