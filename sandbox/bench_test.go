package sandbox_test

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/skills/skills/sandbox"
)

// BenchmarkCommand runs "true" in the sandbox and in a bare bwrap call by turns, and reports the ratio.
func BenchmarkCommand(b *testing.B) {
	bare := strings.Fields("--unshare-all --unshare-user --cap-drop ALL --new-session --die-with-parent " +
		"--ro-bind / / --proc /proc --dev /dev --tmpfs /tmp true")
	for _, count := range []int{100, 100_000} {
		b.Run(fmt.Sprint("files=", count), func(b *testing.B) {
			content := files{"project/.claude/settings.json": rules("deny", "Read(.env)"), "project/.env": secret}
			for i := range count {
				content[fmt.Sprintf("project/src/%d/%d/file%d.go", i/1000, i/20, i)] = ""
			}
			m := newMachine(b, content)
			m.commit("project", "git rm -q --cached .env")
			session := m.session(sandbox.Options{})
			var inSandbox, inBare time.Duration
			for b.Loop() {
				start := time.Now()
				_, err := session.RunShell(b.Context(), "true")
				check(b, err)
				between := time.Now()
				check(b, exec.Command("bwrap", bare...).Run())
				inSandbox += between.Sub(start)
				inBare += time.Since(between)
			}
			b.ReportMetric(float64(inSandbox.Nanoseconds())/float64(b.N), "ns/op")
			b.ReportMetric(float64(inSandbox)/float64(inBare), "x-bare")
		})
	}
}
