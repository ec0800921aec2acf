// Package errkind sorts the failures of uploads, clones and workspaces into kinds for [errors.Is].
package errkind

import (
	"fmt"

	"github.com/skills/skills"
)

// The kinds that internal packages report. Package hosted exports them.
var (
	ErrInvalid  error = skills.ErrInvalid
	ErrLimit    error = skills.ErrLimit
	ErrNotFound error = skills.ErrNotFound
)

// Errorf is [fmt.Errorf] for an error that also matches kind, without repeating its text.
func Errorf(kind error, format string, args ...any) error {
	return &kindError{kind, fmt.Errorf(format, args...)}
}

type kindError struct {
	kind, cause error
}

func (e *kindError) Error() string   { return e.cause.Error() }
func (e *kindError) Unwrap() []error { return []error{e.kind, e.cause} }
