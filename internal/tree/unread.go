package tree

import (
	"errors"

	"github.com/skills/skills/internal/diag"
)

// MaxConfigSize bounds a skill, command, manifest or settings file.
const MaxConfigSize = 4 << 20

// LinkOutsideMessage explains [ErrOutside] for a file of an untrusted source.
const LinkOutsideMessage = "a link leads out of a source that is not trusted: copy the files in, or trust the project"

// DescribeUnread gives the diagnostic for a settings file or a manifest that was not read.
func DescribeUnread(err error) (code, message string) {
	switch {
	case errors.Is(err, ErrTooLarge):
		return diag.CodeLimit, "the file is over the limit of 4 MiB"
	case errors.Is(err, ErrOutside):
		return diag.CodeLinkOutside, LinkOutsideMessage
	}
	return diag.CodeUnreadable, "the file cannot be read: " + diag.Reason(err)
}
