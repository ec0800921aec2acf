package skillsapi_test

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"mime/multipart"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/skills/skills/hosted"
	"github.com/skills/skills/hosted/internal/testlimit"
	"github.com/skills/skills/hosted/skillsapi"
)

const demo = "---\nname: demo\ndescription: Shows things.\n---\nBody.\n"

type api struct {
	*testing.T
	handler  http.Handler
	dir      string
	reported []error
}

func newAPI(t *testing.T) *api {
	a := &api{T: t, dir: t.TempDir()}
	workspace, err := hosted.OpenWorkspace(t.Context(), a.dir)
	a.check(err)
	a.handler = skillsapi.NewHandler(workspace, &skillsapi.Options{
		OnError: func(_ *http.Request, err error) { a.reported = append(a.reported, err) },
	})
	return a
}

func (a *api) check(err error) {
	a.Helper()
	if err != nil {
		a.Fatal(err)
	}
}

func (a *api) same(got, want any) {
	a.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		a.Errorf("(-want +got):\n%s", diff)
	}
}

// A part is a file if it has a file name, and else a text field.
type part struct{ field, filename, content string }

func (a *api) form(target string, parts ...part) *http.Request {
	var body bytes.Buffer
	w := multipart.NewWriter(&body)
	for _, p := range parts {
		if p.filename == "" {
			a.check(w.WriteField(p.field, p.content))
			continue
		}
		file, err := w.CreateFormFile(p.field, p.filename)
		a.check(err)
		_, err = io.WriteString(file, p.content)
		a.check(err)
	}
	a.check(w.Close())
	r := httptest.NewRequest("POST", target, &body)
	r.Header.Set("Content-Type", w.FormDataContentType())
	return r
}

func (a *api) send(r *http.Request, status int) *httptest.ResponseRecorder {
	a.Helper()
	w := httptest.NewRecorder()
	a.handler.ServeHTTP(w, r)
	if w.Code != status {
		a.Fatalf("%s %s: status %d, want %d: %s", r.Method, r.URL, w.Code, status, w.Body)
	}
	if !strings.HasPrefix(w.Header().Get("Request-Id"), "req_") {
		a.Errorf("%s %s: the headers %v lack a request id", r.Method, r.URL, w.Header())
	}
	return w
}

func (a *api) json(r *http.Request, status int) (body map[string]any) {
	a.Helper()
	w := a.send(r, status)
	a.same(w.Header().Get("Content-Type"), "application/json")
	a.check(json.Unmarshal(w.Body.Bytes(), &body))
	return body
}

func (a *api) wantError(r *http.Request, status int, errorType, cause string) {
	a.Helper()
	body := a.json(r, status)
	detail := body["error"].(map[string]any)
	if body["type"] != "error" || detail["type"] != errorType || !strings.Contains(detail["message"].(string), cause) {
		a.Errorf("%s %s: body %v, want a %s about %q", r.Method, r.URL, body, errorType, cause)
	}
}

func get(target string) *http.Request { return httptest.NewRequest("GET", target, nil) }

// zipPart makes a zip of SKILL.md and one more entry.
func (a *api) zipPart(name string, mode fs.FileMode, content []byte) part {
	var buf bytes.Buffer
	w := zip.NewWriter(&buf)
	add := func(name string, mode fs.FileMode, content []byte) {
		header := &zip.FileHeader{Name: name, Method: zip.Deflate}
		header.SetMode(mode)
		entry, err := w.CreateHeader(header)
		a.check(err)
		_, err = entry.Write(content)
		a.check(err)
	}
	add("demo/SKILL.md", 0o644, []byte(demo))
	add(name, mode, content)
	a.check(w.Close())
	return part{"files[]", "upload.bin", buf.String()}
}

