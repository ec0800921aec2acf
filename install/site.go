package install

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"net/http"
	"net/netip"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/skills/skills/internal/settings"
	"github.com/skills/skills/internal/text"
	"github.com/skills/skills/internal/upload"
)

const (
	maxDownload    = 2 * upload.MaxBytes // leaves room for an archive's headers
	maxSiteBytes   = 2_000_000_000       // of all the skills that are fetched at once
	maxRedirects   = 10
	requestTimeout = 5 * time.Minute
)

var errNoIndex = errors.New("no index")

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
	s.location.Source, s.artifacts = withoutUser(address), map[string]*artifact{}
	remote := f.newSite(address)
	listed, err := remote.readIndex(ctx)
	if err != nil {
		return err
	}
	entries, err := listed.choose(wanted, &s.Notes)
	if err != nil {
		return fmt.Errorf("%s: %w", s.location, err)
	}
	defer f.show("")
	total := 0
	for i, entry := range entries {
		f.show(fmt.Sprintf("Fetching %s (%d of %d)", entry.Name, i+1, len(entries)))
		files, err := remote.fetchSkill(ctx, &entry)
		if err != nil {
			return fmt.Errorf("%s from %s: %w", entry.Name, s.location, err)
		}
		for _, file := range files {
			total += len(file.Data)
		}
		if total > maxSiteBytes {
			return errorf(ErrLimit, "the skills of %s are over the limit of 2 GB together: name those that you want", s.location)
		}
		if err := writeFolder(s.root, entry.Name, files); err != nil {
			return err
		}
		if entry.URL != "" {
			s.artifacts[entry.Name] = &entry.artifact
		}
	}
	return nil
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

// get returns a body and the URL that it came from. A status of 4xx matches [ErrNotFound].
func (s *site) get(ctx context.Context, u *url.URL) ([]byte, *url.URL, error) {
	if err := s.permits(u); err != nil {
		return nil, nil, err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, withoutUser(u), nil)
	if err != nil {
		return nil, nil, err
	}
	if user := s.address.User; user != nil && u.Host == s.address.Host {
		password, _ := user.Password()
		req.SetBasicAuth(user.Username(), password)
	}
	// Some servers label a .tar.gz as gzip-encoded. Decoding it would change its digest.
	req.Header.Set("Accept-Encoding", "identity")
	resp, err := s.client.Do(req)
	if err != nil {
		return nil, nil, err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		err := fmt.Errorf("%s answers with status %d", req.URL, resp.StatusCode)
		if resp.StatusCode/100 == 4 {
			err = errorf(ErrNotFound, "%w", err)
		}
		return nil, nil, err
	}
	data, err := io.ReadAll(io.LimitReader(resp.Body, maxDownload+1))
	if len(data) > maxDownload {
		return nil, nil, errorf(ErrLimit, "%s is over the limit of 60 MB for a download", req.URL)
	}
	return data, resp.Request.URL, err
}

func (s *site) readIndex(ctx context.Context) (*index, error) {
	candidates := []*url.URL{s.address.JoinPath(indexDir, indexFile), s.address.JoinPath(legacyIndexDir, indexFile)}
	if path.Base(s.address.Path) == indexFile {
		candidates = []*url.URL{s.address}
	}
	var absent []string
	for _, u := range candidates {
		data, final, err := s.get(ctx, u)
		data = text.Decode(data)
		switch {
		case errors.Is(err, ErrNotFound):
			absent = append(absent, err.Error())
			continue
		case err != nil:
			return nil, err
		case strings.HasPrefix(strings.TrimSpace(string(data)), "<"): // many sites answer every path with a page
			absent = append(absent, withoutUser(u)+" is a web page")
			continue
		}
		var listed index
		if problem := settings.Unmarshal(data, &listed); problem != nil {
			return nil, errorf(ErrInvalid, "%s: %w", withoutUser(u), problem)
		}
		if listed.Schema != "" && listed.Schema != indexSchema {
			return nil, errorf(ErrInvalid, "%s has the schema %q, which this version does not know", withoutUser(u), listed.Schema)
		}
		s.indexURL = final
		return &listed, nil
	}
	return nil, errorf(errors.Join(errNoIndex, ErrNotFound), "the site has no index of skills (%s)", strings.Join(absent, "; "))
}

