package hosted

import (
	"errors"
	"fmt"
)

// The kinds of failure, for [errors.Is]. Any other error comes from the file
// system, from git or from a context.
var (
	// ErrInvalid reports a bundle, definition or argument that breaks a rule.
	ErrInvalid = errors.New("invalid input")
	// ErrLimit reports an upload or a session that is past a limit.
	ErrLimit = errors.New("past a limit")
	// ErrNotFound reports an unknown skill, version or pre-built skill.
	ErrNotFound = errors.New("not found")
	// ErrConflict reports a request that is well formed but cannot be met
	// now: a title or a mount path is taken, or a version is the only one.
	ErrConflict = errors.New("conflict")
	// ErrCorrupt reports stored data that is unreadable or fails its digest.
	ErrCorrupt = errors.New("workspace is damaged")
	// ErrNewerFormat reports a workspace that a later release has written.
	ErrNewerFormat = errors.New("workspace format is too new")
)

// A BundleError says why files do not make a skill. It matches [ErrInvalid] or
// [ErrLimit].
type BundleError struct {
	File string // as named in the upload; empty if the fault is in the whole
	Err  error
}

func (e *BundleError) Error() string {
	if e.File == "" {
		return e.Err.Error()
	}
	return fmt.Sprintf("%.300q: %v", e.File, e.Err)
}

func (e *BundleError) Unwrap() error { return e.Err }

// kindError matches one of the kinds above without repeating its text.
type kindError struct {
	kind, cause error
}

func (e *kindError) Error() string   { return e.cause.Error() }
func (e *kindError) Unwrap() []error { return []error{e.kind, e.cause} }

func errorf(kind error, format string, args ...any) error {
	return &kindError{kind, fmt.Errorf(format, args...)}
}

func refuse(file, format string, args ...any) error {
	return &BundleError{File: file, Err: errorf(ErrInvalid, format, args...)}
}