func TestWireFormat(t *testing.T) {
	a := newAPI(t)
	a.same(a.json(get("/v1/skills"), 200), map[string]any{"data": []any{}, "next_page": nil, "has_more": false})

	skill := a.json(a.form("/v1/skills?beta=true", part{"files", "SKILL.md", demo}), 200)
	id, versionID, created := skill["id"].(string), skill["latest_version_id"], skill["created_at"]
	_, err := time.Parse(time.RFC3339, created.(string))
	a.check(err)
	a.same(skill, map[string]any{
		"type": "skill", "id": id, "display_name": "demo", "display_title": "demo", "source": map[string]any{"type": "custom"},
		"latest_version_id": versionID, "latest_version": versionID, "created_at": created, "updated_at": created,
	})
	a.same(a.json(get("/v1/skills/"+id+"/versions/latest"), 200), map[string]any{
		"type": "skill_version", "id": versionID, "version": versionID, "skill_id": id,
		"name": "demo", "directory": "demo", "description": "Shows things.", "created_at": created,
	})
	a.same(a.json(get("/v1/skills?source=custom"), 200)["data"], []any{skill})
	a.same(a.json(get("/v1/skills?source=anthropic"), 200)["data"], []any{})
	a.same(a.json(httptest.NewRequest("DELETE", "/v1/skills/"+id, nil), 200),
		map[string]any{"type": "skill_deleted", "id": id, "skill_id": id})
}

func TestUploadForms(t *testing.T) {
	a := newAPI(t)
	inner := a.zipPart("demo/run.sh", 0o755, []byte("x"))
	many := []part{{"files[]", "SKILL.md", demo}}
	for i := range 1500 { // more than ParseMultipartForm takes
		many = append(many, part{"files[]", fmt.Sprint("f", i), "x"})
	}
	for _, tt := range []struct {
		parts []part
		count int
		last  hosted.File
	}{
		{[]part{inner}, 2, hosted.File{Path: "run.sh", Data: []byte("x"), Executable: true}},
		{[]part{{"files", "d/SKILL.md", demo}, {"files[]", "d/a/b é.txt", "x"}}, 2, hosted.File{Path: "a/b é.txt", Data: []byte("x")}},
		{[]part{{"files[]", `d\SKILL.md`, demo}, {"files[]", `d\a\b`, "x"}}, 2, hosted.File{Path: "a/b", Data: []byte("x")}},
		{[]part{{"files[]", "asset.zip", inner.content}, {"files[]", "SKILL.md", demo}}, 2,
			hosted.File{Path: "asset.zip", Data: []byte(inner.content)}},
		{many, 1501, hosted.File{Path: "f999", Data: []byte("x")}},
	} {
		id := a.json(a.form("/v1/skills", tt.parts...), 200)["id"].(string)
		download := a.send(get("/v1/skills/"+id+"/versions/latest/content"), 200)
		b, err := hosted.ReadZip(download.Body.Bytes())
		a.check(err)
		a.same(len(b.Files()), tt.count)
		a.same(b.Files()[tt.count-1], tt.last)
		a.same(download.Header().Get("ETag"), `"`+b.Digest()+`"`)
		a.same(download.Header().Get("Content-Disposition"), "attachment; filename=demo.zip")
	}
}

func TestOnlyDisplayTitleIsUnique(t *testing.T) {
	a := newAPI(t)
	labelled := func(field string) *http.Request {
		return a.form("/v1/skills", part{"files[]", "SKILL.md", demo}, part{field, "", "Mine"})
	}
	a.same(a.json(labelled("display_title"), 200)["display_name"], "Mine")
	a.same(a.json(labelled("display_name"), 200)["display_title"], "Mine")
	a.wantError(labelled("display_title"), 400, "invalid_request_error", "unique")
}

func TestBadRequests(t *testing.T) {
	a := newAPI(t)
	const invalid, missing = "invalid_request_error", "not_found_error"
	a.wantError(get("/v1/other"), 404, missing, "no endpoint")
	a.wantError(get("/v1/skills/..%2Fworkspace.json"), 404, missing, "not found")
	a.wantError(a.form("/v1/skills/skill_1/versions", part{"files[]", "SKILL.md", demo}), 404, missing, "skill_1")
	a.wantError(httptest.NewRequest("PUT", "/v1/skills", nil), 405, invalid, "GET, HEAD, POST")
	for _, query := range []string{"limit=0", "limit=1001", "limit=ten", "page=x", "source=x"} {
		name, _, _ := strings.Cut(query, "=")
		a.wantError(get("/v1/skills?"+query), 400, invalid, name)
	}
	a.wantError(httptest.NewRequest("POST", "/v1/skills", strings.NewReader("{}")), 400, invalid, "multipart/form-data")
	a.wantError(a.form("/v1/skills", part{"display_name", "", "x"}), 400, invalid, "no files[]")
	a.wantError(a.form("/v1/skills", part{"file", "SKILL.md", demo}), 400, invalid, "send files in files[]")
	a.wantError(a.form("/v1/skills", part{"files[]", "a.zip", "text"}), 400, invalid, "not a zip")
}

