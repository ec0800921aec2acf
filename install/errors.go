package install

import (
	"errors"

	"github.com/skills/skills/internal/errkind"
)

// The kinds of failure, for [errors.Is]. Any other error comes from the file system, git, the
// network, a context or [Installer.Confirm].
var (
	// ErrInvalid reports a source, a lock or a skill that breaks a rule.
	ErrInvalid = errkind.ErrInvalid
	// ErrLimit reports a skill or a download that is too large.
	ErrLimit = errkind.ErrLimit
	// ErrNotFound reports a source, a lock, a name or a commit that is not there.
	ErrNotFound = errkind.ErrNotFound
	// ErrConflict reports a folder that was edited or was never installed, or a pin that
	// somebody else has just moved.
	ErrConflict = errors.New("conflict")
	// ErrMismatch reports content that lacks the digest which a lock or an index gives it.
	ErrMismatch = errors.New("digest mismatch")
)

func errorf(kind error, format string, args ...any) error {
	return errkind.Errorf(kind, format, args...)
}
