package skillfile

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"strconv"
	"unsafe"

	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/frontmatter"
	"github.com/skills/skills/internal/tree"
)

// Revision differs between two loads if the file does.
func (f *File) Revision() string {
	switch {
	case f.Broken != nil:
		return f.Broken.Message
	case f.sum != nil:
		return hex.EncodeToString(f.sum[:16])
	}
	revision := make([]byte, 0, 256)
	for _, n := range [...]uint64{uint64(f.stamp.Size), uint64(f.stamp.Modified), uint64(f.stamp.Changed), f.stamp.Inode} {
		revision = append(strconv.AppendUint(revision, n, 16), '.')
	}
	return string(append(append(revision, f.stamp.Revision...), f.Target.Identity()...))
}

// IsCurrent reports, without opening it, that target is still the file that f was loaded from. f may be nil.
func (f *File) IsCurrent(ctx context.Context, target tree.Path) bool {
	if f == nil || !f.settled || f.Broken != nil || f.Target.Key() != target.Key() {
		return false
	}
	stamp, err := target.Stamp(ctx)
	return err == nil && stamp == f.stamp
}

// Equal reports whether two loads found the same file with the same content. f may be nil.
func (f *File) Equal(other *File) bool {
	if f == nil || f.Target.Key() != other.Target.Key() || f.Given != other.Given {
		return false
	}
	return f.settled == other.settled && f.stamp == other.stamp && f.Revision() == other.Revision()
}

// Failure is Broken with the file's path in its message.
func (f *File) Failure() error {
	failure := *f.Broken
	if f.Path() != "" {
		failure.Message = f.Path() + ": " + failure.Message
	}
	return &failure
}

// Contents reads the file again, as UTF-8, provided that it is the one that was loaded.
func (f *File) Contents(ctx context.Context, boundary tree.Path, problems *diag.List) ([]byte, error) {
	switch {
	case f.Broken != nil:
		return nil, f.Failure()
	case f.memory != nil:
		return f.decode(f.memory.data, problems), nil
	}
	var data []byte
	open, err := f.open(ctx, boundary)
	if err == nil {
		data, err = open.Rest(nil, tree.MaxConfigSize)
		open.Close()
	}
	decoded := f.decode(data, problems)
	unchanged := err == nil && f.holds(ctx, boundary, open.Stamp, data, decoded)
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case unchanged:
		return decoded, nil
	case err == nil, tree.IsMissing(err):
	case errors.Is(err, tree.ErrLink), errors.Is(err, tree.ErrNotRegular), errors.Is(err, tree.ErrTooLarge):
	default:
		return nil, f.Target.Unreadable(f.Path(), err)
	}
	return nil, f.changed().Because(err)
}

// open follows a link only on a trusted file system that could not say where it leads.
func (f *File) open(ctx context.Context, boundary tree.Path) (tree.File, error) {
	open, err := f.Target.Open(ctx)
	if errors.Is(err, tree.ErrLink) && !f.Target.IsLocal() && boundary.IsZero() {
		return f.Target.OpenFollowing(ctx)
	}
	return open, err
}

func (f *File) changed() *diag.Failure {
	return diag.Fail(diag.Changed, "%s has changed since it was loaded: refresh the skills first", f.Path())
}

// holds reports whether data, which was read after the stamp before was taken, is what was loaded.
func (f *File) holds(ctx context.Context, boundary tree.Path, before tree.Stamp, data, decoded []byte) bool {
	if f.sum != nil {
		return sha256.Sum256(data) == *f.sum
	}
	// Only the head was read at the load. A write since the first stamp shows in a second one.
	after, err := f.Target.Stamp(ctx)
	if errors.Is(err, tree.ErrLink) {
		var again tree.File
		if again, err = f.open(ctx, boundary); err == nil {
			after = again.Stamp
			again.Close()
		}
	}
	return err == nil && before == f.stamp && after == f.stamp && f.hasFrontOf(decoded)
}

// hasFrontOf keeps a body from running under the grants of another where a file system's stamps tell too little.
func (f *File) hasFrontOf(decoded []byte) bool {
	document := frontmatter.Split(decoded)
	if document.Form != frontmatter.Closed {
		return f.front == ""
	}
	return string(document.Front) == f.front
}

// Unfetched reports a file that is broken because its bytes could not be had, not for what they are.
func (f *File) Unfetched() bool {
	if f.Broken == nil || f.Broken.Kind != diag.Unreadable {
		return false
	}
	return !errors.Is(f.Broken.Err, errNotText) && !errors.Is(f.Broken.Err, errLinkAsText)
}

// Body returns the body of what [File.Contents] returned. Nothing writes to that again, so it is not
// copied: the copy would be a tenth of the cost of rendering a skill.
func Body(contents []byte) string {
	body := frontmatter.Split(contents).Body
	return unsafe.String(unsafe.SliceData(body), len(body))
}
