package upload

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/skills/skills"
	"github.com/skills/skills/internal/conflict"
	"github.com/skills/skills/internal/errkind"
	"github.com/skills/skills/internal/folder"
	"github.com/skills/skills/internal/git"
	"github.com/skills/skills/internal/junk"
)

// IsUnwanted reports whether the author of the folder dir would not mean to ship name, a path with slashes in it:
// git ignores it, or it is or lies in something such as .env or node_modules. The folder's own SKILL.md is always wanted.
func IsUnwanted(ctx context.Context, ignores *git.Ignores, dir, name string, isDir bool) (bool, error) {
	if strings.EqualFold(name, SkillFile) {
		return false, nil
	}
	if slices.ContainsFunc(strings.Split(name, "/"), IsLocalOnly) {
		return true, nil
	}
	return ignores.Has(ctx, dir, name, isDir)
}

// CheckMerged refuses files of which one holds the markers of an unfinished merge.
func CheckMerged(files []folder.File) error {
	for _, f := range files {
		line, err := firstMarker(f)
		if err != nil {
			return err
		}
		if line > 0 {
			return errkind.Errorf(skills.ErrInvalid, "%s:%d: %s", f.Path, line, conflict.Message)
		}
	}
	return nil
}

// firstMarker is [conflict.Line] for a file of any size, which it reads in pieces of whole lines.
func firstMarker(f folder.File) (int, error) {
	content, err := f.Open()
	if err != nil {
		return 0, err
	}
	defer content.Close()
	rest := bufio.NewReader(content)
	for linesBefore := 0; ; {
		piece, err := io.ReadAll(io.LimitReader(rest, folder.MaxText))
		if err != nil || len(piece) == 0 {
			return 0, err
		}
		endOfLine, _ := rest.ReadSlice('\n') // the next read meets a failure again
		piece = append(piece, endOfLine...)
		if line := conflict.Line(f.Path, piece); line > 0 {
			return linesBefore + line, nil
		}
		if bytes.IndexByte(piece, 0) >= 0 { // the rest is binary too
			return 0, nil
		}
		linesBefore += bytes.Count(piece, []byte("\n"))
	}
}

var (
	secretNames = []string{
		".env", ".env.*", ".envrc", ".netrc", ".npmrc", ".pypirc", ".git-credentials", "settings.local.json",
		".ssh", ".aws", "id_rsa", "id_ecdsa", "id_ed25519",
	}
	leftoverNames = []string{"*.pyc", ".idea", ".*.swp", "*~"}
	exampleNames  = []string{".env*.example", ".env*.sample", ".env*.template"}
)

// IsLocalOnly reports whether a name is usually that of secrets, of installed
// packages, or of what a tool or an editor has left.
func IsLocalOnly(name string) bool {
	name = strings.ToLower(name)
	matches := func(patterns []string) bool {
		return slices.ContainsFunc(patterns, func(pattern string) bool {
			matched, _ := path.Match(pattern, name)
			return matched
		})
	}
	if matches(exampleNames) {
		return false
	}
	return junk.IsFolder(name) || junk.IsLitter(name) || matches(secretNames) || matches(leftoverNames)
}
