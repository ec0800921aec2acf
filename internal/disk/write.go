// Package disk writes files so that a crash or a second writer cannot damage them.
package disk

import (
	"bytes"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
)

// DraftPrefix starts the name of a file that is being written. Only a crash leaves one behind.
const DraftPrefix = ".draft-"

// Write is [WriteFrom] for bytes.
func Write(path string, data []byte) error { return WriteFrom(path, bytes.NewReader(data)) }

// WriteFrom puts content at path, so that a reader sees the old file or the new one and never a
// part of either. It creates missing folders, and the file keeps the permissions of the one that it
// replaces. A link at path is replaced, not followed.
func WriteFrom(path string, content io.Reader) error {
	if err := replace(filepath.Dir(path), filepath.Base(path), content); err != nil {
		var onDraft *fs.PathError
		if errors.As(err, &onDraft) {
			err = onDraft.Err // the draft's name would mean nothing to the user
		}
		return &fs.PathError{Op: "write", Path: path, Err: err}
	}
	return nil
}

func replace(dir, name string, content io.Reader) error {
	if err := MkdirAll(dir); err != nil {
		return err
	}
	// On Windows, only a Root can rename over a file that a reader has open.
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	mode, keepMode := fs.FileMode(0o666), false
	if old, err := root.Lstat(name); err == nil && old.Mode()&fs.ModeSymlink == 0 {
		if !old.Mode().IsRegular() {
			return errors.New("not a regular file")
		}
		mode, keepMode = old.Mode().Perm(), true
	}
	draftName := DraftPrefix + rand.Text()
	draft, err := root.OpenFile(draftName, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	defer func() { _ = root.Remove(draftName) }() // it is gone if all went well
	_, err = io.Copy(draft, content)
	if err == nil && keepMode {
		err = draft.Chmod(mode) // whatever the umask
	}
	if err := errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	if err := root.Rename(draftName, name); err != nil {
		return err
	}
	return SyncDir(dir)
}

// SyncDir makes the names in a folder survive a loss of power.
func SyncDir(dir string) error {
	if runtime.GOOS == "windows" {
		return nil // a folder that is open for reading cannot be flushed
	}
	f, err := os.Open(dir)
	if err != nil {
		return err
	}
	return errors.Join(f.Sync(), f.Close())
}

// MkdirAll is [os.MkdirAll] that syncs each parent that it adds a name to.
func MkdirAll(dir string) error {
	parent := filepath.Dir(dir)
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) || parent == dir {
		return err
	}
	if err := MkdirAll(parent); err != nil {
		return err
	}
	if err := os.Mkdir(dir, 0o777); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	return SyncDir(parent)
}
