// Package upload holds the rules for the files of a skill that come from elsewhere: which paths
// are safe on every system, and how much there may be.
package upload

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"

	"github.com/skills/skills"
	"github.com/skills/skills/internal/errkind"
	"github.com/skills/skills/internal/folder"
)

// The limits of one upload.
const (
	MaxFiles = 10_000                // the most files, and the most folders
	MaxBytes = folder.MaxUploadBytes // the files together must be smaller than this
)

// SkillFile is the name of a skill's main file.
const SkillFile = "SKILL.md"

// A File is one file of an upload.
type File struct {
	Path       string // relative, with slashes
	Data       []byte
	Executable bool
}

// Mode returns the permissions that the file gets.
func (f File) Mode() fs.FileMode { return folder.File{Executable: f.Executable}.Mode() }

// Streams gives files that are in memory the form of those that are not.
func Streams(files []File) []folder.File {
	streams := make([]folder.File, len(files))
	for i, f := range files {
		streams[i] = folder.InMemory(f.Path, f.Data)
		streams[i].Executable = f.Executable
	}
	return streams
}

// An Error is a refusal. It matches [skills.ErrInvalid] or [skills.ErrLimit].
type Error struct {
	File string // as named in the upload; empty if the fault is in the whole
	Err  error
}

func (e *Error) Error() string {
	if e.File == "" {
		return e.Err.Error()
	}
	return fmt.Sprintf("%.300q: %v", e.File, e.Err)
}

func (e *Error) Unwrap() error { return e.Err }

func refuse(file, format string, args ...any) error {
	return &Error{File: file, Err: errkind.Errorf(skills.ErrInvalid, format, args...)}
}

// AddFS takes all that is in fsys, except the files and folders for which skip, if not nil,
// returns true.
func (m *Manifest) AddFS(fsys fs.FS, skip func(name string, entry fs.DirEntry) bool) error {
	return fs.WalkDir(fsys, ".", func(name string, d fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		if folder.IsClutter(name) || (skip != nil && skip(name, d)) {
			if d.IsDir() {
				return fs.SkipDir
			}
			return nil
		}
		info, err := d.Info()
		if err != nil {
			return err
		}
		open := func() (io.ReadCloser, error) { return fsys.Open(name) }
		return m.AddStream(name, info.Mode(), uint64(info.Size()), open)
	})
}

// Write creates files below dir. It overwrites nothing.
func Write(dir *os.Root, files []File) error {
	return create(dir, Streams(files), (*folder.File).Stream)
}

// Copy is [Write] for files that are not in memory. It sets their sums to those of what it wrote.
func Copy(dir *os.Root, files []folder.File) error { return create(dir, files, (*folder.File).CopyTo) }

func create(dir *os.Root, files []folder.File, fill func(*folder.File, io.Writer) error) error {
	made := "."
	for i, f := range files {
		if parent := path.Dir(f.Path); parent != made {
			if err := dir.MkdirAll(parent, 0o755); err != nil {
				return err
			}
			made = parent
		}
		out, err := dir.OpenFile(f.Path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, f.Mode())
		if err != nil {
			return err
		}
		if err := errors.Join(fill(&files[i], out), out.Close()); err != nil {
			return err
		}
	}
	return nil
}
