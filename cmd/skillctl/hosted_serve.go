package main

import (
	"context"
	"errors"
	"log"
	"net/http"

	"github.com/skills/skills/hosted"
	"github.com/skills/skills/hosted/skillsapi"
	"github.com/skills/skills/internal/httpserve"
)

func runServe(ctx context.Context, c *call) error {
	dir := c.flags.String("workspace", "", "the workspace's `directory`, created if need be")
	address := c.flags.String("addr", "127.0.0.1:0", httpserve.AddrUsage)
	if _, err := c.parse(0, 0); err != nil {
		return err
	}
	if *dir == "" {
		return usageError("--workspace is missing")
	}
	server, err := httpserve.Listen(*address)
	if errors.Is(err, httpserve.ErrAddress) {
		return usageError(err.Error())
	}
	if err != nil {
		return err
	}
	defer server.Close()
	workspace, err := hosted.OpenWorkspace(ctx, *dir)
	if err != nil {
		return err
	}
	if err := c.print(server.URL()); err != nil {
		return err
	}
	logger := log.New(c.stderr, "skillctl serve: ", 0)
	handler := skillsapi.NewHandler(workspace, &skillsapi.Options{
		OnError: func(r *http.Request, err error) { logger.Printf("%s %q: %v", r.Method, r.URL.Path, err) },
	})
	return server.Serve(ctx, handler, skillsapi.WriteError, logger)
}
