// Command skills-server serves the Skills API from PostgreSQL, as skillctl serve does from a
// directory. With --copy-from it copies a directory workspace into the database instead.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/skills/skills/adapters/pgstore"
	"github.com/skills/skills/hosted"
	"github.com/skills/skills/hosted/skillsapi"
	"github.com/skills/skills/internal/cli"
	"github.com/skills/skills/internal/httpserve"
)

func main() {
	ctx, stop := cli.Context()
	status := run(ctx, os.Args[1:], os.Stdout, os.Stderr)
	stop()
	os.Exit(status)
}

type command struct {
	database, workspace, addr, copyFrom string
	stdout                              io.Writer
	logger                              *log.Logger
}

// run returns the exit status: 1 for a failure and 2 for bad usage.
func run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	c := command{stdout: stdout, logger: log.New(stderr, "skills-server: ", 0)}
	flags := flag.NewFlagSet("skills-server", flag.ContinueOnError)
	flags.SetOutput(stderr)
	flags.StringVar(&c.database, "database", "", "the `URL` of the database; keep its password in PGPASSWORD or ~/.pgpass")
	flags.StringVar(&c.workspace, "workspace", "default", "the `name` of the workspace in the database")
	flags.StringVar(&c.addr, "addr", "127.0.0.1:0", httpserve.AddrUsage)
	flags.StringVar(&c.copyFrom, "copy-from", "", "copy the workspace in this `directory` into the database, and exit")
	switch err := flags.Parse(args); {
	case errors.Is(err, flag.ErrHelp):
		return 0
	case err != nil:
		return 2
	case c.database == "" || flags.NArg() > 0:
		c.logger.Print("give --database URL, and no argument but flags")
		flags.Usage()
		return 2
	}
	action := c.serve
	flags.Visit(func(f *flag.Flag) {
		if f.Name == "copy-from" { // even if empty, as from a variable that is not set
			action = c.copy
		}
	})
	err := action(ctx)
	if err == nil {
		return 0
	}
	c.logger.Print(err)
	if errors.Is(err, httpserve.ErrAddress) {
		return 2
	}
	return 1
}

func (c command) withWorkspace(ctx context.Context, use func(*hosted.Workspace) error) error {
	pool, err := pgxpool.New(ctx, c.database)
	if err != nil {
		return err
	}
	defer pool.Close()
	store, err := pgstore.Open(ctx, pool, c.workspace)
	if err != nil {
		return err
	}
	return use(hosted.NewWorkspace(store))
}

func (c command) serve(ctx context.Context) error {
	server, err := httpserve.Listen(c.addr)
	if err != nil {
		return err
	}
	defer server.Close()
	return c.withWorkspace(ctx, func(workspace *hosted.Workspace) error {
		if _, err := fmt.Fprintln(c.stdout, server.URL()); err != nil {
			return err
		}
		handler := skillsapi.NewHandler(workspace, &skillsapi.Options{
			OnError: func(r *http.Request, err error) { c.logger.Printf("%s %q: %v", r.Method, r.URL.Path, err) },
		})
		return server.Serve(ctx, handler, skillsapi.WriteError, c.logger)
	})
}

func (c command) copy(ctx context.Context) error {
	source, err := hosted.OpenExistingWorkspace(c.copyFrom)
	if err != nil {
		return err
	}
	return c.withWorkspace(ctx, func(workspace *hosted.Workspace) error {
		added, err := workspace.CopyFrom(ctx, source)
		_, printErr := fmt.Fprintf(c.stdout, "Versions copied to the workspace %q: %d\n", c.workspace, added)
		return errors.Join(err, printErr)
	})
}
