package install

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"fmt"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skills/skills/internal/upload"
)

func serve(t *testing.T, handler http.Handler) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

// pages are a site, by path.
type pages map[string]string

func (p pages) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	page, found := p[r.URL.Path]
	if target, moved := strings.CutPrefix(page, "->"); moved {
		http.Redirect(w, r, target, http.StatusFound)
	} else if found {
		_, _ = w.Write([]byte(page))
	} else {
		http.NotFound(w, r)
	}
}

// RoundTrip answers for any host, without a network.
func (p pages) RoundTrip(r *http.Request) (*http.Response, error) {
	recorder := httptest.NewRecorder()
	p.ServeHTTP(recorder, r)
	response := recorder.Result()
	response.Request = r
	return response, nil
}

const indexPath = "/" + indexDir + "/" + indexFile

func indexOf(entries ...string) string {
	return fmt.Sprintf(`{"$schema": %q, "skills": [%s]}`, indexSchema, strings.Join(entries, ","))
}

func entryFor(name, kind, url, content string) string {
	return fmt.Sprintf(`{"name": %q, "type": %q, "description": "d", "url": %q, "digest": %q, "new": 1, "files": 3}`,
		name, kind, url, digestOf(content))
}

// tarball fills each file with its own name, and then zero bytes up to its size.
func tarball(t *testing.T, headers ...tar.Header) string {
	var buf bytes.Buffer
	zipped := gzip.NewWriter(&buf)
	archive := tar.NewWriter(zipped)
	for _, header := range headers {
		if header.Typeflag == 0 {
			header.Size = max(header.Size, int64(len(header.Name)))
		}
		must(t, archive.WriteHeader(&header))
		if header.Size >= maxDownload { // the header alone must be enough to refuse it
			must(t, zipped.Close())
			return buf.String()
		}
		content := make([]byte, header.Size)
		copy(content, header.Name)
		_, err := archive.Write(content)
		must(t, err)
	}
	must(t, archive.Close())
	must(t, zipped.Close())
	return buf.String()
}

func TestASiteWithEachKindOfEntry(t *testing.T) {
	tarred := tarball(t, tar.Header{Typeflag: tar.TypeXGlobalHeader}, tar.Header{Name: "./", Typeflag: tar.TypeDir},
		tar.Header{Name: "./SKILL.md"}, tar.Header{Name: "./run.sh", Mode: 0o755})
	zipped := string(upload.Zip("", []upload.File{{Path: "SKILL.md", Data: []byte("Zipped.")}}))
	elsewhere := serve(t, pages{"/z": zipped})
	address := serve(t, pages{
		"/docs" + indexPath: "->/moved/index.json",
		"/moved/index.json": "\ufeff" + indexOf(
			entryFor("lone", typeSkillFile, "lone.md", "Lone."), entryFor("tarred", typeArchive, "/t", tarred), entryFor("zipped", typeArchive, elsewhere+"/z", zipped),
			`{"name": "future", "type": "hologram", "url": ["x"], "description": {}}`,
			entryFor("../up", typeSkillFile, "lone.md", "Lone.")),
		"/moved/lone.md": "Lone.", "/t": tarred,
	})
	p := newProject(t)
	var progress strings.Builder
	p.Progress = &progress
	contains(t, p.add(address+"/docs/").String(), `"future" is left out`, `"../up" is left out`)
	contains(t, progress.String(), "Fetching tarred (2 of 3)")
	other := p.clone()
	other.sync()
	equal(t, map[string]string{
		lockName: p.files()[lockName], "skills/lone/SKILL.md": "Lone.", "skills/zipped/SKILL.md": "Zipped.",
		"skills/tarred/SKILL.md": "./SKILL.md", "skills/tarred/run.sh*": "./run.sh",
	}, other.files())
	p.refuses(ErrInvalid, "hologram", p.adding(address+"/docs", "future"))
	p.refuses(ErrNotFound, `did you mean "lone"`, p.adding(address+"/docs", "lones"))
}

func TestUpdatingFromASiteThatHasLostASkill(t *testing.T) {
	site := pages{indexPath: indexOf(entryFor("a", typeSkillFile, "/1", "1"), entryFor("b", typeSkillFile, "/1", "1")), "/1": "1", "/2": "2"}
	p := newProject(t)
	p.Client = &http.Client{Transport: site}
	p.add("https://example.com")
	site[indexPath] = indexOf(entryFor("b", typeSkillFile, "/2", "2"), entryFor("c", typeSkillFile, "/2", "2"))
	contains(t, p.update().String(), "a is no longer at", "https://example.com also offers c")
	equal(t, "2", p.files()["skills/b/SKILL.md"])
}

func TestTheOlderIndex(t *testing.T) {
	dir := writeFiles(t, t.TempDir(),
		".well-known/skills/list", `{"skills": [{"name": "a", "files": ["SKILL.md", "docs/50% #1.md"]}, {"name": "up", "files": ["SKILL.md", "../a/SKILL.md"]}]}`,
		".well-known/skills/a/SKILL.md", "One.", ".well-known/skills/a/docs/50% #1.md", "Doc.", ".well-known/skills/up/SKILL.md", "Up.")
	site := http.NewServeMux()
	site.Handle("/.well-known/skills/", http.FileServer(http.Dir(dir)))
	site.Handle("/.well-known/skills/index.json", http.RedirectHandler("list", http.StatusFound))
	site.Handle("/", pages{indexPath: "<!doctype html>"})
	address, p := serve(t, site), newProject(t)
	p.refuses(ErrInvalid, "within the skill's folder", p.adding(address, "up"))
	p.add(address, "a")
	equal(t, "Doc.", p.files()["skills/a/docs/50% #1.md"])

	writeFiles(t, dir, ".well-known/skills/a/SKILL.md", "Two.")
	other := p.clone()
	other.refuses(ErrMismatch, "cannot be restored", other.Sync)
	_, err := p.Update(t.Context())
	must(t, err)
	equal(t, "Two.", p.files()["skills/a/SKILL.md"])
}

