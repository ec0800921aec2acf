package git_test

import (
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/skills/skills"
	"github.com/skills/skills/internal/git"
	"github.com/skills/skills/internal/git/gittest"
)

func clone(t *testing.T, url, ref string, opts git.Options) (dir string, _ git.Checkout, _ error) {
	t.Helper()
	remote, err := git.NewRemote(url, "", ref, "")
	if err != nil {
		t.Fatal(err)
	}
	dir = t.TempDir()
	opts.Env = append(gittest.Env(t), opts.Env...)
	checkout, err := remote.Clone(t.Context(), dir, opts)
	return dir, checkout, err
}

func read(dir, name string) string {
	data, _ := os.ReadFile(filepath.Join(dir, name))
	return string(data)
}

// hostConfig returns the variable that gives git a configuration file.
func hostConfig(t *testing.T, text string) string {
	t.Helper()
	name := filepath.Join(t.TempDir(), "config")
	if err := os.WriteFile(name, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return "GIT_CONFIG_GLOBAL=" + name
}

func TestEveryKindOfRef(t *testing.T) {
	r := gittest.New(t, "r")
	old := r.Commit("f", "old")
	tagged := r.Commit("f", "tagged")
	r.Git("tag", "-a", "-m", "Tag", "v1")
	r.Git("branch", "beef")
	head := r.Commit("f", "head")
	r.Git("branch", old) // a branch must not stand in for the commit of its name
	content := map[string]string{old: "old", tagged: "tagged", head: "head"}
	for ref, want := range map[string]string{"": head, "v1": tagged, "beef": tagged, old: old, tagged[:9]: tagged} {
		dir, got, err := clone(t, r.URL(), ref, git.Options{})
		if err != nil || got.Commit != want || read(dir, "f") != content[want] {
			t.Errorf("ref %q gave %q at %s (%v), want %q", ref, read(dir, "f"), got.Commit, err, content[want])
		}
		if ref == "" && read(dir, ".git/shallow") == "" {
			t.Error("the whole history was fetched")
		}
	}
	if _, _, err := clone(t, r.URL(), strings.Repeat("ab", 20), git.Options{}); !errors.Is(err, skills.ErrNotFound) {
		t.Errorf("an unknown commit gave %v", err)
	}
}

func TestLineEndings(t *testing.T) {
	r := gittest.New(t, "r")
	r.Commit(".gitattributes", "auto text=auto\nbat text eol=crlf\nid ident\n", "plain", "a\n", "auto", "a\n", "bat", "a\n", "id", "$Id$")
	r.Write("host-attributes", "plain text eol=crlf\n")
	env := []string{hostConfig(t, fmt.Sprintf("[core]\nautocrlf = true\neol = crlf\nattributesFile = %q\n", filepath.Join(r.Dir, "host-attributes")))}
	for session, want := range map[bool]string{false: "a\na\na\n$Id$", true: "a\na\na\r\n$Id: "} {
		dir, _, err := clone(t, r.URL(), "", git.Options{Env: env, Session: session})
		if got := read(dir, "plain") + read(dir, "auto") + read(dir, "bat") + read(dir, "id"); err != nil || !strings.HasPrefix(got, want) {
			t.Errorf("with Session %v the files hold %q (%v), want %q", session, got, err, want)
		}
	}
}

func TestTheHostMayForbidAProtocol(t *testing.T) {
	r := gittest.New(t, "r")
	r.Commit("f", "x")
	for _, rule := range []string{
		hostConfig(t, "[protocol]\nallow = never\n"), hostConfig(t, "[protocol \"file\"]\nallow = never\n"),
		"GIT_ALLOW_PROTOCOL=https", "GIT_PROTOCOL_FROM_USER=0",
	} {
		if _, _, err := clone(t, r.URL(), "", git.Options{Env: []string{rule}}); err == nil || !strings.Contains(err.Error(), "not allowed") {
			t.Errorf("with %s, error = %v", rule, err)
		}
	}
}

func TestFiltersSeeSkipSmudge(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the filter is a shell command")
	}
	r := gittest.New(t, "r")
	r.Commit(".gitattributes", "big filter=lfs\n", "big", "pointer")
	env := []string{hostConfig(t, "[filter \"lfs\"]\nsmudge = printf skip=$GIT_LFS_SKIP_SMUDGE\n"), "GIT_LFS_SKIP_SMUDGE=1"}
	for session, want := range map[bool]string{true: "skip=1", false: "pointer"} {
		if dir, _, err := clone(t, r.URL(), "", git.Options{Env: env, Session: session}); read(dir, "big") != want {
			t.Errorf("with Session %v the file holds %q (%v), want %q", session, read(dir, "big"), err, want)
		}
	}
}

func TestSmallDownloadOfLargeFilesIsNotCheckedOut(t *testing.T) {
	r := gittest.New(t, "r")
	zeros := strings.Repeat("0", 600_000)
	r.Commit("a", zeros, "b", zeros)
	dir, _, err := clone(t, r.URL(), "", git.Options{MaxBytes: 1_000_000})
	if !errors.Is(err, skills.ErrLimit) || !strings.Contains(err.Error(), "1 MB") || read(dir, "a") != "" {
		t.Errorf("error = %v, with %d bytes checked out", err, len(read(dir, "a")))
	}
}

func TestDownloadStopsAtTheLimit(t *testing.T) {
	r := gittest.New(t, "r")
	noise := make([]byte, 1_000_000)
	rand.Read(noise)
	r.Commit("noise", string(noise))
	r.Git("repack", "-a", "-d")
	r.Git("update-server-info")
	files := http.FileServer(http.Dir(filepath.Join(r.Dir, ".git")))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		if !strings.HasSuffix(req.URL.Path, ".pack") {
			files.ServeHTTP(w, req)
			return
		}
		_, _ = w.Write(noise)
		<-req.Context().Done() // the download never ends by itself
	}))
	defer server.Close()
	if _, _, err := clone(t, server.URL, "", git.Options{MaxBytes: 500_000, Session: true}); !errors.Is(err, skills.ErrLimit) {
		t.Errorf("error = %v, want ErrLimit", err)
	}
}

func TestProgress(t *testing.T) {
	r := gittest.New(t, "r")
	r.Commit("f", "x")
	var progress strings.Builder
	if _, _, err := clone(t, r.URL(), "", git.Options{Progress: &progress}); err != nil {
		t.Fatal(err)
	}
	if got := progress.String(); !strings.Contains(got, "100% (3/3)") || strings.Contains(got, "\n") {
		t.Errorf("progress = %q", got)
	}
}

func TestStaticWebServer(t *testing.T) {
	r := gittest.New(t, "r")
	old := r.Commit("f", "old")
	r.Commit("f", "head")
	r.Git("update-server-info")
	server := httptest.NewServer(http.FileServer(http.Dir(filepath.Join(r.Dir, ".git"))))
	defer server.Close()
	if dir, _, err := clone(t, server.URL, old, git.Options{}); read(dir, "f") != "old" {
		t.Errorf("the file holds %q (%v)", read(dir, "f"), err)
	}
}
