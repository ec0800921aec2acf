package upload

import (
	"io/fs"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/skills/skills/internal/errkind"
)

const (
	maxPathBytes    = 1024
	maxSegmentBytes = 255 // what file systems allow in one name
)

// A Manifest collects the entries of a zip, a folder or a list, so that all
// three obey the same rules. It reads no content until every name and size has
// passed, which keeps a refusal quick.
type Manifest struct {
	entries []entry
	bytes   uint64
	files   map[string]string // lower-cased path to the name as given
	folders map[string]bool   // lower-cased
}

type entry struct {
	given      string // for messages
	path       string
	executable bool
	read       func() ([]byte, error)
}

// Add takes one entry, by the path that the upload gives it. Folders, and what a file manager or
// git made, are left out. read must return size bytes.
func (m *Manifest) Add(given string, mode fs.FileMode, size uint64, read func() ([]byte, error)) error {
	name, err := cleanPath(given)
	if err != nil {
		return err
	}
	isFolder := mode.IsDir() || size == 0 && strings.TrimRight(given, `/\`) != given
	switch {
	case mode&fs.ModeSymlink != 0:
		return refuse(given, "is a link; put a copy of the file in its place")
	case isFolder, isClutter(name):
		return nil
	case !mode.IsRegular():
		return refuse(given, "is not a regular file")
	case !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl):
		return refuse(given, "the path holds a control character or is not UTF-8")
	case name == ".":
		return refuse(given, "a file has no name")
	case len(m.entries) == MaxFiles:
		return &Error{Err: errkind.Errorf(errkind.ErrLimit, "the skill has more than the limit of 10,000 files")}
	case size >= MaxBytes-m.bytes:
		return &Error{File: given, Err: errkind.Errorf(errkind.ErrLimit, "brings the skill to the limit of 30 MB unpacked")}
	}
	if err := m.claim(given, name); err != nil {
		return err
	}
	m.bytes += size
	m.entries = append(m.entries, entry{given, name, mode&0o111 != 0, read})
	return nil
}

// claim reserves a path. It ignores case, as macOS and Windows do, so that an
// upload unpacks to the same files everywhere.
func (m *Manifest) claim(given, name string) error {
	if m.files == nil {
		m.files, m.folders = map[string]string{}, map[string]bool{}
	}
	key := strings.ToLower(name)
	if other, ok := m.files[key]; ok {
		return refuse(given, "is a duplicate of %q", other)
	}
	if m.folders[key] {
		return refuse(given, "is both a file and a folder")
	}
	m.files[key] = given
	for dir := path.Dir(key); dir != "." && !m.folders[dir]; dir = path.Dir(dir) {
		if other, ok := m.files[dir]; ok {
			return refuse(other, "is both a file and a folder")
		}
		if len(m.folders) == MaxFiles {
			return &Error{Err: errkind.Errorf(errkind.ErrLimit, "the skill has more than the limit of 10,000 folders")}
		}
		m.folders[dir] = true
	}
	return nil
}

// Files reads the entries as they lie, in order of path.
func (m *Manifest) Files() ([]File, error) { return m.read("") }

// A Skill is the content of an upload that holds one skill.
type Skill struct {
	Folder string // the folder that enclosed it, if any
	Main   string // its SKILL.md as the upload names it, for messages
	Files  []File // relative to the skill's folder, in order of path
}

// Skill reads the entries as one skill, whose SKILL.md lies at the root or in a folder that
// encloses everything. That file gets the name [SkillFile], whatever its case was.
func (m *Manifest) Skill() (Skill, error) {
	main, err := m.skillEntry()
	if err != nil {
		return Skill{}, err
	}
	prefix, _ := path.Split(main.path)
	main.path = prefix + SkillFile
	files, err := m.read(prefix)
	return Skill{Folder: strings.TrimSuffix(prefix, "/"), Main: main.given, Files: files}, err
}

func (m *Manifest) read(prefix string) ([]File, error) {
	for _, e := range m.entries {
		if !strings.HasPrefix(e.path, prefix) {
			return nil, refuse(e.given, "lies outside the skill's folder %q; an upload holds one skill", path.Clean(prefix))
		}
		if len(e.path)-len(prefix) > maxPathBytes {
			return nil, pathTooLong(e.given)
		}
	}
	files := make([]File, len(m.entries))
	for i, e := range m.entries {
		data, err := e.read()
		if err != nil {
			return nil, err
		}
		files[i] = File{Path: e.path[len(prefix):], Data: data, Executable: e.executable}
	}
	slices.SortFunc(files, func(a, b File) int { return strings.Compare(a.Path, b.Path) })
	return files, nil
}

// skillEntry finds the SKILL.md that is nearest to the root.
func (m *Manifest) skillEntry() (*entry, error) {
	var found *entry
	depth := -1
	for i, e := range m.entries {
		d := strings.Count(e.path, "/")
		if strings.ToLower(path.Base(e.path)) == "skill.md" && (depth < 0 || d < depth) {
			found, depth = &m.entries[i], d
		}
	}
	switch {
	case depth < 0:
		return nil, refuse("", "there is no SKILL.md at the root or in one enclosing folder")
	case depth > 1:
		return nil, refuse(found.given, "lies too deep; SKILL.md must be at the root or in one enclosing folder")
	}
	return found, nil
}

// cleanPath returns the slash-separated form of a path in an upload. It is in
// NFC because Finder decomposes names, while the text that cites them does not.
func cleanPath(given string) (string, error) {
	// The exact check waits until the enclosing folder is known.
	if len(given) > 4*maxPathBytes {
		return "", pathTooLong(given)
	}
	name := norm.NFC.String(strings.ReplaceAll(given, `\`, "/"))
	if path.IsAbs(name) || hasDrive(path.Clean(name)) {
		return "", refuse(given, "the path is absolute, so it leaves the skill's folder")
	}
	for segment := range strings.SplitSeq(name, "/") {
		if segment == ".." {
			return "", refuse(given, `the path leaves the skill's folder through ".."`)
		}
		if len(segment) > maxSegmentBytes {
			return "", refuse(given, "a name in the path is longer than the limit of 255 bytes")
		}
	}
	return path.Clean(name), nil
}

func pathTooLong(given string) error {
	return refuse(given, "the path is longer than the limit of 1,024 bytes")
}

func hasDrive(name string) bool {
	return len(name) > 1 && name[1] == ':' && unicode.IsLetter(rune(name[0]))
}

// isClutter reports whether a file manager or git, not the author, made a path.
func isClutter(name string) bool {
	for segment := range strings.SplitSeq(strings.ToLower(name), "/") {
		switch segment {
		case "__macosx", ".ds_store", "thumbs.db", "desktop.ini", ".git", "icon\r":
			return true
		}
		if strings.HasPrefix(segment, "._") {
			return true
		}
	}
	return false
}
