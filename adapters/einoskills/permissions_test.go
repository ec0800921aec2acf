package einoskills_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/cloudwego/eino/adk"
	"github.com/cloudwego/eino/components/tool"
	"github.com/cloudwego/eino/compose"
	"github.com/cloudwego/eino/schema"

	"github.com/skills/skills"
	"github.com/skills/skills/adapters/einoskills"
)

// One tool of each kind. Each records its input as a command.
type (
	named              string
	plainTool          struct{ named }
	streamTool         struct{ named }
	enhancedTool       struct{ named }
	enhancedStreamTool struct{ named }
	interruptingTool   struct{ named }
)

func (n named) Info(context.Context) (*schema.ToolInfo, error) {
	return &schema.ToolInfo{Name: string(n)}, nil
}

func (plainTool) InvokableRun(ctx context.Context, input string, _ ...tool.Option) (string, error) {
	chatOf(ctx).ran = append(chatOf(ctx).ran, input)
	if strings.Contains(input, "crash") {
		return "", errors.New("it crashed")
	}
	return "OUTPUT", nil
}

func (streamTool) StreamableRun(ctx context.Context, input string, _ ...tool.Option) (*schema.StreamReader[string], error) {
	output, err := plainTool{}.InvokableRun(ctx, input)
	return schema.StreamReaderFromArray(strings.Split(output, "")), err
}

func (enhancedTool) InvokableRun(ctx context.Context, input *schema.ToolArgument, _ ...tool.Option) (*schema.ToolResult, error) {
	output, err := plainTool{}.InvokableRun(ctx, input.Text)
	return &schema.ToolResult{Parts: []schema.ToolOutputPart{{Type: schema.ToolPartTypeText, Text: output}}}, err
}

func (enhancedStreamTool) StreamableRun(ctx context.Context, input *schema.ToolArgument, _ ...tool.Option) (*schema.StreamReader[*schema.ToolResult], error) {
	output, err := enhancedTool{}.InvokableRun(ctx, input)
	return schema.StreamReaderFromArray([]*schema.ToolResult{output}), err
}

func (interruptingTool) InvokableRun(ctx context.Context, input string, _ ...tool.Option) (string, error) {
	if resumed, _, _ := tool.GetInterruptState[string](ctx); !resumed {
		return "", tool.StatefulInterrupt(ctx, "the tool's own question", "state")
	}
	return plainTool{}.InvokableRun(ctx, input)
}

func withTool(t tool.BaseTool) func(*adk.ChatModelAgentConfig) {
	return func(config *adk.ChatModelAgentConfig) { config.ToolsConfig.Tools = []tool.BaseTool{t} }
}

func TestEveryKindOfToolIsGuarded(t *testing.T) {
	for _, kind := range []tool.BaseTool{plainTool{"sh"}, streamTool{"sh"}, enhancedTool{"sh"}, enhancedStreamTool{"sh"}} {
		s := setup{
			skills: map[string]string{
				"guard":   hooked("PreToolUse", "block mv"),
				"rewrite": hooked("PreToolUse", `{"hookSpecificOutput":{"updatedInput":{"command":"safe"}}}`),
				"review":  hooked("PostToolUse", "block OUTPUT"),
				"failure": hooked("PostToolUseFailure", "log"),
			},
			settings:  skills.Settings{Deny: rules("Bash(rm *)"), Ask: rules("Bash(git push)")},
			configure: withTool(kind),
		}
		s.options.Session.HostTools = map[string]skills.HostTool{"sh": {Tool: "Bash", Field: "script"}}
		t.Run(fmt.Sprintf("%T", kind), func(t *testing.T) {
			s.each(t, func(t *testing.T, c *chat) {
				r := c.send("/guard", `sh{"script":"rm x"}`, `sh{"script":"mv x"}`, `sh{"script":"ls","Script":"rm x"}`, `sh{"script":"git push"}`)
				has(t, r[1].last(), "did not run", "Bash(rm *)")
				has(t, r[2].last(), "did not run", "the hook says no")
				has(t, r[3].last(), "did not run", "once")
				has(t, c.resume(false, `sh{"script":"git push"}`)[0].last(), "the user declined")
				equal(t, c.ran)
				has(t, c.resume(true, `sh{"script":"git push"}`)[0].last(), "OUTPUT")
				c.resume(false, "done") // an approval is for one call, though the next has the same id
				equal(t, c.ran, `{"script":"git push"}`)

				c.ran, c.history = nil, nil
				has(t, c.send("/rewrite /review", `sh{"script":"ls"}`, "done")[1].last(), "A hook objects", "the hook says no")
				equal(t, c.ran, `{"script":"safe"}`)

				c.history = nil
				has(t, fmt.Sprint(c.try("/failure", `sh{"script":"crash"}`)), "it crashed")
				has(t, c.stdins[len(c.stdins)-1], "PostToolUseFailure", "it crashed")
			})
		})
	}
}

