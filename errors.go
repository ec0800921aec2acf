package skills

import (
	"errors"
	"fmt"
	"slices"

	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/text"
)

// An ErrorCode is the kind of an [Error]. Test for one with [errors.Is].
type ErrorCode string

// The kinds of error. Their text is stable.
const (
	ErrUnknown    ErrorCode = "unknown"    // no such skill or file, a skill not loaded yet, or a name that several share
	ErrHidden     ErrorCode = "hidden"     // this caller may not invoke the skill
	ErrDenied     ErrorCode = "denied"     // a permission rule or the approval hook said no
	ErrUntrusted  ErrorCode = "untrusted"  // the skill's source is not trusted to do this
	ErrCommand    ErrorCode = "command"    // a command failed or timed out
	ErrUnsafe     ErrorCode = "unsafe"     // a value stands in a command where it cannot be data
	ErrChanged    ErrorCode = "changed"    // the file is not the one that was loaded: refresh first
	ErrLimit      ErrorCode = "limit"      // something is past a limit, which the message names
	ErrUnreadable ErrorCode = "unreadable" // a file cannot be read
	ErrRequest    ErrorCode = "request"    // malformed input from the host or the model
)

// The kinds of error that only the packages hosted and install report. They export them under the same names.
const (
	ErrInvalid     ErrorCode = "invalid"      // an upload, a source, a lock or a definition breaks a rule
	ErrNotFound    ErrorCode = "not-found"    // no such stored skill, version, source or commit
	ErrConflict    ErrorCode = "conflict"     // the request is well formed, but what is there stands in its way
	ErrCorrupt     ErrorCode = "corrupt"      // stored data is damaged
	ErrNewerFormat ErrorCode = "newer-format" // a later release wrote the stored data
	ErrUnavailable ErrorCode = "unavailable"  // a store cannot be reached for now
	ErrMismatch    ErrorCode = "mismatch"     // fetched content lacks the digest that it should have
)

func (c ErrorCode) Error() string { return string(c) }

// An Error is a refusal or a failure, with a message that says what to do about it.
type Error struct {
	Code    ErrorCode
	Skill   string // its name, if one is concerned
	Message string
	// Detail is what a runner or a file system said. It may hold the host's secrets, so it is in
	// the text of the error but never in what [Session.CallTool] gives the model.
	Detail string
	// Candidates are the names that the caller may have meant, for [ErrUnknown].
	Candidates []string
	// Command is the command concerned, if any. Output and ExitCode are set if it ran.
	Command  string
	Output   string
	ExitCode int
	Err      error // the cause, if there is one
}

func (e *Error) Error() string {
	if e.Detail != "" {
		return e.forModel() + ": " + e.Detail
	}
	return e.forModel()
}

func (e *Error) forModel() string {
	if e.Skill == "" {
		return e.Message
	}
	return "skill " + text.OneLine(e.Skill) + ": " + e.Message
}

// Is reports whether target is the error's code.
func (e *Error) Is(target error) bool { return target == error(e.Code) }

// Unwrap returns the cause.
func (e *Error) Unwrap() error { return e.Err }

func newError(code ErrorCode, skill, format string, args ...any) *Error {
	return &Error{Code: code, Skill: skill, Message: fmt.Sprintf(format, args...)}
}

func (e *Error) because(cause error) *Error {
	e.Err = cause
	return e
}

// Severity says how much a [Diagnostic] matters.
type Severity string

// The severities, from the worst.
const (
	SeverityError   Severity = "error"   // something was not loaded or does not apply
	SeverityWarning Severity = "warning" // it works, though perhaps not as its author meant
	SeverityInfo    Severity = "info"    // nothing is wrong, but a rule left something out, such as a plugin that is not enabled
)

// A Diagnostic reports a problem or a notable fact about one file. Other skills load in spite of it.
type Diagnostic struct {
	Path     string   `json:"path"`
	Line     int      `json:"line"` // from 1, or 0 for the file as a whole
	Severity Severity `json:"severity"`
	Code     string   `json:"code"` // stable; docs/authoring.md lists them
	Message  string   `json:"message"`

	Name      string `json:"name,omitempty"`      // the skill or plugin concerned, where the path does not tell
	Fix       string `json:"fix,omitempty"`       // what to do, if something was left out; Message ends with it
	Untrusted bool   `json:"untrusted,omitempty"` // trusting the folder or the source would mend it
}

// String returns one line: "path:line: code: message".
func (d Diagnostic) String() string {
	return text.OneLine(diag.Position(d.Path, d.Line) + ": " + d.Code + ": " + d.Message)
}

func publicDiagnostics(list diag.List) []Diagnostic {
	return convert(list, func(d diag.Diagnostic) Diagnostic {
		return Diagnostic{
			Path:      d.Path,
			Line:      d.Line,
			Severity:  Severity(d.Severity),
			Code:      d.Code,
			Message:   d.Message,
			Name:      d.Name,
			Fix:       d.Fix,
			Untrusted: d.Untrusted,
		}
	})
}

// convert maps a list between an internal type and its public twin. An empty list becomes nil.
func convert[From, To any](list []From, twin func(From) To) []To {
	converted := slices.Grow([]To(nil), len(list))
	for _, item := range list {
		converted = append(converted, twin(item))
	}
	return converted
}

// publicError turns the failure of an internal package into an [*Error]. Any other error stays as it is.
func publicError(err error, skill string) error {
	var failure *diag.Failure
	if err == nil || !errors.As(err, &failure) {
		return err
	}
	return &Error{
		Code:    ErrorCode(failure.Kind),
		Skill:   skill,
		Message: failure.Message,
		Detail:  failure.Detail,
		Command: failure.Command,
		Err:     failure.Err,
	}
}
