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

	"github.com/skills/skills/internal/git"
)

const defaultMountDir = "/workspace"

// A remote is a Repository that has been checked. Its MountPath is set and clean.
type remote struct {
	Repository
	origin git.Remote // unless the host has a checkout
}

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
				return nil, errorf(ErrConflict, "repository %d: mount path %q overlaps %q; give each repository a mount_path of its own",
					i+1, r.MountPath, other.MountPath)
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
	var err error
	switch {
	case (r.URL == "") == (r.Dir == ""):
		err = errorf(ErrInvalid, "it needs either a url or a checkout that the host has")
	case r.Dir != "" && r.Branch+r.Commit != "":
		err = errorf(ErrInvalid, "the host's checkout is used as it is, so it takes no branch or commit")
	case r.Branch != "" && r.Commit != "":
		err = errorf(ErrInvalid, "it has both a branch and a commit; choose one")
	case r.Dir != "":
		r.Dir, err = filepath.Abs(r.Dir)
	default:
		r.origin, err = git.NewRemote(r.URL, string(r.Token), r.Branch, r.Commit)
	}
	if err != nil {
		return remote{}, err
	}
	r.MountPath, err = r.mountPath()
	return r, err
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
	location := cmp.Or(r.Dir, r.origin.URL())
	if u, err := url.Parse(location); err == nil && strings.Contains(location, "://") {
		location = u.Path
	}
	location = strings.TrimRight(strings.TrimSuffix(strings.TrimRight(location, `/\`), ".git"), `/\`)
	return location[strings.LastIndexAny(location, `/\:`)+1:]
}