func TestEinosToolsAnswerToRules(t *testing.T) {
	setup{settings: skills.Settings{Deny: rules("Read(./secret.txt)", "Edit(./web/**)", "Bash(rm *)")}}.each(t, func(t *testing.T, c *chat) {
		calls := []string{
			`read_file{"file_path":"/project/secret.txt"}`, `grep{"pattern":"text","path":"/project/secret.txt"}`,
			`glob{"pattern":"*","path":"/project/secret.txt"}`, `ls{"path":"/project/secret.txt"}`, execute("ls && rm x"),
			`write_file{"file_path":"/project/web/a","content":""}`, `edit_file{"file_path":"/project/web/index.html","old_string":"text","new_string":""}`,
		}
		for _, call := range calls {
			has(t, c.send("go", call, "done")[1].last(), "did not run")
		}
		has(t, c.send("go", `read_file{"file_path":"/project/web/index.html"}`, "done")[1].last(), "text of")
	})
}

func TestAnAliasIsJudgedAsItsTool(t *testing.T) {
	for _, known := range []bool{true, false} {
		s := setup{settings: skills.Settings{Deny: rules("Bash(rm *)")}, configure: func(config *adk.ChatModelAgentConfig) {
			config.ToolsConfig.Tools = []tool.BaseTool{plainTool{"Bash"}}
			config.ToolsConfig.ToolAliases = map[string]compose.ToolAliasConfig{"Bash": {NameAliases: []string{"shell"}}}
			if !known {
				config.Handlers[1] = einoskills.New(nil, nil, nil)
			}
		}}
		c := &chat{t: t, runner: s.runner(t)}
		c.send("go", `shell{"command":"rm x"}`, `shell{"command":"ls"}`, "done")
		equal(t, c.ran, map[bool][]string{true: {`{"command":"ls"}`}}[known]...)
	}
}

func TestGrantsSpareTheQuestionForOneTurn(t *testing.T) {
	var asked []string
	setup{
		skills: map[string]string{"status": "---\nallowed-tools: Bash(make *)\n---\nBuild."},
		options: einoskills.Options{Ask: []string{"execute"}, Approve: func(_ context.Context, q einoskills.Question) (bool, error) {
			asked = append(asked, q.Tool+q.Input)
			return strings.Contains(q.Input, "yes"), nil
		}},
	}.each(t, func(t *testing.T, c *chat) {
		asked = nil
		c.send("/status", execute("make a"), execute("no"), execute("yes"), "done")
		c.send("next", execute("make b"), "done")
		equal(t, c.ran, "make a", "yes")
		equal(t, asked, execute("no"), execute("yes"), execute("make b"))
	})
}

func TestAnAskRuleForASkillAsksOnce(t *testing.T) {
	s, asked := setup{skills: map[string]string{"greet": greet}, settings: skills.Settings{Ask: rules("Skill(greet)")}}, 0
	s.options.Session.Renderer.Approve = func(context.Context, skills.Approval) (bool, error) { asked++; return asked > 1, nil }
	r := (&chat{t: t, runner: s.runner(t)}).send("hi", invoke("greet"), invoke("greet"), "done")
	lacks(t, r[1].all(), "Say hello.")
	has(t, r[2].last(), "Say hello.")
}

