package install

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"

	"github.com/skills/skills/internal/upload"
)

func addBytes(m *upload.Manifest, name string, mode fs.FileMode, data []byte) error {
	return m.Add(name, mode, uint64(len(data)), func() ([]byte, error) { return data, nil })
}

// addArchive takes the entries of a zip or a tar.gz. The first bytes tell which more surely than a server does.
func addArchive(m *upload.Manifest, data []byte) error {
	if bytes.HasPrefix(data, []byte("PK")) {
		return m.AddZip(data)
	}
	unzipped, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return errorf(ErrInvalid, "the archive is neither a zip nor a tar.gz")
	}
	// The manifest does not count what it leaves out, such as folders and .DS_Store, so this does.
	const headerSize = 512
	room := int64(maxDownload)
	for archive := tar.NewReader(io.LimitReader(unzipped, maxDownload)); ; {
		header, err := archive.Next()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil && !errors.Is(err, tar.ErrInsecurePath): // the manifest judges paths
			return errorf(ErrInvalid, "the archive cannot be unpacked: %w", err)
		case header.Typeflag == tar.TypeXGlobalHeader: // where git archive names its commit
			continue
		case header.Size > room-headerSize:
			return errorf(ErrLimit, "the archive is over the limit of 30 MB unpacked")
		}
		room -= header.Size + headerSize
		mode := header.FileInfo().Mode()
		if header.Typeflag == tar.TypeLink {
			mode |= fs.ModeSymlink
		}
		content, err := io.ReadAll(archive)
		if err != nil {
			return errorf(ErrInvalid, "%q cannot be unpacked: %w", header.Name, err)
		}
		if err := addBytes(m, header.Name, mode, content); err != nil {
			return err
		}
	}
}
