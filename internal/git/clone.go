package git

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/skills/skills"
	"github.com/skills/skills/internal/errkind"
)

// DefaultMaxBytes is the default of [Options.MaxBytes].
const DefaultMaxBytes = 2_000_000_000

const (
	sizePoll     = 50 * time.Millisecond
	minEntrySize = 1024 // so that the limit also stops millions of empty files

	submoduleMode = "160000"
	linkMode      = "120000"
)

// Options say how to clone. The zero value fetches one commit for the user who runs the program,
// and writes each file exactly as it was committed.
type Options struct {
	// Session makes a clone for an agent to work in. It has the whole history and obeys the
	// repository's .gitattributes, and the host's credential helpers are not asked.
	Session bool
	// MaxBytes limits what is fetched and the files that are checked out, together.
	MaxBytes int64
	// Env is git's environment. Nil means that of this process.
	Env []string
	// Progress, if not nil, gets one line for a terminal that is rewritten in place and then blanked.
	Progress io.Writer
}

// A Checkout is what a clone holds.
type Checkout struct {
	Commit     string   // the full hash; empty if the repository has no commit
	Submodules []string // the paths of the folders that are empty because they are submodules
	// Links are the paths of the symbolic links. Outside a session, each is checked out as a plain file that holds
	// where it leads, since not every system lets a user make links.
	Links []string
}

// Clone checks the revision out into dir, which must be empty or absent. After an error, the caller
// removes dir. An error matches [skills.ErrLimit] if the repository is too large, and
// [skills.ErrNotFound] if it lacks the commit.
func (r Remote) Clone(ctx context.Context, dir string, opts Options) (Checkout, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return Checkout{}, err
	}
	if opts.MaxBytes == 0 {
		opts.MaxBytes = DefaultMaxBytes
	}
	if opts.Progress != nil {
		defer fmt.Fprintf(opts.Progress, "%79s\r", "")
	}
	var config []setting
	if !opts.Session {
		config = append(config, setting{"core.symlinks", "false"}) // see [Checkout.Links]
	}
	ctx, stop := context.WithCancelCause(ctx)
	c := cloner{runner: newRunner(r, dir, opts, config...), Remote: r, opts: opts, stop: stop, shallow: !opts.Session}
	var watcher sync.WaitGroup
	defer watcher.Wait()
	defer stop(nil)
	watcher.Go(func() { c.watchSize(ctx) })

	commit, err := c.fetch(ctx)
	if err != nil || commit == "" {
		return Checkout{}, err
	}
	checkout, err := c.survey(ctx, commit)
	if err != nil {
		return Checkout{}, err
	}
	return checkout, c.checkOut(ctx, commit)
}

// CutRef divides what follows /tree/ in a page's address, such as feature/x/docs, into the longest branch or tag
// that it starts with and a path. If there is none, the first element is taken for a commit.
func (r Remote) CutRef(ctx context.Context, page string) (ref, dir string, err error) {
	ref, _, _ = strings.Cut(page, "/")
	lines := &splitter{ends: "\n", record: func(line []byte) {
		_, full, _ := strings.Cut(string(line), "\t")
		for _, name := range []string{full, strings.TrimPrefix(full, "refs/heads/"), strings.TrimPrefix(full, "refs/tags/")} {
			if len(name) > len(ref) && strings.HasPrefix(page+"/", name+"/") {
				ref = name
			}
		}
	}}
	err = newRunner(r, "", Options{}).exec(ctx, "", lines, "ls-remote", "--heads", "--tags", "--", r.url)
	return ref, strings.TrimPrefix(page[len(ref):], "/"), err
}

type cloner struct {
	runner
	Remote
	opts    Options
	stop    context.CancelCauseFunc
	shallow bool
}

// transfer runs clone or fetch.
func (c *cloner) transfer(ctx context.Context, dir, verb string, args ...string) error {
	flags := []string{verb, "--quiet"}
	if c.progress != nil {
		flags[1] = "--progress"
	}
	return c.exec(ctx, dir, nil, slices.Concat(flags, args)...)
}

func (c *cloner) depth() []string {
	if !c.shallow {
		return nil
	}
	return []string{"--depth=1"}
}

// fetch gets the objects and returns the commit to check out.
func (c *cloner) fetch(ctx context.Context) (string, error) {
	if c.commit == "" && isHash(c.ref) {
		var named headBuffer
		if err := c.exec(ctx, "", &named, "ls-remote", "--heads", "--tags", "--", c.url, c.ref); err != nil {
			return "", err
		}
		if len(named) == 0 {
			c.commit = strings.ToLower(c.ref)
		}
	}
	// --no-local keeps a clone of a local path from sharing files with it.
	args := []string{"--no-checkout", "--no-local", "--template=", "--origin=origin"}
	isFullRef := strings.HasPrefix(c.ref, "refs/") // which --branch does not take
	if c.commit == "" && c.ref != "" && !isFullRef {
		args = append(args, "--branch="+c.ref)
	}
	// A relative path in the URL means what it does to the host, so git stays in this directory.
	args = append(args, "--", c.url, c.dir)
	err := c.transfer(ctx, "", "clone", append(c.depth(), args...)...)
	if err != nil && c.shallow && strings.HasPrefix(c.url, "http") {
		c.shallow = false // a static web server can give only the whole history
		err = c.transfer(ctx, "", "clone", args...)
	}
	if err != nil {
		return "", err
	}
	if c.commit != "" {
		return c.findCommit(ctx)
	}
	if isFullRef {
		return c.findRef(ctx)
	}
	if head, err := c.run(ctx, "rev-parse", "--verify", "HEAD"); err == nil {
		return head, nil
	}
	branches, err := c.run(ctx, "ls-remote", "--heads", "origin")
	if branches != "" {
		return "", errkind.Errorf(skills.ErrNotFound, "its default branch does not exist; choose a branch or a commit")
	}
	return "", err
}

