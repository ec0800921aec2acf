package git

import (
	"bytes"
	"fmt"
	"io"

	"github.com/skills/skills/internal/text"
)

// A headBuffer keeps the start of what is written to it.
type headBuffer []byte

func (b *headBuffer) Write(p []byte) (int, error) {
	*b = append(*b, p[:min(len(p), maxOutput-len(*b))]...)
	return len(p), nil
}

// splitter is a writer that calls record for each part that ends in one of the bytes of ends.
type splitter struct {
	ends    string
	record  func([]byte)
	pending headBuffer
}

func (s *splitter) Write(p []byte) (int, error) {
	rest := p
	for end := bytes.IndexAny(rest, s.ends); end >= 0; end = bytes.IndexAny(rest, s.ends) {
		_, _ = s.pending.Write(rest[:end])
		s.record(s.pending)
		s.pending = s.pending[:0]
		rest = rest[end+1:]
	}
	_, _ = s.pending.Write(rest)
	return len(p), nil
}

// meter matches a line such as "Receiving objects:  45% (9/20), 1.20 MiB | 2.00 MiB/s". It admits
// no control character, since a server can make git print anything.
var meter = text.Pattern(`^[\pL :']+: +\d+% \(\d+/\d+\)[\pL\d ,.|/]*$`)

// splitProgress sends git's meters to progress, each over the one before, and other lines to rest.
func splitProgress(progress, rest io.Writer) io.Writer {
	return &splitter{ends: "\r\n", record: func(line []byte) {
		if meter().Match(line) {
			_, _ = fmt.Fprintf(progress, "%-79.79s\r", line)
		} else {
			_, _ = fmt.Fprintf(rest, "%s\n", line)
		}
	}}
}