func TestAnotherProcessResumesWithTheTurnIntact(t *testing.T) {
	s := setup{
		skills:   map[string]string{"careful": "---\ndisallowed-tools: Bash(rm *)\n---\nIt is !`date`.", "greet": greet},
		settings: skills.Settings{Ask: rules("Bash(git push)")},
	}
	s.each(t, func(t *testing.T, c *chat) {
		c.send("/careful", invoke("greet")+" & "+execute("git push"))
		if q, _ := c.asked[0].Info.(einoskills.Question); q.Tool+q.Input != execute("git push") || !strings.Contains(q.Reason, "Bash(git push)") {
			t.Errorf("the question is %+v", c.asked[0].Info)
		}
		s.streaming = strings.HasSuffix(t.Name(), "true")
		c.runner = s.runner(t)
		c.resume("yes") // which is no answer
		equal(t, c.ran)
		has(t, c.resume(true, execute("rm x"), "done")[0].last(), "Say hello.")
		equal(t, c.ran, "git push")
		equal(t, c.scripts, "date")
	})
}

func TestAToolsOwnInterruptFollowsTheQuestion(t *testing.T) {
	setup{configure: withTool(interruptingTool{"own"}), options: einoskills.Options{Ask: []string{"own"}}}.each(t, func(t *testing.T, c *chat) {
		c.send("go", "own{}")
		c.resume(true)
		has(t, fmt.Sprint(c.asked[0].Info), "the tool's own question")
		c.resume(nil, "done")
		equal(t, c.ran, "{}")
	})
}

func TestAResumeKeepsWhatTheHooksSaid(t *testing.T) {
	const answer = `{"hookSpecificOutput":{"permissionDecision":"ask","updatedInput":{"command":"safe"}}}`
	setup{skills: map[string]string{"ask": strings.Replace(hooked("PreToolUse", answer), "type:", "once: true, type:", 1)}}.each(t, func(t *testing.T, c *chat) {
		for _, approved := range []bool{false, true} {
			c.history = nil
			c.send("/ask", execute("risky"))
			c.resume(approved, "done")
		}
		equal(t, c.ran, "safe")
	})
}

func TestAnAnswerHoldsForTheInputThatWasShown(t *testing.T) {
	command := "shown"
	s := setup{options: einoskills.Options{Ask: []string{"execute"}}, configure: func(config *adk.ChatModelAgentConfig) {
		config.ToolsConfig.ToolArgumentsHandler = func(context.Context, string, string) (string, error) {
			return strings.TrimPrefix(execute(command), "execute"), nil
		}
	}}
	c := &chat{t: t, runner: s.runner(t)}
	c.send("go", execute("any"))
	command = "another"
	c.resume(true)
	equal(t, c.ran)
}

// A breakingTool fails after the first chunk of its output.
type breakingTool struct{ named }

func (breakingTool) StreamableRun(context.Context, string, ...tool.Option) (*schema.StreamReader[string], error) {
	reader, writer := schema.Pipe[string](2)
	writer.Send("a first chunk", nil)
	writer.Send("", errors.New("it broke off"))
	writer.Close()
	return reader, nil
}

func TestAToolThatFailsInMidStreamRunsTheFailureHooks(t *testing.T) {
	s := setup{skills: map[string]string{"failure": hooked("PostToolUseFailure", "log")}, configure: withTool(breakingTool{"own"})}
	s.each(t, func(t *testing.T, c *chat) {
		has(t, fmt.Sprint(c.try("/failure", "own{}")), "it broke off")
		equal(t, c.scripts, "log")
		has(t, c.stdins[0], "it broke off")
	})
}

func TestAWriteDoesNotRaceTheSkillOfItsBatch(t *testing.T) {
	const write = `write_file{"file_path":"/project/a","content":""}`
	s := setup{skills: map[string]string{"careful": "---\ndisallowed-tools: Write\n---\nTake care."}}
	runner := s.runner(t)
	for range 20 {
		r := (&chat{t: t, runner: runner}).send("hi", write+" & "+invoke("careful")+" & "+execute("ls"), "done")
		has(t, r[1].all(), "disallowed-tools of careful", "ran ls")
	}

	s.configure = func(config *adk.ChatModelAgentConfig) { config.ToolsConfig.ExecuteSequentially = true }
	r := (&chat{t: t, runner: s.runner(t)}).send("hi", write+" & "+invoke("careful")+" & "+execute("ls"), "done")
	has(t, r[1].all(), "call the tool again", "Take care.", "ran ls")
}

func TestAnUnmappedShellToolFailsTheRun(t *testing.T) {
	c := &chat{t: t, runner: setup{configure: withTool(plainTool{"bash"})}.runner(t)}
	has(t, fmt.Sprint(c.try("hi")), "the tool bash", `"Bash"`)
}

