package main

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skills/skills/internal/httpserve"
)

// A hostedShell runs skillctl in a scratch directory that holds the skill "report".
type hostedShell struct{ *testing.T }

func newHostedShell(t *testing.T) hostedShell {
	t.Chdir(t.TempDir())
	t.Setenv(httpserve.KeyVariable, "")
	sh := hostedShell{t}
	sh.write("report/SKILL.md", "---\nname: report\ndescription: Sums a < b & c.\n---\nBody.\n")
	return sh
}

func (sh hostedShell) check(err error) {
	sh.Helper()
	if err != nil {
		sh.Fatal(err)
	}
}

func (sh hostedShell) write(name, content string) {
	sh.Helper()
	sh.check(os.MkdirAll(filepath.Dir(name), 0o755))
	sh.check(os.WriteFile(name, []byte(content), 0o644))
}

// run checks the exit status and a part of the output, and returns stdout.
func (sh hostedShell) run(line string, status int, part string) string {
	sh.Helper()
	var stdout, stderr strings.Builder
	got := run(sh.Context(), strings.Fields(line), nil, &stdout, &stderr)
	if got != status || !strings.Contains(stdout.String()+stderr.String(), part) {
		sh.Fatalf("skillctl %s: status %d, want %d and %q in:\n%s%s", line, got, status, part, &stdout, &stderr)
	}
	return stdout.String()
}

// serve starts the server on the workspace "ws", and returns the URL of its skills.
func (sh hostedShell) serve() string {
	ctx, stop := context.WithCancel(sh.Context())
	output, stdout := io.Pipe()
	status := make(chan int)
	go func() {
		code := run(ctx, []string{"serve", "--workspace", "ws"}, nil, stdout, os.Stderr)
		stdout.Close()
		status <- code
	}()
	sh.Cleanup(func() {
		stop()
		if code := <-status; code != 0 {
			sh.Errorf("serve ended with status %d", code)
		}
	})
	line, err := bufio.NewReader(output).ReadString('\n')
	sh.check(err)
	if !strings.HasPrefix(line, "http://127.0.0.1:") {
		sh.Fatalf("the first line is %q", line)
	}
	return strings.TrimSpace(line) + "/v1/skills"
}

// upload posts the packed skill with one header, and returns the new skill's ids.
func (sh hostedShell) upload(url, header, value string, status int) (skillID, versionID string) {
	sh.Helper()
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	file, err := form.CreateFormFile("files[]", "report.zip")
	sh.check(err)
	_, err = io.WriteString(file, sh.run("pack -o - report", 0, "PK"))
	sh.check(cmp.Or(err, form.Close()))
	request, err := http.NewRequestWithContext(sh.Context(), "POST", url, &body)
	sh.check(err)
	request.Header.Set("Content-Type", form.FormDataContentType())
	request.Header.Set(header, value)
	request.Host = request.Header.Get("Host")
	response, err := http.DefaultClient.Do(request)
	sh.check(err)
	defer response.Body.Close()
	var reply map[string]any
	sh.check(json.NewDecoder(response.Body).Decode(&reply))
	if response.StatusCode != status {
		sh.Fatalf("with %s: %s, status %d, want %d: %v", header, value, response.StatusCode, status, reply)
	}
	return fmt.Sprint(reply["id"]), fmt.Sprint(reply["latest_version_id"])
}

func TestPackServeMount(t *testing.T) {
	sh := newHostedShell(t)
	id, version := sh.upload(sh.serve(), "X-Api-Key", "not needed", 200)
	sh.write("built/pdf/SKILL.md", "---\ndescription: Reads PDF.\n---\n")
	sh.write("session.yaml", "agents:\n- name: a\n  skills: [{type: custom, skill_id: "+id+"}, {type: anthropic, skill_id: pdf}]\n- name: b\n")

	sh.run("mount --workspace ws --root root session.yaml", 1, `pre-built skill "pdf" was not found`)
	path := "/skills/" + version + "/report/SKILL.md"
	sh.run("mount --workspace ws --root root --prebuilt built session.yaml --json", 0, `{"agents":[{"name":"a","skills":[`+
		`{"name":"report","description":"Sums a < b & c.","path":"`+path+`"},`+
		`{"name":"pdf","description":"Reads PDF.","path":"/skills/anthropic-pdf/pdf/SKILL.md"}]},{"name":"b","skills":[]}]}`)
	_, err := os.Stat("root" + path)
	sh.check(err)
	sh.run("mount --workspace ws --root second --prebuilt built session.yaml", 0, path)

	sh.run("mount --root third session.yaml", 2, "needs --workspace")
	sh.run("mount --workspace typo --root third session.yaml", 1, "workspace was not found")
	sh.run("mount session.yaml", 2, "--root")
	sh.run("mount --root third report/SKILL.md", 1, "report/SKILL.md: ")
}

func TestPackTargets(t *testing.T) {
	sh := newHostedShell(t)
	want := sh.run("pack -o - report", 0, "PK")
	wantZip := func(name string) {
		t.Helper()
		got, err := os.ReadFile(name)
		sh.check(cmp.Or(err, os.Remove(name)))
		if string(got) != want {
			t.Errorf("%s differs from the zip on stdout", name)
		}
	}
	sh.run("pack report", 0, "report.zip")
	wantZip("report.zip")
	sh.run("pack report -o other.zip --json", 0, `"path":"other.zip","sha256":"`)
	wantZip("other.zip")
	sh.run("pack report -o report/SKILL.md", 2, "inside the skill's folder")
	sh.write("bad/SKILL.md", "---\nname: Bad\ndescription: D\n---\n")
	sh.run("pack bad", 1, `"SKILL.md": name "Bad"`)

	t.Chdir("report")
	sh.run("pack .", 0, "report.zip")
	sh.run("pack .", 0, "report.zip")
	wantZip("../report.zip")
}

func TestServeGuards(t *testing.T) {
	sh := newHostedShell(t)
	sh.run("serve", 2, "--workspace")
	for _, addr := range []string{":0", "0.0.0.0:0", "[::]:0"} {
		sh.run("serve --workspace ws --addr "+addr, 2, httpserve.KeyVariable)
	}
	open := sh.serve()
	sh.upload(open, "Host", "localhost:1", 200)
	sh.upload(open, "Host", "rebound.example", 403)
	sh.upload(open, "Origin", "https://page.example", 403)

	t.Setenv(httpserve.KeyVariable, "sesame")
	keyed := sh.serve()
	sh.upload(keyed, "X-Api-Key", "", 401)
	sh.upload(keyed, "X-Api-Key", "sesam", 401)
	sh.upload(keyed, "X-Api-Key", "sesame", 200)
	sh.upload(keyed, "Authorization", "Bearer sesame", 200)
}

func TestPackSaysWhatItLeavesOut(t *testing.T) {
	sh := newHostedShell(t)
	sh.write("report/.env", "KEY=s3cret")
	if zip := sh.run("pack -o - report", 0, "--all to keep them):\n  .env\n"); strings.Contains(zip, "s3cret") {
		t.Error("the zip holds .env")
	}
	sh.run("pack report --json", 0, `"leftOut":[".env"]`)
	sh.run("pack -o - --all report", 0, "s3cret")
	sh.write("report/notes.md", strings.Join([]string{"<<<<<<< HEAD", "a", "=======", "b", ">>>>>>> other", ""}, "\n"))
	sh.run("pack -o - --all report", 1, "notes.md:1: ")
}
