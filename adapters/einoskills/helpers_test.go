package einoskills_test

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

	"github.com/cloudwego/eino/adk"
	"github.com/cloudwego/eino/adk/filesystem"
	fsmiddleware "github.com/cloudwego/eino/adk/middlewares/filesystem"
	"github.com/cloudwego/eino/components/model"
	"github.com/cloudwego/eino/schema"

	"github.com/skills/skills"
	"github.com/skills/skills/adapters/einoskills"
)

// A request is what the model was sent.
type request struct {
	model    string
	messages []*schema.Message
	tools    []string
	options  *model.Options
}

func (r request) all() string    { return texts(r.messages) }
func (r request) system() string { return r.messages[0].Content }
func (r request) last() string   { return texts(r.messages[len(r.messages)-1:]) }

func texts(messages []*schema.Message) string {
	var all strings.Builder
	for _, message := range messages {
		fmt.Fprintf(&all, "%s: %s", message.Role, message.Content)
		for _, part := range message.UserInputMultiContent {
			all.WriteString(part.Text)
		}
		for _, call := range message.ToolCalls {
			all.WriteString(call.Function.Name)
		}
		all.WriteString("\n")
	}
	return all.String()
}

// A chat is one conversation: the model's script, and what happened. It is found through the
// context, so that one agent can serve several.
type chat struct {
	t       *testing.T
	runner  *adk.Runner
	history []*schema.Message

	mu         sync.Mutex
	replies    []string
	requests   []request
	ran        []string // commands of the execute tool
	scripts    []string // commands and hooks of skills, as written
	stdins     []string
	checkpoint []byte
	asked      []*adk.InterruptCtx
}

type chatKey struct{}

func chatOf(ctx context.Context) *chat { return ctx.Value(chatKey{}).(*chat) }

var errModelDown = errors.New("the model is down")

// scripted gives its chat's replies. One is a text, "FAIL", or calls such as `Skill{...}`, joined by " & ".
type scripted string

func (s scripted) Generate(ctx context.Context, input []*schema.Message, opts ...model.Option) (*schema.Message, error) {
	c := chatOf(ctx)
	got := request{model: string(s), messages: input, options: model.GetCommonOptions(nil, opts...)}
	for _, info := range got.options.Tools {
		got.tools = append(got.tools, info.Name)
	}
	c.requests = append(c.requests, got)
	if len(c.replies) == 0 {
		return nil, fmt.Errorf("no reply is left for\n%s", got.all())
	}
	reply := c.replies[0]
	c.replies = c.replies[1:]
	if reply == "FAIL" {
		return nil, errModelDown
	} else if !strings.Contains(reply, "{") {
		return schema.AssistantMessage(reply, nil), nil
	}
	var calls []schema.ToolCall
	for i, call := range strings.Split(reply, " & ") {
		name, input, _ := strings.Cut(call, "{")
		calls = append(calls, schema.ToolCall{ID: fmt.Sprint("call_", i), Function: schema.FunctionCall{Name: name, Arguments: "{" + input}})
	}
	return schema.AssistantMessage("", calls), nil
}

func (s scripted) Stream(ctx context.Context, input []*schema.Message, opts ...model.Option) (*schema.StreamReader[*schema.Message], error) {
	reply, err := s.Generate(ctx, input, opts...)
	if err != nil {
		return nil, err
	}
	half := len(reply.Content) / 2
	return schema.StreamReaderFromArray([]*schema.Message{
		schema.AssistantMessage(reply.Content[:half], nil), schema.AssistantMessage(reply.Content[half:], reply.ToolCalls),
	}), nil
}

// outside stands in for the shell and the checkpoint store.
type outside struct{}

func (outside) Execute(ctx context.Context, in *filesystem.ExecuteRequest) (*filesystem.ExecuteResponse, error) {
	c := chatOf(ctx)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.ran = append(c.ran, in.Command)
	return &filesystem.ExecuteResponse{Output: "ran " + in.Command}, nil
}

func (o outside) ExecuteStreaming(ctx context.Context, in *filesystem.ExecuteRequest) (*schema.StreamReader[*filesystem.ExecuteResponse], error) {
	_, err := o.Execute(ctx, in)
	return schema.StreamReaderFromArray([]*filesystem.ExecuteResponse{{Output: "ran "}, {Output: in.Command}}), err
}

// Run prints a script, but for "block WORD", which blocks if its input holds the word.
func (outside) Run(ctx context.Context, command skills.Command) (skills.CommandResult, error) {
	c := chatOf(ctx)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.scripts, c.stdins = append(c.scripts, command.Written), append(c.stdins, command.Process.Stdin)
	if word, ok := strings.CutPrefix(command.Written, "block "); !ok {
		return skills.CommandResult{Output: command.Written}, nil
	} else if strings.Contains(command.Process.Stdin, word) {
		return skills.CommandResult{ExitCode: 2, Stderr: "the hook says no"}, nil
	}
	return skills.CommandResult{}, nil
}

func (outside) Get(ctx context.Context, _ string) ([]byte, bool, error) {
	return chatOf(ctx).checkpoint, true, nil
}

func (outside) Set(ctx context.Context, _ string, data []byte) error {
	chatOf(ctx).checkpoint = data
	return nil
}

