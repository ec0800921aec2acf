//go:build unix

package process

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

func TestJobResults(t *testing.T) {
	dir := t.TempDir()
	writeProgram(t, filepath.Join(dir, "bin", "greet"), `echo "hello $1"`)
	large := strings.Repeat("x", 4<<20)
	for name, c := range map[string]struct {
		job  Job
		want Result
	}{
		"merged":          {Job{Script: "echo a; echo b >&2; exit 3"}, Result{Output: "a\nb\n", ExitCode: 3}},
		"separate":        {Job{Script: "echo a; echo b >&2", SeparateStderr: true}, Result{Output: "a\n", Stderr: "b\n"}},
		"killed":          {Job{Script: "kill -9 $$"}, Result{ExitCode: 137}},
		"stdin":           {Job{Script: "cat", Stdin: "{}"}, Result{Output: "{}"}},
		"no stdin":        {Job{Script: "cat"}, Result{}},
		"unread stdin":    {Job{Script: "echo a", Stdin: large}, Result{Output: "a\n"}},
		"held stdin":      {Job{Script: "sleep 600 <&0 & echo a", Stdin: large}, Result{Output: "a\n"}},
		"at the limit":    {Job{Script: "cat", Stdin: large[:20]}, Result{Output: large[:20]}},
		"blank lines":     {Job{Script: "cat", Stdin: strings.Repeat(" \n", 1<<16) + " a"}, Result{Output: " a"}},
		"floods":          {Job{Script: `x=$(cat); echo "$x"; echo "$x" >&2`, Stdin: large[:1<<18], SeparateStderr: true}, Result{Output: large[:20], Stderr: large[:20], Truncated: true}},
		"a long script":   {Job{Script: "echo a #" + large[:2*maxArgument]}, Result{Output: "a\n"}},
		"no shell":        {Job{Args: []string{"greet", "$HOME; *"}, Env: []string{"PATH=" + filepath.Join(dir, "bin")}}, Result{Output: "hello $HOME; *\n"}},
		"a relative path": {Job{Args: []string{"bin/greet", "you"}, Dir: dir}, Result{Output: "hello you\n"}},
	} {
		c.job.MaxOutput = 20
		start := time.Now()
		got, err := c.job.Run(t.Context())
		if diff := cmp.Diff(c.want, got); err != nil || diff != "" || time.Since(start) > time.Minute {
			t.Errorf("%s: error %v after %v (-want +got):\n%s", name, err, time.Since(start), diff)
		}
	}
}
