package main

import (
	"context"
	"errors"
	"log"
	"net/http"

	"github.com/spf13/cobra"

	"github.com/skills/skills/hosted"
	"github.com/skills/skills/hosted/skillsapi"
	"github.com/skills/skills/internal/httpserve"
)

func (c *call) serveCommand() *cobra.Command {
	var dir, address string
	cmd := &cobra.Command{
		Use:               "serve --workspace DIR",
		Short:             "Serve the Skills API for a workspace",
		Example:           "  skillctl serve --workspace ./ws --addr 127.0.0.1:8080",
		Args:              operands(0, 0),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return c.serve(cmd.Context(), dir, address)
		},
	}
	cmd.Flags().StringVar(&dir, "workspace", "", "the workspace's `directory`, created if need be")
	cmd.Flags().StringVar(&address, "addr", "127.0.0.1:0", httpserve.AddrUsage)
	return cmd
}

func (c *call) serve(ctx context.Context, dir, address string) error {
	if dir == "" {
		return usageError("--workspace is missing")
	}
	server, err := httpserve.Listen(address)
	if errors.Is(err, httpserve.ErrAddress) {
		return usageError(err.Error())
	}
	if err != nil {
		return err
	}
	defer server.Close()
	workspace, err := hosted.OpenWorkspace(ctx, dir)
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
