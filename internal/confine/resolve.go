package confine

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// A resolver follows links. It remembers each folder on the way, since the paths of one sandbox share most of them.
type resolver map[string]string

// resolve returns where an absolute path leads, or "" if it is not absolute or leads nowhere.
func (r resolver) resolve(name string) string {
	if !filepath.IsAbs(name) {
		return ""
	}
	if filepath.Dir(name) == name {
		return name
	}
	resolved, known := r[name]
	if !known {
		resolved = r.lookUp(filepath.Clean(name))
		r[name] = resolved
	}
	return resolved
}

func (r resolver) lookUp(name string) string {
	parent := r.resolve(filepath.Dir(name))
	if parent == "" {
		return ""
	}
	name = filepath.Join(parent, filepath.Base(name))
	info, err := os.Lstat(name)
	if err == nil && info.Mode()&fs.ModeSymlink != 0 {
		name, err = filepath.EvalSymlinks(name)
	}
	if err != nil {
		return ""
	}
	return name
}

// withTargets returns the names, and where those lead that have a link in them.
func (r resolver) withTargets(names ...string) []string {
	all := slices.Clone(names)
	for _, name := range names {
		if resolved := r.resolve(name); resolved != "" && resolved != name {
			all = append(all, resolved)
		}
	}
	return all
}
