package repo

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
)

// copies recognises a skill that has been found before. It reads only those that share a name.
type copies struct {
	*finder
	files   map[string]bool     // where their links lead
	places  map[string][]string // folders and command files, by their last element
	digests map[string]string
}

func newCopies(f *finder) copies {
	c := copies{f, map[string]bool{}, map[string][]string{}, map[string]string{}}
	for _, skill := range f.Skills {
		c.add(skill)
	}
	return c
}

func (c copies) add(skill Skill) {
	c.files[c.realFile(skill)] = true
	if target, err := c.real(cmp.Or(skill.Dir, skill.File)); err == nil {
		c.places[path.Base(target)] = append(c.places[path.Base(target)], target)
	}
}

func (c copies) holds(skill Skill) bool {
	if c.files[c.realFile(skill)] {
		return true
	}
	place := cmp.Or(skill.Dir, skill.File)
	return slices.ContainsFunc(c.places[path.Base(place)], func(other string) bool { return c.digest(other) == c.digest(place) })
}

func (c copies) realFile(skill Skill) string {
	if file, err := c.real(skill.File); err == nil {
		return file
	}
	return skill.File
}

// digest covers the names and contents of a folder's files. A folder that cannot be read equals no other.
func (c copies) digest(dir string) string {
	if sum, ok := c.digests[dir]; ok {
		return sum
	}
	hash := sha256.New()
	err := fs.WalkDir(c.fsys, dir, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		target, err := c.real(name)
		if err != nil {
			return err
		}
		info, err := fs.Stat(c.fsys, target)
		if err != nil {
			return err
		}
		_, _ = fmt.Fprintf(hash, "%q ", strings.TrimPrefix(name, dir))
		if !info.Mode().IsRegular() {
			_, _ = fmt.Fprintf(hash, "%q\n", target)
			return nil
		}
		file, err := c.fsys.Open(target)
		if err != nil {
			return err
		}
		defer file.Close()
		_, _ = fmt.Fprintln(hash, info.Size())
		_, err = io.Copy(hash, file)
		return err
	})
	if c.digests[dir] = string(hash.Sum(nil)); err != nil {
		c.digests[dir] = dir
	}
	return c.digests[dir]
}
