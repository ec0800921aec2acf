package skillsapi

import (
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"

	"github.com/skills/skills/hosted"
)

// WriteError sends an error in the form that the SDKs decode, with the error
// type that belongs to the status. It is for middleware that refuses a request.
func WriteError(w http.ResponseWriter, status int, message string) {
	type detail struct {
		Type    string `json:"type"`
		Message string `json:"message"`
	}
	writeJSON(w, status, struct {
		Type      string `json:"type"`
		Error     detail `json:"error"`
		RequestID string `json:"request_id"`
	}{"error", detail{errorType(status), message}, requestID(w)})
}

// requestID returns the response's request-id header, which it sets unless the
// host's middleware has.
func requestID(w http.ResponseWriter) string {
	const header = "Request-Id"
	if w.Header().Get(header) == "" {
		w.Header().Set(header, "req_"+rand.Text())
	}
	return w.Header().Get(header)
}

func errorType(status int) string {
	switch status {
	case http.StatusUnauthorized:
		return "authentication_error"
	case http.StatusForbidden:
		return "permission_error"
	case http.StatusNotFound:
		return "not_found_error"
	case http.StatusRequestEntityTooLarge:
		return "request_too_large"
	case http.StatusRequestTimeout:
		return "timeout_error"
	case http.StatusTooManyRequests:
		return "rate_limit_error"
	}
	if status >= http.StatusInternalServerError {
		return "api_error"
	}
	return "invalid_request_error"
}

// A requestError is a fault in the request itself, as opposed to in the skill.
type requestError struct {
	status  int
	message string
}

func (e *requestError) Error() string { return e.message }

func badRequest(format string, args ...any) error {
	return &requestError{http.StatusBadRequest, fmt.Sprintf(format, args...)}
}

func (s *server) fail(w http.ResponseWriter, r *http.Request, err error) {
	var request *requestError
	switch {
	case errors.As(err, &request):
		WriteError(w, request.status, request.message)
	case errors.Is(err, hosted.ErrNotFound):
		WriteError(w, http.StatusNotFound, err.Error())
	// A conflict is no 409, because the SDKs would send the request again.
	case errors.Is(err, hosted.ErrInvalid), errors.Is(err, hosted.ErrLimit), errors.Is(err, hosted.ErrConflict):
		WriteError(w, http.StatusBadRequest, err.Error())
	case errors.Is(err, hosted.ErrUnavailable):
		s.report(w, r, err)
		w.Header().Set("Retry-After", "1")
		WriteError(w, http.StatusServiceUnavailable, "the server cannot reach its workspace for now; try again")
	default:
		s.report(w, r, err)
		WriteError(w, http.StatusInternalServerError, "the server could not read or write its workspace")
	}
}

func (s *server) report(w http.ResponseWriter, r *http.Request, err error) {
	if s.opts.OnError != nil {
		s.opts.OnError(r, fmt.Errorf("%s: %w", requestID(w), err))
	}
}
