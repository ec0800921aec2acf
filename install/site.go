package install

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/skills/skills/internal/folder"
	"github.com/skills/skills/internal/text"
	"github.com/skills/skills/internal/upload"
)

const (
	maxDownload    = folder.MaxBytes + 200_000_000 // leaves room for an archive's headers
	maxIndexSize   = 60_000_000
	maxSiteBytes   = 2_000_000_000 // of all the skills that are fetched at once
	maxRedirects   = 10
	requestTimeout = 5 * time.Minute
)

// A noIndexError says that an address is not that of a site with skills.
type noIndexError struct{ error }

func (e noIndexError) Unwrap() error { return e.error }

// A site fetches skills from a well-known index.
type site struct {
	client   http.Client
	address  *url.URL // as given, perhaps with credentials
	indexURL *url.URL // where the index was found, after redirects
}

// download puts each skill of a site in a folder of the source.
func (f Fetcher) download(ctx context.Context, s *Source, wanted map[string]*artifact) error {
	address, err := url.Parse(s.location.Source)
	if err != nil {
		return errorf(ErrInvalid, "the site's URL cannot be parsed")
	}
	s.location.Source = withoutUser(address)
	s.artifacts = map[string]*artifact{}
	if err := s.openTemporary(); err != nil {
		return err
	}
	remote := f.newSite(address)
	listed, err := remote.readIndex(ctx)
	if err != nil {
		return err
	}
	entries := s.chooseEntries(listed, wanted)
	defer f.show("")
	var total int64
	for i, entry := range entries {
		f.show(fmt.Sprintf("Fetching %s (%d of %d)", entry.Name, i+1, len(entries)))
		size, err := remote.fetchSkill(ctx, &entry, s.root)
		if err != nil {
			return fmt.Errorf("%s from %s: %w", entry.Name, s.location, err)
		}
		total += size
		if total > maxSiteBytes {
			return errorf(ErrLimit, "the skills of %s are over the limit of 2 GB together: name those that you want", s.location)
		}
		if entry.URL != "" {
			s.artifacts[entry.Name] = &entry.artifact
		}
	}
	return nil
}

