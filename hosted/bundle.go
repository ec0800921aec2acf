package hosted

import (
	"cmp"
	"slices"

	"github.com/skills/skills/internal/text"
	"github.com/skills/skills/internal/upload"
)

// The limits of one bundle.
const (
	MaxBundleFiles = upload.MaxFiles // 10,000: the most files, and the most folders
	MaxBundleBytes = upload.MaxBytes // 30,000,000: the files together must be smaller than this
)

// A File is one file of a skill.
type File struct {
	Path       string // relative; backslashes count as slashes
	Data       []byte
	Executable bool
}

// A Bundle is the complete, validated content of one skill. It never changes
// and is safe for concurrent use. Make one with [NewBundle], [ReadZip] or
// [ReadDir].
type Bundle struct {
	name        string
	description string
	files       []upload.File // relative to the skill's folder, sorted by path
}

// NewBundle makes a bundle from loose files, which it copies. SKILL.md must lie
// at the root, or in a folder that encloses all the files. The error is a
// [*BundleError].
func NewBundle(files []File) (*Bundle, error) {
	return newBundle("", func(m *upload.Manifest) error {
		for _, f := range files {
			read := func() ([]byte, error) { return slices.Clone(f.Data), nil }
			if err := m.Add(f.Path, upload.File(f).Mode(), uint64(len(f.Data)), read); err != nil {
				return err
			}
		}
		return nil
	})
}

// ReadZip makes a bundle from a zip archive, under the rules of [NewBundle].
// It checks every name and size before it unpacks anything, and writes nothing
// to disk. The error is a [*BundleError].
func ReadZip(archive []byte) (*Bundle, error) {
	return newBundle("", func(m *upload.Manifest) error { return m.AddZip(archive) })
}

// newBundle reads the entries that list adds. folder names the skill if neither
// its frontmatter nor an enclosing folder does.
func newBundle(folder string, list func(*upload.Manifest) error) (*Bundle, error) {
	var manifest upload.Manifest
	if err := list(&manifest); err != nil {
		return nil, asBundleError(err)
	}
	skill, err := manifest.Skill()
	if err != nil {
		return nil, asBundleError(err)
	}
	main := slices.IndexFunc(skill.Files, func(f upload.File) bool { return f.Path == upload.SkillFile })
	name, description, err := describe(skill.Main, cmp.Or(skill.Folder, folder), skill.Files[main].Data)
	if err != nil {
		return nil, err
	}
	return &Bundle{name: name, description: description, files: skill.Files}, nil
}

// Name returns the name in the frontmatter, or else that of the enclosing folder.
func (b *Bundle) Name() string { return b.name }

// Description returns the description in the frontmatter.
func (b *Bundle) Description() string { return b.description }

// Files returns a copy of the files in order of path, relative to the skill's
// folder.
func (b *Bundle) Files() []File {
	files := make([]File, len(b.files))
	for i, f := range b.files {
		files[i] = File{Path: f.Path, Data: slices.Clone(f.Data), Executable: f.Executable}
	}
	return files
}

// Zip packs the files in a folder of the skill's name. The same paths, contents
// and execute bits always give the same bytes, so nothing is compressed.
func (b *Bundle) Zip() []byte { return upload.Zip(b.name+"/", b.files) }

// Digest returns the SHA-256 of [Bundle.Zip] in hexadecimal.
func (b *Bundle) Digest() string { return text.Digest(b.Zip()) }

// check refuses a Bundle that no constructor made.
func (b *Bundle) check() error {
	if b == nil || len(b.files) == 0 {
		return errorf(ErrInvalid, "the bundle is empty: make it with NewBundle, ReadZip or ReadDir")
	}
	return nil
}
