package main

import (
	"context"

	"github.com/skills/skills"
	"github.com/skills/skills/internal/cli"
)

// sharedFlags are the flags that every command takes.
type sharedFlags struct{ cli.Flags }

func (f *sharedFlags) load(ctx context.Context) (*skills.Catalog, error)    { return f.Load(ctx) }
func (f *sharedFlags) lister() skills.Lister                                { return f.Lister() }
func (f *sharedFlags) sessionOptions() *skills.SessionOptions               { return f.SessionOptions() }
func (f *sharedFlags) session(ctx context.Context) (*skills.Session, error) { return f.Session(ctx) }
