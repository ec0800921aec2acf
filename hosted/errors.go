package hosted

import (
	"errors"

	"github.com/skills/skills"
	"github.com/skills/skills/internal/errkind"
	"github.com/skills/skills/internal/upload"
)

// The kinds of failure, for [errors.Is]. Each is the [skills.ErrorCode] of the same name.
// Any other error comes from the store, from the file system, from git or from a context.
var (
	// ErrInvalid reports a bundle, definition or argument that breaks a rule.
	ErrInvalid error = skills.ErrInvalid
	// ErrLimit reports an upload or a session that is past a limit.
	ErrLimit error = skills.ErrLimit
	// ErrNotFound reports an unknown skill, version or pre-built skill.
	ErrNotFound error = skills.ErrNotFound
	// ErrConflict reports a request that is well formed but cannot be met
	// now: a title or a mount path is taken, or a version is the only one.
	ErrConflict error = skills.ErrConflict
	// ErrCorrupt reports stored data that is unreadable or fails its digest.
	ErrCorrupt error = skills.ErrCorrupt
	// ErrNewerFormat reports a workspace that a later release has written.
	ErrNewerFormat error = skills.ErrNewerFormat
	// ErrUnavailable reports a store that cannot be reached for now. A write that
	// fails with it may still have taken effect.
	ErrUnavailable error = skills.ErrUnavailable
)

// A BundleError says why files do not make a skill. It matches [ErrInvalid] or
// [ErrLimit].
type BundleError struct {
	File string // as named in the upload; empty if the fault is in the whole
	Err  error
}

func (e *BundleError) Error() string { return (*upload.Error)(e).Error() }

func (e *BundleError) Unwrap() error { return e.Err }

func asBundleError(err error) error {
	var refusal *upload.Error
	if errors.As(err, &refusal) {
		return (*BundleError)(refusal)
	}
	return err
}

func errorf(kind error, format string, args ...any) error {
	return errkind.Errorf(kind, format, args...)
}

func refuse(file, format string, args ...any) error {
	return &BundleError{File: file, Err: errorf(ErrInvalid, format, args...)}
}
