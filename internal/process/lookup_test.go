//go:build unix

package process

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func writeProgram(t *testing.T, path, script string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte("#!/bin/sh\n"+script), 0o755)); err != nil {
		t.Fatal(err)
	}
}

func TestWhichProgramAJobStarts(t *testing.T) {
	root := t.TempDir()
	for _, name := range []string{"Git/cmd/git", "Git/mingw64/bin/git", "Git/bin/bash", "System32/bash", "System32/powershell", "My Tools/bash"} {
		writeProgram(t, filepath.Join(root, name), "")
	}
	t.Chdir(root)
	t.Setenv(gitBashVariable, "")
	const chosen = gitBashVariable + "="
	for _, c := range []struct {
		name            string
		windows         bool
		env             string // lines, with @ for the root
		job             Job
		want, wantError string
	}{
		{name: "bash on the PATH", env: "PATH=@/System32", want: "System32/bash"},
		{name: "the last PATH", env: "PATH=@/System32\nPATH=@/Git/bin", want: "Git/bin/bash"},
		{name: "a relative PATH", env: "PATH=System32:.", wantError: "bash is not on the PATH"},
		{name: "the variable is for Windows", env: "PATH=@/System32\n" + chosen + `C:\bash.exe`, want: "System32/bash"},
		{name: "beside git", windows: true, env: "Path=@/System32:@/Git/cmd", want: "Git/bin/bash"},
		{name: "beside the inner git", windows: true, env: "Path=@/Git/mingw64/bin", want: "Git/bin/bash"},
		{name: "never that of System32", windows: true, env: "Path=@/System32", wantError: gitBashVariable},
		{name: "the variable wins", windows: true, env: "Path=@/Git/cmd\n" + chosen + "@/My Tools/bash", want: "My Tools/bash"},
		{name: "a quoted variable", windows: true, env: chosen + `"@/My Tools/bash" `, want: "My Tools/bash"},
		{name: "a mistyped variable", windows: true, env: "Path=@/Git/cmd\n" + chosen + "@/bsah", wantError: "bsah, but must be"},
		{name: "a relative variable", windows: true, env: chosen + "Git/bin/bash", wantError: "full path"},
		{name: "Windows PowerShell", windows: true, env: "Path=@/System32", job: Job{PowerShell: true}, want: "System32/powershell"},
		{name: "only pwsh elsewhere", env: "PATH=@/System32", job: Job{PowerShell: true}, wantError: "pwsh is not"},
		{name: "a program", env: "PATH=@/Git/cmd", job: Job{Args: []string{"git"}}, want: "Git/cmd/git"},
		{name: "a missing program", env: "PATH=@/Git/cmd", job: Job{Args: []string{"sh"}}, wantError: "sh is not"},
	} {
		got, err := finder{strings.Split(strings.ReplaceAll(c.env, "@", root), "\n"), c.windows}.program(c.job)
		if c.wantError == "" && (err != nil || got != filepath.Join(root, c.want)) ||
			c.wantError != "" && (!errors.Is(err, exec.ErrNotFound) || !strings.Contains(err.Error(), c.wantError)) {
			t.Errorf("%s: got %q and error %v, want %s%s", c.name, got, err, c.want, c.wantError)
		}
	}
}
