// Package process runs a script or a program, and leaves no process behind unless it is told to.
package process

import (
	"cmp"
	"errors"
	"os/exec"
	"time"
)

// Run is cmd.Run for a command made by [exec.CommandContext], but it also kills what the command
// started. It sets cmd.Cancel and, on Unix, takes away the terminal and adds one variable to cmd.Env.
//
// On Linux and macOS the kill comes at a cancel and when the command ends, and reaches all of its
// process groups. A process that has called setsid is found through its parent while that lives,
// and on Linux also through the added variable. On Windows the kill comes only at a cancel.
func Run(cmd *exec.Cmd) error { return run(cmd, false) }

// run, with detach, kills only at a cancel.
func run(cmd *exec.Cmd, detach bool) error {
	cmd.WaitDelay = cmp.Or(cmd.WaitDelay, 250*time.Millisecond) // for a background process that keeps a pipe open
	if err := runTree(cmd, detach); !errors.Is(err, exec.ErrWaitDelay) {
		return err
	}
	return nil
}
