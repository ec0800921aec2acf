//go:build linux

package hosted_test

import (
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
)

// A limit on the size of files stands in for a full disk. It binds a whole process, so the test
// runs itself in another.
func TestFailedWriteLeavesNothing(t *testing.T) {
	const inChild = "HOSTED_TEST_CHILD"
	if os.Getenv(inChild) == "" {
		child := exec.Command(ok(os.Executable())(t), "-test.v", "-test.run=^"+t.Name()+"$")
		child.Env = append(child.Environ(), inChild+"=1")
		if out, err := child.CombinedOutput(); err != nil || !strings.Contains(string(out), "--- PASS") {
			t.Fatalf("%v\n%s", err, out)
		}
		return
	}
	w, dir := newWorkspace(t)
	const limit = 1 << 20
	skill := create(t, w, "a", "A.")
	before := tree(t, dir)
	large := bundle(t, "a", "A.", "data", strings.Repeat("x", 2*limit))

	var old syscall.Rlimit
	check(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &old))
	check(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: limit, Max: old.Max}))
	_, add := w.AddVersion(t.Context(), skill.ID, large)
	_, create := w.Create(t.Context(), large, nil)
	check(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &old))

	wantError(t, add, syscall.EFBIG)
	wantError(t, create, syscall.EFBIG)
	same(t, "files", tree(t, dir), before)
}
