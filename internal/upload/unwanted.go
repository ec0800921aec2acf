package upload

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/skills/skills/internal/git"
)

// Unwanted returns a skip function for [Manifest.AddFS] that picks, in the skill's folder dir,
// what its author would not mean to ship: what git ignores, and files such as .env.
func Unwanted(ctx context.Context, dir string) (func(name string, entry fs.DirEntry) bool, error) {
	if _, err := os.Stat(dir + string(filepath.Separator)); err != nil {
		return nil, err // else git would be blamed
	}
	names, err := git.Ignored(ctx, dir, SkillFile)
	if err != nil {
		return nil, err
	}
	ignored := map[string]bool{}
	for _, name := range names {
		ignored[norm.NFC.String(name)] = true // git composes names on macOS
	}
	return func(name string, entry fs.DirEntry) bool {
		return !strings.EqualFold(name, SkillFile) && (ignored[norm.NFC.String(name)] || IsLocalOnly(entry.Name()))
	}, nil
}

// IsLocalOnly reports whether a name is usually that of secrets, of installed
// packages, or of what a tool or an editor has left.
func IsLocalOnly(name string) bool {
	name = strings.ToLower(name)
	matches := func(patterns ...string) bool {
		return slices.ContainsFunc(patterns, func(pattern string) bool {
			matched, _ := path.Match(pattern, name)
			return matched
		})
	}
	return !matches(".env*.example", ".env*.sample", ".env*.template") && matches(
		".env", ".env.*", ".envrc", ".netrc", ".npmrc", ".pypirc", ".git-credentials", "settings.local.json",
		".ssh", ".aws", "id_rsa", "id_ecdsa", "id_ed25519",
		"node_modules", ".venv", "venv", ".tox",
		"__pycache__", "*.pyc", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".ipynb_checkpoints",
		".git", ".ds_store", ".hg", ".svn", ".idea", ".*.swp", "*~")
}
