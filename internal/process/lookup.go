package process

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

const gitBashVariable = "CLAUDE_CODE_GIT_BASH_PATH"

// FindBash returns the bash that a job with this environment would run, or "". On Windows that is
// the one in CLAUDE_CODE_GIT_BASH_PATH. If the variable is wrong, it is the job that says so:
// a typing mistake must not hand bash scripts to another shell.
func FindBash(env []string) string {
	bash, _ := newFinder(env).bash()
	return bash
}

// A finder finds programs as a system would with an environment.
type finder struct {
	env     []string
	windows bool
}

func newFinder(env []string) finder { return finder{env, runtime.GOOS == "windows"} }

// program returns the file that a job starts.
func (f finder) program(j Job) (string, error) {
	switch {
	case len(j.Args) > 0 && filepath.Base(j.Args[0]) != j.Args[0]:
		return j.Args[0], nil
	case len(j.Args) > 0:
		return f.onPath(j.Args[0])
	case !j.PowerShell:
		return f.bash()
	}
	pwsh, err := f.onPath("pwsh")
	if err != nil && f.windows {
		return f.onPath("powershell")
	}
	return pwsh, err
}

func (f finder) bash() (string, error) {
	if !f.windows {
		return f.onPath("bash")
	}
	if bash := strings.Trim(f.variable(gitBashVariable), `" `); bash != "" { // cmd's "set" keeps quotes
		if _, err := exec.LookPath(bash); err != nil || !filepath.IsAbs(bash) {
			return bash, fmt.Errorf("%s is %s, but must be the full path of bash.exe: %w", gitBashVariable, bash, exec.ErrNotFound)
		}
		return bash, nil
	}
	// The bash.exe on the PATH is often that of System32, which starts another operating system.
	if git, err := f.onPath("git"); err == nil {
		for _, rel := range []string{"../bin/bash", "../../bin/bash"} {
			if bash, err := exec.LookPath(filepath.Join(filepath.Dir(git), rel)); err == nil {
				return bash, nil
			}
		}
	}
	return "", fmt.Errorf("bash is missing: install Git for Windows, or set %s: %w", gitBashVariable, exec.ErrNotFound)
}

// onPath skips the relative entries of the PATH, which would let a project supply the program.
func (f finder) onPath(name string) (string, error) {
	for _, dir := range filepath.SplitList(f.variable("PATH")) {
		if program, err := exec.LookPath(filepath.Join(dir, name)); err == nil && filepath.IsAbs(dir) {
			return program, nil
		}
	}
	return "", fmt.Errorf("%s is not on the PATH: %w", name, exec.ErrNotFound)
}

// variable returns a value of the environment or, if that lacks it, of this process.
func (f finder) variable(name string) string {
	for _, entry := range slices.Backward(f.env) {
		if key, value, _ := strings.Cut(entry, "="); key == name || f.windows && strings.EqualFold(key, name) {
			return value
		}
	}
	return os.Getenv(name)
}
