package hosted

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// A sessionRoot is a session's directory. It remembers what a mount has added,
// so that a failed one can be taken back.
type sessionRoot struct {
	*os.Root
	claimed []string // folders that were empty, so that all in them is ours
	created []string // folders that did not exist, parents first
}

func openSessionRoot(dir string) (*sessionRoot, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	return &sessionRoot{Root: root}, nil
}

func rootRelative(mountPath string) string { return strings.TrimPrefix(mountPath, "/") }

func (r *sessionRoot) hostPath(mountPath string) string {
	return filepath.Join(r.Name(), filepath.FromSlash(mountPath))
}

// claim provides an empty folder at a mount path. No link may lie on the way,
// because git is given the path and would follow it.
func (r *sessionRoot) claim(mountPath string) error {
	dir := "."
	for segment := range strings.SplitSeq(rootRelative(mountPath), "/") {
		dir = path.Join(dir, segment)
		err := r.Mkdir(dir, 0o755)
		if err == nil {
			r.created = append(r.created, dir)
			continue
		}
		if !errors.Is(err, fs.ErrExist) {
			return err
		}
		if info, err := r.Lstat(dir); err != nil || !info.IsDir() {
			return errorf(ErrConflict, "%s is a link or a file, so nothing can be mounted there", r.hostPath(dir))
		}
	}
	entries, err := fs.ReadDir(r.FS(), dir)
	if err != nil {
		return err
	}
	if len(entries) > 0 {
		return errorf(ErrConflict, "%s is not empty; give each session a new root", r.hostPath(dir))
	}
	r.claimed = append(r.claimed, dir)
	return nil
}

func (r *sessionRoot) undo() error {
	var errs []error
	for _, dir := range r.claimed {
		entries, _ := fs.ReadDir(r.FS(), dir) // git may have removed it
		for _, e := range entries {
			errs = append(errs, r.RemoveAll(path.Join(dir, e.Name())))
		}
	}
	for _, dir := range slices.Backward(r.created) {
		if err := r.Remove(dir); !errors.Is(err, fs.ErrNotExist) {
			errs = append(errs, err)
		}
	}
	if err := errors.Join(errs...); err != nil {
		return fmt.Errorf("clean up %s: %w", r.Name(), err)
	}
	return nil
}
