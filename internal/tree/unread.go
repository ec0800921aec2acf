package tree

import (
	"errors"
	"io/fs"

	"github.com/skills/skills/internal/diag"
)

// MaxConfigSize bounds a skill, command, manifest or settings file.
const MaxConfigSize = 4 << 20

// Reason says why p could not be read, in words that a model may see. What a file system other than
// the local disk says may hold an address or a password, so that is left to the host.
func (p Path) Reason(err error) string {
	if p.IsZero() || p.IsLocal() {
		return diag.Reason(err)
	}
	for _, plain := range []error{ErrNotRegular, ErrTooLarge, ErrLink, ErrOutside, ErrBrokenLink, fs.ErrNotExist, fs.ErrPermission} {
		if errors.Is(err, plain) {
			return plain.Error()
		}
	}
	return "its source reported an error"
}

// Unreadable is the failure for a file at p, which the model knows by name.
func (p Path) Unreadable(name string, err error) *diag.Failure {
	failure := diag.Fail(diag.Unreadable, "%s cannot be read: %s", name, p.Reason(err)).Because(err)
	if p.Reason(err) != diag.Reason(err) {
		failure.Detail = diag.Reason(err)
	}
	return failure
}

// Unread returns the diagnostic for a file that was not read. reason is how to word err.
func Unread(path string, err error, reason string) diag.Diagnostic {
	d := diag.Diagnostic{Path: path, Severity: diag.Error, Code: diag.CodeUnreadable, Message: "the file cannot be read: " + reason}
	switch {
	case errors.Is(err, ErrTooLarge):
		d.Code, d.Message = diag.CodeLimit, "the file is over the limit of 4 MiB"
	case errors.Is(err, ErrOutside):
		d.Code, d.Message = diag.CodeLinkOutside, "a link leads out of a source that is not trusted"
		d.Untrusted = true
		d.WithFix("copy the files in, or trust the project")
	}
	return d
}
