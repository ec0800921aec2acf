package upload

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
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
