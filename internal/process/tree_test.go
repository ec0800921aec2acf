//go:build linux || darwin

package process

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"runtime"
	"syscall"
	"testing"
	"time"
)

// startWatched runs a script whose processes all inherit a pipe as descriptor 3, so that the pipe
// ends when the last of them does. In the script, $child is a command that writes a byte there and sleeps.
func startWatched(ctx context.Context, t *testing.T, script string) (pipe *os.File, stdin io.Closer, done <-chan error) {
	t.Helper()
	pipe, inherited, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { pipe.Close() })
	cmd := exec.CommandContext(ctx, "bash", "-c", script)
	cmd.Env, cmd.ExtraFiles = append(os.Environ(), "child=echo >&3; exec sleep 60"), []*os.File{inherited}
	if stdin, err = cmd.StdinPipe(); err != nil {
		t.Fatal(err)
	}
	result := make(chan error, 1)
	go func() {
		defer inherited.Close()
		result <- Run(cmd)
	}()
	if err := pipe.SetReadDeadline(time.Now().Add(30 * time.Second)); err != nil {
		t.Fatal(err)
	}
	return pipe, stdin, result
}

func TestNothingOutlivesACommand(t *testing.T) {
	for _, c := range []struct {
		name, script          string
		linuxOnly, cancelOnly bool
	}{
		{name: "background", script: `sh -c "$child" &`},
		{name: "job control", script: `set -m; sh -c "$child" &`},
		{name: "an orphan with no environment", script: `(set -m; env -i sh -c "$child" &);`},
		{name: "timeout", script: `timeout 60 sh -c "$child" | cat &`, linuxOnly: true},
		{name: "a daemon", script: `(setsid sh -c "$child" &);`, linuxOnly: true},
		{name: "a daemon's child with no environment", script: `(setsid sh -c 'env -i sh -c "$child"; :' &);`, linuxOnly: true},
		{name: "a session with no environment", script: `env -i setsid sh -c "$child" &`, linuxOnly: true, cancelOnly: true},
	} {
		for _, ending := range []string{"cancel", "exit"} {
			if c.linuxOnly && runtime.GOOS != "linux" || c.cancelOnly && ending != "cancel" {
				continue
			}
			t.Run(c.name+"/"+ending, func(t *testing.T) {
				t.Parallel()
				ctx, cancel := context.WithCancel(t.Context())
				defer cancel()
				pipe, stdin, done := startWatched(ctx, t, c.script+" cat")
				if _, err := pipe.Read(make([]byte, 1)); err != nil {
					t.Fatalf("the child did not start: %v", err)
				}
				time.Sleep(150 * time.Millisecond) // on Linux the next test covers quick commands, which are swept differently
				if ending == "cancel" {
					cancel()
				} else {
					stdin.Close()
				}
				if err := <-done; (err != nil) != (ending == "cancel") {
					t.Errorf("Run returned %v", err)
				}
				if _, err := io.ReadAll(pipe); err != nil {
					t.Errorf("a process is left: %v", err)
				}
			})
		}
	}
}

func TestAProcessThatIsJustStartingIsKilled(t *testing.T) {
	script := "set -m; sleep 60 &"
	if runtime.GOOS == "linux" {
		script = "setsid sleep 60 &"
	}
	for range 50 {
		pipe, _, done := startWatched(t.Context(), t, script)
		if _, err := io.ReadAll(pipe); errors.Join(err, <-done) != nil {
			t.Fatalf("a process is left, or the command failed: %v", err)
		}
	}
}

func TestOtherProcessesAreLeftAlone(t *testing.T) {
	pipe, stdin, done := startWatched(t.Context(), t, "echo >&3; cat")
	if _, err := pipe.Read(make([]byte, 1)); err != nil {
		t.Fatal(err)
	}
	_, laterStdin, laterDone := startWatched(t.Context(), t, "cat")
	other := exec.Command("sleep", "60")
	other.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := other.Start(); err != nil {
		t.Fatal(err)
	}
	if err := errors.Join(stdin.Close(), <-done); err != nil {
		t.Error(err)
	}
	if err := errors.Join(laterStdin.Close(), <-laterDone); err != nil {
		t.Errorf("a later command ended with %v", err)
	}
	_ = other.Process.Signal(syscall.SIGTERM)
	_ = other.Wait()
	if exitStatus(other.ProcessState) != 128+int(syscall.SIGTERM) {
		t.Errorf("another process ended with %v", other.ProcessState)
	}
}

// BenchmarkRun shows what looking for the tree adds to the shortest command.
func BenchmarkRun(b *testing.B) {
	for name, run := range map[string]func(*exec.Cmd) error{"exec": (*exec.Cmd).Run, "tree": Run} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if err := run(exec.CommandContext(b.Context(), "bash", "-c", ":")); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
