// Package gitindex finds the names of the files that a repository tracks, or that its commits hold.
// It reads the index itself, which works in any file system, and asks git about commits.
package gitindex

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/hex"
	"errors"

	"github.com/skills/skills/internal/tree"
)

// maxSize is that of an index with some five million files.
const maxSize = 512 << 20

const (
	sha1Size   = 20
	sha256Size = 32
)

var errFormat = errors.New("it is not an index in version 2, 3 or 4 of git's format")

// Names returns the paths in the index of a git directory, from the top of its working tree. A new
// repository has no index, and so no names. A split index may still list a file that was removed.
func Names(ctx context.Context, gitDir tree.Path) ([]string, error) {
	own, err := read(ctx, gitDir.Child("index"))
	if tree.IsMissing(err) {
		return nil, nil
	}
	if err != nil || own.shared == "" {
		return own.names, err
	}
	shared, err := read(ctx, gitDir.Child("sharedindex."+own.shared))
	return append(own.names, shared.names...), err
}

type index struct {
	names  []string
	shared string // the hash of the file that holds the rest of a split index
}

func read(ctx context.Context, file tree.Path) (index, error) {
	data, err := file.ReadFile(ctx, tree.Path{}, maxSize)
	if err != nil {
		return index{}, err
	}
	// The file does not say which hash it uses, but it adds up with only one of them.
	found, err := parse(data, sha1Size)
	if err != nil {
		return parse(data, sha256Size)
	}
	return found, nil
}

// parse follows gitformat-index(5).
func parse(data []byte, hashSize int) (index, error) {
	const headerSize = 12
	if len(data) < headerSize+hashSize || string(data[:4]) != "DIRC" {
		return index{}, errFormat
	}
	r := reader{rest: data[headerSize : len(data)-hashSize], version: binary.BigEndian.Uint32(data[4:]), hashSize: hashSize}
	if r.version < 2 || r.version > 4 {
		return index{}, errFormat
	}
	var found index
	size := 0
	for range binary.BigEndian.Uint32(data[8:]) {
		ok := r.entry()
		size += len(r.name) // in version 4, a few bytes can repeat a long name
		if !ok || size > maxSize {
			return index{}, errFormat
		}
		if r.name != "" { // a split index leaves out the names that the shared one has
			found.names = append(found.names, r.name)
		}
	}
	for len(r.rest) > 0 {
		signature, content, ok := r.extension()
		if !ok {
			return index{}, errFormat
		}
		if signature == "link" && len(content) >= hashSize && len(bytes.Trim(content[:hashSize], "\x00")) > 0 {
			found.shared = hex.EncodeToString(content[:hashSize])
		}
	}
	return found, nil
}

type reader struct {
	rest     []byte
	version  uint32
	hashSize int
	name     string // of the last entry
}

// entry reads one into r.name, and reports whether it is well formed.
func (r *reader) entry() bool {
	const (
		statSize     = 40
		extendedFlag = 0x4000
		lengthMask   = 0xFFF
	)
	at := statSize + r.hashSize + 2
	if len(r.rest) < at+2 {
		return false
	}
	flags := binary.BigEndian.Uint16(r.rest[at-2:])
	if flags&extendedFlag != 0 {
		at += 2
	}
	prefix := ""
	if r.version == 4 { // a name says how much to drop from the end of the one before it
		dropped, size := offset(r.rest[at:])
		if size == 0 || dropped > len(r.name) {
			return false
		}
		prefix = r.name[:len(r.name)-dropped]
		at += size
	}
	suffix, _, ended := bytes.Cut(r.rest[at:], []byte{0})
	r.name = prefix + string(suffix)
	at += len(suffix) + 1
	if r.version < 4 { // entries are padded to a multiple of eight bytes
		at = (at + 7) &^ 7
	}
	if !ended || at > len(r.rest) {
		return false
	}
	r.rest = r.rest[at:]
	return int(flags&lengthMask) == min(len(r.name), lengthMask)
}

// offset reads a number in the encoding of git's pack files. size is 0 if data holds none.
func offset(data []byte) (value, size int) {
	for i, b := range data[:min(len(data), 4)] {
		value = value<<7 | int(b&0x7F)
		if b&0x80 == 0 {
			return value, i + 1
		}
		value++
	}
	return 0, 0
}

func (r *reader) extension() (signature string, content []byte, ok bool) {
	const headerSize = 8
	if len(r.rest) < headerSize {
		return "", nil, false
	}
	end := headerSize + int64(binary.BigEndian.Uint32(r.rest[4:]))
	if end > int64(len(r.rest)) {
		return "", nil, false
	}
	signature, content = string(r.rest[:4]), r.rest[headerSize:end]
	r.rest = r.rest[end:]
	return signature, content, true
}
