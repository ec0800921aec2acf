package install

import (
	"github.com/skills/skills"
	"github.com/skills/skills/internal/errkind"
)

// The kinds of failure, for [errors.Is]. Each is the [skills.ErrorCode] of the same name.
// Any other error comes from the file system, git, the network, a context or [Installer.Confirm].
var (
	// ErrInvalid reports a source, a lock or a skill that breaks a rule.
	ErrInvalid error = skills.ErrInvalid
	// ErrLimit reports a skill or a download that is too large.
	ErrLimit error = skills.ErrLimit
	// ErrNotFound reports a source, a lock, a name or a commit that is not there.
	ErrNotFound error = skills.ErrNotFound
	// ErrConflict reports a folder that was edited or was never installed, or a pin that
	// somebody else has just moved.
	ErrConflict error = skills.ErrConflict
	// ErrMismatch reports content that lacks the digest which a lock or an index gives it.
	ErrMismatch error = skills.ErrMismatch
)

func errorf(kind error, format string, args ...any) error {
	return errkind.Errorf(kind, format, args...)
}
