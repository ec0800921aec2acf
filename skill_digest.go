package skills

import (
	"context"
	"errors"

	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/folder"
	"github.com/skills/skills/internal/skillfile"
)

// Digest returns "sha256:" and a hash of the skill's whole folder or, for a plugin's skill, of the plugin.
// It is the digest that skills.lock pins. Tie an approval to it in [Renderer.Trust], so that a changed script
// needs a new one. It reads every file at each call, and fails with [ErrChanged] if the skill's own file is not
// the one that was loaded.
func (s *Skill) Digest(ctx context.Context) (string, error) {
	s = s.orEmpty()
	data, err := s.file.Contents(ctx, s.origin.Boundary(), new(diag.List))
	if err != nil {
		return "", publicError(err, s.name)
	}
	dir := s.origin.Plugin.Root
	if dir.IsZero() {
		dir = s.file.Folder()
	}
	if dir.IsZero() { // a command file, or a skill from Parse
		files := []folder.File{folder.InMemory(skillfile.FileName, data)}
		err := folder.Sum(ctx, files)
		return folder.Digest(files), err
	}
	digest, err := folder.DigestOf(ctx, dir, s.origin.Boundary())
	switch {
	case err == nil || ctx.Err() != nil:
		return digest, ctx.Err()
	case errors.Is(err, folder.ErrTooLarge):
		return "", newError(ErrLimit, s.name, "%v", err).because(err)
	}
	return "", publicError(dir.Unreadable("its folder", err), s.name)
}
