package hosted

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
)

// Archive returns the zip of a version that this workspace returned. It fails
// with [ErrCorrupt] unless the zip has the version's digest.
func (w *Workspace) Archive(ctx context.Context, v Version) ([]byte, error) {
	var archive bytes.Buffer
	r, err := w.openChecked(ctx, v, &archive)
	if err != nil {
		return nil, err
	}
	return archive.Bytes(), r.Close()
}

// OpenArchive is [Workspace.Archive] as a stream, which the caller must close. It
// reads the zip once to check the digest before it returns.
func (w *Workspace) OpenArchive(ctx context.Context, v Version) (io.ReadSeekCloser, error) {
	return w.openChecked(ctx, v, io.Discard)
}

// openChecked copies a version's zip to seen while it checks the digest, and
// returns a reader at the start.
func (w *Workspace) openChecked(ctx context.Context, v Version, seen io.Writer) (io.ReadSeekCloser, error) {
	if !isID(skillPrefix, v.SkillID) || !isID(versionPrefix, v.ID) {
		return nil, unknownVersion(v.SkillID, v.ID)
	}
	r, err := w.store.OpenArchive(ctx, v.SkillID, v.ID)
	if err != nil {
		return nil, w.explain(ctx, err, v.SkillID, v.ID)
	}
	hash := sha256.New()
	_, err = io.Copy(hash, io.TeeReader(r, seen))
	if got := hex.EncodeToString(hash.Sum(nil)); err == nil && got != v.Digest {
		err = errorf(ErrCorrupt, "version %s of %s has changed on disk: its SHA-256 digest is %s, not %s", v.ID, v.SkillID, got, v.Digest)
	}
	if err == nil {
		_, err = r.Seek(0, io.SeekStart)
	}
	if err != nil {
		return nil, errors.Join(w.explain(ctx, err, v.SkillID, v.ID), r.Close())
	}
	return r, nil
}
