package folder

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"

	"golang.org/x/text/unicode/norm"

	"github.com/skills/skills/internal/tree"
)

// ErrTooLarge reports a folder that is past [MaxFiles] or [MaxBytes].
var ErrTooLarge = errors.New("the folder is over the limit of 500 MB or 100,000 files")

// An Omission is an entry that [List] leaves out.
type Omission struct {
	Path   string
	Reason string // what follows "since", such as "it is a link that leads nowhere"
}

// A Filter returns the reason to leave out a file or a folder, or "". name is its path in the folder that is listed.
// target is where it really is, which for a link is what that leads to.
type Filter func(name string, target tree.Path, isDir bool) (reason string, err error)

// List returns the files below dir in order of path, without clutter and without reading them. A link stands for
// a copy of the file or folder that it leads to, unless it is dead, loops or leaves boundary. boundary is
// itself free of links, or zero for none. filter may be nil.
func List(ctx context.Context, dir, boundary tree.Path, filter Filter) ([]File, []Omission, error) {
	top, err := dir.RealWithin(ctx, boundary)
	if err != nil {
		return nil, nil, err
	}
	w := walker{boundary: boundary, filter: filter}
	if err := w.walk(ctx, ".", []tree.Path{top}); err != nil {
		return nil, nil, err
	}
	Sort(w.files)
	return w.files, w.omitted, nil
}

type walker struct {
	boundary tree.Path
	filter   Filter

	files   []File
	omitted []Omission
	folders int
	bytes   int64
}

// walk lists the last of entered, which are the real folders on the way to it.
func (w *walker) walk(ctx context.Context, dir string, entered []tree.Path) error {
	at := entered[len(entered)-1]
	entries, err := at.SortedDir(ctx)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if IsClutter(entry.Name()) {
			continue
		}
		name := path.Join(dir, norm.NFC.String(entry.Name()))
		reason, err := w.take(ctx, name, at.Child(entry.Name()), entry.Type(), entered)
		if err != nil {
			return err
		}
		if reason != "" {
			w.omitted = append(w.omitted, Omission{Path: name, Reason: reason})
		}
		// Links can multiply a small tree, so what is left out counts too.
		if len(w.files)+len(w.omitted) > MaxFiles || w.folders > MaxFiles || w.bytes >= MaxBytes {
			return ErrTooLarge
		}
	}
	return nil
}

// take adds a file or walks a folder, or returns the reason not to.
func (w *walker) take(ctx context.Context, name string, target tree.Path, kind fs.FileMode, entered []tree.Path) (string, error) {
	if kind&fs.ModeSymlink != 0 {
		var fault string
		if target, fault = w.follow(ctx, target, entered); fault != "" {
			return "it is a link that " + fault, ctx.Err()
		}
	}
	info, statErr := target.Stat(ctx)
	if w.filter != nil { // what it leaves out need not be readable
		if reason, err := w.filter(name, target, statErr == nil && info.IsDir()); reason != "" || err != nil {
			return reason, err
		}
	}
	switch {
	case statErr != nil:
		return "", statErr
	case info.IsDir():
		w.folders++
		return "", w.walk(ctx, name, append(entered, target))
	case !info.Mode().IsRegular():
		return "it is not a regular file", nil
	}
	w.bytes += info.Size()
	w.files = append(w.files, File{
		Path:       name,
		Size:       info.Size(),
		Executable: info.Mode()&0o111 != 0,
		Open:       opener(ctx, target, w.boundary),
	})
	return "", nil
}

func opener(ctx context.Context, target, boundary tree.Path) func() (io.ReadCloser, error) {
	return func() (io.ReadCloser, error) {
		content, err := target.Stream(ctx, boundary)
		if err != nil {
			return nil, fmt.Errorf("%q: %w", target, err)
		}
		return content, nil
	}
}

// follow returns where a link leads, or what is wrong with it.
func (w *walker) follow(ctx context.Context, link tree.Path, entered []tree.Path) (target tree.Path, fault string) {
	target, err := link.RealWithin(ctx, w.boundary)
	switch {
	case errors.Is(err, tree.ErrOutside):
		return target, "leads outside the source"
	case tree.IsMissing(err):
		return target, "leads nowhere"
	case err != nil || slices.ContainsFunc(entered, target.Contains):
		return target, "loops"
	}
	if w.boundary.IsZero() {
		return target, ""
	}
	if inside, _ := w.boundary.Rel(target); IsClutter(inside) {
		return target, "leads to a file of git's or a file manager's"
	}
	return target, ""
}