func TestABadSiteInstallsNothing(t *testing.T) {
	holding := func(archive string) pages {
		return pages{indexPath: indexOf(entryFor("a", typeArchive, "/a", archive)), "/a": archive}
	}
	with := func(header tar.Header) pages { return holding(tarball(t, tar.Header{Name: "SKILL.md"}, header)) }
	for _, c := range []struct {
		kind error
		says string
		site pages
	}{
		{ErrMismatch, "has the digest", pages{indexPath: indexOf(entryFor("a", typeSkillFile, "/a", "Promised.")), "/a": "Served."}},
		{ErrInvalid, "needs a url, and a digest", pages{indexPath: indexOf(`{"name": "a", "type": "skill-md", "url": "/a"}`), "/a": "A."}},
		{ErrInvalid, "does not know", pages{indexPath: `{"$schema": "9", "skills": []}`}},
		{ErrInvalid, "not valid JSON", pages{indexPath: `{"skills": [`}},
		{ErrNotFound, "has no index", pages{}},
		{ErrNotFound, "status 404", pages{indexPath: indexOf(entryFor("a", typeSkillFile, "/a", ""))}},
		{nil, "too many redirects", pages{indexPath: "->" + indexPath}},
		{ErrInvalid, "neither a zip", holding("text")},
		{ErrInvalid, "no SKILL.md", holding(tarball(t, tar.Header{Name: "README.md"}))},
		{ErrInvalid, `through ".."`, with(tar.Header{Name: "../up"})},
		{ErrInvalid, `through ".."`, holding(string(upload.Zip("../", []upload.File{{Path: "SKILL.md"}})))},
		{ErrInvalid, "absolute", with(tar.Header{Name: "/up"})},
		{ErrInvalid, "is a link", with(tar.Header{Name: "l", Typeflag: tar.TypeSymlink, Linkname: "../x"})},
		{ErrInvalid, "is a link", with(tar.Header{Name: "l", Typeflag: tar.TypeLink, Linkname: "SKILL.md"})},
		{ErrLimit, "500 MB", with(tar.Header{Name: ".DS_Store", Size: maxDownload})},
		{ErrLimit, "60 MB", pages{indexPath: strings.Repeat(" ", maxIndexSize+1)}},
	} {
		p := newProject(t)
		p.refuses(c.kind, c.says, p.adding(serve(t, c.site)))
	}
}

func TestASiteElsewhereMustUseHTTPS(t *testing.T) {
	p := newProject(t)
	p.Client = &http.Client{Transport: pages{
		indexPath: indexOf(entryFor("good", typeSkillFile, "/a", "A."), entryFor("plain", typeSkillFile, "http://example.com/a", "A."),
			entryFor("moved", typeSkillFile, "/moved", "A."), entryFor("local", typeSkillFile, "https://localhost/a", "A.")),
		"/a": "A.", "/moved": "->http://example.com/a",
	}}
	p.refuses(ErrInvalid, "use https", p.adding("http://example.com", "good"))
	p.refuses(ErrInvalid, "use https", p.adding("https://example.com", "plain"))
	p.refuses(ErrInvalid, "use https", p.adding("https://example.com", "moved"))
	p.refuses(ErrInvalid, "on this machine", p.adding("https://example.com", "local"))
	p.add("https://example.com", "good")
}

func TestAPasswordStaysWithItsServerAndOutOfTheLock(t *testing.T) {
	guarded := func(want string, next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if _, password, _ := r.BasicAuth(); password != want {
				w.WriteHeader(http.StatusForbidden)
				return
			}
			next.ServeHTTP(w, r)
		})
	}
	elsewhere := serve(t, guarded("", pages{"/b": "B."}))
	site := serve(t, guarded("hunter2", pages{indexPath: indexOf(entryFor("a", typeSkillFile, "/a", "A."), entryFor("b", typeSkillFile, elsewhere+"/b", "B.")), "/a": "A."}))

	// The address of this repository could as well be a site's.
	r := upstream(t)
	git, err := exec.LookPath("git")
	must(t, err)
	forge := serve(t, guarded("hunter2", &cgi.Handler{Path: git, Args: []string{"http-backend"}, Stderr: new(bytes.Buffer),
		Env: []string{"GIT_PROJECT_ROOT=" + filepath.Dir(r.Dir), "GIT_HTTP_EXPORT_ALL=1"}}))

	p := newProject(t)
	for _, address := range []string{site, forge + "/upstream"} {
		shown := p.add(strings.Replace(address, "://", "://me:hunter2@", 1)).String()
		equal(t, false, strings.Contains(shown+p.files()[lockName], "hunter2"))
	}
	equal(t, []string{"a", "b", "lint", "pdf"}, p.pins().names())
}