// hooked returns a skill with one hook.
func hooked(event, command string) string {
	quoted, _ := json.Marshal(command)
	return fmt.Sprintf("---\ndescription: Guards\nhooks:\n  %s:\n    - hooks: [{type: command, command: %s}]\n---\nTake care.", event, quoted)
}

// A setup describes an agent with eino's file and shell tools.
type setup struct {
	skills    map[string]string // by name or, with a slash, by path in the project
	settings  skills.Settings
	options   einoskills.Options
	streaming bool
	configure func(*adk.ChatModelAgentConfig) // called when the middleware is in place
}

func (s setup) catalog(t *testing.T) *skills.Catalog {
	files := fstest.MapFS{".git/HEAD": {}}
	for name, text := range s.skills {
		if !strings.Contains(name, "/") {
			name = ".claude/skills/" + name + "/SKILL.md"
		}
		files[name] = &fstest.MapFile{Data: []byte(text)}
	}
	loader := skills.Loader{Dir: "/project", ProjectFS: files, Settings: s.settings, Trust: func(string) bool { return true }}
	return must(loader.Load(t.Context()))
}

func (s setup) runner(t *testing.T) *adk.Runner {
	backend := filesystem.NewInMemoryBackend()
	for _, path := range []string{"/project/web/index.html", "/project/secret.txt"} {
		if err := backend.Write(t.Context(), &filesystem.WriteRequest{FilePath: path, Content: "text of " + path}); err != nil {
			t.Fatal(err)
		}
	}
	tools := &fsmiddleware.MiddlewareConfig{Backend: backend, Shell: outside{}}
	if s.streaming {
		tools = &fsmiddleware.MiddlewareConfig{Backend: backend, StreamingShell: outside{}}
	}
	s.options.Session.Renderer.Runner = outside{}
	config := &adk.ChatModelAgentConfig{Name: "main", Instruction: "You are the main agent.", Model: scripted("usual")}
	config.Handlers = []adk.ChatModelAgentMiddleware{must(fsmiddleware.New(t.Context(), tools)), einoskills.New(s.catalog(t), config, &s.options)}
	if s.configure != nil {
		s.configure(config)
	}
	agent := must(adk.NewChatModelAgent(t.Context(), config))
	return adk.NewRunner(t.Context(), adk.RunnerConfig{Agent: agent, EnableStreaming: s.streaming, CheckPointStore: outside{}})
}

// each runs a test with and without streaming.
func (s setup) each(t *testing.T, test func(t *testing.T, c *chat)) {
	for _, s.streaming = range []bool{false, true} {
		t.Run(fmt.Sprint("streaming=", s.streaming), func(t *testing.T) { test(t, &chat{t: t, runner: s.runner(t)}) })
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (c *chat) context(replies []string) context.Context {
	c.replies, c.requests, c.asked = replies, nil, nil
	return context.WithValue(c.t.Context(), chatKey{}, c)
}

// try sends a message. If the run fails, the history stays as it was.
func (c *chat) try(line string, replies ...string) error {
	before := c.history
	c.history = append(slices.Clone(before), schema.UserMessage(line))
	// Session values make eino read the instruction as a template.
	err := c.collect(c.runner.Run(c.context(replies), c.history, adk.WithCheckPointID("id"), adk.WithSessionValues(map[string]any{"user": "Ann"})))
	if err != nil {
		c.history = before
	}
	return err
}

func (c *chat) send(line string, replies ...string) []request {
	c.t.Helper()
	return c.done(c.try(line, replies...))
}

// resume answers the first question of an interrupted run.
func (c *chat) resume(answer any, replies ...string) []request {
	c.t.Helper()
	if len(c.asked) == 0 {
		c.t.Fatal("the run was not interrupted")
	}
	params := &adk.ResumeParams{Targets: map[string]any{c.asked[0].ID: answer}}
	return c.done(c.collect(must(c.runner.ResumeWithParams(c.context(replies), "id", params))))
}

func (c *chat) done(err error) []request {
	c.t.Helper()
	if err != nil || len(c.replies) > 0 {
		c.t.Fatalf("replies left: %q, error: %v", c.replies, err)
	}
	return c.requests
}

// collect appends each message to the history, by way of JSON as a server would.
func (c *chat) collect(events *adk.AsyncIterator[*adk.AgentEvent]) (err error) {
	for event, ok := events.Next(); ok; event, ok = events.Next() {
		err = errors.Join(err, event.Err)
		if event.Action != nil && event.Action.Interrupted != nil {
			c.asked = event.Action.Interrupted.InterruptContexts
		}
		if event.Output != nil && event.Output.MessageOutput != nil {
			message, failure := event.Output.MessageOutput.GetMessage()
			var stored schema.Message
			err = errors.Join(err, failure, json.Unmarshal(must(json.Marshal(message)), &stored))
			c.history = append(c.history, &stored)
		}
	}
	return err
}

func has(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in\n%s", part, text)
		}
	}
}

func lacks(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%q is in\n%s", part, text)
		}
	}
}

func equal(t *testing.T, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func rules(texts ...string) (parsed []skills.Rule) {
	for _, text := range texts {
		parsed = append(parsed, must(skills.ParseRule(text)))
	}
	return parsed
}

func execute(command string) string { return fmt.Sprintf(`execute{"command":%q}`, command) }
func invoke(skill string) string    { return fmt.Sprintf(`Skill{"skill":%q}`, skill) }
