package install

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path"

	"github.com/skills/skills/internal/git"
	"github.com/skills/skills/internal/text"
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
	root      *os.Root // where the files lie on disk
	files     fs.FS    // all of root, with a repository's links as links
	temporary string
	ignores   git.Ignores
	// isLocalWork says to leave out what the author would not commit.
	isLocalWork bool
	output      fs.FileInfo // the folder that is being published to, which may lie in a skill

	// What a site's index lists, by name.
	artifacts map[string]*artifact // of the skills that were fetched, if it has digests
	unfetched []string
	unusable  map[string]string // with the reason
}

// Open fetches a source, and runs nothing that it holds. The package comment lists the forms that source may have.
func (f Fetcher) Open(ctx context.Context, source string) (*Source, error) {
	r, err := parseRequest(source)
	if err != nil {
		return nil, err
	}
	s, err := f.open(ctx, r, nil)
	if err != nil || s.within == "" {
		return s, err
	}
	if s.FS, err = fs.Sub(s.FS, s.within); err == nil {
		_, err = fs.Stat(s.FS, ".")
	}
	if err != nil {
		return nil, errors.Join(errorf(ErrNotFound, "%s has no folder %s", s.location, s.within), s.Close())
	}
	s.Name = path.Base(s.within)
	return s, nil
}

// open fetches of a site only the skills wanted, if there are any. One that has an artifact is
// fetched as that, whatever the index now says.
func (f Fetcher) open(ctx context.Context, r request, wanted map[string]*artifact) (*Source, error) {
	s, err := f.fetch(ctx, r, wanted)
	var noIndex noIndexError
	if !r.maybeGit || !errors.As(err, &noIndex) {
		return s, err
	}
	r.Kind = kindGit
	if s, err = f.fetch(ctx, r, nil); err != nil {
		return nil, fmt.Errorf("%w; nor is it a repository: %w", noIndex, err)
	}
	return s, nil
}

func (f Fetcher) fetch(ctx context.Context, r request, wanted map[string]*artifact) (*Source, error) {
	s := &Source{location: r.location, within: r.within}
	var err error
	switch r.Kind {
	case kindFolder:
		err = s.openFolder(ctx)
	case kindSite:
		err = f.download(ctx, s, wanted)
	case kindGit:
		err = f.clone(ctx, s, r.fromPage)
	}
	if err != nil {
		_ = s.Close()
		return nil, err
	}
	s.FS = s.files
	s.Name = s.location.name()
	return s, nil
}

var submodulePath = text.Pattern(`(?m)^\s*path\s*=\s*(.*\S)`)

func (s *Source) openFolder(ctx context.Context) error {
	root, err := os.OpenRoot(s.location.Source)
	if tree.IsMissing(err) {
		return errorf(ErrNotFound, "there is no folder %s", s.location.Source)
	} else if err != nil {
		return err
	}
	s.root = root
	s.files = git.WithLinks(root.FS(), git.PlainLinks(ctx, root.Name()))
	s.isLocalWork = true
	declared, _ := s.top().Child(".gitmodules").ReadFile(ctx, s.top(), tree.MaxConfigSize) // most folders have none
	for _, match := range submodulePath().FindAllStringSubmatch(string(declared), -1) {
		if entries, err := fs.ReadDir(s.files, match[1]); err == nil && len(entries) == 0 {
			s.Notes = append(s.Notes, fmt.Sprintf("%q is a submodule that is not checked out", match[1]))
		}
	}
	return nil
}

func (s *Source) openTemporary() (err error) {
	if s.temporary, err = os.MkdirTemp("", "skills-source-"); err != nil {
		return err
	}
	if s.root, err = os.OpenRoot(s.temporary); err != nil {
		return err
	}
	s.files = s.root.FS()
	return nil
}

// clone takes fromPage from a [request].
func (f Fetcher) clone(ctx context.Context, s *Source, fromPage bool) error {
	if err := s.openTemporary(); err != nil {
		return err
	}
	address := s.location.Source
	remote, err := git.NewRemote(address, "", s.location.Ref, s.location.Commit)
	if err != nil {
		return err
	}
	s.location.Source = remote.URL()
	if fromPage && s.within != "" {
		page := path.Join(s.location.Ref, s.within)
		if s.location.Ref, s.within, err = remote.CutRef(ctx, page); err != nil {
			return fmt.Errorf("%s: %w", s.location.Source, err)
		}
		if remote, err = git.NewRemote(address, "", s.location.Ref, ""); err != nil {
			return err
		}
	}
	checkout, err := remote.Clone(ctx, s.temporary, git.Options{Progress: f.Progress})
	if err != nil {
		return fmt.Errorf("%s: %w", s.location, err)
	}
	s.location.Commit = checkout.Commit
	s.files = git.WithLinks(s.files, checkout.Links)
	for _, dir := range checkout.Submodules {
		s.Notes = append(s.Notes, fmt.Sprintf("%q is a submodule, which is not fetched", dir))
	}
	return nil
}

// top is the root of the source's files. In a folder, an absolute link may lead to another of them.
func (s *Source) top() tree.Path {
	if s.location.Kind == kindFolder {
		return tree.InFS(s.files, s.location.Source)
	}
	return tree.InFS(s.files, "")
}

func (s *Source) has(name string) bool {
	_, err := fs.Stat(s.files, name)
	return err == nil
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

// A sourceSet holds the sources of one call. They stay open until it ends, since files are copied straight from them.
type sourceSet struct {
	fetcher Fetcher
	opened  []*Source
	clones  map[request]*Source
}

func (f Fetcher) newSourceSet() *sourceSet {
	return &sourceSet{fetcher: f, clones: map[request]*Source{}}
}

// open is [Fetcher.open] that clones each revision once.
func (set *sourceSet) open(ctx context.Context, r request, wanted map[string]*artifact) (*Source, error) {
	if known := set.clones[r]; known != nil {
		return known, nil
	}
	s, err := set.fetcher.open(ctx, r, wanted)
	if err != nil {
		return nil, err
	}
	set.opened = append(set.opened, s)
	if r.Kind == kindGit {
		set.clones[r] = s
	}
	return s, nil
}

func (set *sourceSet) close() {
	for _, s := range set.opened {
		_ = s.Close() // a temporary folder that stays behind harms nothing
	}
}
