package repo

import (
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"
)

// copies recognises a skill that has been found before. It reads only those that share a name.
type copies struct {
	*finder
	loaded  map[string]bool    // the files of the skills, as they were reached
	files   map[string]string  // those files, by where their links lead
	rivals  map[string][]Skill // by the name of their folder or command file
	digests map[string]string
}

func newCopies(f *finder) copies {
	c := copies{
		finder:  f,
		loaded:  map[string]bool{},
		files:   map[string]string{},
		rivals:  map[string][]Skill{},
		digests: map[string]string{},
	}
	for _, skill := range f.Skills {
		c.add(skill)
	}
	return c
}

func (c copies) add(skill Skill) {
	c.loaded[skill.File] = true
	c.files[c.realFile(skill)] = skill.File
	name := path.Base(skill.place())
	c.rivals[name] = append(c.rivals[name], skill)
}

// original returns the file of the skill that this one repeats, or "".
func (c copies) original(skill Skill) string {
	if file, found := c.files[c.realFile(skill)]; found {
		return file
	}
	for _, rival := range c.rivals[path.Base(skill.place())] {
		isStandIn := rival.Aside == "" || rival.Aside == skill.Aside // a fixture must not hide the real thing
		if isStandIn && c.digest(rival.place()) == c.digest(skill.place()) {
			return rival.File
		}
	}
	return ""
}

func (c copies) realFile(skill Skill) string {
	if file, err := c.real(skill.File); err == nil {
		return file
	}
	return skill.File
}

// digest covers the names and contents of a folder's files. A folder that cannot be read equals no other.
func (c copies) digest(dir string) string {
	if target, err := c.real(dir); err == nil {
		dir = target
	}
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
	c.digests[dir] = string(hash.Sum(nil))
	if err != nil {
		c.digests[dir] = dir
	}
	return c.digests[dir]
}