func (c *cloner) findRef(ctx context.Context) (string, error) {
	err := c.transfer(ctx, c.dir, "fetch", append(c.depth(), "--", "origin", c.ref)...)
	if err == nil {
		c.commit, err = c.run(ctx, "rev-parse", "--verify", "FETCH_HEAD^{commit}")
	}
	return c.commit, err
}

func (c *cloner) findCommit(ctx context.Context) (string, error) {
	// No branch may lead to it while the server has it all the same, as for a pull request.
	fetches := [][]string{append(c.depth(), "--", "origin", c.commit)}
	if c.shallow {
		// A short hash, or a server that gives out only what it lists, needs the whole history.
		everything := []string{"--depth=2147483647", "--tags", "--", "origin", "+refs/heads/*:refs/remotes/origin/*"}
		fetches = append(fetches, everything)
	}
	resolve := func() (string, error) { return c.run(ctx, "rev-parse", "--verify", c.commit+"^{commit}") }
	hash, err := resolve()
	for ; err != nil && len(fetches) > 0; fetches = fetches[1:] {
		if err = c.transfer(ctx, c.dir, "fetch", fetches[0]...); err == nil {
			hash, err = resolve()
		}
	}
	switch {
	case ctx.Err() != nil:
		return "", context.Cause(ctx)
	case err != nil:
		return "", errkind.Errorf(skills.ErrNotFound, "commit %s was not found: %w", c.commit, err)
	case !strings.HasPrefix(hash, c.commit):
		return "", invalid("%s is the name of a branch or tag; give the commit's full hash", c.commit)
	}
	return hash, nil
}

// survey returns a commit's submodules and links, and adds up its files before any is written: a small
// download can unpack to any size.
func (c *cloner) survey(ctx context.Context, commit string) (Checkout, error) {
	checkout := Checkout{Commit: commit}
	total := c.fetchedBytes()
	entries := &splitter{ends: "\x00", record: func(entry []byte) {
		facts, path, _ := strings.Cut(string(entry), "\t") // mode, type, hash and size
		switch mode, _, _ := strings.Cut(facts, " "); mode {
		case submoduleMode:
			checkout.Submodules = append(checkout.Submodules, path)
		case linkMode:
			checkout.Links = append(checkout.Links, path)
		}
		size, _ := strconv.ParseInt(facts[strings.LastIndexByte(facts, ' ')+1:], 10, 64) // "-" unless a file
		total += max(size, minEntrySize)
		c.checkSize(total)
	}}
	err := c.exec(ctx, c.dir, entries, "ls-tree", "-r", "-t", "-l", "-z", commit)
	return checkout, err
}

func (c *cloner) checkOut(ctx context.Context, commit string) error {
	if !c.opts.Session {
		// This file outranks the repository's .gitattributes, and turns off every conversion.
		info := filepath.Join(c.dir, ".git", "info")
		if err := os.MkdirAll(info, 0o777); err != nil {
			return err
		}
		const noConversion = "* -text -eol -filter -ident -working-tree-encoding\n"
		if err := os.WriteFile(filepath.Join(info, "attributes"), []byte(noConversion), 0o666); err != nil {
			return err
		}
	}
	target := []string{"HEAD"}
	if c.commit != "" {
		target = []string{"--detach", commit}
	}
	_, err := c.run(ctx, slices.Concat([]string{"checkout", "--quiet", "--force", "--no-recurse-submodules"}, target, []string{"--"})...)
	return err
}

// watchSize stops a download that grows too large, for which git has no setting.
func (c *cloner) watchSize(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(sizePoll):
			c.checkSize(c.fetchedBytes())
		}
	}
}

func (c *cloner) checkSize(bytes int64) {
	if bytes > c.opts.MaxBytes {
		c.stop(errkind.Errorf(skills.ErrLimit, "the repository is larger than the limit of %g MB", float64(c.opts.MaxBytes)/1e6))
	}
}

func (c *cloner) fetchedBytes() (total int64) {
	_ = filepath.WalkDir(filepath.Join(c.dir, ".git"), func(_ string, entry fs.DirEntry, err error) error {
		if err == nil { // git's files come and go
			if info, err := entry.Info(); err == nil {
				total += info.Size()
			}
		}
		return nil
	})
	return total
}
