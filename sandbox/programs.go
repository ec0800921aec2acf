package sandbox

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skills/skills/internal/tree"
)

// programsOn returns, for each folder on a PATH, the folders and files that its programs need.
func programsOn(path, home string) map[string][]string {
	programs := map[string][]string{}
	var seen []string // with links resolved, since /bin is often /usr/bin
	for _, folder := range filepath.SplitList(path) {
		folder = filepath.Clean(folder)
		if !filepath.IsAbs(folder) || isShared(folder, home) || programs[folder] != nil {
			continue
		}
		needs := installation(folder, home)
		if resolved, err := filepath.EvalSymlinks(folder); err == nil && !slices.Contains(seen, resolved) {
			seen = append(seen, resolved)
			needs = withLinkedPrograms(needs, folder, home)
		}
		programs[folder] = needs
	}
	return programs
}

// installation returns a folder of programs with what they need from beside it. That is seldom the whole
// parent folder, since ~/.cargo and ~/.local also hold credentials.
func installation(folder, home string) []string {
	parent, name := filepath.Dir(folder), filepath.Base(folder)
	has := func(child string) bool {
		_, err := os.Stat(filepath.Join(parent, child))
		return err == nil
	}
	needs := []string{folder}
	switch {
	case isShared(parent, home):
	case name == "shims": // of pyenv, rbenv, asdf and their like, which lead to the versions beside them
		needs = append(needs, parent)
	case name != "bin":
	case has("conda-meta"): // conda spreads a program over the whole environment
		needs = append(needs, parent)
	default: // of a virtual environment, of Node or of Homebrew
		for _, child := range []string{"lib", "lib64", "libexec", "pyvenv.cfg", "Cellar", "opt"} {
			if has(child) {
				needs = append(needs, filepath.Join(parent, child))
			}
		}
	}
	return needs
}

// withLinkedPrograms adds to needs the programs that a folder holds as links, as /usr/bin/pwsh is one into /opt.
// One that lies outside /opt and any bin folder comes alone, since its neighbours may be anything.
func withLinkedPrograms(needs []string, folder, home string) []string {
	entries, _ := os.ReadDir(folder) // then no command finds them either
	for _, entry := range entries {
		if entry.Type()&fs.ModeSymlink == 0 {
			continue
		}
		link := filepath.Join(folder, entry.Name())
		target, err := filepath.EvalSymlinks(link)
		if err != nil || isWithin(target, systemFolders()) || isWithin(target, needs) || !isProgram(target) {
			continue
		}
		needs = append(needs, link)
		dir := filepath.Dir(target)
		isInstalled := strings.HasPrefix(dir, "/opt/") || filepath.Base(dir) == "bin"
		if isInstalled && !isShared(dir, home) {
			needs = append(needs, installation(dir, home)...)
		}
	}
	return needs
}

func isProgram(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0
}

func isWithin(name string, folders []string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool {
		_, below := tree.Below(folder, name)
		return below
	})
}

// isShared reports whether a folder holds much besides programs.
func isShared(folder, home string) bool {
	_, holdsHome := tree.Below(folder, home)
	return holdsHome || slices.Contains([]string{"/tmp", "/run", "/var", "/var/run", "/var/tmp"}, folder)
}
