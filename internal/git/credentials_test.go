package git_test

import (
	"bytes"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skills/skills/internal/git"
	"github.com/skills/skills/internal/git/gittest"
)

func TestAStoredPasswordIsUsedAndNeverErased(t *testing.T) {
	r := gittest.New(t, "private")
	r.Commit("f", "text")
	program, err := exec.LookPath("git")
	if err != nil {
		t.Fatal(err)
	}
	backend := &cgi.Handler{
		Path: program, Args: []string{"http-backend"}, Stderr: new(bytes.Buffer),
		Env: []string{"GIT_PROJECT_ROOT=" + filepath.Dir(r.Dir), "GIT_HTTP_EXPORT_ALL=1"},
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		// Like many servers, this one reads only the first Authorization header.
		if user, password, _ := req.BasicAuth(); user+":"+password == "ann:stored" || user == "a-token" {
			backend.ServeHTTP(w, req)
			return
		}
		w.Header().Set("WWW-Authenticate", `Basic realm="git"`)
		w.WriteHeader(http.StatusUnauthorized)
	}))
	defer server.Close()
	as := func(user string) string { return strings.Replace(server.URL, "://", "://"+user+"@", 1) }

	for user, works := range map[string]bool{"ann": true, "ann:": true, "a-token": true, "ann:mistyped": false} {
		store := filepath.Join(t.TempDir(), "credentials")
		if err := os.WriteFile(store, []byte(as("ann:stored")+"\n"), 0o600); err != nil {
			t.Fatal(err)
		}
		env := append(gittest.Env(t),
			"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=credential.helper", "GIT_CONFIG_VALUE_0=store --file="+filepath.ToSlash(store))
		dir, _, err := clone(t, as(user)+"/private", "", git.Options{Env: env})
		if works != (err == nil) {
			t.Errorf("as %s: got %v", user, err)
		}
		if strings.Contains(read(dir, ".git/config"), "@") {
			t.Errorf("as %s, the clone keeps the user", user)
		}
		if !strings.Contains(read(filepath.Dir(store), "credentials"), "ann:stored") {
			t.Errorf("as %s, the stored password is gone", user)
		}
	}
}
