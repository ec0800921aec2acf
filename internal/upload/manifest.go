package upload

import (
	"bytes"
	"io"
	"io/fs"
	"path"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/skills/skills"
	"github.com/skills/skills/internal/errkind"
	"github.com/skills/skills/internal/folder"
)

const (
	maxPathBytes    = 1024
	maxSegmentBytes = 255 // what file systems allow in one name
)

// A Manifest collects the entries of a zip, a folder or a list, so that all
// three obey the same rules. It reads no content until every name and size has
// passed, which keeps a refusal quick.
type Manifest struct {
	// Large gives the limits of an installed folder in place of an upload's.
	Large bool

	entries []entry
	bytes   uint64
	files   map[string]string // lower-cased path to the name as given
	folders map[string]bool   // lower-cased
}

type entry struct {
	folder.File
	given string // for messages
}

func (m *Manifest) maxFiles() int {
	if m.Large {
		return folder.MaxFiles
	}
	return MaxFiles
}

func (m *Manifest) maxBytes() uint64 {
	if m.Large {
		return folder.MaxBytes
	}
	return MaxBytes
}

func (m *Manifest) tooMany(things string) error {
	return &Error{Err: errkind.Errorf(skills.ErrLimit, "the skill has more than the limit of %d,000 %s", m.maxFiles()/1000, things)}
}

// Add is [Manifest.AddStream] for content that is in memory.
func (m *Manifest) Add(given string, mode fs.FileMode, size uint64, read func() ([]byte, error)) error {
	return m.AddStream(given, mode, size, func() (io.ReadCloser, error) {
		data, err := read()
		return io.NopCloser(bytes.NewReader(data)), err
	})
}

// AddStream takes one entry, by the path that the upload gives it. Folders, and what a file manager or
// git made, are left out. What open returns must hold size bytes. A refusal leaves the manifest as it was.
func (m *Manifest) AddStream(given string, mode fs.FileMode, size uint64, open func() (io.ReadCloser, error)) error {
	name, err := cleanPath(given)
	if err != nil {
		return err
	}
	endsInSlash := strings.TrimRight(given, `/\`) != given
	isFolder := mode.IsDir() || size == 0 && endsInSlash
	switch {
	case mode&fs.ModeSymlink != 0:
		return refuse(given, "is a link; put a copy of the file in its place")
	case isFolder, folder.IsClutter(name):
		return nil
	case !mode.IsRegular():
		return refuse(given, "is not a regular file")
	case !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl):
		return refuse(given, "the path holds a control character or is not UTF-8")
	case name == ".":
		return refuse(given, "a file has no name")
	case len(m.entries) == m.maxFiles():
		return m.tooMany("files")
	case size >= m.maxBytes()-m.bytes:
		tooLarge := errkind.Errorf(skills.ErrLimit, "brings the skill to the limit of %d MB unpacked", m.maxBytes()/1_000_000)
		return &Error{File: given, Err: tooLarge}
	}
	if err := m.claim(given, name); err != nil {
		return err
	}
	m.bytes += size
	file := folder.File{Path: name, Size: int64(size), Executable: mode&0o111 != 0, Open: open}
	m.entries = append(m.entries, entry{File: file, given: given})
	return nil
}

// claim reserves a path. It ignores case, as macOS and Windows do, so that an
// upload unpacks to the same files everywhere.
func (m *Manifest) claim(given, name string) error {
	if m.files == nil {
		m.files = map[string]string{}
		m.folders = map[string]bool{}
	}
	key := strings.ToLower(name)
	if other, ok := m.files[key]; ok {
		return refuse(given, "is a duplicate of %q", other)
	}
	if m.folders[key] {
		return refuse(given, "is both a file and a folder")
	}
	var newFolders []string
	for dir := path.Dir(key); dir != "." && !m.folders[dir]; dir = path.Dir(dir) {
		if other, ok := m.files[dir]; ok {
			return refuse(other, "is both a file and a folder")
		}
		newFolders = append(newFolders, dir)
	}
	if len(m.folders)+len(newFolders) > m.maxFiles() {
		return m.tooMany("folders")
	}
	m.files[key] = given
	for _, dir := range newFolders {
		m.folders[dir] = true
	}
	return nil
}

// List returns the entries as they lie, unread and in order of path.
func (m *Manifest) List() ([]folder.File, error) { return m.below("") }

// A Skill is the content of an upload that holds one skill.
type Skill struct {
	Folder string // the folder that enclosed it, if any
	Main   string // its SKILL.md as the upload names it, for messages
	Files  []File // relative to the skill's folder, in order of path
}

// ListSkill is [Manifest.List] for one skill, whose SKILL.md lies at the root or in a folder that
// encloses everything. That file gets the name [SkillFile], whatever its case was.
func (m *Manifest) ListSkill() ([]folder.File, error) {
	main, err := m.skillEntry()
	if err != nil {
		return nil, err
	}
	prefix, _ := path.Split(main.Path)
	main.Path = prefix + SkillFile
	return m.below(prefix)
}

// Skill reads what [Manifest.ListSkill] lists into memory.
func (m *Manifest) Skill() (Skill, error) {
	listed, err := m.ListSkill()
	if err != nil {
		return Skill{}, err
	}
	main, _ := m.skillEntry() // ListSkill has found it
	prefix, _ := path.Split(main.Path)
	files, err := readAll(listed)
	return Skill{Folder: strings.TrimSuffix(prefix, "/"), Main: main.given, Files: files}, err
}

// below returns the entries with a prefix, which all must have, taken off their paths.
func (m *Manifest) below(prefix string) ([]folder.File, error) {
	files := make([]folder.File, len(m.entries))
	for i, e := range m.entries {
		name, inside := strings.CutPrefix(e.Path, prefix)
		if !inside {
			return nil, refuse(e.given, "lies outside the skill's folder %q; an upload holds one skill", path.Clean(prefix))
		}
		if len(name) > maxPathBytes {
			return nil, pathTooLong(e.given)
		}
		files[i] = e.File
		files[i].Path = name
	}
	folder.Sort(files)
	return files, nil
}

func readAll(listed []folder.File) ([]File, error) {
	files := make([]File, len(listed))
	for i, f := range listed {
		// Asking for one byte more finds a file that has grown, and makes a zip check its entry's CRC.
		data, err := f.Head(f.Size + 1)
		if err != nil {
			return nil, err
		}
		if int64(len(data)) != f.Size {
			return nil, refuse(f.Path, "changed while it was read")
		}
		files[i] = File{Path: f.Path, Data: data, Executable: f.Executable}
	}
	return files, nil
}

// skillEntry finds the SKILL.md that is nearest to the root.
func (m *Manifest) skillEntry() (*entry, error) {
	var found *entry
	depth := -1
	for i, e := range m.entries {
		d := strings.Count(e.Path, "/")
		if strings.ToLower(path.Base(e.Path)) == "skill.md" && (depth < 0 || d < depth) {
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
