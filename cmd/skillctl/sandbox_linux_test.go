package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/skills/skills/sandbox"
)

func TestSandboxFlags(t *testing.T) {
	_, err := sandbox.New(t.Context(), sandbox.Options{})
	if errors.Is(err, sandbox.ErrUnavailable) && os.Getenv("CI") == "" {
		t.Skip(err)
	}
	skillctl := projectWith(t, map[string]string{"show": "---\nallowed-tools: Bash(sh *)\n---\n!`sh s.sh`"})
	project := filepath.Join(os.Getenv("HOME"), "..", "project")
	err = os.CopyFS(project, fstest.MapFS{
		".env":                  {Data: []byte("SECRET")},
		".claude/settings.json": {Data: []byte(`{"permissions": {"deny": ["Read(./.env)"]}}`)},
		"out/keep":              {},
		"s.sh":                  {Data: []byte("cat .env; touch out/new && echo WROTE; readlink /proc/self/ns/net; echo RAN")},
	})
	if err != nil {
		t.Fatal(err)
	}
	network, err := os.Readlink("/proc/self/ns/net")
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(project)
	for flags, want := range map[string]string{
		"":                    "ran true, read true, wrote true, network true",
		"--sandbox":           "ran true, read false, wrote false, network false",
		"--sandbox-network":   "ran true, read false, wrote false, network true",
		"--sandbox-write out": "ran true, read false, wrote true, network false",
	} {
		for command, stdin := range map[string]string{"render show": "", "session": `{"op": "user", "input": "/show"}`} {
			_, stdout, stderr := skillctl(stdin, strings.Fields(command+" --trust "+flags)...)
			has := func(word string) bool { return strings.Contains(stdout, word) }
			got := fmt.Sprintf("ran %v, read %v, wrote %v, network %v", has("RAN"), has("SECRET"), has("WROTE"), has(network))
			if got != want {
				t.Errorf("%s %s: %s, want %s:\n%s%s", command, flags, got, want, stdout, stderr)
			}
		}
	}

	t.Setenv("PATH", t.TempDir())
	for line, want := range map[string]int{"render show": 1, "session": 1, "list": 0, "search show": 0} {
		status, stdout, stderr := skillctl("", strings.Fields(line+" --trust --sandbox")...)
		if status != want || strings.Contains(stdout, "RAN") || strings.Contains(stderr, "bubblewrap") != (want == 1) {
			t.Errorf("%s without bubblewrap: status %d with:\n%s%s", line, status, stdout, stderr)
		}
	}
}
