package httpserve_test

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/skills/skills/internal/httpserve"
)

// dial starts a paced server and sends it the head of a request. The channel gets the handler's error.
func dial(t *testing.T, head string, handle func(http.ResponseWriter, *http.Request) error) (net.Conn, <-chan error) {
	t.Helper()
	result := make(chan error, 1)
	server := httptest.NewServer(httpserve.Pace(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		result <- handle(w, r)
	}), 100*time.Millisecond))
	t.Cleanup(server.Close)
	conn, err := net.Dial("tcp", server.Listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close() })
	_, _ = fmt.Fprint(conn, head)
	return conn, result
}

func TestStalledDownloadIsCutOff(t *testing.T) {
	_, result := dial(t, "GET / HTTP/1.1\r\nHost: h\r\n\r\n", func(w http.ResponseWriter, _ *http.Request) (err error) {
		for block := make([]byte, 32<<10); err == nil; {
			_, err = w.Write(block)
		}
		return err
	})
	if err := <-result; !errors.Is(err, os.ErrDeadlineExceeded) {
		t.Errorf("the write ended with %v", err)
	}
}

func TestTricklingUploadIsCutOff(t *testing.T) {
	conn, result := dial(t, "POST / HTTP/1.1\r\nHost: h\r\nContent-Length: 2000\r\n\r\n", func(_ http.ResponseWriter, r *http.Request) error {
		_, err := io.ReadAll(r.Body)
		return err
	})
	for len(result) == 0 {
		_, _ = conn.Write([]byte("x"))
		time.Sleep(5 * time.Millisecond)
	}
	if err := <-result; !errors.Is(err, os.ErrDeadlineExceeded) {
		t.Errorf("the read ended with %v", err)
	}
}

func TestSlowHandlerIsNotCutOff(t *testing.T) {
	conn, result := dial(t, "POST / HTTP/1.1\r\nHost: h\r\nConnection: close\r\nContent-Length: 1\r\n\r\nx",
		func(w http.ResponseWriter, r *http.Request) error {
			_, _ = io.ReadAll(r.Body)
			w.(http.Flusher).Flush()
			time.Sleep(250 * time.Millisecond)
			_, err := io.WriteString(w, "event")
			return errors.Join(err, r.Context().Err())
		})
	if reply, _ := io.ReadAll(conn); !strings.Contains(string(reply), "event") || <-result != nil {
		t.Errorf("the reply is %q", reply)
	}
}
