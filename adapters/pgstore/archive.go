package pgstore

import (
	"context"
	"io"

	"github.com/jackc/pgx/v5"
)

const (
	chunkBytes  = 256 << 10
	fromVersion = ` FROM hosted_versions WHERE workspace = $1 AND skill_id = $2 AND id = $3`
)

// An archive reads a zip one chunk at a time. It holds no connection in between,
// so slow readers cannot use up the pool.
type archive struct {
	fetch func(offset int64) ([]byte, error)
	chunk []byte
	start int64 // of chunk
}

func scanValue[T any](row pgx.Row) (value T, err error) {
	err = row.Scan(&value)
	return value, err
}

func (s *store) OpenArchive(ctx context.Context, skillID, versionID string) (io.ReadSeekCloser, error) {
	size, err := get(ctx, s, scanValue[int64], `SELECT octet_length(archive)`+fromVersion, skillID, versionID)
	if err != nil {
		return nil, err
	}
	a := &archive{fetch: func(offset int64) ([]byte, error) {
		const query = `SELECT substring(archive FROM $4 FOR $5)` + fromVersion
		return get(ctx, s, scanValue[[]byte], query, skillID, versionID, offset+1, chunkBytes)
	}}
	return struct {
		io.ReadSeeker
		io.Closer
	}{io.NewSectionReader(a, 0, size), io.NopCloser(nil)}, nil
}

func (a *archive) ReadAt(p []byte, offset int64) (n int, err error) {
	for n < len(p) {
		if offset < a.start || offset >= a.start+int64(len(a.chunk)) {
			a.start = offset
			if a.chunk, err = a.fetch(offset); err != nil {
				return n, err
			}
			if len(a.chunk) == 0 {
				return n, io.ErrUnexpectedEOF
			}
		}
		copied := copy(p[n:], a.chunk[offset-a.start:])
		n, offset = n+copied, offset+int64(copied)
	}
	return n, nil
}
