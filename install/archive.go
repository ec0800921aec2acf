package install

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"os"

	"github.com/skills/skills/internal/upload"
)

// A spool is a temporary file that holds archives and files, one after the other, in place of memory.
type spool struct {
	file *os.File
	size int64
}

func newSpool() (*spool, error) {
	file, err := os.CreateTemp("", "skills-spool-")
	return &spool{file: file}, err
}

func (s *spool) Write(data []byte) (int, error) {
	n, err := s.file.Write(data)
	s.size += int64(n)
	return n, err
}

// write stores what fill writes, and returns the means to read it again.
func (s *spool) write(fill func(io.Writer) error) (*io.SectionReader, error) {
	start := s.size
	err := fill(s)
	return io.NewSectionReader(s.file, start, s.size-start), err
}

// add is write for all that r holds.
func (s *spool) add(r io.Reader) (*io.SectionReader, error) {
	return s.write(func(w io.Writer) error {
		_, err := io.Copy(w, r)
		return err
	})
}

func (s *spool) close() {
	_ = s.file.Close()
	_ = os.Remove(s.file.Name()) // a temporary file that stays behind harms nothing
}

func addSpooled(m *upload.Manifest, name string, mode fs.FileMode, content *io.SectionReader) error {
	return m.AddStream(name, mode, uint64(content.Size()), func() (io.ReadCloser, error) {
		return io.NopCloser(io.NewSectionReader(content, 0, content.Size())), nil
	})
}

// addArchive takes the entries of a zip or a tar.gz. The first bytes tell which more surely than a server does.
func (s *spool) addArchive(m *upload.Manifest, download *io.SectionReader) error {
	var start [2]byte
	if _, err := download.ReadAt(start[:], 0); err == nil && bytes.Equal(start[:], []byte("PK")) {
		return m.AddZipFrom(download, download.Size())
	}
	unzipped, err := gzip.NewReader(download)
	if err != nil {
		return errorf(ErrInvalid, "the archive is neither a zip nor a tar.gz")
	}
	// The manifest does not count what it leaves out, such as folders and .DS_Store, so this does.
	const headerSize = 512
	room := int64(maxDownload)
	archive := tar.NewReader(io.LimitReader(unzipped, maxDownload))
	for {
		header, err := archive.Next()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil && !errors.Is(err, tar.ErrInsecurePath): // the manifest judges paths
			return errorf(ErrInvalid, "the archive cannot be unpacked: %w", err)
		case header.Typeflag == tar.TypeXGlobalHeader: // where git archive names its commit
			continue
		case header.Size > room-headerSize:
			return errorf(ErrLimit, "the archive is over the limit of 500 MB unpacked")
		}
		room -= header.Size + headerSize
		mode := header.FileInfo().Mode()
		if header.Typeflag == tar.TypeLink {
			mode |= fs.ModeSymlink
		}
		content, err := s.add(archive)
		if err != nil {
			return errorf(ErrInvalid, "%q cannot be unpacked: %w", header.Name, err)
		}
		if err := addSpooled(m, header.Name, mode, content); err != nil {
			return err
		}
	}
}
