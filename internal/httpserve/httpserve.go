// Package httpserve is how the project's commands serve HTTP: behind a key or on loopback alone,
// with time limits for slow clients, until they are told to stop.
package httpserve

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"log"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"
)

// KeyVariable holds the key, which a flag would show in the process list.
const KeyVariable = "SKILLCTL_API_KEY"

// AddrUsage describes the flag that gives the address.
const AddrUsage = "the `host:port` to listen on; any but loopback needs a key in " + KeyVariable

// ErrAddress reports an address that is malformed or needs a key. It is a fault of usage.
var ErrAddress = errors.New("--addr")

// A Server is a listening socket. Close it if Serve is not reached.
type Server struct {
	net.Listener
	key string
}

// Listen listens on address. Any but a loopback address needs a key in [KeyVariable].
func Listen(address string) (*Server, error) {
	addr, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrAddress, err)
	}
	key := strings.TrimSpace(os.Getenv(KeyVariable))
	if key == "" && !addr.IP.IsLoopback() {
		return nil, fmt.Errorf("%w: %q is not a loopback address, so it needs a key: set %s", ErrAddress, address, KeyVariable)
	}
	listener, err := net.ListenTCP("tcp", addr)
	if err != nil {
		return nil, err
	}
	return &Server{listener, key}, nil
}

// URL returns the server's address as a URL without a path.
func (s *Server) URL() string { return "http://" + s.Addr().String() }

// A Refuser answers a request that may not pass, in the format of the protocol that is served.
type Refuser func(w http.ResponseWriter, status int, message string)

// Serve serves until ctx ends, and then gives the requests in progress ten seconds to finish.
func (s *Server) Serve(ctx context.Context, handler http.Handler, refuse Refuser, logger *log.Logger) error {
	guarded := refuseWebPages(handler, refuse)
	if s.key != "" {
		guarded = requireKey(s.key, handler, refuse)
	}
	server := &http.Server{
		Handler: Pace(guarded, Patience), ErrorLog: logger,
		ReadHeaderTimeout: 10 * time.Second, IdleTimeout: time.Minute,
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(s.Listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), 10*time.Second)
	defer cancel()
	if err := server.Shutdown(grace); err != nil {
		return server.Close()
	}
	return nil
}

func requireKey(key string, next http.Handler, refuse Refuser) http.Handler {
	want := sha256.Sum256([]byte(key)) // hashed, so that not even its length shows in the timing
	matches := func(given string) bool {
		got := sha256.Sum256([]byte(given))
		return subtle.ConstantTimeCompare(got[:], want[:]) == 1
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !matches(r.Header.Get("X-Api-Key")) && !matches(bearerToken(r)) {
			refuse(w, http.StatusUnauthorized, "the key is missing or wrong: send it in the x-api-key header, or as a bearer token")
			return
		}
		next.ServeHTTP(w, r)
	})
}

// bearerToken returns the Authorization header without its scheme, whose letter case does not matter.
func bearerToken(r *http.Request) string {
	header := r.Header.Get("Authorization")
	if scheme, token, _ := strings.Cut(header, " "); strings.EqualFold(scheme, "Bearer") {
		return strings.TrimLeft(token, " ")
	}
	return header
}

// refuseWebPages guards a server without a key. A page in the user's browser can post a form to
// loopback, or point its own host name there.
func refuseWebPages(next http.Handler, refuse Refuser) http.Handler {
	crossOrigin := http.NewCrossOriginProtection()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		host := (&url.URL{Host: r.Host}).Hostname()
		local := strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback()
		if !local || crossOrigin.Check(r) != nil {
			refuse(w, http.StatusForbidden,
				"without a key, the server answers only at localhost or a loopback address, and not to web pages: set "+KeyVariable)
			return
		}
		next.ServeHTTP(w, r)
	})
}
