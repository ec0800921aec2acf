package hosted_test

import (
	"bytes"
	"context"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/skills/skills/hosted"
	"github.com/skills/skills/internal/git/gittest"
)

const token = "tok_7f3a9c1e5b"

type gitRepo struct {
	gittest.Repo
	t *testing.T
}

func newRepo(t *testing.T, name string) gitRepo {
	t.Helper()
	return gitRepo{gittest.New(t, name), t}
}

func (r gitRepo) commitSkill(name, description string) string {
	r.t.Helper()
	return r.Commit(".claude/skills/"+name+"/SKILL.md", skillText(name, description))
}

// serve returns an HTTP URL on loopback that demands the token. Like a careless
// server, it echoes what it refuses.
func (r gitRepo) serve() string {
	backend := &cgi.Handler{
		Path: ok(exec.LookPath("git"))(r.t), Args: []string{"http-backend"},
		Env: append([]string{"GIT_PROJECT_ROOT=" + filepath.Dir(r.Dir), "GIT_HTTP_EXPORT_ALL=1"}, r.Env...),
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		switch user, password, sent := req.BasicAuth(); {
		case !sent:
			w.Header().Set("WWW-Authenticate", `Basic realm="git"`)
			w.WriteHeader(http.StatusUnauthorized)
		case password == token || user == token:
			backend.ServeHTTP(w, req)
		default:
			http.Error(w, "refused "+password+" in "+req.Header.Get("Authorization"), http.StatusForbidden)
		}
	}))
	r.t.Cleanup(server.Close)
	return server.URL + "/" + filepath.Base(r.Dir)
}

func newMounter(t testing.TB) hosted.Mounter {
	return hosted.Mounter{Root: t.TempDir(), GitEnv: gittest.Env(t)}
}

func withRepos(repos ...hosted.Repository) *hosted.Definition {
	return &hosted.Definition{Agents: []hosted.Agent{{Name: "a"}}, Repositories: repos}
}

func TestCheckout(t *testing.T) {
	r := newRepo(t, "app.git")
	old := r.commitSkill("s", "Old.")
	head := r.commitSkill("s", "Head.")
	r.Git("checkout", "-b", "feature/x")
	branch := r.commitSkill("s", "Branch.")
	r.Git("checkout", "--detach")
	pull := r.commitSkill("s", "Pull request.")
	r.Git("update-ref", "refs/pull/1/head", pull)
	r.Git("checkout", "trunk")
	for description, tt := range map[string]struct {
		repo   hosted.Repository
		commit string
	}{
		"Head.":         {hosted.Repository{URL: r.URL() + "/"}, head},
		"Branch.":       {hosted.Repository{URL: r.Dir, Branch: "feature/x"}, branch},
		"Old.":          {hosted.Repository{URL: r.URL(), Commit: strings.ToUpper(old[:10])}, old},
		"Pull request.": {hosted.Repository{URL: r.serve(), Token: token, Commit: pull}, pull},
	} {
		t.Run(description, func(t *testing.T) {
			m := newMounter(t)
			mount := ok(m.Mount(t.Context(), withRepos(tt.repo)))(t)
			same(t, "repositories", mount.Repositories, []hosted.MountedRepository{
				{MountPath: "/workspace/app", Dir: filepath.Join(m.Root, "workspace", "app"), Commit: tt.commit},
			})
			same(t, "skills", announced(mount.Agents[0]), []announcement{{"s", description, "/workspace/app/.claude/skills/s/SKILL.md"}})
		})
	}
}

func TestFailedCloneLeavesNothing(t *testing.T) {
	good, headless := newRepo(t, "good"), newRepo(t, "headless")
	good.commitSkill("s", "D.")
	headless.commitSkill("s", "D.")
	headless.Git("symbolic-ref", "HEAD", "refs/heads/gone")
	for cause, repo := range map[string]hosted.Repository{
		"nowhere":             {URL: good.URL() + "/nowhere"},
		"no-such-branch":      {URL: good.URL(), Branch: "no-such-branch"},
		"was not found":       {URL: good.URL(), Commit: strings.Repeat("ab", 20)},
		"default branch":      {URL: headless.URL()},
		"authorization_token": {URL: good.serve()},
	} {
		t.Run(cause, func(t *testing.T) {
			m := newMounter(t)
			repo.MountPath = "/src/bad"
			_, err := m.Mount(t.Context(), withRepos(hosted.Repository{URL: good.URL()}, repo))
			wantError(t, err, nil, "/src/bad", cause)
			same(t, "files in the root", tree(t, m.Root), nil)
		})
	}
}

