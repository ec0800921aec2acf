package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/anthropics/anthropic-sdk-go/v2"

	"github.com/skills/skills/integration/internal/fixture"
)

func encode(reply string) string {
	var blocks []string
	for _, call := range fixture.Calls(reply) {
		blocks = append(blocks, fmt.Sprintf(`{"type":"tool_use","id":%q,"name":%q,"input":%s}`, call.ID, call.Name, call.Input))
	}
	if blocks == nil {
		blocks = append(blocks, fmt.Sprintf(`{"type":"text","text":%q}`, reply))
	}
	return `{"id":"msg","type":"message","role":"assistant","content":[` + strings.Join(blocks, ",") + `]}`
}

func TestAConversationWithAPlugin(t *testing.T) {
	t.Setenv("ANTHROPIC_API_KEY", "scripted")
	requests := fixture.RunHarness(t, newChat, encode)
	fixture.Expect(t, requests[0], anthropic.ModelClaudeSonnet5_5, `"input_schema":{"type":"object"`, `"required":["skill"]`, "!effort")
	fixture.Expect(t, requests[1], anthropic.ModelClaudeOpus5_5, `"effort":"low"`)
	for _, request := range []string{requests[1], requests[6]} { // the second is from the saved history
		fixture.Expect(t, request, `"tool_use_id":"call_1"`, `"is_error":true`, `"data":"iVBORw0KGgoAAA=="`, `"media_type":"image/png"`)
	}
	fixture.Expect(t, requests[6], anthropic.ModelClaudeSonnet5_5, "!effort")
}

func TestSkillSupportIsShort(t *testing.T) {
	data, err := os.ReadFile("agent/skills.go")
	if err != nil {
		t.Fatal(err)
	}
	_, functions, _ := strings.Cut(string(data), "\n)\n")
	lines := 0
	for line := range strings.Lines(functions) {
		if line = strings.TrimSpace(line); line != "" && !strings.HasPrefix(line, "//") {
			lines++
		}
	}
	if lines > 40 {
		t.Errorf("skills.go has %d lines of code: improve the API", lines)
	}
	names, _ := filepath.Glob("*/*.go") // the pattern is well formed
	for _, name := range append(names, "main.go") {
		data, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		fixture.Expect(t, string(data), "!.Permit(", "!.RunHooks(", "!.Touch(", "!.CallTool(")
	}
}
