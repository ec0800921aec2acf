package upload

import (
	"archive/zip"
	"bytes"
	"errors"
	"hash/crc32"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"github.com/skills/skills/internal/folder"
)

// Values from the zip format.
const (
	zipEncrypted = 0x1      // flag
	zipUTF8      = 0x800    // flag
	zipVersion   = 20       // 2.0
	zipEpoch     = 1<<5 | 1 // 1980-01-01, the earliest date
)

// AddZip takes the entries of a zip archive. It unpacks nothing yet.
func (m *Manifest) AddZip(archive []byte) error {
	return m.AddZipFrom(bytes.NewReader(archive), int64(len(archive)))
}

// AddZipFrom is [Manifest.AddZip] for an archive that need not be in memory.
func (m *Manifest) AddZipFrom(archive io.ReaderAt, size int64) error {
	r, err := zip.NewReader(archive, size)
	// The manifest judges paths itself, whatever GODEBUG says about backslashes.
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return refuse("", "the archive is not a zip, or is cut short: %w", err)
	}
	unclaimed := uint64(size)
	for _, f := range r.File {
		name := zipName(f)
		open := func() (io.ReadCloser, error) { return unzip(name, f) }
		if err := m.AddStream(name, f.Mode(), f.UncompressedSize64, open); err != nil {
			return err
		}
		// Entries that share their bytes would make a small zip slow to read.
		if f.CompressedSize64 > unclaimed {
			return refuse(name, "overlaps another entry or the end of the zip")
		}
		unclaimed -= f.CompressedSize64
	}
	return nil
}

// zipName decodes a name that is not UTF-8 as the format prescribes.
func zipName(f *zip.File) string {
	if utf8.ValidString(f.Name) {
		return f.Name
	}
	name, _ := charmap.CodePage437.NewDecoder().String(f.Name) // every byte has a meaning
	return name
}

func unzip(name string, f *zip.File) (io.ReadCloser, error) {
	if f.Flags&zipEncrypted != 0 {
		return nil, refuse(name, "is encrypted; make the zip without a password")
	}
	r, err := f.Open()
	if err != nil {
		return nil, refuse(name, "cannot be unpacked: %w", err)
	}
	return zipEntry{ReadCloser: r, name: name}, nil
}

// A zipEntry is the content of one file. Package zip checks its declared size and CRC when it is read to the end.
type zipEntry struct {
	io.ReadCloser
	name string
}

func (e zipEntry) Read(buffer []byte) (int, error) {
	n, err := e.ReadCloser.Read(buffer)
	if err != nil && !errors.Is(err, io.EOF) {
		err = refuse(e.name, "does not match the size or checksum that the zip declares: %w", err)
	}
	return n, err
}

// Zip packs files, with prefix before each path. The same paths, contents
// and execute bits always give the same bytes. For that reason nothing is
// compressed: a compressor's output may change from one Go release to the next.
func Zip(prefix string, files []File) []byte {
	const entryOverhead, endRecord = 30 + 46, 22 // the fixed parts of the headers
	size := endRecord
	for _, f := range files {
		size += entryOverhead + 2*len(prefix+f.Path) + len(f.Data)
	}
	var buf bytes.Buffer
	buf.Grow(size)
	_ = WriteZip(&buf, prefix, Streams(files)) // it cannot fail: the names are short, and all is in memory
	return buf.Bytes()
}

// WriteZip is [Zip] for files that need not be in memory. It reads each twice, since its checksum comes first.
func WriteZip(out io.Writer, prefix string, files []folder.File) error {
	w := zip.NewWriter(out)
	for _, f := range files {
		checksum := crc32.NewIEEE()
		if err := f.Stream(checksum); err != nil {
			return err
		}
		header := &zip.FileHeader{
			Name:               prefix + f.Path,
			Method:             zip.Store,
			Flags:              zipUTF8,
			CreatorVersion:     zipVersion,
			ReaderVersion:      zipVersion,
			ModifiedDate:       zipEpoch, //nolint:staticcheck // CreateRaw ignores Modified, its successor
			CRC32:              checksum.Sum32(),
			CompressedSize64:   uint64(f.Size),
			UncompressedSize64: uint64(f.Size),
		}
		header.SetMode(f.Mode())
		content, err := w.CreateRaw(header)
		if err != nil {
			return err
		}
		if err := f.Stream(content); err != nil {
			return err
		}
	}
	return w.Close()
}

// Unpack returns the files of an archive from [Zip], without
// copying them. It does not validate again, so a version that was once accepted
// still mounts when the rules for uploads change.
func Unpack(archive []byte) ([]File, error) {
	r, err := zip.NewReader(bytes.NewReader(archive), int64(len(archive)))
	if err != nil {
		return nil, err
	}
	files := make([]File, len(r.File))
	for i, f := range r.File {
		start, err := f.DataOffset()
		if err != nil {
			return nil, err
		}
		if f.Method != zip.Store || start > int64(len(archive)) || f.CompressedSize64 > uint64(len(archive[start:])) {
			return nil, io.ErrUnexpectedEOF
		}
		files[i] = File{Path: f.Name, Data: archive[start:][:f.CompressedSize64], Executable: f.Mode()&0o111 != 0}
	}
	return files, nil
}