func TestEmptyRepositoryMounts(t *testing.T) {
	mount := ok(newMounter(t).Mount(t.Context(), withRepos(hosted.Repository{URL: newRepo(t, "empty").URL()})))(t)
	same(t, "commit", mount.Repositories[0].Commit, "")
	same(t, "skills", announced(mount.Agents[0]), nil)
}

func TestRepositoryRefusals(t *testing.T) {
	const url = "file:///nowhere/app"
	for _, tt := range []struct {
		repo  hosted.Repository
		cause string
	}{
		{hosted.Repository{}, "needs either"},
		{hosted.Repository{URL: "--upload-pack=false"}, `starts with "-"`},
		{hosted.Repository{URL: "ext::false"}, "remote helper"},
		{hosted.Repository{URL: "ftp://127.0.0.1/app"}, "scheme"},
		{hosted.Repository{URL: "https://u:" + token + "@127.0.0.1:port/app"}, "cannot be parsed"},
		{hosted.Repository{URL: "ssh://u:" + token + "@127.0.0.1/app"}, "password"},
		{hosted.Repository{URL: url + "/.."}, "mount_path"},
		{hosted.Repository{URL: url, Branch: "--orphan"}, "not the name of a branch"},
		{hosted.Repository{URL: url, Commit: "--force"}, "hexadecimal"},
		{hosted.Repository{URL: url, Commit: "abcd", Branch: "b"}, "choose one"},
		{hosted.Repository{Dir: ".", Branch: "b"}, "as it is"},
		{hosted.Repository{URL: url, MountPath: "/a/../../b"}, "leave the root"},
		{hosted.Repository{URL: url, MountPath: "../b"}, "leave the root"},
		{hosted.Repository{URL: url, MountPath: `/a\..\..\b`}, "slashes"},
		{hosted.Repository{URL: url, MountPath: "b"}, "absolute"},
		{hosted.Repository{URL: url, MountPath: "//"}, "root itself"},
	} {
		m := newMounter(t)
		_, err := m.Mount(t.Context(), withRepos(tt.repo))
		wantError(t, err, hosted.ErrInvalid, tt.cause)
		wantNoSecret(t, "the error", []byte(err.Error()), token)
		same(t, "files in the root", tree(t, m.Root), nil)
	}
	for _, second := range []string{"", "/workspace", "/workspace/App/sub"} {
		_, err := newMounter(t).Mount(t.Context(), withRepos(hosted.Repository{URL: url}, hosted.Repository{URL: url, MountPath: second}))
		wantError(t, err, hosted.ErrConflict, "overlaps")
	}
}

func TestMountKeepsWhatIsInTheRoot(t *testing.T) {
	r := newRepo(t, "app")
	r.commitSkill("s", "D.")
	m := newMounter(t)
	writeTree(t, m.Root, files("workspace/app/mine.txt", "x"))
	_, err := m.Mount(t.Context(), withRepos(hosted.Repository{URL: r.URL()}))
	wantError(t, err, hosted.ErrConflict, "not empty")
	same(t, "files in the root", tree(t, m.Root), []string{"workspace/", "workspace/app/", "workspace/app/mine.txt"})

	outside := t.TempDir()
	symlink(t, outside, filepath.Join(m.Root, "link"))
	_, err = m.Mount(t.Context(), withRepos(hosted.Repository{URL: r.URL(), MountPath: "/link/app"}))
	wantError(t, err, hosted.ErrConflict, "link")
	same(t, "files outside the root", tree(t, outside), nil)
}

func wantNoSecret(t *testing.T, place string, data []byte, secret string) {
	t.Helper()
	for _, form := range []string{secret, base64.StdEncoding.EncodeToString([]byte("x-access-token:" + secret))} {
		if bytes.Contains(data, []byte(form)) {
			t.Errorf("%s shows the token: %.500s", place, data)
		}
	}
}

