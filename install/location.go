package install

import (
	"errors"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skills/skills/internal/text"
	"github.com/skills/skills/internal/upload"
)

// A sourceKind says how a source is fetched.
type sourceKind string

const (
	kindFolder sourceKind = "folder"
	kindGit    sourceKind = "git"
	kindSite   sourceKind = "site"
)

// A location is where skills come from. Its fields are part of the lock.
type location struct {
	Kind   sourceKind `json:"kind"`
	Source string     `json:"source"`
	Ref    string     `json:"ref,omitempty"`    // what an update follows; empty for the default branch
	Commit string     `json:"commit,omitempty"` // empty for wherever Ref leads now
}

// A request is a source as a person writes it.
type request struct {
	location
	within   string // the folder of a repository that the skills must lie in; empty for all
	maybeGit bool   // the address does not say whether it is a site or a repository
	// fromPage says that Ref and within were cut from a page's address, at a slash that may be part of a branch's name.
	fromPage bool
}

var (
	// shorthand matches owner/repo, with a folder of the repository after it or not.
	shorthand = text.Pattern(`^([A-Za-z0-9][\w-]*/[\w.-]+?)(?:\.git)?(?:/(.*))?$`)
	// scpLike matches user@host:path and host.example:path.
	scpLike = text.Pattern(`^[^/\\:]+[@.][^/\\:]+:`)
	// treePage matches the path of the page for a folder or a file on GitHub or GitLab.
	treePage = text.Pattern(`^(/[^/]+/[^/]+|/.+/-)/(?:tree|blob)/([^/]+)/?(.*)$`)
)

func parseRequest(written string) (request, error) {
	if strings.EqualFold(filepath.Base(written), upload.SkillFile) && exists(written) {
		written = filepath.Dir(written)
	}
	if isDir(written) && !isBareRepository(written) {
		dir, err := filepath.Abs(written)
		return request{location: location{Kind: kindFolder, Source: dir}}, err
	}
	address, ref, _ := strings.Cut(strings.TrimSpace(written), "#")
	r := request{location: location{Kind: kindGit, Source: address, Ref: ref}}
	var err error
	switch scheme, _, hasScheme := strings.Cut(address, "://"); {
	case scheme == "http" || scheme == "https":
		err = r.readWebAddress()
	case hasScheme || scpLike().MatchString(address):
	case isDir(address):
		r.Source, err = filepath.Abs(address)
	case shorthand().MatchString(address):
		parts := shorthand().FindStringSubmatch(address)
		r.Source = gitHubURL(parts[1])
		r.within = parts[2]
		if isDir(path.Dir(parts[1])) { // a mistyped path must not fetch a stranger's repository
			err = errorf(ErrNotFound, "there is no folder %q; for the repository on GitHub, write %s", address, r.Source)
		}
	default:
		err = errorf(ErrNotFound, "there is no folder %q; a source is a folder, a git URL, owner/repo or a site's URL", address)
	}
	if r.within != "" {
		r.within = path.Clean(r.within)
	}
	return r, err
}

func (r *request) readWebAddress() error {
	u, err := url.Parse(r.Source)
	if err != nil || u.Host == "" {
		return errorf(ErrInvalid, "the URL cannot be parsed: %v", errors.Unwrap(err)) // err itself would quote a password
	}
	u.Path = strings.TrimSuffix(u.Path, "/")
	u.RawQuery = ""
	isForge := slices.Contains([]string{"github.com", "gitlab.com", "bitbucket.org", "codeberg.org"}, u.Hostname())
	if page := treePage().FindStringSubmatch(u.Path); page != nil && isForge {
		u.Path = strings.TrimSuffix(page[1], "/-")
		r.Ref = page[2]
		r.within = strings.TrimSuffix(page[3], "SKILL.md")
		r.fromPage = true
	}
	if !isForge && r.Ref == "" && !strings.HasSuffix(u.Path, ".git") {
		r.Kind = kindSite
		r.maybeGit = u.Path != ""
	}
	r.Source = u.String()
	return nil
}

func gitHubURL(ownerAndRepo string) string { return "https://github.com/" + ownerAndRepo }

func isDir(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.IsDir()
}

func isBareRepository(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, "HEAD"))
	return err == nil && isDir(filepath.Join(dir, "objects")) && isDir(filepath.Join(dir, "refs"))
}

// isLocal reports whether the location is on this machine's disk.
func (l location) isLocal() bool {
	isPath := !strings.Contains(l.Source, "://") && !scpLike().MatchString(l.Source)
	return l.Kind == kindFolder || isPath || strings.HasPrefix(l.Source, "file://")
}

// sameSource ignores the revision, and the endings that a repository's URL may have or lack.
func (l location) sameSource(other location) bool {
	return l.Kind == other.Kind && l.bare() == other.bare()
}

func (l location) bare() string {
	return strings.TrimSuffix(strings.TrimRight(filepath.ToSlash(l.Source), "/"), ".git")
}

// name is the last element of the source.
func (l location) name() string {
	bare := strings.TrimRight(l.bare(), "/")
	return bare[strings.LastIndexAny(bare, "/:")+1:]
}

func (l location) String() string {
	if l.Ref == "" {
		return l.Source
	}
	return l.Source + "#" + l.Ref
}
