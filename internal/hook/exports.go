package hook

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/text"
	"github.com/skills/skills/internal/tree"
)

// maxExportSize keeps a script within what a system takes as the value of one variable.
const maxExportSize = 100 << 10

// An EnvFile is the CLAUDE_ENV_FILE of one run of a hook. It has a folder of its own, so that the hook can replace it.
type EnvFile struct{ Dir string }

// NewEnvFile makes an empty one.
func NewEnvFile() (EnvFile, error) {
	dir, err := os.MkdirTemp("", "skills-env-")
	if err != nil {
		return EnvFile{}, err
	}
	f := EnvFile{Dir: dir}
	if err := os.WriteFile(f.Path(), nil, 0o600); err != nil {
		return EnvFile{}, errors.Join(err, os.Remove(dir))
	}
	return f, nil
}

// Path is the file itself.
func (f EnvFile) Path() string { return filepath.Join(f.Dir, "env.sh") }

// Take returns the script that the hook wrote, and removes the file.
func (f EnvFile) Take(ctx context.Context) (string, error) {
	defer os.RemoveAll(f.Dir)
	dir, err := tree.Local(f.Dir).Real(ctx)
	var data []byte
	if err == nil { // a hook in a sandbox must not have a file outside it read by way of a link
		data, err = tree.Local(f.Path()).ReadFile(ctx, dir, maxExportSize)
	}
	data = text.Decode(data)
	switch {
	case tree.IsMissing(err):
		return "", nil
	case err != nil:
		return "", fmt.Errorf("its CLAUDE_ENV_FILE cannot be read: %s", diag.Reason(err))
	case bytes.IndexByte(data, 0) >= 0:
		return "", errors.New("its CLAUDE_ENV_FILE is not text")
	}
	return strings.ReplaceAll(string(data), "\r\n", "\n"), nil // or each value that PowerShell wrote would end in CR
}

// Exports are the scripts that the hooks of a session left in their CLAUDE_ENV_FILE. The zero value has none.
type Exports struct {
	mu      sync.Mutex
	hooks   []string // who wrote each script
	scripts []string
}

// Set keeps a hook's script, in the place of any that it wrote before.
func (e *Exports) Set(hook, script string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if i := slices.Index(e.hooks, hook); i >= 0 {
		e.scripts[i] = script
		return
	}
	e.hooks = append(e.hooks, hook)
	e.scripts = append(e.scripts, script)
}

// Prelude returns bash code that runs the scripts, and the variables that it needs. The scripts may
// hold secrets, so they travel in the environment and not on a command line, which any user can read.
func (e *Exports) Prelude() (code string, env []string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	var prelude strings.Builder
	for i, script := range e.scripts {
		name := fmt.Sprint("SKILLS_ENV_SCRIPT_", i)
		env = append(env, name+"="+script)
		fmt.Fprintf(&prelude, `eval "$%s" >/dev/null 2>&1; unset %[1]s; `, name)
	}
	return prelude.String(), env
}
