package hosted_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/skills/skills/hosted"
)

// The test binary doubles as a writer: NAME -writer DIR SKILL_ID COUNT.
func TestMain(m *testing.M) {
	if len(os.Args) != 5 || os.Args[1] != "-writer" {
		os.Exit(m.Run())
	}
	count, _ := strconv.Atoi(os.Args[4])
	if err := write(context.Background(), os.Args[2], os.Args[3], count); err != nil {
		fmt.Println("failed:", err)
		os.Exit(1)
	}
}

// write creates skills and adds versions to a shared one, and prints the ids of
// each write that was acknowledged. It starts when its input is closed.
func write(ctx context.Context, dir, shared string, count int) error {
	b, err := hosted.NewBundle(files("SKILL.md", skillText("shared", "D."), "data", strings.Repeat(fmt.Sprintln(os.Getpid()), 2000)))
	if err != nil {
		return err
	}
	fmt.Println("ready")
	if _, err := io.ReadAll(os.Stdin); err != nil {
		return err
	}
	w, err := hosted.OpenWorkspace(ctx, dir)
	if err != nil {
		return err
	}
	for range count {
		if shared == "" || rand.N(3) == 0 {
			skill, err := w.Create(ctx, b, nil)
			if err != nil {
				return err
			}
			fmt.Println(skill.ID, skill.LatestVersionID)
			continue
		}
		version, err := w.AddVersion(ctx, shared, b)
		if err != nil {
			return err
		}
		fmt.Println(shared, version.ID)
	}
	return nil
}

type writer struct {
	cmd   *exec.Cmd
	start io.Closer
	lines *bufio.Scanner
}

func startWriter(t *testing.T, dir, shared string, count int) writer {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), ok(os.Executable())(t), "-writer", dir, shared, fmt.Sprint(count))
	cmd.Stderr = os.Stderr
	w := writer{cmd, ok(cmd.StdinPipe())(t), bufio.NewScanner(ok(cmd.StdoutPipe())(t))}
	check(t, cmd.Start())
	if !w.lines.Scan() || w.lines.Text() != "ready" {
		t.Fatalf("the writer said %q", w.lines.Text())
	}
	return w
}

// finish returns the acknowledgements once the writer has ended.
func (w writer) finish(t *testing.T) (acknowledged []string) {
	t.Helper()
	for w.lines.Scan() {
		if !strings.HasPrefix(w.lines.Text(), "skill_") {
			t.Errorf("the writer said %q", w.lines.Text())
		}
		acknowledged = append(acknowledged, w.lines.Text())
	}
	_ = w.cmd.Wait() // it may have been killed; a failure is in its output
	return acknowledged
}

// audit checks that every visible version is whole and that every acknowledged
// one is visible. It returns the number of visible versions.
func audit(t *testing.T, w *hosted.Workspace, acknowledged []string) int {
	t.Helper()
	ctx := t.Context()
	visible := map[string]bool{}
	for _, skill := range everything(t, func(o *hosted.ListOptions) (hosted.Page[hosted.Skill], error) { return w.Skills(ctx, o) }) {
		versions := func(o *hosted.ListOptions) (hosted.Page[hosted.Version], error) { return w.Versions(ctx, skill.ID, o) }
		for _, v := range everything(t, versions) {
			ok(w.Archive(ctx, v))(t)
			visible[skill.ID+" "+v.ID] = true
		}
	}
	for _, ids := range acknowledged {
		if !visible[ids] {
			t.Errorf("%s was acknowledged but is lost", ids)
		}
	}
	return len(visible)
}

func everything[T any](t *testing.T, list func(*hosted.ListOptions) (hosted.Page[T], error)) (all []T) {
	t.Helper()
	for opts := (&hosted.ListOptions{Limit: 100}); ; {
		page := ok(list(opts))(t)
		all = append(all, page.Items...)
		if opts.Page = page.Next; opts.Page == "" {
			return all
		}
	}
}

func TestKilledWriterLosesNothing(t *testing.T) {
	if testing.Short() {
		t.Skip("it kills or races writers")
	}
	w, dir := newWorkspace(t)
	began := time.Now()
	shared := create(t, w, "shared", "D.")
	oneWrite := min(time.Since(began), 20*time.Millisecond)

	var acknowledged []string
	interrupted := 0
	for i := range 100 {
		victim := startWriter(t, dir, shared.ID, 1000)
		check(t, victim.start.Close())
		if i%2 == 0 && victim.lines.Scan() { // however slow the disk, some writes complete
			acknowledged = append(acknowledged, victim.lines.Text())
		}
		time.Sleep(rand.N(2*oneWrite + time.Millisecond))
		check(t, victim.cmd.Process.Kill())
		acknowledged = append(acknowledged, victim.finish(t)...)
		drafts := ok(filepath.Glob(filepath.Join(dir, "skills", "*", ".draft-*")))(t)
		if _, err := os.Stat(filepath.Join(dir, ".staging")); err == nil || len(drafts) > 0 {
			interrupted++
		}
		// Look now, before the next writer can tidy up.
		ok(w.Archive(t.Context(), ok(w.Version(t.Context(), shared.ID, hosted.Latest))(t)))(t)
	}
	t.Logf("%d writes acknowledged; %d kills left a write unfinished", len(acknowledged), interrupted)
	if interrupted == 0 {
		t.Error("no kill fell inside a write")
	}
	audit(t, w, acknowledged)

	ok(hosted.OpenWorkspace(t.Context(), dir))(t)
	same(t, "drafts after a restart", ok(filepath.Glob(filepath.Join(dir, "*", "*", ".draft-*")))(t), nil)
	archives := ok(filepath.Glob(filepath.Join(dir, "*", "*", "*.zip")))(t)
	same(t, "archives on disk after a restart", len(archives), audit(t, w, nil))
}

func TestEightWritersLoseNothing(t *testing.T) {
	if testing.Short() {
		t.Skip("it kills or races writers")
	}
	const processes, writes = 8, 10
	run := func(t *testing.T, dir, shared string, meanwhile func()) (acknowledged []string) {
		var writers []writer
		for range processes {
			writers = append(writers, startWriter(t, dir, shared, writes))
		}
		for _, w := range writers {
			check(t, w.start.Close())
		}
		for _, w := range writers {
			meanwhile()
			acknowledged = append(acknowledged, w.finish(t)...)
		}
		same(t, "acknowledged writes", len(acknowledged), processes*writes)
		return acknowledged
	}
	t.Run("one skill", func(t *testing.T) {
		w, dir := newWorkspace(t)
		acknowledged := run(t, dir, create(t, w, "shared", "D.").ID, func() { audit(t, w, nil) })
		same(t, "versions", audit(t, w, acknowledged), processes*writes+1)
	})
	t.Run("no workspace yet", func(t *testing.T) {
		dir := filepath.Join(t.TempDir(), "new", "workspace")
		acknowledged := run(t, dir, "", func() {})
		same(t, "versions", audit(t, ok(hosted.OpenWorkspace(t.Context(), dir))(t), acknowledged), processes*writes)
	})
}
