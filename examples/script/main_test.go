package main

import (
	"errors"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/skills/skills/sandbox"
)

func TestTheScriptRunsFromTheEmbeddedFolder(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	var out strings.Builder
	err := run(t.Context(), &out)
	if (errors.Is(err, sandbox.ErrUnavailable) || errors.Is(err, exec.ErrNotFound)) && os.Getenv("CI") == "" {
		t.Skip(err)
	}
	if err != nil || !strings.HasSuffix(out.String(), "It has scripts/count.py.\n\nSkillScript:\n2 to\n2 be\n\n") {
		t.Errorf("got %v and\n%s", err, &out)
	}
}
