package hosted

import (
	"cmp"
	"fmt"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
)

const (
	defaultMountDir = "/workspace"
	tokenUser       = "x-access-token" // GitHub's user name for a token
)

// A remote is a Repository that has been checked. Its URL holds no credentials,
// and its MountPath is set and clean.
type remote struct {
	Repository
	user string // for basic authentication; empty for none
}

// secret returns the part of the credentials to keep out of messages. A token
// may stand in a URL as the user name alone.
func (r remote) secret() string { return cmp.Or(string(r.Token), r.user) }

// checkRepositories refuses bad repositories before anything is written.
func checkRepositories(repos []Repository) ([]remote, error) {
	remotes := make([]remote, len(repos))
	for i, repo := range repos {
		r, err := checkRepository(repo)
		if err != nil {
			return nil, fmt.Errorf("repository %d: %w", i+1, err)
		}
		// A link in one repository could lead a mount below it out of the root.
		for _, other := range remotes[:i] {
			if overlap(r.MountPath, other.MountPath) {
				return nil, errorf(ErrConflict, "repository %d: mount path %q overlaps %q; give each repository a mount_path of its own", i+1, r.MountPath, other.MountPath)
			}
		}
		remotes[i] = r
	}
	return remotes, nil
}

func overlap(a, b string) bool {
	a, b = strings.ToLower(a)+"/", strings.ToLower(b)+"/"
	return strings.HasPrefix(a, b) || strings.HasPrefix(b, a)
}

func checkRepository(repo Repository) (remote, error) {
	r := remote{Repository: repo}
	r.Commit = strings.ToLower(r.Commit)
	var err error
	switch {
	case (r.URL == "") == (r.Dir == ""):
		err = errorf(ErrInvalid, "it needs either a url or a checkout that the host has")
	case r.Dir != "" && r.Branch+r.Commit != "":
		err = errorf(ErrInvalid, "the host's checkout is used as it is, so it takes no branch or commit")
	case r.Branch != "" && r.Commit != "":
		err = errorf(ErrInvalid, "it has both a branch and a commit; choose one")
	case !isOperand(r.Branch):
		err = errorf(ErrInvalid, "%q is not the name of a branch", r.Branch)
	case r.Commit != "" && (len(r.Commit) < 4 || !isHex(r.Commit)):
		err = errorf(ErrInvalid, "commit %.80q is not a hexadecimal hash", r.Commit)
	case r.Dir != "":
		r.Dir, err = filepath.Abs(r.Dir)
	default:
		err = r.takeCredentials()
	}
	if err != nil {
		return remote{}, err
	}
	r.MountPath, err = r.mountPath()
	return r, err
}

// isOperand reports whether git could not take s for an option.
func isOperand(s string) bool {
	return !strings.HasPrefix(s, "-") && !strings.ContainsFunc(s, unicode.IsControl)
}

// takeCredentials moves a user and password out of the URL, which git shows in
// its arguments and saves. Its errors do not quote the URL, for the same reason.
func (r *remote) takeCredentials() error {
	if !isOperand(r.URL) {
		return errorf(ErrInvalid, `the url starts with "-" or holds a control character`)
	}
	scheme, _, hasScheme := strings.Cut(r.URL, "://")
	if helper, _, ok := strings.Cut(scheme, "::"); ok && !strings.ContainsAny(helper, `/\[`) {
		return errorf(ErrInvalid, "the url names a remote helper; use file, git, http, https or ssh")
	}
	if !hasScheme || scheme == "file" {
		return nil // a path, or user@host:path
	}
	u, err := url.Parse(r.URL)
	if err != nil || u.Host == "" {
		return errorf(ErrInvalid, "the url cannot be parsed")
	}
	password, hasPassword := u.User.Password()
	switch u.Scheme {
	case "http", "https":
		if r.Token != "" {
			r.user = cmp.Or(u.User.Username(), tokenUser)
		} else if u.User != nil {
			r.user, r.Token = u.User.Username(), Token(password)
			if password != "" {
				r.user = cmp.Or(r.user, tokenUser)
			}
		}
		u.User = nil
		r.URL = u.String()
	case "git", "ssh":
		if hasPassword {
			return errorf(ErrInvalid, "a git or ssh url cannot hold a password")
		}
	default:
		return errorf(ErrInvalid, "the url's scheme is %q; use file, git, http, https or ssh", u.Scheme)
	}
	return nil
}

func (r remote) mountPath() (string, error) {
	mount := r.MountPath
	if mount == "" {
		name := r.name()
		if name == "" || name == "." || name == ".." {
			return "", errorf(ErrInvalid, "the url does not end in a name; give a mount_path")
		}
		mount = defaultMountDir + "/" + name
	}
	switch {
	case slices.Contains(strings.Split(mount, "/"), ".."):
		return "", errorf(ErrInvalid, `mount path %q could leave the root through ".."`, mount)
	case !path.IsAbs(mount) || strings.Contains(mount, `\`) || strings.ContainsFunc(mount, unicode.IsControl):
		return "", errorf(ErrInvalid, "mount path %q must be absolute and use slashes, like /workspace/app", mount)
	case path.Clean(mount) == "/":
		return "", errorf(ErrInvalid, "mount path %q is the root itself; name a folder in it", mount)
	}
	return path.Clean(mount), nil
}

// name returns the folder name that git clone would choose.
func (r remote) name() string {
	location := cmp.Or(r.Dir, r.URL)
	if u, err := url.Parse(r.URL); err == nil && strings.Contains(r.URL, "://") {
		location = u.Path
	}
	location = strings.TrimRight(strings.TrimSuffix(strings.TrimRight(location, `/\`), ".git"), `/\`)
	return location[strings.LastIndexAny(location, `/\:`)+1:]
}