func TestTokenStaysSecret(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the test records git's arguments with a shell script")
	}
	r := newRepo(t, "app")
	commit := r.commitSkill("s", "D.")
	url := r.serve()

	spy := t.TempDir()
	script := fmt.Sprintf("#!/bin/sh\necho \"$@\" >>'%s/arguments'\nexec '%s' \"$@\"\n", spy, ok(exec.LookPath("git"))(t))
	writeTree(t, spy, []hosted.File{{Path: "git", Data: []byte(script), Executable: true}})
	t.Setenv("PATH", spy+string(os.PathListSeparator)+os.Getenv("PATH"))

	places := []string{spy}
	for _, repo := range []hosted.Repository{
		{URL: url, Token: token, Commit: commit},
		{URL: strings.Replace(url, "//", "//me:"+token+"@", 1)},
		{URL: strings.Replace(url, "//", "//"+token+"@", 1)},
	} {
		m := newMounter(t)
		m.GitEnv = append(m.GitEnv, "GIT_TRACE_CURL="+spy+"/trace", "GIT_TRACE_REDACT=0", "GIT_DIR="+spy)
		same(t, "commit", ok(m.Mount(t.Context(), withRepos(repo)))(t).Repositories[0].Commit, commit)
		places = append(places, m.Root)
	}
	same(t, "clones recorded", bytes.Count(ok(os.ReadFile(spy+"/arguments"))(t), []byte("clone ")), 3)
	for _, dir := range places {
		for _, name := range tree(t, dir) {
			if !strings.HasSuffix(name, "/") {
				wantNoSecret(t, name, ok(os.ReadFile(filepath.Join(dir, name)))(t), token)
			}
		}
	}

	_, err := newMounter(t).Mount(t.Context(), withRepos(hosted.Repository{URL: url, Token: "tok_wrong"}))
	wantError(t, err, nil, "403", "refused [redacted]")
	wantNoSecret(t, "the error", []byte(err.Error()), "tok_wrong")
}

func TestTokenDoesNotFollowRedirects(t *testing.T) {
	newRepo(t, "needs-git")
	var reached atomic.Bool
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { reached.Store(true) }))
	defer other.Close()
	first := httptest.NewServer(http.RedirectHandler(other.URL+"/app/info/refs?service=git-upload-pack", http.StatusFound))
	defer first.Close()
	_, err := newMounter(t).Mount(t.Context(), withRepos(hosted.Repository{URL: first.URL + "/app", Token: token}))
	wantError(t, err, nil, "302")
	same(t, "the other server was reached", reached.Load(), false)
}

func TestHostCredentialsAreNotLent(t *testing.T) {
	r := newRepo(t, "private")
	r.commitSkill("s", "D.")
	url := r.serve()
	writeTree(t, r.Dir, files("config", "[credential]\nhelper = \"!echo username=host; echo password="+token+"; :\"\n"))
	r.Env = append(r.Env, "GIT_CONFIG_GLOBAL="+filepath.Join(r.Dir, "config"))
	r.Git("ls-remote", url) // the host itself gets in

	m := newMounter(t)
	m.GitEnv = r.Env
	_, err := m.Mount(t.Context(), withRepos(hosted.Repository{URL: url}))
	wantError(t, err, nil, "wants authentication")
}

func TestCancelEndsAStalledClone(t *testing.T) {
	newRepo(t, "needs-git")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	stalled := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		cancel()
		if runtime.GOOS != "windows" {
			<-r.Context().Done() // so Close returns only once git's helper is gone
		}
	}))
	defer stalled.Close()
	m := newMounter(t)
	_, err := m.Mount(ctx, withRepos(hosted.Repository{URL: stalled.URL + "/app"}))
	wantError(t, err, context.Canceled)
	same(t, "files in the root", tree(t, m.Root), nil)
}

func TestSkillsInSubmodulesAreReported(t *testing.T) {
	r := newRepo(t, "app")
	r.Write(".claude/skills/own/SKILL.md", skillText("own", "D."))
	symlink(t, "../../vendor/kit/skills/linked", filepath.Join(r.Dir, ".claude/skills/linked"))
	paths := []string{".claude/skills/own/scripts", ".claude/skills/shared", "vendor/kit", "web/.claude", "vendor/unrelated"}
	declared := ""
	for _, path := range paths {
		declared += fmt.Sprintf("[submodule %q]\r\n\tpath = %[1]s\r\n", path)
	}
	commit := r.Commit(".gitmodules", declared)
	for _, path := range paths {
		r.Git("update-index", "--add", "--cacheinfo", "160000,"+commit+","+path)
	}
	r.Git("commit", "-m", "Add submodules")
	for _, repo := range []hosted.Repository{{URL: r.URL()}, {Dir: r.Dir}} {
		var got []string
		for _, d := range ok(newMounter(t).Mount(t.Context(), withRepos(repo)))(t).Diagnostics {
			got = append(got, strings.TrimPrefix(d.Path, "/workspace/app/"))
		}
		same(t, "submodules reported", got, paths[:4])
	}
}

func TestLargeRepositoryLeavesNothing(t *testing.T) {
	if testing.Short() {
		t.Skip("it works at the size of a limit")
	}
	r := newRepo(t, "app")
	r.Commit("large", strings.Repeat("x", 200_000))
	m := newMounter(t)
	m.MaxRepositoryBytes = 100_000
	_, err := m.Mount(t.Context(), withRepos(hosted.Repository{URL: r.URL()}))
	wantError(t, err, hosted.ErrLimit, "0.1 MB")
	same(t, "files in the root", tree(t, m.Root), nil)
}
