package install

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/skills/skills/internal/folder"
)

// A State says how a folder stands to its pin.
type State string

// The states of a folder.
const (
	StatePinned   State = "pinned"   // it is what the lock pins
	StateMissing  State = "missing"  // it is not there
	StateEdited   State = "edited"   // it holds changes that replacing it would lose
	StateOutdated State = "outdated" // it can be replaced: its pin has moved, or it has lost an execute bit
	StateUnpinned State = "unpinned" // it was installed and is unedited, and its pin has left the lock

	stateForeign State = "foreign" // it has no pin, and is not as it was ever installed
)

func (s State) meaning() string {
	switch s {
	case StateMissing:
		return "it is missing"
	case StateEdited:
		return "it has been edited since it was installed"
	case StateOutdated:
		return "it is not as pinned, and holds no edits"
	case StateUnpinned:
		return "it is no longer in the lock"
	default:
		return "it is there already, and was not installed from a lock"
	}
}

// A step takes one folder from the pin before to the parcel's pin. Either may be nil.
type step struct {
	parcel
	before *pin
	onEdit editPolicy

	// What examine found.
	state     State
	installed *content // nil if the folder is missing
}

// An editPolicy says what a step that is not forced does about a folder that was edited.
type editPolicy int

const (
	refuseEdits editPolicy = iota
	keepEdits
	replaceEdits // for a step that is only shown
)

// examine reads the step's folder. receipt is the pin that this machine last wrote it from, or nil.
// Unless exact is set, line endings that git may have converted make no difference.
func (s *step) examine(ctx context.Context, skillsDir string, receipt *pin, exact bool) error {
	var err error
	if s.installed, err = readInstalled(ctx, filepath.Join(skillsDir, s.name)); err != nil {
		return err
	}
	switch {
	case s.installed == nil:
		s.state = StateMissing
	case s.before == nil && receipt.covers(s.installed):
		s.state = StateUnpinned
	case s.before == nil:
		s.state = stateForeign
	case !s.before.covers(s.installed) && !receipt.covers(s.installed):
		s.state = StateEdited
	case !s.before.covers(s.installed) || s.before.lacksExecuteBit(s.installed):
		s.state = StateOutdated
	case !s.before.hasLineEndingsOf(s.installed) && (exact || s.wasMendedSince(receipt)):
		s.state = StateOutdated
	default:
		s.state = StatePinned
	}
	return nil
}

// wasMendedSince reports that the folder is exactly as it was installed, from a pin with other line endings than today's.
func (s *step) wasMendedSince(receipt *pin) bool {
	return receipt.covers(s.installed) && s.before.Files != nil && receipt.hasLineEndingsOf(s.installed)
}

// isNeeded reports whether the step would change the lock or the folder.
func (s *step) isNeeded() bool {
	if s.pin == nil && s.before == nil {
		return s.state == StateUnpinned
	}
	return !s.pin.equal(s.before) || s.state != StatePinned
}

// A content is what an installed folder holds.
type content struct {
	files      []folder.File // those that count, with their sums
	withCaches []folder.File
	strangers  []string // what an installer cannot have written: links, devices and repositories
}

// readInstalled returns nil if there is nothing at dir.
func readInstalled(ctx context.Context, dir string) (*content, error) {
	switch info, err := os.Lstat(dir); {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	case !info.IsDir():
		return &content{strangers: []string{"."}}, nil
	}
	c := new(content)
	files := os.DirFS(dir)
	err := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		return c.add(files, name, entry)
	})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", dir, err)
	}
	folder.Sort(c.withCaches)
	if err := folder.Sum(ctx, c.withCaches); err != nil {
		return nil, fmt.Errorf("%s: %w", dir, err)
	}
	c.files = folder.WithoutCaches(c.withCaches)
	return c, nil
}

func (c *content) add(files fs.FS, name string, entry fs.DirEntry) error {
	isRepository := strings.EqualFold(path.Base(name), ".git")
	switch {
	case isRepository && entry.IsDir():
		c.strangers = append(c.strangers, name)
		return fs.SkipDir
	case isRepository:
		c.strangers = append(c.strangers, name)
	case entry.IsDir() || folder.IsClutter(name):
	case !entry.Type().IsRegular():
		c.strangers = append(c.strangers, name)
	default:
		info, err := entry.Info()
		if err != nil {
			return err
		}
		c.withCaches = append(c.withCaches, folder.File{
			Path:       norm.NFC.String(name),
			Size:       info.Size(),
			Executable: info.Mode()&0o111 != 0,
			Open:       func() (io.ReadCloser, error) { return files.Open(name) },
		})
	}
	return nil
}

// holds reports whether the folder has a digest, and no work of a person's besides. A pin of version 1 counts the
// caches that its source had.
func (c *content) holds(digest string) bool {
	if c == nil || len(c.strangers) > 0 {
		return false
	}
	if folder.Digest(c.files) == digest {
		return true
	}
	return len(c.withCaches) > len(c.files) && folder.Digest(c.withCaches) == digest
}

func (c *content) fingerprints() fingerprints {
	prints := fingerprintsOf(c.files)
	for _, name := range c.strangers {
		prints[name] = fingerprint{}
	}
	return prints
}

func (p *pin) covers(c *content) bool { return p != nil && c.holds(p.Digest) }

// lacksExecuteBit takes a bit too many for no difference, since some file systems set it on every file.
func (p *pin) lacksExecuteBit(c *content) bool {
	return runtime.GOOS != "windows" && slices.ContainsFunc(p.Executable, func(name string) bool {
		f, found := fileAt(c.files, name)
		return found && !f.Executable
	})
}

// hasLineEndingsOf is for a folder that the pin covers. A pin of version 1 does not record CRLF, and is taken to have none.
func (p *pin) hasLineEndingsOf(c *content) bool {
	return !slices.ContainsFunc(c.files, func(f folder.File) bool {
		found := fingerprintOf(f)
		return found.exact != cmp.Or(p.CRLF[f.Path], found.text)
	})
}
