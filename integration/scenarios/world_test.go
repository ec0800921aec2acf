package scenarios_test

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/skills/skills"
	"github.com/skills/skills/integration/internal/fixture"
	"github.com/skills/skills/loop"
)

const (
	system    = "You are the main agent."
	imageMark = "[image]"
)

// toolFields has the tools of every host, with the fields of their input.
func toolFields() map[string][]string {
	return map[string][]string{
		"execute":   {"command"},
		"read_file": {"file_path"},
		"save":      {"path", "text"},
		"move":      {"from", "to"},
	}
}

func propertiesOf(fields []string) map[string]any {
	properties := map[string]any{}
	for _, field := range fields {
		properties[field] = map[string]any{"type": "string"}
	}
	return properties
}

func schemaOf(fields []string) json.RawMessage {
	data, _ := json.Marshal(map[string]any{"properties": propertiesOf(fields)}) // texts always encode
	return data
}

// offer is how a tool stands in the text of a request.
func offer(name, description string) string { return "<" + name + "> " + description }

// A world is all that surrounds a host: its skills, a scripted model, its tools and its user.
type world struct {
	catalog *skills.Catalog
	session skills.SessionOptions

	mu       sync.Mutex
	replies  []string
	requests []string
	ran      []string
	asked    []string
}

func newWorld(t *testing.T, s scenario) *world {
	home := t.TempDir()
	loader := skills.Loader{Dir: fixture.Write(t, s.project), HomeDir: home, Trust: func(string) bool { return true }}
	if plugin := fixture.Plugin(t); s.plugin {
		loader.PluginDirs = []string{plugin}
	}
	catalog, err := loader.Load(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return &world{catalog: catalog, session: skills.SessionOptions{
		ScriptTool: true,
		Renderer:   skills.Renderer{Runner: skills.LocalShell{Env: append(os.Environ(), "HOME="+home)}},
		HostTools: map[string]skills.HostTool{
			"execute":   {Tool: "Bash"},
			"read_file": {Tool: "Read"},
			"save":      {Tool: "Write", Fields: map[string]string{"path": "file_path", "text": "content"}},
			"move":      {Tool: "Edit", Fields: map[string]string{"from": "file_path", "to": "file_path"}},
		},
	}}
}

var errModelDown = errors.New("the model is down")

// reply records the texts of a request, and gives the next reply of the script.
func (w *world) reply(seen []string) (answer string, calls []loop.Call, err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.requests = append(w.requests, strings.Join(seen, "\n"))
	if len(w.replies) == 0 {
		return "", nil, errModelDown
	}
	answer, w.replies = w.replies[0], w.replies[1:]
	if calls = fixture.Calls(answer); calls != nil {
		return "", calls, nil
	}
	return answer, nil, nil
}

func (w *world) runTool(name, input string) string {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.ran = append(w.ran, name+input)
	return "OUTPUT"
}

// ask approves what has the word yes in it.
func (w *world) ask(_ context.Context, question loop.Question) (bool, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.asked = append(w.asked, question.Tool+question.Input)
	return strings.Contains(question.Input, "yes"), nil
}
