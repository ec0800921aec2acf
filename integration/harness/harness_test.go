package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
)

// A request is what the endpoint was sent.
type request struct {
	Model         string
	System, Tools json.RawMessage
	Messages      []json.RawMessage
	OutputConfig  struct{ Effort string } `json:"output_config"`
}

func (r request) last() string { return string(r.Messages[len(r.Messages)-1]) }

// converse sends lines to an agent whose model gives these replies, and returns the requests.
// A reply is a text, or a tool's name followed by its JSON input.
// A line that must fail ends in " => " and a part of the error.
func converse(t *testing.T, lines []string, replies ...string) []request {
	var requests []request
	endpoint := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var got request
		if err := json.NewDecoder(r.Body).Decode(&got); err != nil || r.URL.Path != "/v1/messages" || len(requests) == len(replies) {
			http.Error(w, fmt.Sprint("unexpected request: ", err), http.StatusBadRequest)
			return
		}
		reply := replies[len(requests)]
		requests = append(requests, got)
		block, stop := fmt.Sprintf(`{"type":"text","text":%q}`, reply), "end_turn"
		if tool, input, isCall := strings.Cut(reply, "{"); isCall {
			block, stop = fmt.Sprintf(`{"type":"tool_use","id":"call_%d","name":%q,"input":{%s}`, len(requests), tool, input), "tool_use"
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = fmt.Fprintf(w, `{"id":"msg","type":"message","role":"assistant","content":[%s],"stop_reason":%q}`, block, stop)
	}))
	defer endpoint.Close()
	a := newAgent(t, endpoint.URL)
	for _, line := range lines {
		line, failure, fails := strings.Cut(line, " => ")
		if _, err := a.send(t.Context(), line); (err != nil) != fails || !strings.Contains(fmt.Sprint(err), failure) {
			t.Fatalf("%s: %v", line, err)
		}
	}
	if len(requests) != len(replies) {
		t.Fatalf("%d requests for %d replies", len(requests), len(replies))
	}
	return requests
}

func newAgent(t *testing.T, url string) *agent {
	dir := t.TempDir()
	for _, name := range []string{"HOME", "USERPROFILE", "CLAUDE_CONFIG_DIR"} {
		t.Setenv(name, t.TempDir())
	}
	for name, text := range map[string]string{
		".git/HEAD":                     "",
		".claude/skills/greet/SKILL.md": "---\ndescription: Greets someone\nallowed-tools: Bash(echo *)\nmodel: opus\neffort: low\n---\nSay hello to $0.",
		".claude/skills/audit/SKILL.md": "---\ndescription: Audits a file\ncontext: fork\n---\nAudit $0.",
		".claude/skills/careful/SKILL.md": "---\nallowed-tools: Bash\nhooks:\n  PreToolUse:\n    - matcher: Bash\n      hooks:\n" +
			"        - {type: command, command: 'if grep -q \"command.:.rm \"; then echo keep the files >&2; exit 2; fi'}\n---\nTake care.",
		".claude/skills/watch/SKILL.md": "---\nhooks:\n" +
			"  UserPromptSubmit: [{hooks: [{type: command, command: 'if grep -q secret; then exit 2; fi; echo It is Friday.'}]}]\n" +
			"  PostToolUse: [{hooks: [{type: command, command: 'grep -q \"a page\" && echo check the links >&2; exit 2'}]}]\n" +
			"  Stop: [{hooks: [{type: command, once: true, command: 'grep -q active.:true || { echo run the tests >&2; exit 2; }'}]}]\n---\nWatch.",
		".claude/skills/halt/SKILL.md": "---\nhooks:\n  PreToolUse:\n    - hooks:\n        - type: command\n          command: |\n" +
			"            echo '{\"continue\": false, \"stopReason\": \"enough\"}'\n---\nHalt.",
		".claude/skills/review/SKILL.md":      "---\ncontext: fork\nagent: reviewer\nallowed-tools: Bash\n---\nReview $0.",
		".claude/agents/reviewer.md":          "---\nname: reviewer\ndescription: Reviews\ntools: Read\nmodel: haiku\nskills: [greet]\n---\nYou only review.",
		"web/index.html":                      "a page",
		"web/.claude/skills/styling/SKILL.md": "---\ndescription: Styles the site\n---\nUse the grid.",
	} {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	session, err := openSkills(t.Context(), dir, t.TempDir(), true)
	if err != nil {
		t.Fatal(err)
	}
	client := anthropic.NewClient(option.WithBaseURL(url), option.WithAPIKey("scripted"), option.WithMaxRetries(0))
	return &agent{client: client, model: "usual", dir: dir, skills: session}
}

func expect(t *testing.T, text string, present bool, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) != present {
			t.Errorf("holds %q: want %t in\n%s", part, present, text)
		}
	}
}

