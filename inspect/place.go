package inspect

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
)

const (
	skillFileName = "SKILL.md"
	defaultFolder = ".claude"
	maxFileSize   = 4 << 20 // what a load accepts
)

// A place is a file or folder, on disk or in a host's file system.
type place struct {
	fsys  fs.FS  // nil for the disk
	name  string // within fsys, or absolute on disk
	shown string // as the user gave it or the model sees it
}

func onDisk(name string) place {
	abs, err := filepath.Abs(name)
	if err != nil {
		abs = name // reading it will say what is wrong
	}
	return place{name: abs, shown: filepath.Clean(name)}
}

func (p place) isZero() bool { return p.name == "" }

// join takes a relative path with slashes, which may lead upwards.
func (p place) join(rel string) place {
	if p.fsys == nil {
		return place{nil, filepath.Join(p.name, rel), filepath.Join(p.shown, rel)}
	}
	return place{p.fsys, path.Join(p.name, rel), path.Join(p.shown, rel)}
}

// parent reports false at the root.
func (p place) parent() (place, bool) {
	up := p.join("..")
	return up, up.name != p.name && (p.fsys == nil || p.name != ".")
}

func (p place) slashed() string { return filepath.ToSlash(p.name) }

func (p place) base() string { return path.Base(p.slashed()) }

func (p place) stat() (fs.FileInfo, error) {
	if p.fsys == nil {
		return os.Stat(p.name)
	}
	return fs.Stat(p.fsys, p.name)
}

func (p place) exists() bool {
	_, err := p.stat()
	return err == nil
}

func (p place) isDir() bool {
	info, err := p.stat()
	return err == nil && info.IsDir()
}

func (p place) list() ([]fs.DirEntry, error) {
	if p.fsys == nil {
		return os.ReadDir(p.name)
	}
	return fs.ReadDir(p.fsys, p.name)
}

// identity is the same for all the paths that links give to one file on disk.
func (p place) identity() string {
	if p.fsys == nil {
		if target, err := filepath.EvalSymlinks(p.name); err == nil {
			return target
		}
	}
	return p.name
}

// read stops one byte past the limit, which is enough for Parse to refuse the file.
func (p place) read() ([]byte, error) {
	if info, err := p.stat(); err != nil {
		return nil, err
	} else if !info.Mode().IsRegular() {
		return nil, errors.New("it is not a regular file") // opening a pipe would wait for ever
	}
	var file fs.File
	var err error
	if p.fsys == nil {
		file, err = os.Open(p.name)
	} else {
		file, err = p.fsys.Open(p.name)
	}
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, maxFileSize+1))
}

// lineage returns p and its parents up to the root of the repository, or of the file system if there is none.
func (p place) lineage() (dirs []place, inRepository bool) {
	for ok := true; ok; p, ok = p.parent() {
		if dirs = append(dirs, p); p.join(".git").exists() {
			return dirs, true
		}
	}
	return dirs, false
}

func isSkillFile(name string) bool { return strings.EqualFold(name, skillFileName) }

// isMarkdown leaves out the ._ files that macOS writes beside others.
func isMarkdown(name string) bool {
	return strings.EqualFold(path.Ext(name), ".md") && len(name) > len(".md") && !strings.HasPrefix(name, "._")
}

func stem(name string) string { return strings.TrimSuffix(name, path.Ext(name)) }

// cause is an error without the path, which the diagnostic around it gives.
func cause(err error) error {
	var pathError *fs.PathError
	if errors.As(err, &pathError) {
		return pathError.Err
	}
	return err
}
