package main

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"fmt"
	"log"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/skills/skills/hosted"
	"github.com/skills/skills/hosted/skillsapi"
)

// apiKeyVariable holds the key, which a flag would show in the process list.
const apiKeyVariable = "SKILLCTL_API_KEY"

func runServe(ctx context.Context, c *call) error {
	dir := c.flags.String("workspace", "", "the workspace's `directory`, created if need be")
	address := c.flags.String("addr", "127.0.0.1:0", "the `host:port` to listen on; any but loopback needs a key in "+apiKeyVariable)
	if _, err := c.parse(0, 0); err != nil {
		return err
	}
	if *dir == "" {
		return usageError("--workspace is missing")
	}
	addr, err := net.ResolveTCPAddr("tcp", *address)
	if err != nil {
		return usageError("--addr: " + err.Error())
	}
	key := strings.TrimSpace(os.Getenv(apiKeyVariable))
	if key == "" && !addr.IP.IsLoopback() {
		return usageError(fmt.Sprintf("%q is not a loopback address, so it needs a key: set %s", *address, apiKeyVariable))
	}
	workspace, err := hosted.OpenWorkspace(ctx, *dir)
	if err != nil {
		return err
	}
	logger := log.New(c.stderr, "skillctl serve: ", 0)
	handler := skillsapi.NewHandler(workspace, &skillsapi.Options{
		OnError: func(r *http.Request, err error) { logger.Printf("%s %q: %v", r.Method, r.URL.Path, err) },
	})
	if key != "" {
		handler = requireKey(key, handler)
	} else {
		handler = refuseWebPages(handler)
	}

	listener, err := net.ListenTCP("tcp", addr)
	if err != nil {
		return err
	}
	defer listener.Close()
	if err := c.print("http://" + listener.Addr().String()); err != nil {
		return err
	}
	return serveUntilDone(ctx, listener, &http.Server{
		Handler: handler, ErrorLog: logger,
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: 10 * time.Minute, IdleTimeout: time.Minute,
	})
}

// serveUntilDone gives the requests in progress a while to finish.
func serveUntilDone(ctx context.Context, listener net.Listener, server *http.Server) error {
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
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

func requireKey(key string, next http.Handler) http.Handler {
	want := sha256.Sum256([]byte(key)) // hashed, so that not even its length shows in the timing
	matches := func(given string) bool {
		got := sha256.Sum256([]byte(given))
		return subtle.ConstantTimeCompare(got[:], want[:]) == 1
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !matches(r.Header.Get("X-Api-Key")) && !matches(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")) {
			skillsapi.WriteError(w, http.StatusUnauthorized, "the key is missing or wrong: send it in the x-api-key header")
			return
		}
		next.ServeHTTP(w, r)
	})
}

// refuseWebPages guards a server without a key. A page in the user's browser can post a form to
// loopback, or point its own host name there.
func refuseWebPages(next http.Handler) http.Handler {
	crossOrigin := http.NewCrossOriginProtection()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		host := (&url.URL{Host: r.Host}).Hostname()
		local := strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback()
		if !local || crossOrigin.Check(r) != nil {
			skillsapi.WriteError(w, http.StatusForbidden,
				"without a key, the server answers only at localhost or a loopback address, and not to web pages: set "+apiKeyVariable)
			return
		}
		next.ServeHTTP(w, r)
	})
}
