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

// program returns the file that the job starts.
func (j Job) program() (string, error) {
	var name, program string
	switch {
	case len(j.Args) > 0:
		if name = j.Args[0]; filepath.Base(name) != name {
			return name, nil
		}
		program = lookPath(name, j.Env)
	case j.PowerShell:
		name, program = "pwsh", findPowerShell(j.Env)
	default:
		name, program = "bash", FindBash(j.Env)
	}
	if program == "" {
		return "", fmt.Errorf("%s is not on the PATH: %w", name, exec.ErrNotFound)
	}
	return program, nil
}

// FindBash returns the bash on the PATH of env, or "". On Windows that is the one beside git:
// the bash.exe in System32 starts another operating system.
func FindBash(env []string) string {
	if runtime.GOOS != "windows" {
		return lookPath("bash", env)
	}
	git := lookPath("git", env)
	if git == "" {
		return ""
	}
	for _, rel := range []string{`..\bin\bash`, `..\..\bin\bash`} {
		if bash, err := exec.LookPath(filepath.Join(filepath.Dir(git), rel)); err == nil {
			return bash
		}
	}
	return ""
}

func findPowerShell(env []string) string {
	if pwsh := lookPath("pwsh", env); pwsh != "" || runtime.GOOS != "windows" {
		return pwsh
	}
	return lookPath("powershell", env)
}

// lookPath searches the PATH of env, or that of this process if env has none. It skips relative
// entries, which would let a project supply the shell.
func lookPath(name string, env []string) string {
	path := os.Getenv("PATH")
	for _, entry := range slices.Backward(env) {
		if key, value, _ := strings.Cut(entry, "="); key == "PATH" || runtime.GOOS == "windows" && strings.EqualFold(key, "PATH") {
			path = value
			break
		}
	}
	for _, dir := range filepath.SplitList(path) {
		if program, err := exec.LookPath(filepath.Join(dir, name)); err == nil && filepath.IsAbs(dir) {
			return program
		}
	}
	return ""
}
