//go:build unix

package process

import (
	"crypto/rand"
	"os/exec"
	"sync"
	"syscall"
	"time"
)

// maxArgument stays below what the kernel takes as one argument.
const maxArgument = 100 << 10

// runTree runs cmd in a session of its own, so without a terminal, and kills what it leaves unless detach is set.
func runTree(cmd *exec.Cmd, detach bool) error {
	// The name is what differs, so that a command inside a command has the marks of both.
	mark := "SKILL_COMMAND_" + rand.Text() + "=1"
	cmd.Env = append(cmd.Environ(), mark)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	begun := time.Now()
	started := sync.OnceValue(func() tree { // a cancel can come before Start has returned
		return tree{leader: cmd.Process.Pid, since: startTime(cmd.Process.Pid), begun: begun, mark: mark}
	})
	cmd.Cancel = func() error { started().kill(); return nil }
	if err := cmd.Start(); err != nil {
		return err
	}
	t := started() // while the leader is still there to be asked
	if !detach {
		defer t.kill()
	}
	return cmd.Wait()
}

// A tree is a command with all that it started.
type tree struct {
	leader int       // the command's process id, which is also that of its session
	since  uint64    // when the leader started, on the system's own clock; zero if that is unknown
	begun  time.Time // the same by this process's clock
	mark   string    // an entry of the environment that only these processes inherit
}

// A candidate is a process that may belong to a tree.
type candidate struct {
	pid, parent, session int
	marked               bool
}

// kill kills the tree. It looks before it kills, since a child loses its parent's id with its parent,
// and again afterwards, for what started in between.
func (t tree) kill() {
	const maxRounds = 100 // a process that may not be killed could fork for ever
	members := map[int]bool{t.leader: true}
	found := adopt(members, t.candidates())
	killedSome := syscall.Kill(-t.leader, syscall.SIGKILL) == nil // usually nothing is left
	for round := 0; round < maxRounds && (killedSome || len(found) > 0); round++ {
		for _, pid := range found {
			_ = syscall.Kill(-pid, syscall.SIGKILL) // its group, if it leads one
			_ = syscall.Kill(pid, syscall.SIGKILL)
		}
		found = adopt(members, t.candidates())
		killedSome = false
	}
}

// adopt adds to members the candidates that descend from them, and returns those. A session can be
// left but never joined, so all who are in a member's own session descend from it.
func adopt(members map[int]bool, candidates []candidate) (found []int) {
	for grew := true; grew; {
		grew = false
		for _, c := range candidates {
			if !members[c.pid] && (c.marked || members[c.parent] || members[c.session]) {
				members[c.pid] = true
				grew = true
				found = append(found, c.pid)
			}
		}
	}
	return found
}
