package git

import (
	"cmp"
	"net/url"
	"strings"
	"unicode"

	"github.com/skills/skills"
	"github.com/skills/skills/internal/errkind"
)

const tokenUser = "x-access-token" // GitHub's user name for a token

// A Remote is a repository and a revision in it, checked so that git cannot take either for an
// option or a program.
type Remote struct {
	url         string // without credentials
	ref, commit string
	user, token string // for basic authentication; no user for none
}

// NewRemote checks a local path or a file, git, http, https or ssh URL. The revision is commit, or
// else ref, or else the default branch. A ref is a branch, a tag, a full name such as refs/tags/v1, HEAD or a
// commit's hash. The token, if any, is the password for an http or https URL. The error matches [skills.ErrInvalid].
func NewRemote(url, token, ref, commit string) (Remote, error) {
	if commit == "" && isHash(ref) && (len(ref) == 40 || len(ref) == 64) {
		commit = ref // a branch of that name must not stand in for it
	}
	if ref == "HEAD" {
		ref = ""
	}
	r := Remote{url: url, token: token, ref: ref, commit: strings.ToLower(commit)}
	switch {
	case !isOperand(ref) || strings.ContainsAny(ref, ":*"): // fetch would take it for a refspec
		return Remote{}, invalid("%q is not the name of a branch", ref)
	case commit != "" && !isHash(commit):
		return Remote{}, invalid("commit %.80q is not a hexadecimal hash", commit)
	}
	err := r.takeCredentials()
	return r, err
}

// URL returns the repository's URL without credentials, so that it can be shown and saved.
func (r Remote) URL() string { return r.url }

// urlWithUser is for an http or https URL that had a user.
func (r Remote) urlWithUser() string {
	return strings.Replace(r.url, "://", "://"+url.User(r.user).String()+"@", 1)
}

// secret returns the part of the credentials to keep out of messages. A token
// may stand in a URL as the user name alone.
func (r Remote) secret() string { return cmp.Or(r.token, r.user) }

func isHash(s string) bool { return len(s) >= 4 && strings.Trim(s, "0123456789abcdefABCDEF") == "" }

func invalid(format string, args ...any) error {
	return errkind.Errorf(skills.ErrInvalid, format, args...)
}

// isOperand reports whether git could not take s for an option.
func isOperand(s string) bool {
	return !strings.HasPrefix(s, "-") && !strings.ContainsFunc(s, unicode.IsControl)
}

// takeCredentials moves a user and password out of the URL, which git shows in
// its arguments and saves. Its errors do not quote the URL, for the same reason.
func (r *Remote) takeCredentials() error {
	if !isOperand(r.url) {
		return invalid(`the url starts with "-" or holds a control character`)
	}
	scheme, _, hasScheme := strings.Cut(r.url, "://")
	if helper, _, ok := strings.Cut(scheme, "::"); ok && !strings.ContainsAny(helper, `/\[`) {
		return invalid("the url names a remote helper; use file, git, http, https or ssh")
	}
	if !hasScheme || scheme == "file" {
		return nil // a path, or user@host:path
	}
	u, err := url.Parse(r.url)
	if err != nil || u.Host == "" {
		return invalid("the url cannot be parsed")
	}
	password, hasPassword := u.User.Password()
	switch u.Scheme {
	case "http", "https":
		if r.token != "" {
			r.user = cmp.Or(u.User.Username(), tokenUser)
		} else if u.User != nil {
			r.user, r.token = u.User.Username(), password
			if password != "" {
				r.user = cmp.Or(r.user, tokenUser)
			}
		}
		u.User = nil
		r.url = u.String()
	case "git", "ssh":
		if hasPassword {
			return invalid("a git or ssh url cannot hold a password")
		}
	default:
		return invalid("the url's scheme is %q; use file, git, http, https or ssh", u.Scheme)
	}
	return nil
}
