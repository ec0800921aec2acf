package install

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/skills/skills/internal/upload"
)

// A State says how a folder stands to its pin.
type State string

// The states of a folder that differs from the lock.
const (
	StateMissing  State = "missing"  // it is not there
	StateEdited   State = "edited"   // it holds changes that replacing it would lose
	StateOutdated State = "outdated" // it can be replaced: its pin has moved, or it has gained only caches or lost an execute bit
	StateUnpinned State = "unpinned" // it was installed and is unedited, and its pin has left the lock

	statePinned  State = "pinned"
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
	before    *pin
	keepEdits bool // an edited folder is left alone rather than refused

	// What examine found.
	state     State
	installed []upload.File // nil if the folder is missing or breaks the rules for an upload
}

// examine reads the step's folder. receipt is the pin that this machine last wrote it from, or nil.
func (s *step) examine(skillsDir string, receipt *pin) error {
	var err error
	switch s.installed, err = readInstalled(filepath.Join(skillsDir, s.name)); {
	case errors.Is(err, fs.ErrNotExist):
		s.state = StateMissing
	case err != nil:
		return err
	case s.before == nil && receipt.covers(s.installed):
		s.state = StateUnpinned
	case s.before == nil:
		s.state = stateForeign
	case s.before.matches(s.installed):
		s.state = statePinned
	case s.before.covers(s.installed) || receipt.covers(s.installed):
		s.state = StateOutdated
	default:
		s.state = StateEdited
	}
	return nil
}

// isNeeded reports whether the step would change the lock or the folder.
func (s *step) isNeeded() bool {
	if s.pin == nil && s.before == nil {
		return s.state == StateUnpinned
	}
	return !s.pin.equal(s.before) || s.state != statePinned
}

// readInstalled returns no files for what an installer cannot have written: a link, a repository, or
// a folder that breaks the rules for an upload.
func readInstalled(dir string) ([]upload.File, error) {
	if info, err := os.Lstat(dir); err != nil || !info.IsDir() || holdsRepository(dir) {
		return nil, err
	}
	m, err := collect(os.DirFS(dir), ".")
	var files []upload.File
	if err == nil {
		files, err = m.Files()
	}
	if refusal := new(upload.Error); errors.As(err, &refusal) {
		return nil, nil
	}
	return files, err
}

// holdsRepository looks at any depth, since the rules for an upload pass over .git.
func holdsRepository(dir string) (found bool) {
	_ = filepath.WalkDir(dir, func(name string, _ fs.DirEntry, _ error) error { // reading the files reports a failure
		if found = filepath.Base(name) == ".git"; found {
			return fs.SkipAll
		}
		return nil
	})
	return found
}

// matches reports whether files are exactly what is pinned. An execute bit too many is no
// difference, since some file systems set it on every file.
func (p *pin) matches(files []upload.File) bool {
	lostBit := func(f upload.File) bool { return !f.Executable && slices.Contains(p.Executable, f.Path) }
	return digestOf(files) == p.Digest && (runtime.GOOS == "windows" || !slices.ContainsFunc(files, lostBit))
}

// covers reports whether files hold no work of a person's. Python leaves caches beside the scripts that it runs.
func (p *pin) covers(files []upload.File) bool {
	if p == nil || files == nil {
		return false
	}
	isCache := func(f upload.File) bool {
		return strings.Contains("/"+f.Path, "/__pycache__/") && strings.HasSuffix(f.Path, ".pyc")
	}
	return digestOf(files) == p.Digest || digestOf(slices.DeleteFunc(slices.Clone(files), isCache)) == p.Digest
}
