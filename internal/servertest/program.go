package servertest

import (
	"bufio"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/skills/skills/internal/httpserve"
)

// Build compiles the command in a folder of the repository, and returns the program's path.
func Build(t testing.TB, folder string) string {
	t.Helper()
	program := filepath.Join(t.TempDir(), filepath.Base(folder)+".exe") // Windows needs the suffix
	if out, err := exec.Command("go", "build", "-C", Path(t, folder), "-o", program).CombinedOutput(); err != nil {
		t.Fatalf("build %s: %v\n%s", folder, err, out)
	}
	return program
}

// Start runs a server that prints its URL as the first line and takes key, which may be empty.
// It is killed when kill is called or the test ends.
func Start(t testing.TB, key, program string, args ...string) (url string, kill func()) {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.Command(program, args...)
	cmd.Env = append(cmd.Environ(), httpserve.KeyVariable+"="+key)
	cmd.Stderr = &stderr
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	kill = sync.OnceFunc(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	t.Cleanup(kill)
	line, err := bufio.NewReader(stdout).ReadString('\n')
	if err != nil {
		kill()
		t.Fatalf("%s printed no URL: %s", program, &stderr)
	}
	return strings.TrimSpace(line), kill
}