func TestModelInvokesAListedSkill(t *testing.T) {
	requests := converse(t, []string{"greet Ann"}, `Skill{"skill":"gret"}`, `Skill{"skill":"greet","args":"Ann"}`, "Hello")
	expect(t, string(requests[0].System), true, `- audit: Audits a file\n`, `- greet: Greets someone`)
	expect(t, string(requests[0].Tools), true, `"name":"Skill"`, `"required":["skill"]`)
	expect(t, requests[1].last(), true, `"is_error":true`, "did you mean", "Use a name exactly as it is listed")
	expect(t, requests[2].last(), true, `"tool_use_id":"call_2"`, "Say hello to Ann.")
}

func TestGrantLapsesAtTheNextMessage(t *testing.T) {
	const call = `Bash{"input":"echo r a n"}`
	requests := converse(t, []string{"/greet Ann", "again"}, call, "done", call, "done")
	expect(t, requests[0].last(), true, "Say hello to Ann.")
	expect(t, requests[1].last(), true, "r a n")
	expect(t, requests[3].last(), true, "not permitted")
	if got, want := fmt.Sprint(requests[1].Model, requests[1].OutputConfig, requests[2].Model, requests[2].OutputConfig), anthropic.ModelClaudeOpus5_5+"{low}usual{}"; got != want {
		t.Errorf("models and efforts are %s, want %s", got, want)
	}
}

func TestForkGetsNoHistory(t *testing.T) {
	requests := converse(t, []string{"the password is swordfish"}, `Skill{"skill":"audit","args":"main.go"}`, "two findings", "done")
	fork := requests[1]
	expect(t, fmt.Sprintf("%s", fork.Messages), false, "swordfish")
	expect(t, fork.last(), true, "Audit main.go.")
	expect(t, string(fork.System), false, "- audit")
	expect(t, requests[2].last(), true, "two findings")
	expect(t, fmt.Sprintf("%s", requests[2].Messages), false, "Audit main.go.")
}

func TestHookBlocksAGrantedTool(t *testing.T) {
	requests := converse(t, []string{"/careful"}, `Bash{"input":"rm web/index.html"}`, `Bash{"input":"cat web/index.html"}`, "done")
	expect(t, requests[1].last(), true, `"is_error":true`, "keep the files")
	expect(t, requests[2].last(), true, "a page")
}

func TestHooksAroundMessagesAndResults(t *testing.T) {
	requests := converse(t, []string{"/watch", "a secret => blocked", "hi"}, `Read{"input":"web/index.html"}`, "early", "done", "hello")
	expect(t, requests[1].last(), true, "a page", "check the links")
	expect(t, requests[2].last(), true, "run the tests")
	expect(t, requests[3].last(), true, "It is Friday.")
	expect(t, fmt.Sprintf("%s", requests[3].Messages), false, "secret")
}

func TestHookEndsTheTurn(t *testing.T) {
	requests := converse(t, []string{"/halt => enough", "hi"}, `Read{"input":"web/index.html"}`, "hello")
	expect(t, fmt.Sprintf("%s", requests[1].Messages), true, `"tool_use_id":"call_1"`)
	expect(t, fmt.Sprintf("%s", requests[1].Messages), false, "a page")
}

func TestForkRunsAsItsAgent(t *testing.T) {
	requests := converse(t, []string{"/review main.go"}, `Bash{"input":"echo r a n"}`, "one finding", "done")
	fork, main := requests[0], requests[2]
	expect(t, string(fork.System), true, "You only review.")
	expect(t, string(fork.System), false, "coding agent")
	expect(t, fork.Model, true, anthropic.ModelClaudeHaiku5_5)
	expect(t, fork.last(), true, "Say hello", "Review main.go.")
	expect(t, string(fork.Tools), true, `"name":"Read"`)
	expect(t, string(fork.Tools), false, `"name":"Bash"`, `"name":"Skill"`)
	expect(t, requests[1].last(), true, "not permitted", "the tools of the agent")
	expect(t, string(main.System)+string(main.Tools)+main.last(), true, "coding agent", `"name":"Bash"`, "one finding")
}

func TestReadRevealsANestedSkill(t *testing.T) {
	requests := converse(t, []string{"look"}, `Read{"input":"web/index.html"}`, `Skill{"skill":"styling"}`, "done")
	expect(t, string(requests[0].System), false, "styling")
	expect(t, requests[1].last(), true, "a page", "- styling: Styles the site")
	expect(t, requests[1].last(), false, "greet")
	expect(t, requests[2].last(), true, "Use the grid.")
	if prefix := func(r request) string { return string(r.System) + string(r.Tools) }; prefix(requests[2]) != prefix(requests[0]) {
		t.Error("the cached prefix changed")
	}
}

func TestSkillCodeIsShortAndApart(t *testing.T) {
	for _, name := range []string{"main.go", "agent.go", "tools.go", "skills.go", "hooks.go"} {
		data, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		aboutSkills := name == "skills.go" || name == "hooks.go"
		expect(t, string(data), aboutSkills, `skills/skills"`, "a.skills.")
		if lines := strings.Count(string(data), "\n"); aboutSkills && lines > 90 {
			t.Errorf("%s has %d lines: improve the API", name, lines)
		}
	}
}
