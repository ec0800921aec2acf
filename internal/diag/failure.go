package diag

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"
)

// A Kind is the reason for a [Failure]. Its text is that of the root package's ErrorCode.
type Kind string

// The kinds of failure that arise below the root package.
const (
	Unknown    Kind = "unknown"
	Denied     Kind = "denied"
	Untrusted  Kind = "untrusted"
	Unsafe     Kind = "unsafe"
	Changed    Kind = "changed"
	Limit      Kind = "limit"
	Unreadable Kind = "unreadable"
	Request    Kind = "request"
)

// A Failure is a refusal with a message that says what to do about it.
type Failure struct {
	Kind    Kind
	Message string
	Detail  string // for the host alone: the words of a file system or a runner, which may hold its secrets
	Command string // the command concerned, if any
	Err     error  // the cause, if there is one
}

// Fail returns a failure without a cause.
func Fail(kind Kind, format string, args ...any) *Failure {
	return &Failure{Kind: kind, Message: fmt.Sprintf(format, args...)}
}

// Because sets the cause.
func (f *Failure) Because(cause error) *Failure {
	f.Err = cause
	return f
}

func (f *Failure) Error() string { return strings.TrimSuffix(f.Message+": "+f.Detail, ": ") }

// Unwrap returns the cause.
func (f *Failure) Unwrap() error { return f.Err }

// Reason is an error without the path, which the message around it gives as the model sees it.
func Reason(err error) string {
	var pathError *fs.PathError
	if errors.As(err, &pathError) {
		return pathError.Err.Error()
	}
	return err.Error()
}
