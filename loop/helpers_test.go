package loop_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/skills/skills"
	"github.com/skills/skills/loop"
)

// files maps paths in a project to their text. A name without a slash is a skill.
type files map[string]string

const settings = ".claude/settings.json"

func (f files) fs() fstest.MapFS {
	fsys := fstest.MapFS{".git/HEAD": {}}
	for name, text := range f {
		if !strings.Contains(name, "/") {
			name = ".claude/skills/" + name + "/SKILL.md"
		}
		fsys[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return fsys
}

func load(fsys fstest.MapFS) *skills.Catalog {
	loader := skills.Loader{Dir: "/project", ProjectFS: fsys, Trust: func(string) bool { return true }}
	return must(loader.Load(context.Background()))
}

// withHooks returns settings with a hook for each pair of an event and a command.
func withHooks(pairs ...string) string {
	events := map[string][]any{}
	for pair := range slices.Chunk(pairs, 2) {
		events[pair[0]] = append(events[pair[0]], map[string]any{"hooks": []any{map[string]string{"type": "command", "command": pair[1]}}})
	}
	return string(must(json.Marshal(map[string]any{"hooks": events})))
}

// A host has a loop, and records what its tools, its shell and its user were given.
type host struct {
	*loop.Loop
	t       *testing.T
	fsys    fstest.MapFS
	options loop.Options

	mu      sync.Mutex
	ran     []string // calls of its tools
	scripts []string // commands and hooks, as written
	stdins  []string
}

func schema(properties ...string) json.RawMessage {
	all := map[string]any{}
	for _, name := range properties {
		if list, isList := strings.CutSuffix(name, "[]"); isList {
			all[list] = map[string]string{"type": "array"}
		} else {
			all[name] = map[string]string{"type": "string"}
		}
	}
	return must(json.Marshal(map[string]any{"type": "object", "properties": all}))
}

func newHost(t *testing.T, project files, configure ...func(*loop.Options)) *host {
	t.Helper()
	h := &host{t: t, fsys: project.fs()}
	h.options.System = "You are the main agent."
	h.options.Session.Renderer.Runner = skills.RunnerFunc(h.shell)
	h.options.Tools = []loop.Tool{
		{Name: "sh", As: "Bash", InputSchema: schema("command")},
		{Name: "steps", As: "Bash", InputSchema: schema("list[]"), Fields: map[string]string{"list[]": "command"}},
		{Name: "Read", InputSchema: schema("file_path"), Parallel: true},
		{Name: "save", As: "Write", InputSchema: schema("path", "text"), Fields: map[string]string{"path": "file_path", "text": "content"}},
		{Name: "move", As: "Edit", InputSchema: schema("from", "to"), Fields: map[string]string{"from": "file_path", "to": "file_path"}},
	}
	for i := range h.options.Tools {
		tool := &h.options.Tools[i]
		tool.Run = h.tool
		tool.Preapproved = tool.Name != "sh"
	}
	for _, change := range configure {
		change(&h.options)
	}
	h.Loop = must(loop.New(t.Context(), load(h.fsys), h.options))
	return h
}

var errBroken = errors.New("it is broken")

func (h *host) tool(_ context.Context, call loop.Call) (string, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.ran = append(h.ran, call.Name+string(call.Input))
	if strings.Contains(string(call.Input), "crash") {
		return "so far", errBroken
	}
	return "OUTPUT", nil
}

// shell prints a script. "fail" fails, and "block WORD" blocks if its input holds the word.
func (h *host) shell(_ context.Context, command skills.Command) (skills.CommandResult, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.scripts = append(h.scripts, command.Written)
	h.stdins = append(h.stdins, command.Process.Stdin)
	word, guards := strings.CutPrefix(command.Written, "block ")
	switch {
	case command.Written == "fail":
		return skills.CommandResult{ExitCode: 1}, nil
	case !guards:
		return skills.CommandResult{Output: command.Written}, nil
	case strings.Contains(command.Process.Stdin, word):
		return skills.CommandResult{ExitCode: 2, Stderr: "the hook says no"}, nil
	}
	return skills.CommandResult{}, nil
}

// reopen saves the loop, and continues it with a new one.
func (h *host) reopen() {
	options := h.options
	options.Saved = must(h.Save())
	h.Loop = must(loop.New(h.t.Context(), load(h.fsys), options))
}

// user sends a message, and returns the texts of the next request.
func (h *host) user(text string) string {
	h.t.Helper()
	if err := h.User(h.t.Context(), text); err != nil {
		h.t.Fatal(err)
	}
	return h.news()
}

func (h *host) news() string { return texts(must(h.Request(h.t.Context()))) }

func texts(request loop.Request) string {
	var all []string
	for _, message := range request.Messages {
		all = append(all, message.Text)
	}
	return strings.Join(all, "|")
}

func toolNames(request loop.Request) string {
	var names []string
	for _, tool := range request.Tools {
		names = append(names, tool.Name)
	}
	return strings.Join(names, " ")
}

// batch reads calls that are written as a tool's name and its JSON input.
func batch(written ...string) []loop.Call {
	var calls []loop.Call
	for i, call := range written {
		name, input, _ := strings.Cut(call, "{")
		calls = append(calls, loop.Call{ID: fmt.Sprint(i), Name: name, Input: []byte("{" + input)})
	}
	return calls
}

func (h *host) call(written string) loop.Result { return h.Calls(h.t.Context(), batch(written))[0] }

func sh(command string) string   { return fmt.Sprintf(`sh{"command":%q}`, command) }
func invoke(skill string) string { return fmt.Sprintf(`Skill{"skill":%q}`, skill) }
func delegate(agent string) string {
	return fmt.Sprintf(`Agent{"subagent_type":%q,"description":"a task","prompt":"Look at it."}`, agent)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func has(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in %q", part, text)
		}
	}
}

func fails(t *testing.T, err, target error, parts ...string) {
	t.Helper()
	if !errors.Is(err, target) {
		t.Fatalf("got %v, want %v", err, target)
	}
	var cause *skills.Error
	if errors.As(err, &cause) {
		err = cause
	}
	has(t, err.Error(), parts...)
}
