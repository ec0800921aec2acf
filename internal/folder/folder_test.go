package folder

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"

	"github.com/skills/skills/internal/text"
	"github.com/skills/skills/internal/tree"
)

func holding(content string) *fstest.MapFile { return &fstest.MapFile{Data: []byte(content)} }

func linkTo(target string) *fstest.MapFile {
	return &fstest.MapFile{Data: []byte(target), Mode: fs.ModeSymlink}
}

func TestSumsDoNotDependOnHowAFileIsCut(t *testing.T) {
	for content, counted := range map[string]string{
		"":               "",
		"a\r\nb\r\n":     "a\nb\n",
		"\r\r\n\n\rx\r":  "\r\n\n\rx\r",
		"a\r\nb\r\n\x00": "a\r\nb\r\n\x00",
	} {
		for _, cut := range []func(io.Reader) io.Reader{iotest.OneByteReader, iotest.HalfReader, iotest.DataErrReader} {
			f := File{Size: int64(len(content))}
			f.Open = func() (io.ReadCloser, error) { return io.NopCloser(cut(strings.NewReader(content))), nil }
			err := f.CopyTo(io.Discard)
			if want := (Sums{Exact: text.Digest(content), Text: text.Digest(counted)}); err != nil || f.Sums != want {
				t.Errorf("%q: got %v and %v, want %v", content, f.Sums, err, want)
			}
		}
	}
}

func TestAFileThatGrowsIsRefused(t *testing.T) {
	f := InMemory("a", []byte("grown"))
	f.Size--
	if err := f.CopyTo(io.Discard); !errors.Is(err, ErrChanged) {
		t.Errorf("got %v", err)
	}
}

func TestWhichFilesCount(t *testing.T) {
	want := "sha256:" + text.Digest(text.Digest("A.\n")+"  SKILL.md\n")
	for name, counts := range map[string]bool{
		".DS_Store":                    false,
		".git/config":                  false,
		"lib/.pytest_cache/v/nodeids":  false,
		"lib/__pycache__/a.pyc":        false,
		"lib/__pycache__/a.py":         true,
		"lib/__pycache__/planted.pyc":  true,
		"lib/node_modules/x/index.js":  true,
		"lib/a.pyc":                    true,
		"lib/not-a-folder/.ruff_cache": true,
	} {
		content := "\xa7\r\r\n\x00\x00\x00\x00"
		if strings.Contains(name, "planted") {
			content = "\xa7\r\r\n\x01\x00\x00\x00"
		}
		dir := t.TempDir()
		if err := os.CopyFS(dir, fstest.MapFS{"SKILL.md": holding("A.\r\n"), filepath.ToSlash(name): holding(content)}); err != nil {
			t.Fatal(err)
		}
		got, err := DigestOf(t.Context(), tree.Local(dir), tree.Path{})
		if err != nil || counts == (got == want) {
			t.Errorf("%s: got %s and %v, and it should count: %v", name, got, err, counts)
		}
	}
}

func TestLinks(t *testing.T) {
	root := tree.InFS(fstest.MapFS{
		".git/config": holding("git"), "shared/a.md": holding("A."), "shared/back": linkTo("../s"),
		"s/file": linkTo("../shared/a.md"), "s/dir": linkTo("../shared"), "s/dead": linkTo("gone"), "s/self": linkTo("self"),
		"s/up": linkTo(".."), "s/out": linkTo("../../x"), "s/absolute": linkTo("/x"), "s/git": linkTo("../.git/config"),
	}, "")
	files, omitted, err := List(t.Context(), root.Child("s"), root, nil)
	if err != nil {
		t.Fatal(err)
	}
	got := map[string]string{}
	for _, f := range files {
		content, _ := f.Head(f.Size)
		got[f.Path] = string(content)
	}
	for _, o := range omitted {
		got[o.Path] = strings.TrimPrefix(o.Reason, "it is a link that ")
	}
	want := map[string]string{
		"file": "A.", "dir/a.md": "A.", "dir/back": "loops", "self": "loops", "up": "loops", "dead": "leads nowhere",
		"out": "leads outside the source", "absolute": "leads outside the source", "git": "leads to a file of git's or a file manager's",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestLinksCannotMultiplyATreeWithoutEnd(t *testing.T) {
	if testing.Short() {
		t.Skip("it walks up to the limit")
	}
	const depth = 30
	fsys := fstest.MapFS{fmt.Sprint(depth, "/file"): holding(strings.Repeat("x", 100_000))}
	for i := range depth {
		fsys[fmt.Sprint(i, "/a")] = linkTo(fmt.Sprint("../", i+1))
		fsys[fmt.Sprint(i, "/b")] = linkTo(fmt.Sprint("../", i+1))
	}
	root := tree.InFS(fsys, "")
	if _, _, err := List(t.Context(), root.Child("0"), root, nil); !errors.Is(err, ErrTooLarge) {
		t.Errorf("got %v", err)
	}
}
