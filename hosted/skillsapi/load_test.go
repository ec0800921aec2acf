package skillsapi_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/skills/skills/hosted"
	"github.com/skills/skills/hosted/skillsapi"
)

func (a *api) largeUpload(size int) *http.Request {
	return a.form("/v1/skills", part{"files[]", "SKILL.md", demo}, part{"files[]", "data", strings.Repeat("x", size)})
}

func (a *api) configure(opts skillsapi.Options) {
	workspace, err := hosted.OpenWorkspace(a.Context(), a.dir)
	a.check(err)
	a.handler = skillsapi.NewHandler(workspace, &opts)
}

func TestDownloadIsStreamed(t *testing.T) {
	if testing.Short() {
		t.Skip("it works at the size of a limit")
	}
	a := newAPI(t)
	const size = 8 << 20
	target := "/v1/skills/" + a.json(a.largeUpload(size), 200)["id"].(string) + "/versions/latest/content"
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	discard := &httptest.ResponseRecorder{}
	a.handler.ServeHTTP(discard, get(target))
	runtime.ReadMemStats(&after)
	if used := after.TotalAlloc - before.TotalAlloc; discard.Code != 200 || used > size/8 {
		t.Errorf("status %d, after allocating %d bytes", discard.Code, used)
	}
	ranged := get(target)
	ranged.Header.Set("Range", "bytes=1000000-1000002")
	a.same(a.send(ranged, 206).Body.String(), "xxx")
}

func TestUploadsInFlightAreBounded(t *testing.T) {
	if testing.Short() {
		t.Skip("it works at the size of a limit")
	}
	a := newAPI(t)
	a.configure(skillsapi.Options{MaxUploads: 1, Timeout: 200 * time.Millisecond})
	stalled := a.largeUpload(1 << 20)
	whole := stalled.Body
	body, feed := io.Pipe()
	stalled.Body = body
	status := make(chan int)
	go func() {
		w := httptest.NewRecorder()
		a.handler.ServeHTTP(w, stalled)
		status <- w.Code
	}()
	_, err := io.CopyN(feed, whole, 1<<19) // returns once the handler has read it
	a.check(err)

	a.wantError(a.largeUpload(1<<20), 429, "rate_limit_error", "too many uploads")
	a.send(a.largeUpload(10), 200)
	go func() { _, _ = io.Copy(feed, whole) }()
	a.same(<-status, 200)
	a.send(a.largeUpload(1<<20), 200)
	a.check(feed.Close())
}

func TestStalledUploadTimesOut(t *testing.T) {
	a := newAPI(t)
	a.configure(skillsapi.Options{Timeout: 200 * time.Millisecond})
	server := httptest.NewServer(a.handler)
	defer server.Close()
	silence, feed := io.Pipe()
	defer feed.Close()
	form := a.largeUpload(1 << 20)
	response, err := http.Post(server.URL+"/v1/skills", form.Header.Get("Content-Type"),
		io.MultiReader(io.LimitReader(form.Body, 1<<19), silence))
	a.check(err)
	defer response.Body.Close()
	a.same(response.StatusCode, 408)
}
