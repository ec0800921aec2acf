package main

import (
	"fmt"
	"os"
	"os/exec"
	"testing"

	"github.com/skills/skills/internal/servertest"
)

func TestManyProcessorsFitInACappedAddressSpace(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds the program")
	}
	program := servertest.Build(t, "cmd/skillctl")
	sh := newHostedShell(t)
	for i := range 500 {
		sh.write(fmt.Sprintf("many/s%d/SKILL.md", i), "---\ndescription: Does a job.\n---\nSteps.")
	}
	cmd := exec.Command("sh", "-c", `ulimit -v 2097152 && "$0" audit many && "$0" add many --yes && "$0" sync --check`, program)
	cmd.Env = append(os.Environ(), "GOMAXPROCS=64")
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("%v: %s", err, out[max(0, len(out)-2000):])
	}
}
