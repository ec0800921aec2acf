package git

import (
	"bytes"
	"context"
	"path/filepath"
)

// MergeBase returns a file that has a conflict as it was before the two sides changed it. It is empty if git does not
// know, as when both sides have added the file or the conflict has been staged.
func MergeBase(ctx context.Context, file string) []byte {
	dir, name := filepath.Split(file)
	var base bytes.Buffer
	if newRunner(Remote{}, dir, Options{}).exec(ctx, dir, &base, "cat-file", "blob", ":1:./"+name) != nil {
		return nil
	}
	return base.Bytes()
}
