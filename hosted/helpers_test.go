package hosted_test

import (
	"archive/zip"
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/skills/skills/hosted"
)

func skillText(name, description string) string {
	return "---\nname: " + name + "\ndescription: " + description + "\n---\nDo as " + name + " says.\n"
}

// files makes files from pairs of path and content.
func files(pairs ...string) []hosted.File {
	var list []hosted.File
	for i := 0; i < len(pairs); i += 2 {
		list = append(list, hosted.File{Path: pairs[i], Data: []byte(pairs[i+1]), Executable: strings.HasSuffix(pairs[i], ".sh")})
	}
	return list
}

// ok unwraps a result: ok(f())(t).
func ok[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		check(t, err)
		return value
	}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func same[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// wantError checks an error's kind, unless that is nil, and parts of its text.
func wantError(t testing.TB, err, kind error, parts ...string) {
	t.Helper()
	if err == nil || kind != nil && !errors.Is(err, kind) {
		t.Fatalf("error = %v, want one of the kind %v", err, kind)
	}
	for _, part := range parts {
		if !strings.Contains(err.Error(), part) {
			t.Errorf("error %q lacks %q", err, part)
		}
	}
}

func bundle(t testing.TB, name, description string, more ...string) *hosted.Bundle {
	t.Helper()
	return ok(hosted.NewBundle(files(append([]string{"SKILL.md", skillText(name, description)}, more...)...)))(t)
}

func newWorkspace(t testing.TB) (*hosted.Workspace, string) {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "workspace")
	return ok(hosted.OpenWorkspace(t.Context(), dir))(t), dir
}

func create(t testing.TB, w *hosted.Workspace, name, description string, more ...string) hosted.Skill {
	t.Helper()
	return ok(w.Create(t.Context(), bundle(t, name, description, more...), nil))(t)
}

func writeTree(t testing.TB, dir string, list []hosted.File) {
	t.Helper()
	for _, f := range list {
		name := filepath.Join(dir, f.Path)
		check(t, os.MkdirAll(filepath.Dir(name), 0o755))
		check(t, os.WriteFile(name, f.Data, modeOf(f)))
	}
}

func modeOf(f hosted.File) fs.FileMode {
	if f.Executable {
		return 0o755
	}
	return 0o644
}

// tree lists all that is below dir, with a slash after each folder.
func tree(t testing.TB, dir string) []string {
	t.Helper()
	var names []string
	check(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, d fs.DirEntry, err error) error {
		if err == nil && name != "." {
			if d.IsDir() {
				name += "/"
			}
			names = append(names, name)
		}
		return err
	}))
	return names
}

// zipOf compresses files as other tools do. Each edit may change every header.
func zipOf(t testing.TB, list []hosted.File, edits ...func(*zip.FileHeader)) []byte {
	t.Helper()
	var buf bytes.Buffer
	w := zip.NewWriter(&buf)
	for _, f := range list {
		header := &zip.FileHeader{Name: f.Path}
		if len(f.Data) > 0 {
			header.Method = zip.Deflate
		}
		header.SetMode(modeOf(f))
		for _, edit := range edits {
			edit(header)
		}
		ok(ok(w.CreateHeader(header))(t).Write(f.Data))(t)
	}
	check(t, w.Close())
	return buf.Bytes()
}

func symlink(t testing.TB, target, name string) {
	t.Helper()
	if err := os.Symlink(target, name); err != nil {
		t.Skipf("links cannot be made here: %v", err)
	}
}
