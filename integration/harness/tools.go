package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/packages/param"
)

// The harness's own tools. Each takes one text, named "input".
const (
	readTool = "Read"
	bashTool = "Bash"
)

func ownTools() []anthropic.ToolUnionParam {
	schema := json.RawMessage(`{"type":"object","properties":{"input":{"type":"string"}},"required":["input"]}`)
	return []anthropic.ToolUnionParam{
		defineTool(readTool, "Read a file. The input is its path, relative to the project.", schema),
		defineTool(bashTool, "Run a command in the project. The input is the command. Only one that a skill has granted will run.", schema),
	}
}

func defineTool(name, description string, schema json.RawMessage) anthropic.ToolUnionParam {
	return anthropic.ToolUnionParam{OfTool: &anthropic.ToolParam{
		Name: name, Description: anthropic.String(description), InputSchema: param.Override[anthropic.ToolInputSchemaParam](schema),
	}}
}

func (a *agent) runOwnTool(ctx context.Context, name, input string) (string, error) {
	switch {
	case input == "":
		return "", fmt.Errorf("%s needs an input", name)
	case name == readTool:
		root, err := os.OpenRoot(a.dir)
		if err != nil {
			return "", err
		}
		defer root.Close()
		data, err := root.ReadFile(input)
		return string(data), err
	case name == bashTool:
		ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
		defer cancel()
		cmd := exec.CommandContext(ctx, "bash", "-c", input)
		cmd.Dir, cmd.WaitDelay = a.dir, time.Second
		output, err := cmd.CombinedOutput()
		return strings.TrimSpace(string(output)), err
	}
	return "", fmt.Errorf("there is no tool %s", name)
}
