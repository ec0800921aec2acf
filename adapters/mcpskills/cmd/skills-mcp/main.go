// Command skills-mcp serves skills over the Model Context Protocol, on standard input and output
// or, with --addr, over HTTP. It finds them as skillctl does, and takes the same flags for that.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"net/http"
	"os"
	"runtime/debug"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skills/skills"
	"github.com/skills/skills/adapters/mcpskills"
	"github.com/skills/skills/internal/cli"
	"github.com/skills/skills/internal/httpserve"
)

func main() {
	ctx, stop := cli.Context()
	status := run(ctx, os.Args[1:])
	stop()
	os.Exit(status)
}

type command struct {
	shared   cli.Flags
	addr     string
	textOnly bool
	logger   *log.Logger
}

// run returns the exit status: 1 for a failure and 2 for bad usage.
func run(ctx context.Context, args []string) int {
	c := &command{shared: cli.Flags{Notes: os.Stderr}, logger: log.New(os.Stderr, "skills-mcp: ", 0)}
	flags := flag.NewFlagSet("skills-mcp", flag.ContinueOnError)
	c.shared.Register(flags)
	flags.StringVar(&c.addr, "addr", "", "serve HTTP, not standard input and output: "+httpserve.AddrUsage)
	flags.BoolVar(&c.textOnly, "text-only", false, "run no skill's commands and attach no files, however trusted it is")
	switch err := flags.Parse(args); {
	case errors.Is(err, flag.ErrHelp):
		return 0
	case err != nil:
		return 2
	case flags.NArg() > 0:
		c.report(fmt.Sprintf("%q is not a flag: name a project with --dir, or a repository of skills with --from", flags.Arg(0)))
		return 2
	}
	err := c.serve(ctx)
	if err == nil || ctx.Err() != nil {
		return 0
	}
	c.report(err.Error())
	if errors.Is(err, httpserve.ErrAddress) {
		return 2
	}
	return 1
}

func (c *command) report(note string) { c.logger.Print(cli.Harmless(note)) }

func (c *command) serve(ctx context.Context) error {
	server, err := c.newServer(ctx)
	if err != nil {
		return err
	}
	if c.addr == "" {
		return server.Run(ctx, &mcp.StdioTransport{})
	}
	listener, err := httpserve.Listen(c.addr)
	if err != nil {
		return err
	}
	defer listener.Close()
	if _, err := fmt.Println(listener.URL()); err != nil {
		return err
	}
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{
		Stateless: true, PropagateRequestCancellation: true,
		DisableLocalhostProtection: true, // the listener has its own, which a key lifts for a proxy on this machine
	})
	refuse := func(w http.ResponseWriter, status int, message string) { http.Error(w, message, status) }
	return listener.Serve(ctx, handler, refuse, c.logger)
}

func (c *command) sessionOptions(ctx context.Context) (*skills.SessionOptions, error) {
	if c.textOnly {
		options := c.shared.TextOptions()
		options.Renderer.Withhold = skills.PowerCommands | skills.PowerAttachments
		return options, nil
	}
	options, err := c.shared.SessionOptions(ctx)
	if err != nil {
		return nil, err
	}
	options.ScriptTool = c.shared.Sandboxed() // a client chooses the script and its arguments
	return options, nil
}

func (c *command) newServer(ctx context.Context) (*mcp.Server, error) {
	options, err := c.sessionOptions(ctx)
	if err != nil {
		return nil, err
	}
	catalog, err := c.shared.Load(ctx)
	if err != nil {
		return nil, err
	}
	for _, problem := range catalog.Diagnostics() {
		if problem.Severity == skills.SeverityError {
			c.report(problem.String())
		}
	}
	about := &mcp.Implementation{Name: "skills-mcp"}
	if build, ok := debug.ReadBuildInfo(); ok {
		about.Version = build.Main.Version
	}
	server := mcp.NewServer(about, &mcp.ServerOptions{
		SetCacheable: func(_ context.Context, _ mcp.Request, c *mcp.Cacheable) { c.CacheScope = "private" },
	})
	mcpskills.AddSkills(server, catalog, &mcpskills.ServerOptions{Session: *options, Report: c.report})
	server.AddReceivingMiddleware(endWith(ctx))
	return server, nil
}

// endWith cancels the requests in progress when the program is told to stop. The SDK would wait for
// their commands, and for subscriptions that never end.
func endWith(program context.Context) mcp.Middleware {
	return func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
			ctx, cancel := context.WithCancel(ctx)
			defer cancel()
			defer context.AfterFunc(program, cancel)()
			return next(ctx, method, request)
		}
	}
}
