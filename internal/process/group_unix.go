//go:build unix

package process

import (
	"os/exec"
	"syscall"
)

// maxArgument stays below what the kernel takes as one argument.
const maxArgument = 100 << 10

// runTree runs cmd in a session of its own, so without a terminal, and kills what it leaves.
func runTree(cmd *exec.Cmd) error {
	killGroup := func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.SysProcAttr, cmd.Cancel = &syscall.SysProcAttr{Setsid: true}, killGroup
	if err := cmd.Start(); err != nil {
		return err
	}
	err := cmd.Wait()
	_ = killGroup() // it fails when nothing is left, as is usual
	return err
}
