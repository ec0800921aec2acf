package hosted

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"io"

	"github.com/skills/skills/internal/text"
)

// Archive returns the zip of a version that this workspace returned. It fails
// with [ErrCorrupt] unless the zip has the version's digest.
func (w *Workspace) Archive(ctx context.Context, v Version) ([]byte, error) {
	r, err := w.openArchive(ctx, v)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	var archive bytes.Buffer
	if size, err := r.Seek(0, io.SeekEnd); err == nil {
		archive.Grow(int(min(size, 2*MaxBundleBytes)) + bytes.MinRead) // a damaged file may have any size
	}
	if _, err = r.Seek(0, io.SeekStart); err == nil {
		_, err = archive.ReadFrom(r)
	}
	if err != nil {
		return nil, w.explain(ctx, err, v.SkillID, v.ID)
	}
	if err := v.checkDigest(text.Digest(archive.Bytes())); err != nil {
		return nil, err
	}
	return archive.Bytes(), nil
}

// OpenArchive is [Workspace.Archive] as a stream, which the caller must close. It
// reads the zip once to check the digest before it returns.
func (w *Workspace) OpenArchive(ctx context.Context, v Version) (io.ReadSeekCloser, error) {
	r, err := w.openArchive(ctx, v)
	if err != nil {
		return nil, err
	}
	hash := sha256.New()
	if _, err = io.Copy(hash, r); err == nil {
		err = v.checkDigest(hex.EncodeToString(hash.Sum(nil)))
	}
	if err == nil {
		_, err = r.Seek(0, io.SeekStart)
	}
	if err != nil {
		r.Close()
		return nil, w.explain(ctx, err, v.SkillID, v.ID)
	}
	return r, nil
}

func (w *Workspace) openArchive(ctx context.Context, v Version) (io.ReadSeekCloser, error) {
	if !isID(skillPrefix, v.SkillID) || !isID(versionPrefix, v.ID) {
		return nil, unknownVersion(v.SkillID, v.ID)
	}
	r, err := w.store.OpenArchive(ctx, v.SkillID, v.ID)
	return r, w.explain(ctx, err, v.SkillID, v.ID)
}

func (v Version) checkDigest(got string) error {
	if got != v.Digest {
		return errorf(ErrCorrupt, "version %s of %s has changed on disk: its SHA-256 digest is %s, not %s", v.ID, v.SkillID, got, v.Digest)
	}
	return nil
}
