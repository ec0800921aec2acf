package hosted

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/skills/skills"
	"github.com/skills/skills/internal/tree"
)

// missingSkills warns of each submodule that is, holds or lies in a skill. Its folder
// is empty, so the loader finds nothing there to report.
func missingSkills(repo MountedRepository, submodules []string) (warnings []skills.Diagnostic) {
	linked := linkedSkills(repo.Dir)
	for _, submodule := range submodules {
		inSkills := strings.Contains("/"+submodule+"/", "/"+repositorySkills+"/") || path.Base(submodule) == path.Dir(repositorySkills)
		if inSkills || slices.ContainsFunc(linked, func(target string) bool { return overlap(target, submodule) }) {
			warnings = append(warnings, skills.Diagnostic{
				Path:     path.Join(repo.MountPath, submodule),
				Severity: skills.SeverityWarning,
				Code:     "submodule",
				Message: "this folder is a git submodule that is not checked out, so the skills or skill files in it are missing; " +
					"commit them to the repository, or attach them as an upload",
			})
		}
	}
	return warnings
}

// linkedSkills returns where in a repository the links lead that stand for its
// skills, or for a folder above them.
func linkedSkills(dir string) (targets []string) {
	names := []string{path.Dir(repositorySkills), repositorySkills}
	entries, _ := os.ReadDir(filepath.Join(dir, repositorySkills))
	for _, e := range entries {
		names = append(names, path.Join(repositorySkills, e.Name()))
	}
	for _, name := range names {
		if target, err := os.Readlink(filepath.Join(dir, name)); err == nil {
			targets = append(targets, path.Join(path.Dir(name), filepath.ToSlash(target)))
		}
	}
	return targets
}

var submodulePath = regexp.MustCompile(`(?m)^\s*path\s*=\s*"?(.*?)"?\s*$`)

// emptySubmodules finds the submodules that the host's own checkout lacks, without
// running git there.
func emptySubmodules(ctx context.Context, dir string) (empty []string) {
	root := tree.Local(dir)
	declared, _ := root.Child(".gitmodules").ReadFile(ctx, root, MaxDefinitionBytes)
	for _, match := range submodulePath.FindAllStringSubmatch(string(declared), -1) {
		if entries, _ := fs.ReadDir(os.DirFS(dir), match[1]); len(entries) == 0 {
			empty = append(empty, match[1])
		}
	}
	return empty
}
