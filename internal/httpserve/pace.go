package httpserve

import (
	"io"
	"net/http"
	"time"
)

// Patience is how long a client may stall by default.
const Patience = 30 * time.Second

// Stride is how much of a request's body must arrive in each period of patience, so that a trickle
// of bytes cannot hold a connection.
const Stride = 256 << 10

// Pace cuts off a client that takes longer than patience to send 256 KiB of its body, or to accept
// one write. Unlike a limit on the whole request, that suits large transfers and event streams. If
// the server has a ReadTimeout or WriteTimeout, that one stays in force instead.
func Pace(next http.Handler, patience time.Duration) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		server, ok := r.Context().Value(http.ServerContextKey).(*http.Server)
		if !ok {
			next.ServeHTTP(w, r)
			return
		}
		// A writer that cannot set deadlines leaves them to whoever wrapped it.
		control := http.NewResponseController(w)
		if server.ReadTimeout <= 0 && r.Body != http.NoBody {
			body := &pacedBody{ReadCloser: r.Body, extend: func() { _ = control.SetReadDeadline(time.Now().Add(patience)) }}
			body.extend() // the server itself drains a body that is left unread
			r = r.WithContext(r.Context())
			r.Body = body
		}
		if server.WriteTimeout <= 0 {
			paced := pacedWriter{w, func() { _ = control.SetWriteDeadline(time.Now().Add(patience)) }}
			defer paced.extend() // the server sends what is still buffered
			w = paced
		}
		next.ServeHTTP(w, r)
	})
}

type pacedBody struct {
	io.ReadCloser
	extend func()
	due    int // bytes until the deadline moves
	ended  bool
}

func (b *pacedBody) Read(p []byte) (int, error) {
	// After the body, a deadline would cancel the request.
	if b.due <= 0 && !b.ended {
		b.extend()
		b.due = Stride
	}
	n, err := b.ReadCloser.Read(p)
	b.due, b.ended = b.due-n, err != nil
	return n, err
}

type pacedWriter struct {
	http.ResponseWriter
	extend func()
}

func (w pacedWriter) Write(p []byte) (int, error) {
	w.extend()
	return w.ResponseWriter.Write(p)
}

func (w pacedWriter) Flush() {
	w.extend()
	_ = http.NewResponseController(w.ResponseWriter).Flush() // the next write reports a failure
}

func (w pacedWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }
