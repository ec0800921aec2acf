// Package process runs a script or a program, and leaves no process behind.
package process

import (
	"cmp"
	"errors"
	"os/exec"
	"time"
)

// Run is cmd.Run for a command made by [exec.CommandContext], but it also kills what the command
// started. The command has no terminal. Run sets cmd.SysProcAttr and cmd.Cancel.
func Run(cmd *exec.Cmd) error {
	cmd.WaitDelay = cmp.Or(cmd.WaitDelay, 250*time.Millisecond) // for a background process that keeps a pipe open
	if err := runTree(cmd); !errors.Is(err, exec.ErrWaitDelay) {
		return err
	}
	return nil
}
