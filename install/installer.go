package install

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skills/skills"
	"github.com/skills/skills/internal/disk"
	"github.com/skills/skills/internal/tree"
)

// What an installer keeps in its folder.
const (
	skillsDir = "skills"
	lockName  = "skills.lock"
	// stateDir is this machine's own, and tells git to ignore it.
	stateDir     = ".skills-state"
	mutexName    = stateDir + "/busy"
	nextLockName = stateDir + "/next.lock"
	receiptsName = stateDir + "/installed.json" // the pin that each folder was last written from

	maxLockSize = 64 << 20
)

// An Installer keeps a skills folder and its lock. Several may work on one folder at once, in one
// process or in many.
type Installer struct {
	// Dir holds the folder skills and the file skills.lock, as .claude does.
	Dir string
	// MoreDirs are further such folders, each with a lock of its own. A call does the same in all of them.
	MoreDirs []string
	// Project is the directory of the project that Dir belongs to, or empty for a person's own folder.
	// No link may lead the installer out of it, and a source inside it is pinned by a relative path.
	Project string
	// Confirm is shown what Add or Update is about to do, and stops it by returning an error.
	// If it is nil, both refuse to bring in any file.
	Confirm func(ctx context.Context, plan *Plan) error
	// Force replaces or deletes a folder that was edited, or was not installed from the same source.
	Force bool

	Fetcher
}

// ForProject returns an installer for the project that loader reads, with each of its Folders. Within a repository,
// the project is the nearest directory with a lock, from loader.Dir up. Otherwise it is loader.Dir.
func ForProject(loader *skills.Loader) *Installer {
	project := nearestProject(loader)
	dirs := configDirs(loader, project)
	return &Installer{Dir: dirs[0], MoreDirs: dirs[1:], Project: project}
}

func nearestProject(loader *skills.Loader) string {
	hasLock := func(config string) bool { return exists(filepath.Join(config, lockName)) }
	nearest := ""
	for dir := loader.Dir; ; dir = filepath.Dir(dir) {
		if nearest == "" && dir != loader.HomeDir && slices.ContainsFunc(configDirs(loader, dir), hasLock) {
			nearest = dir
		}
		if exists(filepath.Join(dir, ".git")) {
			return cmp.Or(nearest, loader.Dir)
		}
		if dir == filepath.Dir(dir) {
			return loader.Dir
		}
	}
}

// ForUser returns an installer for the personal folders that loader reads.
func ForUser(loader *skills.Loader) *Installer {
	in := new(Installer)
	if loader.HomeDir != "" {
		dirs := configDirs(loader, loader.HomeDir)
		in.Dir = dirs[0]
		in.MoreDirs = dirs[1:]
	}
	if filepath.IsAbs(loader.PersonalDir) {
		in.Dir = loader.PersonalDir
	} else if loader.PersonalDir != "" {
		in.Dir = filepath.Join(loader.Dir, loader.PersonalDir)
	}
	return in
}

// configDirs returns the folders in dir that hold skills. There is at least one.
func configDirs(loader *skills.Loader, dir string) []string {
	if len(loader.Folders) == 0 {
		return []string{filepath.Join(dir, ".claude")}
	}
	dirs := make([]string, len(loader.Folders))
	for i, name := range loader.Folders {
		dirs[i] = filepath.Join(dir, name)
	}
	return dirs
}

func exists(name string) bool {
	_, err := os.Lstat(name)
	return err == nil
}

func (in *Installer) path(name string) string { return filepath.Join(in.Dir, name) }

// locate returns where a path in Dir leads, though its end need not exist. A cloned project could
// otherwise aim a write anywhere, by making .claude or .claude/skills a link.
func (in *Installer) locate(ctx context.Context, name string) (string, error) {
	if in.Dir == "" {
		return "", errorf(ErrInvalid, "the installer has no folder: there is no home directory, or Installer.Dir is empty")
	}
	target, err := physical(ctx, in.path(name))
	if err != nil || in.Project == "" {
		return target.Name(), err
	}
	project, err := physical(ctx, in.Project)
	if err == nil && !project.Contains(target) {
		err = errorf(ErrInvalid, "%s leads out of the project, to %s", in.path(name), target)
	}
	return target.Name(), err
}

// makeDir creates the folder that a path in Dir leads to, and returns it.
func (in *Installer) makeDir(ctx context.Context, name string) (string, error) {
	dir, err := in.locate(ctx, name)
	if err != nil {
		return "", err
	}
	return dir, disk.MkdirAll(dir)
}

// physical follows the links in a path, also those whose targets are not there yet.
func physical(ctx context.Context, name string) (tree.Path, error) {
	name, err := filepath.Abs(name)
	if err != nil {
		return tree.Path{}, err
	}
	const maxLinks = 40
	at, missing := tree.Local(name), "" // the path is at, followed by missing
	for links := 0; links < maxLinks; {
		found, err := at.Real(ctx)
		if !tree.IsMissing(err) || at.Parent() == at {
			return tree.Local(filepath.Join(found.Name(), missing)), err
		}
		target, notLink := at.ReadLink(ctx)
		if notLink != nil {
			missing = filepath.Join(at.Base(), missing)
			at = at.Parent()
			continue
		}
		parent, err := at.Parent().Real(ctx)
		if err != nil {
			return tree.Path{}, err
		}
		at = parent.Resolve(target)
		links++
	}
	return tree.Path{}, errorf(ErrInvalid, "%s is a link that loops", name)
}

// readLock fails with [ErrNotFound] if there is none.
func (in *Installer) readLock(ctx context.Context) (pins, error) { return in.readPins(ctx, lockName) }

// readReceipts takes any failure for no receipts. Then a folder must match the lock to count as unedited.
func (in *Installer) readReceipts(ctx context.Context) pins {
	receipts, err := in.readPins(ctx, receiptsName)
	if err != nil {
		return pins{}
	}
	return receipts
}

func (in *Installer) readPins(ctx context.Context, name string) (pins, error) {
	file, err := in.locate(ctx, name)
	if err != nil {
		return nil, err
	}
	data, err := tree.Local(file).ReadFile(ctx, tree.Path{}, maxLockSize)
	if errors.Is(err, os.ErrNotExist) {
		return pins{}, errorf(ErrNotFound, "there is no lock at %s: add a skill first", in.path(name))
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", in.path(name), err)
	}
	read, err := parseLock(data)
	if err != nil {
		return nil, errorf(ErrInvalid, "%s: %w", in.path(name), err)
	}
	return read, nil
}

// recorded returns a location as the lock holds it. A path within the project is
// relative, so that it means the same in every clone.
func (in *Installer) recorded(l location) location {
	project, err := filepath.Abs(in.Project)
	if err != nil || in.Project == "" || !filepath.IsAbs(l.Source) {
		return l
	}
	if rel, err := filepath.Rel(project, l.Source); err == nil && filepath.IsLocal(rel) {
		l.Source = "./" + filepath.ToSlash(rel)
	}
	return l
}

// resolved undoes recorded.
func (in *Installer) resolved(l location) location {
	isRelativeFolder := l.Kind == kindFolder && !tree.IsAbs(l.Source)
	if isRelativeFolder || strings.HasPrefix(l.Source, "./") {
		l.Source = filepath.Join(cmp.Or(in.Project, in.Dir), l.Source)
	}
	return l
}
