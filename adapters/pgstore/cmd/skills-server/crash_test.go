package main

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"io"
	"mime/multipart"
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/skills/skills/hosted"
	"github.com/skills/skills/internal/servertest"
)

// A fleet is two servers, and the writes that they have acknowledged.
type fleet struct {
	*testing.T
	mu           sync.Mutex
	urls         [2]string
	acknowledged map[string][]byte // zips by the path of their version
	served       [2]int            // acknowledged writes
}

// request returns the status, or 0 if the server is gone.
func (f *fleet) request(server int, path, contentType string, body []byte) (int, []byte) {
	f.mu.Lock()
	url := f.urls[server] + "/v1/skills" + path
	f.mu.Unlock()
	var response *http.Response
	var err error
	if body == nil {
		response, err = http.Get(url)
	} else {
		response, err = http.Post(url, contentType, bytes.NewReader(body))
	}
	if err != nil {
		return 0, nil
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	if err != nil {
		return 0, nil
	}
	return response.StatusCode, reply
}

// upload creates a skill, or adds a version to one, and returns the skill's id if that succeeded.
func (f *fleet) upload(server int, skillID string) string {
	b, err := hosted.NewBundle([]hosted.File{{Path: "SKILL.md", Data: []byte("---\nname: a\ndescription: " + rand.Text() + "\n---\n")}})
	if err != nil {
		panic(err)
	}
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	file, _ := form.CreateFormFile("files[]", "a.zip")
	_, _ = file.Write(b.Zip())
	_ = form.Close()
	path := ""
	if skillID != "" {
		path = "/" + skillID + "/versions"
	}
	status, reply := f.request(server, path, form.FormDataContentType(), body.Bytes())
	var ids struct {
		ID     string `json:"id"`
		Latest string `json:"latest_version_id"`
	}
	if status != http.StatusOK || json.Unmarshal(reply, &ids) != nil {
		if status != 0 && status != http.StatusServiceUnavailable {
			f.Errorf("an upload got %d: %s", status, reply)
		}
		time.Sleep(10 * time.Millisecond)
		return ""
	}
	versionID := ids.ID
	if skillID == "" {
		skillID, versionID = ids.ID, ids.Latest
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.acknowledged["/"+skillID+"/versions/"+versionID] = b.Zip()
	f.served[server]++
	return skillID
}

// awaitWrites returns once each server has acknowledged some more.
func (f *fleet) awaitWrites() {
	f.Helper()
	served := func() [2]int {
		f.mu.Lock()
		defer f.mu.Unlock()
		return f.served
	}
	before, deadline := served(), time.Now().Add(2*time.Minute)
	for now := before; min(now[0]-before[0], now[1]-before[1]) < 20; now = served() {
		if time.Now().After(deadline) {
			f.Fatalf("the servers did not recover: their writes went from %v to %v", before, now)
		}
		time.Sleep(time.Millisecond)
	}
}

func TestNoAcknowledgedWriteIsLost(t *testing.T) {
	if testing.Short() {
		t.Skip("it kills or races writers")
	}
	postgres := servertest.NewPostgres(t)
	database := postgres.NewDatabase()
	program := servertest.Build(t, "adapters/pgstore/cmd/skills-server")
	f := &fleet{T: t, acknowledged: map[string][]byte{}}
	var kills [2]func()
	start := func(i int) {
		// With this setting, a crash would lose the last commits unless the store overrides it.
		url, kill := servertest.Start(t, "", program, "--database", database+"&synchronous_commit=off")
		f.mu.Lock()
		defer f.mu.Unlock()
		f.urls[i], kills[i] = url, kill
	}
	start(0)
	start(1)
	shared := f.upload(0, "")

	ctx, stop := context.WithCancel(t.Context())
	var writers sync.WaitGroup
	defer writers.Wait()
	defer stop()
	for i := range 8 {
		writers.Go(func() {
			for ctx.Err() == nil {
				f.upload(i%2, shared)
				f.upload(i%2, "")
			}
		})
	}
	for round := range 4 {
		f.awaitWrites()
		kills[round%2]()
		start(round % 2)
		f.awaitWrites()
		postgres.Crash()
		for server := range 2 {
			if status, reply := f.request(server, "", "", nil); status != http.StatusServiceUnavailable {
				t.Errorf("during the outage, a list got %d: %s", status, reply)
			}
		}
		postgres.Start()
	}
	f.awaitWrites()
	stop()
	writers.Wait()

	t.Logf("%d writes were acknowledged", len(f.acknowledged))
	for path, want := range f.acknowledged {
		if status, got := f.request(1, path+"/content", "", nil); !bytes.Equal(got, want) {
			t.Fatalf("%s was acknowledged, but now gives %d: %.200q", path, status, got)
		}
	}
	const halfWritten = `SELECT count(*) FROM hosted_skills s
		WHERE latest_version_id IS DISTINCT FROM (SELECT max(id) FROM hosted_versions WHERE workspace = s.workspace AND skill_id = s.id)`
	if count := postgres.Psql("-d", database, "-c", halfWritten); count != "0" {
		t.Errorf("%s skills do not name their newest version", count)
	}
}
