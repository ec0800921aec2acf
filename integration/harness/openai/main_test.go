package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/skills/skills/integration/internal/fixture"
)

func encode(reply string) string {
	var calls []string
	for _, call := range fixture.Calls(reply) {
		const form = `{"type":"function","id":%q,"function":{"name":%q,"arguments":%q}}`
		calls = append(calls, fmt.Sprintf(form, call.ID, call.Name, call.Input))
	}
	message := fmt.Sprintf(`"content":%q`, reply)
	if calls != nil {
		message = `"tool_calls":[` + strings.Join(calls, ",") + `]`
	}
	return `{"id":"c","object":"chat.completion","choices":[{"index":0,"message":{"role":"assistant",` + message + `}}]}`
}

func TestAConversationWithAPlugin(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", "scripted")
	requests := fixture.RunHarness(t, newChat, encode)
	fixture.Expect(t, requests[0], `"role":"system"`, `"type":"function"`, `"required":["skill"]`, "!reasoning_effort")
	fixture.Expect(t, requests[1], `"reasoning_effort":"low"`)
	for _, request := range []string{requests[1], requests[6]} { // the second is from the saved history
		// The API wants the results right after the calls, and takes an image only in the user's role.
		_, afterResults, _ := strings.Cut(request, `"tool_call_id":"call_1"`)
		fixture.Expect(t, afterResults, `"url":"data:image/png;base64,iVBORw0KGgoAAA=="`)
	}
}
