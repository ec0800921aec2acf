package disk_test

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/skills/skills/internal/disk"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantContent(t *testing.T, path, want string) {
	t.Helper()
	if got, err := os.ReadFile(path); err != nil || string(got) != want {
		t.Errorf("%s holds %q (%v), want %q", path, got, err, want)
	}
}

func TestFailedWriteKeepsTheOldFileAndLeavesNoDraft(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "folder", "file")
	check(t, disk.Write(path, []byte("old")))
	full := errors.New("disk full")
	if err := disk.WriteFrom(path, io.MultiReader(strings.NewReader("half"), iotest.ErrReader(full))); !errors.Is(err, full) {
		t.Errorf("error = %v, want %v", err, full)
	}
	wantContent(t, path, "old")
	if entries, _ := os.ReadDir(filepath.Dir(path)); len(entries) != 1 {
		t.Errorf("the folder holds %v, want the file alone", entries)
	}
}

func TestWriteKeepsTheModeAndFollowsNoLink(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no such modes")
	}
	path := filepath.Join(t.TempDir(), "file")
	check(t, disk.Write(path, nil))
	check(t, os.Chmod(path, 0o662))
	check(t, disk.Write(path, []byte("new")))
	if info, _ := os.Stat(path); info.Mode() != 0o662 {
		t.Errorf("mode = %v, want that of the old file", info.Mode())
	}
	check(t, os.Symlink(path, path+".link"))
	if _, err := disk.Lock(t.Context(), path+".link"); err == nil {
		t.Error("a link was locked")
	}
	check(t, disk.Write(path+".link", []byte("through the link")))
	wantContent(t, path, "new")
}

func TestLockExcludesUntilItIsClosed(t *testing.T) {
	path := filepath.Join(t.TempDir(), "lock")
	first, err := disk.Lock(t.Context(), path)
	check(t, err)
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	if _, err := disk.Lock(ctx, path); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("Lock = %v, want the context's error", err)
	}
	time.AfterFunc(10*time.Millisecond, func() { first.Close() })
	second, err := disk.Lock(t.Context(), path)
	check(t, err)
	check(t, second.Close())
}
