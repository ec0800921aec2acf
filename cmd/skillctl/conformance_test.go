//go:build unix

package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// A conformanceCase is described in testdata/conformance/README.md.
type conformanceCase struct {
	Name, Cwd        string
	Files            map[string]json.RawMessage
	Env              map[string]string
	Plugins, AddDirs []string
	Trust            *bool
	Git              bool
	ContextTokens    int
	Steps            []map[string]json.RawMessage
}

func TestConformance(t *testing.T) {
	files, err := filepath.Glob("../../testdata/conformance/*.json")
	if err != nil || len(files) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, c := range decodeAs[[]conformanceCase](t, data) {
			t.Run(strings.TrimSuffix(filepath.Base(file), ".json")+"/"+c.Name, c.play)
		}
	}
}

func (c conformanceCase) play(t *testing.T) {
	root := scratchRoot(t)
	for name, value := range c.Env {
		t.Setenv(name, strings.ReplaceAll(value, "{root}", root))
	}
	if c.Git {
		if output, err := exec.Command("git", "init", "-q", filepath.Join(root, "project")).CombinedOutput(); err != nil {
			t.Fatalf("git init: %v: %s", err, output)
		}
	}
	writeCaseFiles(t, root, c.Files)
	ask := startSession(t, c.arguments(t, root))
	for i, step := range c.Steps {
		if string(step["op"]) == `"write"` {
			writeCaseFiles(t, root, decodeAs[map[string]json.RawMessage](t, step["files"]))
			continue
		}
		want := map[string]any{}
		if step["want"] != nil {
			want = decodeAs[map[string]any](t, step["want"])
		}
		if want["error"] == nil {
			want["error"] = nil
		}
		request, err := json.Marshal(step)
		if err != nil {
			t.Fatal(err)
		}
		answer := ask(strings.ReplaceAll(string(request), "{root}", root))
		got := withDerivedKeys(decodeAs[map[string]any](t, []byte(strings.ReplaceAll(answer, root, "{root}"))))
		if diff := cmp.Diff(want, project(want, got, false)); diff != "" {
			t.Fatalf("step %d (-want +got):\n%s", i+1, diff)
		}
	}
}

func (c conformanceCase) arguments(t *testing.T, root string) []string {
	dir := filepath.Join(root, "project")
	if c.Cwd != "" {
		dir = filepath.Join(root, c.Cwd)
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		t.Fatal(err)
	}
	args := []string{"session", "--dir", dir, "--managed-dir", filepath.Join(root, "managed"), "--effort", "high",
		"--session-id", "00000000-0000-4000-8000-000000000000", "--trust=" + strconv.FormatBool(c.Trust == nil || *c.Trust)}
	if c.ContextTokens > 0 {
		args = append(args, "--context-tokens", strconv.Itoa(c.ContextTokens))
	}
	for flag, dirs := range map[string][]string{"--plugin-dir": c.Plugins, "--add-dir": c.AddDirs} {
		for _, dir := range dirs {
			args = append(args, flag, filepath.Join(root, dir))
		}
	}
	return args
}

// startSession runs skillctl until the test ends, and returns a function that gets the reply to a line.
func startSession(t *testing.T, args []string) func(request string) string {
	stdin, requests := io.Pipe()
	replies, stdout := io.Pipe()
	var stderr strings.Builder
	done := make(chan int)
	go func() {
		status := run(t.Context(), args, stdin, stdout, &stderr)
		_, _ = stdin.Close(), stdout.Close()
		done <- status
	}()
	t.Cleanup(func() {
		_ = requests.Close()
		if status := <-done; status != 0 {
			t.Errorf("status %d: %s", status, &stderr)
		}
	})
	reader := bufio.NewReader(replies)
	return func(request string) string {
		_, _ = io.WriteString(requests, request+"\n") // if it fails, so does the read
		line, err := reader.ReadString('\n')
		if err != nil {
			t.Fatalf("no reply to %.200s: %v", request, err)
		}
		return line
	}
}

func writeCaseFiles(t *testing.T, root string, files map[string]json.RawMessage) {
	for name, raw := range files {
		path := filepath.Join(root, name)
		var file struct {
			Base64             []byte
			Link, Head, Repeat string
			Times              int
			Fifo               bool
		}
		if raw[0] == '"' {
			file.Head = strings.ReplaceAll(decodeAs[string](t, raw), "{root}", root)
		} else if err := json.Unmarshal(raw, &file); err != nil {
			t.Fatal(err)
		}
		err := os.MkdirAll(filepath.Dir(path), 0o755)
		switch {
		case err != nil:
		case string(raw) == "null":
			err = os.Remove(path)
		case file.Link != "":
			err = os.Symlink(file.Link, path)
		case file.Fifo:
			err = syscall.Mkfifo(path, 0o644)
		default:
			err = os.WriteFile(path, []byte(string(file.Base64)+file.Head+strings.Repeat(file.Repeat, file.Times)), 0o755)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
}

func withDerivedKeys(reply map[string]any) map[string]any {
	objects := func(key string) (list []map[string]any) {
		items, _ := reply[key].([]any)
		for _, item := range items {
			list = append(list, item.(map[string]any))
		}
		return list
	}
	listing, report := map[string]any{}, []string{}
	for _, entry := range objects("entries") {
		listing[entry["name"].(string)] = entry["description"]
	}
	for _, d := range objects("diagnostics") {
		report = append(report, fmt.Sprintf("%v:%v: %v", d["path"], d["line"], d["message"]))
	}
	reply["listing"], reply["report"] = listing, strings.Join(report, "\n")
	return reply
}

// project returns what of got a case asks about, so that it equals want if it matches.
// With exact set, an object's other keys are kept, and so differ.
func project(want, got any, exact bool) any {
	switch want := want.(type) {
	case map[string]any:
		if text, ok := got.(string); ok && matchesText(want, text) {
			return want
		}
		object, ok := got.(map[string]any)
		if !ok {
			return got
		}
		asked := map[string]any{}
		if exact {
			asked = object
		}
		for key, value := range want {
			asked[key] = project(value, object[key], key == "listing")
		}
		return asked
	case []any:
		if list, ok := got.([]any); ok && len(list) == len(want) {
			for i := range list {
				list[i] = project(want[i], list[i], false)
			}
		}
	}
	return got
}

func matchesText(conditions map[string]any, text string) bool {
	for name, operand := range conditions {
		if prefix, ok := operand.(string); name == "$starts" && ok && strings.HasPrefix(text, prefix) {
			continue
		}
		parts, ok := operand.([]any)
		if !ok {
			return false
		}
		for _, part := range parts {
			if strings.Contains(text, part.(string)) != (name == "$has") {
				return false
			}
		}
	}
	return true
}
