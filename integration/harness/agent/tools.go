package agent

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"

	"github.com/skills/skills/loop"
)

// An input holds the fields of all the agent's tools.
type input struct{ Path, Text, Command string }

func (a *agent) tools() []loop.Tool {
	return []loop.Tool{{
		Name:        "read_file",
		Description: "Read a file of the project.",
		InputSchema: schema("path"),
		As:          "Read",
		Fields:      map[string]string{"path": "file_path"},
		Run:         withInput(a.readFile),
		Preapproved: true,
		Parallel:    true,
	}, {
		Name:        "write_file",
		Description: "Write a file of the project, in place of any that is there.",
		InputSchema: schema("path", "text"),
		As:          "Write",
		Fields:      map[string]string{"path": "file_path", "text": "content"},
		Run:         withInput(a.writeFile),
	}, {
		Name:        "bash",
		Description: "Run a command in the project.",
		InputSchema: schema("command"),
		As:          "Bash",
		Run:         withInput(runCommand),
	}}
}

// schema describes an object whose fields are all texts, and all required.
func schema(fields ...string) json.RawMessage {
	properties := map[string]any{}
	for _, field := range fields {
		properties[field] = map[string]string{"type": "string"}
	}
	data, _ := json.Marshal(map[string]any{"type": "object", "properties": properties, "required": fields}) // texts always encode
	return data
}

func withInput(run func(context.Context, input) (string, error)) func(context.Context, loop.Call) (string, error) {
	return func(ctx context.Context, call loop.Call) (string, error) {
		var in input
		if err := json.Unmarshal(call.Input, &in); err != nil {
			return "", err
		}
		return run(ctx, in)
	}
}

// openProject returns the project's folder, which no path can leave, and a path relative to it.
func (a *agent) openProject(path string) (*os.Root, string, error) {
	dir, err := filepath.Abs(a.dir)
	if err == nil && filepath.IsAbs(path) {
		path, err = filepath.Rel(dir, path)
	}
	if err != nil {
		return nil, "", err
	}
	root, err := os.OpenRoot(dir)
	return root, path, err
}

func (a *agent) readFile(_ context.Context, in input) (string, error) {
	root, path, err := a.openProject(in.Path)
	if err != nil {
		return "", err
	}
	defer root.Close()
	data, err := root.ReadFile(path)
	return string(data), err
}

func (a *agent) writeFile(_ context.Context, in input) (string, error) {
	root, path, err := a.openProject(in.Path)
	if err != nil {
		return "", err
	}
	defer root.Close()
	if err := root.WriteFile(path, []byte(in.Text), 0o644); err != nil {
		return "", err
	}
	return "The file is written.", nil
}

// runCommand uses the session's Runner, so that a sandbox covers the model's own commands too.
func runCommand(ctx context.Context, in input) (string, error) {
	return loop.Caller(ctx).Session().RunShell(ctx, in.Command)
}