// An upload that breaks off must not be stored with the files that got through.
func TestTruncatedUploadIsRefused(t *testing.T) {
	a := newAPI(t)
	request := func() *http.Request {
		return a.form("/v1/skills", part{"files[]", "SKILL.md", demo}, part{"files[]", "second", "content"})
	}
	cut := func(length int64) *http.Request {
		r := request()
		r.Body = io.NopCloser(io.LimitReader(r.Body, length))
		return r
	}
	whole := request().ContentLength - int64(len("\r\n"))
	for length := range whole {
		a.send(cut(length), 400)
	}
	a.send(cut(whole), 200)
}

func TestRefusedUploadIsQuickAndWritesNothing(t *testing.T) {
	if testing.Short() {
		t.Skip("it works at the size of a limit")
	}
	a := newAPI(t)
	many := []part{{"files[]", "SKILL.md", demo}}
	for i := range 10_000 {
		many = append(many, part{"files[]", fmt.Sprint(i), ""})
	}
	huge := part{"files[]", "big", strings.Repeat("x", 41_000_000)}
	chunked := a.form("/v1/skills", huge)
	chunked.ContentLength = -1
	for _, tt := range []struct {
		request *http.Request
		status  int
		cause   string
	}{
		{a.form("/v1/skills", a.zipPart("demo/../../x", 0o644, nil)), 400, "leaves"},
		{a.form("/v1/skills", a.zipPart("demo/link", fs.ModeSymlink, []byte("/"))), 400, "link"},
		{a.form("/v1/skills", a.zipPart("demo/zeros", 0o644, make([]byte, hosted.MaxBundleBytes))), 400, "30 MB"},
		{a.form("/v1/skills", many[0], part{"files[]", "../x", "x"}), 400, "leaves"},
		{a.form("/v1/skills", many...), 400, "10,000 files"},
		{a.form("/v1/skills", huge), 413, "30 MB"},
		{chunked, 413, "30 MB"},
	} {
		start := testlimit.Clock()
		body := a.send(tt.request, tt.status).Body.String()
		if elapsed := testlimit.Clock() - start; !strings.Contains(body, tt.cause) || elapsed > testlimit.Refusal() {
			t.Errorf("after %v: %s; want a quick refusal about %q", elapsed, body, tt.cause)
		}
	}
	names, err := fs.Glob(os.DirFS(a.dir), "*")
	a.check(err)
	a.same(names, []string{".lock", "workspace.json"})
}

func TestServerFaultIsReportedToTheHostOnly(t *testing.T) {
	a := newAPI(t)
	id := a.json(a.form("/v1/skills", part{"files[]", "SKILL.md", demo}), 200)["id"].(string)
	a.check(os.WriteFile(filepath.Join(a.dir, "skills", id, "skill.json"), nil, 0o644))
	body := a.send(get("/v1/skills/"+id), 500).Body.String()
	if !strings.Contains(body, "api_error") || strings.Contains(body, "skill.json") {
		t.Errorf("the client got %s", body)
	}
	if len(a.reported) != 1 || !errors.Is(a.reported[0], hosted.ErrCorrupt) {
		t.Errorf("the host got %v", a.reported)
	}
	other := a.json(a.form("/v1/skills", part{"files[]", "SKILL.md", demo}), 200)
	list := a.send(get("/v1/skills"), 200)
	if body := list.Body.String(); !strings.Contains(body, other["id"].(string)) || strings.Contains(body, id) {
		t.Errorf("the list is %s", body)
	}
	if len(a.reported) != 2 || !strings.Contains(a.reported[1].Error(), list.Header().Get("Request-Id")) {
		t.Errorf("the host got %v, want the damage with the request's id", a.reported)
	}
}
