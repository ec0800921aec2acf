package tree

import (
	"context"
	"io"
)

// Stream opens a regular file that [Path.RealWithin] returned, to be read piece by piece.
func (p Path) Stream(ctx context.Context, boundary Path) (io.ReadCloser, error) {
	file, err := p.openWithin(ctx, boundary)
	if err != nil {
		return nil, err
	}
	return &stream{file}, nil
}

type stream struct{ file File }

func (s *stream) Read(buffer []byte) (int, error) { return s.file.read(buffer) }

func (s *stream) Close() error {
	s.file.Close()
	return nil
}
