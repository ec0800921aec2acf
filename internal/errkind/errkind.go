// Package errkind makes the errors of the packages that build on the core.
package errkind

import (
	"errors"
	"fmt"

	"github.com/skills/skills"
)

// Errorf is [fmt.Errorf] for a [*skills.Error] that matches kind, which is a [skills.ErrorCode] or wraps one.
func Errorf(kind error, format string, args ...any) error {
	cause := fmt.Errorf(format, args...)
	failure := &skills.Error{Message: cause.Error(), Err: errors.Join(kind, cause)}
	errors.As(kind, &failure.Code)
	return failure
}
