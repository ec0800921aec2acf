package tree

import (
	"context"
	"io/fs"
	"os"
)

// ReadLink returns what the link p holds, whether or not that exists.
func (p Path) ReadLink(ctx context.Context) (string, error) {
	if p.IsLocal() {
		return os.Readlink(p.name)
	}
	return fs.ReadLink(p.fs(ctx), p.name)
}
