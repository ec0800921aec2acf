package permission

import (
	"context"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skills/skills/internal/tree"
)

// maxEntries bounds the entries of folders that one decision looks at.
const maxEntries = 200_000

// A disk is the files as the model's tools see them, for the length of one decision. Its paths are
// those that the model knows, with slashes.
type disk struct {
	ctx context.Context
	Places
	mounts  []tree.Path       // folders that are not simply on this machine under their own name
	links   map[string]string // what each path that has been looked at holds as a link, if it is one
	entries int
}

func newDisk(ctx context.Context, places Places, reach *Reach) *disk {
	d := &disk{ctx: ctx, Places: places, links: map[string]string{}}
	if reach != nil {
		d.mounts = slices.Clone(reach.Folders)
	}
	if dir := places.Dir; !dir.IsZero() && !dir.IsLocal() {
		d.mounts = append(d.mounts, dir.Top())
	}
	if reach != nil {
		d.mounts = append(d.mounts, reach.Markdown)
	}
	d.mounts = slices.DeleteFunc(d.mounts, func(p tree.Path) bool { return p.Shown() == "" })
	return d
}

// locate finds a clean path. It fails for one in a sandbox, outside what the host has shown of it.
func (d *disk) locate(name string) (tree.Path, bool) {
	for _, mount := range d.mounts {
		if rel, ok := tree.Below(tree.Slash(mount.Shown()), name); ok {
			return mount.Child(rel), true
		}
	}
	if dir := d.Dir; (dir.IsZero() || dir.IsLocal()) && filepath.IsAbs(name) {
		return tree.Local(name), true
	}
	return tree.Path{}, false
}

// resolve returns where a path leads, even if its end does not exist yet. A ".." goes up from where
// a link has led, not from the link. It fails where there is no telling.
func (d *disk) resolve(name string) (string, bool) {
	const maxLinks = 40
	if len(name) > MaxPathLength {
		return "", false
	}
	at, rest := splitRoot(name)
	for links := 0; rest != ""; {
		var element string
		element, rest, _ = strings.Cut(rest, "/")
		next := path.Join(at, element)
		if hasDrive(at) && !strings.Contains(next, "/") { // there is nothing above a drive
			next = at[:2] + "/"
		}
		target := d.link(next)
		if target == "" {
			at = next
			continue
		}
		// What a link in /proc holds depends on who asks.
		links++
		if links > maxLinks || strings.HasPrefix(next, "/proc/") {
			return "", false
		}
		if d.isAbs(target) {
			at, target = splitRoot(target)
		}
		rest = target + "/" + rest
	}
	return path.Clean(at), d.ctx.Err() == nil
}

func splitRoot(name string) (root, rest string) {
	if hasDrive(name) {
		return name[:2] + "/", name[2:]
	}
	if strings.HasPrefix(name, "/") {
		return "/", name
	}
	return "", name
}

// link returns what a path holds if it is a link, and otherwise "".
func (d *disk) link(name string) string {
	target, seen := d.links[name]
	if seen {
		return target
	}
	// A mount that has another name here may be a link on this machine, but is none to the model.
	if p, ok := d.locate(name); ok && (!d.isMount(name) || p.IsLocal() && filepath.ToSlash(p.Name()) == name) {
		info, err := p.Lstat(d.ctx)
		switch {
		case err != nil:
		case info.Mode()&(fs.ModeSymlink|fs.ModeIrregular) != 0: // a junction on Windows is irregular
			target, _ = p.ReadLink(d.ctx) // what cannot be read as a link is none
		case hasDrive(name) && strings.Contains(path.Base(name), "~"): // GIT~1 is another name for .git
			if long, err := p.Real(d.ctx); err == nil && !strings.EqualFold(long.Base(), path.Base(name)) {
				target = long.Base()
			}
		}
	}
	if d.onWindows() {
		target = strings.ReplaceAll(target, `\`, "/")
	}
	d.links[name] = target
	return target
}

func (d *disk) isMount(name string) bool {
	return slices.ContainsFunc(d.mounts, func(mount tree.Path) bool { return tree.Slash(mount.Shown()) == name })
}

// readDir returns the entries of a folder, and none for anything else. It fails where there is no telling.
func (d *disk) readDir(name string) ([]fs.DirEntry, bool) {
	resolved, ok := d.resolve(name)
	p, located := d.locate(resolved)
	if !ok || !located || d.entries > maxEntries {
		return nil, false
	}
	entries, _ := p.SortedDir(d.ctx) // a command could not list it either
	d.entries += 1 + len(entries)
	return entries, d.entries <= maxEntries && d.ctx.Err() == nil
}

// glob returns what a shell in dir puts in the place of a pattern, and whether that is all there is to know.
func (d *disk) glob(dir, pattern string) (found []string, complete bool) {
	// After a "..", the folders that it lists do not show in where its matches lead.
	complete = !strings.Contains(pattern[strings.IndexAny(pattern, "*?[")+1:]+"/", "/../")
	found = []string{""}
	elements := strings.Split(pattern, "/")
	for i, element := range elements {
		slash := "/"
		if i == len(elements)-1 {
			slash = ""
		}
		var next []string
		for _, folder := range found {
			if !strings.ContainsAny(element, `*?[\`) {
				next = append(next, folder+element+slash)
				continue
			}
			entries, ok := d.readDir(d.join(dir, folder+"."))
			complete = complete && ok
			if !ok {
				continue
			}
			names := []string{".."} // which .* matches before bash 5.2
			for _, entry := range entries {
				names = append(names, entry.Name())
			}
			for _, name := range names {
				if matched, _ := path.Match(element, name); matched && (name[0] != '.' || element[0] == '.') {
					next = append(next, folder+name+slash)
				}
			}
		}
		found = next
	}
	return slices.DeleteFunc(found, func(name string) bool { return d.isMissing(d.join(dir, name)) }), complete
}

// isMissing takes a path that ends in a slash to mean a folder.
func (d *disk) isMissing(name string) bool {
	folder, base := path.Split(name)
	resolved, ok := d.resolve(folder)
	p, located := d.locate(path.Join(resolved, base))
	if !ok || !located {
		return false
	}
	info, err := p.Lstat(d.ctx)
	return tree.IsMissing(err) || err == nil && base == "" && !info.IsDir()
}

// walk visits what is below a path and its links, until visit returns false. It reports whether it
// saw it all. skips, which may be nil, tells the entries to pass over.
func (d *disk) walk(name string, skips func(name string, isDir bool) bool, visit func(name string) bool) bool {
	entries, ok := d.readDir(name)
	for _, entry := range entries {
		if !isLink(entry) && skips != nil && skips(entry.Name(), entry.IsDir()) {
			continue
		}
		child := name + "/" + entry.Name()
		ok = ok && visit(child)
		if entry.IsDir() || isLink(entry) {
			ok = ok && d.walk(child, skips, visit)
		}
	}
	return ok
}

func isLink(entry fs.DirEntry) bool { return entry.Type()&(fs.ModeSymlink|fs.ModeIrregular) != 0 }

// isFolder reports a path that is one, or that is written as one.
func (d *disk) isFolder(name string) bool {
	resolved, ok := d.resolve(name)
	p, located := d.locate(resolved)
	return strings.HasSuffix(name, "/") || ok && located && p.IsDir(d.ctx)
}
