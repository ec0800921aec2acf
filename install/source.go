package install

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path"

	"github.com/skills/skills/internal/git"
	"github.com/skills/skills/internal/tree"
)

// A Fetcher gets the files of sources. The zero value works.
type Fetcher struct {
	// Client fetches from sites. The default gives up on a request after five minutes.
	Client *http.Client
	// Progress, if not nil, gets one line for a terminal, which is rewritten in place and then blanked.
	Progress io.Writer
}

// A Source is a folder, a repository's commit or a site, ready to be read. It must be closed.
type Source struct {
	// FS holds the files, and implements [fs.ReadLinkFS]. Nothing outside it can be reached through a
	// link. A site has one folder for each skill. If the address names a folder of a repository, FS is that folder.
	FS fs.FS
	// Name is the last element of the source's address.
	Name string
	// Notes say what the source holds that FS lacks, such as submodules.
	Notes []string

	location  location // without credentials
	within    string
	artifacts map[string]*artifact // by folder, for a site whose index has digests
	root      *os.Root
	temporary string
}

// Open fetches a source, and runs nothing that it holds. The package comment lists the forms that source may have.
func (f Fetcher) Open(ctx context.Context, source string) (*Source, error) {
	r, err := parseRequest(source)
	if err != nil {
		return nil, err
	}
	s, err := f.open(ctx, r, nil)
	if err != nil || r.within == "" {
		return s, err
	}
	if s.FS, err = fs.Sub(s.FS, r.within); err == nil {
		_, err = fs.Stat(s.FS, ".")
	}
	if err != nil {
		return nil, errors.Join(errorf(ErrNotFound, "%s has no folder %s", s.location, r.within), s.Close())
	}
	s.Name = path.Base(r.within)
	return s, nil
}

// open fetches of a site only the skills wanted, if there are any. One that has an artifact is
// fetched as that, whatever the index now says.
func (f Fetcher) open(ctx context.Context, r request, wanted map[string]*artifact) (*Source, error) {
	s := &Source{location: r.location, within: r.within}
	err := f.fill(ctx, s, wanted)
	if r.maybeGit && errors.Is(err, errNoIndex) {
		_ = s.Close()
		s = &Source{location: location{Kind: kindGit, Source: r.Source}}
		noIndex := err
		if err = f.fill(ctx, s, nil); err != nil {
			err = fmt.Errorf("%w; nor is it a repository: %w", noIndex, err)
		}
	}
	if err != nil {
		_ = s.Close()
		return nil, err
	}
	s.FS = cmp.Or(s.FS, s.root.FS())
	s.Name = s.location.name()
	return s, nil
}

func (f Fetcher) fill(ctx context.Context, s *Source, wanted map[string]*artifact) (err error) {
	if s.location.Kind == kindFolder {
		if s.root, err = os.OpenRoot(s.location.Source); tree.IsMissing(err) {
			return errorf(ErrNotFound, "there is no folder %s", s.location.Source)
		}
		return err
	}
	if s.temporary, err = os.MkdirTemp("", "skills-source-"); err != nil {
		return err
	}
	if s.root, err = os.OpenRoot(s.temporary); err != nil {
		return err
	}
	if s.location.Kind == kindSite {
		return f.download(ctx, s, wanted)
	}
	return f.clone(ctx, s)
}

func (f Fetcher) clone(ctx context.Context, s *Source) error {
	remote, err := git.NewRemote(s.location.Source, "", s.location.Ref, s.location.Commit)
	if err != nil {
		return err
	}
	s.location.Source = remote.URL()
	checkout, err := remote.Clone(ctx, s.temporary, git.Options{Progress: f.Progress})
	if err != nil {
		return fmt.Errorf("%s: %w", s.location, err)
	}
	s.location.Commit = checkout.Commit
	s.FS = checkout.WithLinks(s.root.FS())
	for _, dir := range checkout.Submodules {
		s.Notes = append(s.Notes, fmt.Sprintf("%q is a submodule, which is not fetched", dir))
	}
	return nil
}

// Close removes what was fetched.
func (s *Source) Close() error {
	var err error
	if s.root != nil {
		err = s.root.Close()
	}
	if s.temporary != "" {
		err = errors.Join(err, os.RemoveAll(s.temporary))
	}
	return err
}
