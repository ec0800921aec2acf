//go:build linux || darwin

package install

import (
	"context"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
)

// A limit on the size of a file makes a write fail as a full disk does.
func TestAFullDiskLeavesTheOldState(t *testing.T) {
	const limit, isChild = 1 << 20, "INSTALL_TEST_CHILD"
	if os.Getenv(isChild) == "" { // the limit would also hit the log that go test keeps
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), isChild+"=1")
		if output, err := child.CombinedOutput(); err != nil {
			t.Errorf("%v\n%s", err, output)
		}
		return
	}
	for failing, prepare := range map[string]func(source string, p project){
		"big.txt": func(source string, _ project) { writeFiles(t, source, "b/big.txt", strings.Repeat("x", limit+1)) },
		".lock": func(_ string, p project) {
			locked := p.pins()
			locked["large"] = stepTo("large", "", nil).pin
			locked["large"].Ref = strings.Repeat("x", limit)
			p.write(lockName, string(locked.encode()))
		},
	} {
		source, p := writeFiles(t, t.TempDir(), "a/SKILL.md", "One."), newProject(t)
		p.add(source)
		writeFiles(t, source, "a/SKILL.md", "Two.", "b/SKILL.md", "New.")
		prepare(source, p)
		p.refuses(syscall.EFBIG, failing, func(ctx context.Context) (*Plan, error) {
			var usual syscall.Rlimit
			must(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual))
			must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: limit, Max: usual.Max}))
			defer func() { must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual)) }()
			return p.Add(ctx, source)
		})
	}
}