// chooseEntries returns the entries to fetch, and records the others.
func (s *Source) chooseEntries(listed siteIndex, wanted map[string]*artifact) []indexEntry {
	s.unusable = listed.unusable
	for name, pinned := range wanted {
		if pinned != nil && pinned.Digest != listed.usable[name].Digest {
			listed.usable[name] = indexEntry{Name: name, artifact: *pinned} // the site may still serve the older download
		}
	}
	var entries []indexEntry
	for _, name := range slices.Sorted(maps.Keys(listed.usable)) {
		if _, isWanted := wanted[name]; isWanted || len(wanted) == 0 {
			entries = append(entries, listed.usable[name])
		} else {
			s.unfetched = append(s.unfetched, name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(listed.unusable)) {
		if len(wanted) == 0 {
			s.Notes = append(s.Notes, fmt.Sprintf("the index's entry %q is left out: %s", name, listed.unusable[name]))
		}
	}
	return entries
}

func (f Fetcher) show(line string) {
	if f.Progress != nil {
		_, _ = fmt.Fprintf(f.Progress, "%-79.79s\r", line)
	}
}

func (f Fetcher) newSite(address *url.URL) *site {
	s := &site{client: http.Client{Timeout: requestTimeout}, address: address}
	if f.Client != nil {
		s.client = *f.Client
	}
	hostsRule := s.client.CheckRedirect
	s.client.CheckRedirect = func(next *http.Request, via []*http.Request) error {
		if len(via) >= maxRedirects {
			return errors.New("too many redirects")
		}
		if err := s.permits(next.URL); err != nil || hostsRule == nil {
			return err
		}
		return hostsRule(next, via)
	}
	return s
}

// permits refuses plain HTTP, over which anyone on the way could change both a skill and its
// digest. A site on this machine may use it, and no other site may point at this machine by name.
func (s *site) permits(u *url.URL) error {
	switch {
	case isLoopback(u) && !isLoopback(s.address):
		return errorf(ErrInvalid, "a site elsewhere may not send for %s, which is on this machine", withoutUser(u))
	case u.Scheme != "https" && (u.Scheme != "http" || !isLoopback(u)):
		return errorf(ErrInvalid, "%s is refused: use https", withoutUser(u))
	}
	return nil
}

func isLoopback(u *url.URL) bool {
	ip, _ := netip.ParseAddr(u.Hostname())
	return ip.IsLoopback() || strings.EqualFold(u.Hostname(), "localhost")
}

func withoutUser(u *url.URL) string {
	public := *u
	public.User = nil
	return public.String()
}

// get returns a response with the status 200, whose body the caller closes. A status of 4xx matches [ErrNotFound].
func (s *site) get(ctx context.Context, u *url.URL) (*http.Response, error) {
	if err := s.permits(u); err != nil {
		return nil, err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, withoutUser(u), nil)
	if err != nil {
		return nil, err
	}
	if user := s.address.User; user != nil && u.Host == s.address.Host {
		password, _ := user.Password()
		req.SetBasicAuth(user.Username(), password)
	}
	// Some servers label a .tar.gz as gzip-encoded. Decoding it would change its digest.
	req.Header.Set("Accept-Encoding", "identity")
	resp, err := s.client.Do(req)
	if err != nil || resp.StatusCode == http.StatusOK {
		return resp, err
	}
	_ = resp.Body.Close()
	if resp.StatusCode/100 == 4 {
		return nil, errorf(ErrNotFound, "%s answers with status %d", req.URL, resp.StatusCode)
	}
	return nil, fmt.Errorf("%s answers with status %d", req.URL, resp.StatusCode)
}

func (s *site) readIndex(ctx context.Context) (siteIndex, error) {
	candidates := []*url.URL{s.address.JoinPath(indexDir, indexFile), s.address.JoinPath(legacyIndexDir, indexFile)}
	if path.Base(s.address.Path) == indexFile {
		candidates = []*url.URL{s.address}
	}
	var absent []string
	for _, u := range candidates {
		data, err := s.getIndex(ctx, u)
		if errors.Is(err, ErrNotFound) {
			absent = append(absent, err.Error())
			continue
		} else if err != nil {
			return siteIndex{}, err
		}
		listed, err := parseIndex(data)
		if err != nil {
			return siteIndex{}, errorf(ErrInvalid, "%s: %w", withoutUser(u), err)
		}
		return listed, nil
	}
	return siteIndex{}, noIndexError{errorf(ErrNotFound, "the site has no index of skills (%s)", strings.Join(absent, "; "))}
}

// getIndex returns the text at u, and remembers where it came from.
func (s *site) getIndex(ctx context.Context, u *url.URL) ([]byte, error) {
	resp, err := s.get(ctx, u)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	data, err := io.ReadAll(io.LimitReader(resp.Body, maxIndexSize+1))
	if err != nil {
		return nil, err
	}
	if len(data) > maxIndexSize {
		return nil, errorf(ErrLimit, "%s is over the limit of 60 MB for an index", withoutUser(u))
	}
	data = text.Decode(data)
	if bytes.HasPrefix(bytes.TrimSpace(data), []byte("<")) { // many sites answer every path with a page
		return nil, errorf(ErrNotFound, "%s is a web page", withoutUser(u))
	}
	s.indexURL = resp.Request.URL
	return data, nil
}

// fetchSkill writes an entry's folder below root, and returns its size. It also makes the entry's URL absolute.
func (s *site) fetchSkill(ctx context.Context, entry *indexEntry, root *os.Root) (int64, error) {
	store, err := newSpool()
	if err != nil {
		return 0, err
	}
	defer store.close()
	m := &upload.Manifest{Large: true}
	if entry.Type == "" {
		err = s.fetchFiles(ctx, entry, store, m)
	} else {
		err = s.fetchArtifact(ctx, &entry.artifact, store, m)
	}
	if err != nil {
		return 0, err
	}
	files, err := m.ListSkill()
	if err != nil {
		return 0, err
	}
	var size int64
	for _, f := range files {
		size += f.Size
	}
	return size, writeFolder(root, entry.Name, files)
}

// save downloads u into a spool, and returns its content and its digest.
func (s *site) save(ctx context.Context, u *url.URL, store *spool) (*io.SectionReader, string, error) {
	resp, err := s.get(ctx, u)
	if err != nil {
		return nil, "", err
	}
	defer resp.Body.Close()
	hash := sha256.New()
	content, err := store.add(io.TeeReader(io.LimitReader(resp.Body, maxDownload+1-store.size), hash))
	if store.size > maxDownload {
		return nil, "", errorf(ErrLimit, "%s brings the skill over the limit of 500 MB", withoutUser(u))
	}
	return content, folder.Named(hash), err
}

func (s *site) fetchArtifact(ctx context.Context, a *artifact, store *spool, m *upload.Manifest) error {
	u, err := s.indexURL.Parse(a.URL)
	if err != nil || a.URL == "" || !digestForm().MatchString(a.Digest) {
		return errorf(ErrInvalid, "its entry needs a url, and a digest written as sha256: and 64 hexadecimal digits")
	}
	a.URL = withoutUser(u)
	content, digest, err := s.save(ctx, u, store)
	switch {
	case err != nil:
		return err
	case digest != a.Digest:
		return errorf(ErrMismatch, "%s has the digest %s, not %s", a.URL, digest, a.Digest)
	case a.Type == typeSkillFile:
		return addSpooled(m, upload.SkillFile, 0, content)
	}
	return store.addArchive(m, content)
}

// fetchFiles reads an entry of the older index, which lists files and no digests.
func (s *site) fetchFiles(ctx context.Context, entry *indexEntry, store *spool, m *upload.Manifest) error {
	for _, name := range entry.Files {
		if !fs.ValidPath(strings.ReplaceAll(name, `\`, "/")) {
			return errorf(ErrInvalid, "the path %q must be a plain path within the skill's folder", name)
		}
		content, _, err := s.save(ctx, s.indexURL.ResolveReference(&url.URL{Path: entry.Name + "/" + name}), store)
		if err != nil {
			return err
		}
		if err := addSpooled(m, name, 0, content); err != nil {
			return err
		}
	}
	return nil
}
