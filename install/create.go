package install

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"gopkg.in/yaml.v3"

	"github.com/skills/skills/internal/disk"
	"github.com/skills/skills/internal/upload"
)

const newSkill = `---
name: %sdescription: Say what this skill does, and when the model should use it.
---

Write the instructions here, as you would for a colleague who is new to the task.
`

// Create starts a skill of the user's own in the skills folder, and returns its file. It is not pinned.
func (in *Installer) Create(ctx context.Context, name string) (string, error) {
	if !isPortableName(name) {
		return "", errorf(ErrInvalid, "%q cannot be used: %s", name, portableNameRule)
	}
	if err := (pins{}).checkName(name); err != nil {
		return "", fmt.Errorf("%q cannot be used: %w", name, err)
	}
	quoted, err := yaml.Marshal(name) // a line, with quotes if the name looks like a number or a truth value
	if err != nil {
		return "", err
	}
	if _, err := in.makeDir(ctx, skillsDir); err != nil {
		return "", err
	}
	dir := in.path(skillsDir + "/" + name)
	if err := os.Mkdir(dir, 0o777); errors.Is(err, fs.ErrExist) {
		return "", errorf(ErrConflict, "%s is there already", dir)
	} else if err != nil {
		return "", err
	}
	file := filepath.Join(dir, upload.SkillFile)
	if err := disk.Write(file, fmt.Appendf(nil, newSkill, quoted)); err != nil {
		return "", errors.Join(err, os.Remove(dir))
	}
	return file, nil
}