// choose returns the entries to fetch, and adds a note for each that cannot be used.
func (x *index) choose(wanted map[string]*artifact, notes *[]string) ([]indexEntry, error) {
	usable, skipped := map[string]indexEntry{}, map[string]string{}
	for _, entry := range x.Skills {
		if x.Schema == "" && entry.Digest == "" {
			entry.artifact = artifact{}
		}
		if _, taken := usable[entry.Name]; taken {
			continue
		}
		switch {
		case !isPortableName(entry.Name):
			skipped[entry.Name] = portableNameRule
		case entry.artifact == artifact{} && x.Schema == "", entry.Type == typeSkillFile, entry.Type == typeArchive:
			usable[entry.Name] = entry
		default:
			skipped[entry.Name] = fmt.Sprintf("its type %q is unknown", entry.Type)
		}
	}
	if len(wanted) == 0 {
		for _, name := range slices.Sorted(maps.Keys(skipped)) {
			*notes = append(*notes, fmt.Sprintf("the index's entry %q is left out: %s", name, skipped[name]))
		}
		wanted = map[string]*artifact{}
		for name := range usable {
			wanted[name] = nil
		}
	}
	var entries []indexEntry
	for _, name := range slices.Sorted(maps.Keys(wanted)) {
		entry, listed := usable[name]
		switch pinned := wanted[name]; {
		case pinned != nil && pinned.Digest != entry.Digest:
			entry = indexEntry{Name: name, artifact: *pinned} // the site may still serve the older download
		case !listed && skipped[name] != "":
			return nil, errorf(ErrInvalid, "the index's entry %q cannot be used: %s", name, skipped[name])
		case !listed:
			return nil, unknownName(name, slices.Sorted(maps.Keys(usable)))
		}
		entries = append(entries, entry)
	}
	return entries, nil
}

// fetchSkill also makes the entry's URL absolute.
func (s *site) fetchSkill(ctx context.Context, entry *indexEntry) ([]upload.File, error) {
	var m upload.Manifest
	var err error
	if entry.Type == "" {
		err = s.fetchFiles(ctx, entry, &m)
	} else {
		err = s.fetchArtifact(ctx, &entry.artifact, &m)
	}
	if err != nil {
		return nil, err
	}
	skill, err := m.Skill()
	return skill.Files, err
}

func (s *site) fetchArtifact(ctx context.Context, a *artifact, m *upload.Manifest) error {
	u, err := s.indexURL.Parse(a.URL)
	if err != nil || a.URL == "" || !digestForm.MatchString(a.Digest) {
		return errorf(ErrInvalid, "its entry needs a url, and a digest written as sha256: and 64 hexadecimal digits")
	}
	a.URL = withoutUser(u)
	data, _, err := s.get(ctx, u)
	switch {
	case err != nil:
		return err
	case digestOfBytes(data) != a.Digest:
		return errorf(ErrMismatch, "%s has the digest %s, not %s", a.URL, digestOfBytes(data), a.Digest)
	case a.Type == typeSkillFile:
		return addBytes(m, upload.SkillFile, 0, data)
	}
	return addArchive(m, data)
}

// fetchFiles reads an entry of the older index, which lists files and no digests.
func (s *site) fetchFiles(ctx context.Context, entry *indexEntry, m *upload.Manifest) error {
	for _, name := range entry.Files {
		if !fs.ValidPath(strings.ReplaceAll(name, `\`, "/")) {
			return errorf(ErrInvalid, "the path %q must be a plain path within the skill's folder", name)
		}
		data, _, err := s.get(ctx, s.indexURL.ResolveReference(&url.URL{Path: entry.Name + "/" + name}))
		if err == nil {
			err = addBytes(m, name, 0, data)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
