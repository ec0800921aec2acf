package hosted

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"
)

// The limits of one bundle.
const (
	MaxBundleFiles = 10_000     // the most files, and the most folders
	MaxBundleBytes = 30_000_000 // the files together must be smaller than this
)

const skillFile = "SKILL.md"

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
	files       []File // relative to the skill's folder, sorted by path
}

// NewBundle makes a bundle from loose files, which it copies. SKILL.md must lie
// at the root, or in a folder that encloses all the files. The error is a
// [*BundleError].
func NewBundle(files []File) (*Bundle, error) {
	var list manifest
	for _, f := range files {
		read := func() ([]byte, error) { return slices.Clone(f.Data), nil }
		if err := list.add(f.Path, fileMode(f.Executable), uint64(len(f.Data)), read); err != nil {
			return nil, err
		}
	}
	return list.bundle("")
}

// Name returns the name in the frontmatter, or else that of the enclosing folder.
func (b *Bundle) Name() string { return b.name }

// Description returns the description in the frontmatter.
func (b *Bundle) Description() string { return b.description }

// Files returns a copy of the files in order of path, relative to the skill's
// folder.
func (b *Bundle) Files() []File {
	files := slices.Clone(b.files)
	for i := range files {
		files[i].Data = slices.Clone(files[i].Data)
	}
	return files
}

// Digest returns the SHA-256 of [Bundle.Zip] in hexadecimal.
func (b *Bundle) Digest() string { return digest(b.Zip()) }

func digest(archive []byte) string {
	sum := sha256.Sum256(archive)
	return hex.EncodeToString(sum[:])
}

// check refuses a Bundle that no constructor made.
func (b *Bundle) check() error {
	if b == nil || len(b.files) == 0 {
		return errorf(ErrInvalid, "the bundle is empty: make it with NewBundle, ReadZip or ReadDir")
	}
	return nil
}

func byPath(a, b File) int { return strings.Compare(a.Path, b.Path) }
