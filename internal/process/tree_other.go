//go:build !unix

package process

import (
	"errors"
	"os/exec"
	"strconv"
)

// maxArgument is 0 because Git Bash does not split a command line as Go joins one.
const maxArgument = 0

// runTree runs cmd so that cancelling it kills its descendants too.
func runTree(cmd *exec.Cmd, _ bool) error {
	cmd.Cancel = func() error {
		if err := exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(cmd.Process.Pid)).Run(); err != nil {
			return errors.Join(err, cmd.Process.Kill())
		}
		return nil
	}
	return cmd.Run()
}