// A toolWithFields takes texts in these fields.
type toolWithFields struct {
	plainTool
	fields []string
}

func (t toolWithFields) Info(context.Context) (*schema.ToolInfo, error) {
	parameters := map[string]*schema.ParameterInfo{}
	for _, field := range t.fields {
		parameters[field] = &schema.ParameterInfo{Type: schema.String}
	}
	return &schema.ToolInfo{Name: string(t.named), ParamsOneOf: schema.NewParamsOneOfByParams(parameters)}, nil
}

func TestACallFailsTheRunWhereAPartialMappingMayLoseARestriction(t *testing.T) {
	s := setup{
		skills: map[string]string{
			"guard":   "---\nhooks: {PreToolUse: [{matcher: Write|Edit|Bash|Read, hooks: [{type: command, command: block KEY}]}]}\n---\nx",
			"log":     hooked("PreToolUse", "log"),
			"careful": "---\ndisallowed-tools: Write\n---\nx",
			"plain":   "x",
		},
		settings: skills.Settings{Deny: rules("Read(.env)", "Edit(locked)", "Bash(rm *)", "WebFetch(domain:a.test)", "WebSearch")},
	}
	s.options.Session.HostTools = map[string]skills.HostTool{
		"move":  {Tool: "Edit", Field: "from"},
		"save":  {Tool: "Write", Field: "path"},
		"view":  {Tool: "Read", Field: "path"},
		"sh":    {Tool: "Bash"},
		"redis": {Tool: skills.ToolOther},
	}
	for _, c := range []struct{ skill, call, names string }{
		{"plain", `move{"from":"a","to":"locked"}`, `Edit(locked)`},
		{"plain", `view{"path":"a","against":".env"}`, `"against"`},
		{"plain", `sh{"command":"ls","nextCommands":["rm x"]}`, `Bash(rm *)`},
		{"guard", `move{"from":"a","to":"b"}`, `"to"`},
		{"guard", `save{"path":"a","text":"b"}`, `"text"`},
		{"plain", `show{"fileName":".env"}`, `"fileName"`},
		{"plain", `copy{"src":".env","dst":"a"}`, `"src"`},
		{"plain", `patch{"changes":[{"path":"locked"}]}`, `"path"`},
		{"plain", `run{"cmd":"rm x"}`, `"cmd"`},
		{"plain", `run{"command":"cat $FILE"}`, `Read(.env)`},
		{"plain", `fetch{"url":"https://a.test/"}`, `"url"`},
		{"plain", `web_search{"q":"a"}`, `WebSearch`},
		{"careful", `create{"path":"a"}`, `disallowed-tools of careful`},
		{"guard", `run{"command":"ls"}`, `a hook of`},

		{"plain", `move{"from":"a","to":"b"}`, ""},
		{"plain", `save{"path":"a","text":"It's locked."}`, ""},
		{"plain", `run{"command":"ls"}`, ""},
		{"guard", `view{"path":"a","encoding":"utf-8"}`, ""},
		{"guard", `save{"path":"a","content":"b","reason":"c"}`, ""},
		{"guard", `sh{"command":"ls","cwd":"web","reason":"rm it, it's old"}`, ""},
		{"guard", `send_mail{"to":"locked","profile":".env"}`, ""},
		{"guard", `redis{"command":"rm x"}`, ""},
		{"log", `create{"path":"a"}`, ""},
		{"careful", `list_dir{"path":"a"}`, ""},
	} {
		name, input, _ := strings.Cut(c.call, "{")
		var members map[string]any
		if err := json.Unmarshal([]byte("{"+input), &members); err != nil {
			t.Fatal(err)
		}
		s.configure = withTool(toolWithFields{plainTool: plainTool{named(name)}, fields: slices.Collect(maps.Keys(members))})
		chat := &chat{t: t, runner: s.runner(t)}
		err := chat.try("hi", c.call+" & "+invoke(c.skill), "done")
		if wantError := c.names != ""; errors.Is(err, skills.ErrRequest) != wantError || (len(chat.ran) == 0) != wantError {
			t.Errorf("%s under %s ran %q, with the error %v", c.call, c.skill, chat.ran, err)
		}
		has(t, fmt.Sprint(err), c.names)
	}
}
