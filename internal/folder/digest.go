package folder

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"
	"io"

	"github.com/skills/skills/internal/text"
	"github.com/skills/skills/internal/tree"
)

// DigestOf lists and reads a folder, and returns its [Digest]. Links are followed as [List] says. A file that
// is left out does not count, so the digest changes when such a link comes to lead to a file.
func DigestOf(ctx context.Context, dir, boundary tree.Path) (string, error) {
	files, _, err := List(ctx, dir, boundary, nil)
	if err != nil {
		return "", err
	}
	files = WithoutCaches(files)
	room := int64(MaxBytes) // counted again, since a database gives no size before a file is read
	for i := range files {
		size, err := files[i].sumWithin(room)
		if err = cmp.Or(ctx.Err(), err); err != nil {
			return "", err
		}
		room -= size
	}
	return Digest(files), nil
}

// sumWithin sets the sums of a file that is smaller than limit, whatever its Size says, and returns its true size.
func (f *File) sumWithin(limit int64) (int64, error) {
	content, err := f.Open()
	if err != nil {
		return 0, err
	}
	defer content.Close()
	sums := summer{exact: sha256.New(), text: sha256.New()}
	size, err := io.Copy(&sums, io.LimitReader(content, limit))
	if size == limit {
		return 0, ErrTooLarge
	}
	f.Sums = sums.finish()
	return size, err
}

// Digest is the SHA-256 of one line for each file, as sha256sum prints it, with CRLF counted as LF in text.
// The files must be in order of path and have their sums. The result is part of the lock's format.
func Digest(files []File) string {
	lines := sha256.New()
	for _, f := range files {
		_, _ = fmt.Fprintf(lines, "%s  %s\n", f.Sums.Text, text.QuoteIfControl(f.Path)) // a hash takes all
	}
	return Named(lines)
}

// Named returns what a SHA-256 has summed up, as "sha256:" and hexadecimal digits.
func Named(sum hash.Hash) string { return "sha256:" + hex.EncodeToString(sum.Sum(nil)) }

// Sums are the SHA-256 of a file, in hexadecimal.
type Sums struct {
	Exact string
	// Text counts CRLF as LF, which undoes git's conversion of line endings. Like git, it takes a file
	// with a zero byte for binary, and is then the same as Exact.
	Text string
}

// Sum reads each file and sets its sums.
func Sum(ctx context.Context, files []File) error {
	for i := range files {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := files[i].CopyTo(io.Discard); err != nil {
			return err
		}
	}
	return nil
}

// CopyTo is [File.Stream] that also sets the file's sums to those of what was written. If it had sums
// before, they must be the same.
func (f *File) CopyTo(w io.Writer) error {
	sums := summer{exact: sha256.New(), text: sha256.New()}
	if err := f.Stream(io.MultiWriter(w, &sums)); err != nil {
		return err
	}
	written := sums.finish()
	if f.Sums != (Sums{}) && f.Sums != written {
		return fmt.Errorf("%q: %w", f.Path, ErrChanged)
	}
	f.Sums = written
	return nil
}

// A summer computes [Sums] of what is written to it.
type summer struct {
	exact, text hash.Hash
	isBinary    bool
	heldCR      bool // the last piece ended in CR, and the next says whether it counts
}

func (s *summer) Write(piece []byte) (int, error) {
	s.exact.Write(piece)
	s.isBinary = s.isBinary || bytes.IndexByte(piece, 0) >= 0
	if s.isBinary || len(piece) == 0 {
		return len(piece), nil
	}
	if s.heldCR && piece[0] != '\n' {
		s.text.Write([]byte("\r"))
	}
	var rest []byte
	rest, s.heldCR = bytes.CutSuffix(piece, []byte("\r"))
	s.text.Write(bytes.ReplaceAll(rest, []byte("\r\n"), []byte("\n")))
	return len(piece), nil
}

func (s *summer) finish() Sums {
	if s.heldCR {
		s.text.Write([]byte("\r"))
	}
	exact, text := hex.EncodeToString(s.exact.Sum(nil)), hex.EncodeToString(s.text.Sum(nil))
	if s.isBinary || text == exact {
		return Sums{Exact: exact, Text: exact} // one string, since a folder may have very many files
	}
	return Sums{Exact: exact, Text: text}
}
