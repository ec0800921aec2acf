package main

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"syscall"
	"testing"

	"github.com/skills/skills/internal/git/gittest"
	"github.com/skills/skills/internal/servertest"
)

// A limit on the size of files stands in for a full disk.
func TestFailedPackKeepsTheEarlierZip(t *testing.T) {
	program := servertest.Build(t, "cmd/skillctl")
	sh := newHostedShell(t)
	want := sh.run("pack -o - report", 0, "PK")
	sh.run("pack report", 0, "report.zip")
	sh.write("report/data", strings.Repeat("x", 2<<20))

	out, err := exec.Command("sh", "-c", `ulimit -f 1024 && exec "$0" pack report`, program).CombinedOutput()
	if err == nil || !strings.Contains(string(out), "report.zip: file too large") {
		t.Errorf("pack ended with %v: %s", err, out)
	}
	if got, _ := os.ReadFile("report.zip"); string(got) != want {
		t.Errorf("the earlier zip has changed: it has %d bytes", len(got))
	}
}

func TestPackWritesThroughALink(t *testing.T) {
	sh := newHostedShell(t)
	sh.write("real.zip", "old")
	sh.check(os.Symlink("real.zip", "report.zip"))
	sh.run("pack report", 0, "report.zip")
	if got, _ := os.ReadFile("real.zip"); !bytes.HasPrefix(got, []byte("PK")) {
		t.Errorf("the link's target holds %q", got)
	}
}

func TestEndlessDefinitionIsRefused(t *testing.T) {
	newHostedShell(t).run("mount --root root /dev/zero", 1, "4 MiB")
}

func TestHangupEndsGitAndFreesTheRoot(t *testing.T) {
	program := servertest.Build(t, "cmd/skillctl")
	repo, sh := gittest.New(t, "app"), newHostedShell(t)
	asked, gitEnded := make(chan struct{}), make(chan struct{})
	stalled := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		close(asked)
		<-r.Context().Done()
		close(gitEnded)
	}))
	defer stalled.Close()
	sh.write("stalled.yaml", "agents: [{name: a}]\nresources: [{url: "+stalled.URL+"/app}]")
	sh.write("good.yaml", "agents: [{name: a}]\nresources: [{url: "+repo.URL()+"}]")

	// Under nohup the child would inherit an ignored SIGHUP. Listening for it undoes that.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)
	defer signal.Reset(syscall.SIGHUP)
	mount := exec.Command(program, "mount", "--root", "root", "stalled.yaml")
	mount.Env = repo.Env
	sh.check(mount.Start())
	<-asked
	sh.check(mount.Process.Signal(syscall.SIGHUP))
	err := mount.Wait()
	if mount.ProcessState.ExitCode() != 1 {
		stalled.CloseClientConnections()
		t.Fatalf("mount ended with %v, want status 1", err)
	}
	<-gitEnded
	sh.run("mount --root root good.yaml", 0, `Agent "a"`)
}
