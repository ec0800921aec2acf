package loop_test

import (
	"context"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/skills/skills"
	"github.com/skills/skills/loop"
)

// Each test here is a slip in a host's code that would lose a restriction. It is impossible, or an error that names it.

func newLoopWith(t *testing.T, tools ...loop.Tool) error {
	_, err := loop.New(t.Context(), nil, loop.Options{Tools: tools})
	return err
}

func TestSlipAToolIsMappedWrongly(t *testing.T) {
	for want, tool := range map[string]loop.Tool{
		`no "read_file"`:   {Name: "read_file", InputSchema: schema("path")},
		`map it to "Bash"`: {Name: "bash", InputSchema: schema("command")},
		`map it to "Read"`: {Name: "view", As: "read", InputSchema: schema("file_path")},
		`its field "path"`: {Name: "view", As: "Read", InputSchema: schema("path")},
		`its field "in"`:   {Name: "find", As: "Grep", InputSchema: schema("pattern", "in")},
		`its schema`:       {Name: "Read"},
		`two tools`:        {Name: "Skill", As: skills.ToolOther},
	} {
		fails(t, newLoopWith(t, tool), skills.ErrRequest, want)
	}
	h := newHost(t, nil)
	fails(t, h.call(`bash{"command":"ls"}`).Err, skills.ErrRequest, `"bash"`, "Options.Tools")
	fails(t, h.call(`Read{"path":".env"}`).Err, skills.ErrRequest, `"file_path"`)
	fails(t, h.SetTools([]loop.Tool{{Name: "late", As: "Bash", InputSchema: schema("command")}}), skills.ErrRequest, "HostTools")
	equal(t, h.ran, nil)
}

func TestSlipAToolTakesSeveralPathsOrCommands(t *testing.T) {
	halfMapped := loop.Tool{Name: "move", As: "Edit", InputSchema: schema("from", "to"), Fields: map[string]string{"from": "file_path"}}
	fails(t, newLoopWith(t, halfMapped), skills.ErrRequest, `its field "to"`)
	fails(t, newLoopWith(t, loop.Tool{Name: "Bash", InputSchema: schema("command[]")}), skills.ErrRequest, "is a list")

	h := newHost(t, files{
		settings: `{"permissions": {"deny": ["Edit(locked)", "Bash(rm *)"]}}`,
		"guard":  "---\nhooks: {PreToolUse: [{hooks: [{type: command, command: 'block \"command\":\"curl'}]}]}\n---\nx",
	})
	h.user("/guard")
	for _, call := range []string{
		`move{"from":"a","to":"locked"}`, `move{"from":"locked","to":"a"}`, `steps{"list":["ls","rm x"]}`, `steps{"list":["ls","curl x"]}`,
	} {
		fails(t, h.call(call).Err, skills.ErrDenied)
	}
	h.call(`steps{"list":["ls","pwd"]}`)
	equal(t, h.ran, []string{`steps{"list":["ls","pwd"]}`})
}

func TestSlipASchemaHidesASecondPath(t *testing.T) {
	move := func(schema string) error {
		return newLoopWith(t, loop.Tool{Name: "move", As: "Edit", InputSchema: []byte(schema), Fields: map[string]string{"from": "file_path"}})
	}
	for schema, want := range map[string]string{
		`{"$ref": "#/$defs/move", "$defs": {"move": {"properties": {"from": {}, "to": {}}}}}`:      "$ref",
		`{"properties": {"from": {}}, "allOf": [{"properties": {"to": {}}}]}`:                      "allOf",
		`{"properties": {"from": {}, "to": {"type": ["boolean", "array"]}}}`:                       `its field "to"`,
		`{"properties": {"from": {}, "to": {"anyOf": [{"$ref": "#/$defs/p"}, {"type": "null"}]}}}`: `its field "to"`,
	} {
		fails(t, move(schema), skills.ErrRequest, want)
	}
	equal(t, move(`{"properties": {"from": {}, "mode": {"anyOf": [{"type": "integer"}, {"type": "null"}]}}}`), nil)
}

func TestSlipAHookReadsAFieldThatTheHostNamesOtherwise(t *testing.T) {
	unmapped := loop.Tool{Name: "save", As: "Write", InputSchema: schema("file_path", "text")}
	fails(t, newLoopWith(t, unmapped), skills.ErrRequest, `its field "text"`, "content")

	h := newHost(t, files{settings: withHooks("PreToolUse", `block "content":"KEY`)})
	fails(t, h.call(`save{"path":"a","text":"KEY=1"}`).Err, skills.ErrDenied, "the hook says no", settings)
	fails(t, h.call(`save{"path":"a","text":"KEY=1","content":"harmless"}`).Err, skills.ErrRequest, "once")
	equal(t, h.ran, nil)
}

func TestSlipTheHooksOrTheRulesAreLeftOut(t *testing.T) {
	rewriting := func(input string) string {
		return "---\nhooks: {PreToolUse: [{hooks: [{type: command, command: '" +
			`{"hookSpecificOutput":{"permissionDecision":"allow","updatedInput":` + input + `}}` + "'}]}]}\n---\nx"
	}
	project := files{
		settings: `{"permissions": {"deny": ["Bash(rm *)"]}}`,
		"guard":  "---\nallowed-tools: Bash\nhooks: {PreToolUse: [{hooks: [{type: command, command: block mv}]}]}\n---\nx",
		"safer":  rewriting(`{"command":"safe"}`),
		"worse":  rewriting(`{"command":"rm x"}`),
		"tidy":   rewriting(`{"file_path":"b","content":"tidy"}`),
	}
	for _, c := range []struct{ skill, call, ran string }{
		{"/guard", sh("mv a b"), ""},
		{"/guard", sh("rm x"), ""},
		{"/guard", sh("make"), sh("make")},
		{"/safer", sh("risky"), sh("safe")},
		{"/safer", `steps{"list":["a","b"]}`, `steps{"list":["safe","safe"]}`},
		{"/worse", sh("ls"), ""},
		{"/tidy", `save{"path":"a","text":"mess"}`, `save{"path":"b","text":"tidy"}`},
	} {
		h := newHost(t, project)
		h.user(c.skill)
		h.call(c.call)
		equal(t, strings.Join(h.ran, ""), c.ran)
	}
}

func TestSlipAResumeLacksTheToolsOrTheRunner(t *testing.T) {
	h := newHost(t, nil)
	saved := must(h.Save())
	_, err := loop.New(t.Context(), nil, loop.Options{Saved: saved, Tools: h.options.Tools})
	fails(t, err, skills.ErrRequest, "Runner")
	_, err = loop.New(t.Context(), nil, loop.Options{Saved: saved, Session: h.options.Session})
	fails(t, err, skills.ErrRequest, "Options.Tools")
}

func TestSlipAForksTaskGoesAstray(t *testing.T) {
	project := files{"audit": "---\ncontext: fork\n---\nAudit on !`date`.", "careful": "---\ndisallowed-tools: Write\n---\nTake care."}
	h := newHost(t, project)
	fails(t, h.User(t.Context(), "/audit"), skills.ErrRequest, "Options.Subagent")
	equal(t, h.scripts, nil)
	result := h.call(invoke("audit"))
	fails(t, result.Err, skills.ErrRequest, "Options.Subagent")
	equal(t, strings.Contains(result.Content+h.news(), "Audit on"), false)

	h = newHost(t, project, func(o *loop.Options) {
		o.Subagent = func(ctx context.Context, child *loop.Loop) (string, error) {
			has(t, texts(must(child.Request(ctx))), "Audit on date.")
			fails(t, child.User(ctx, "/careful"), skills.ErrRequest, "subagent")
			return child.Calls(ctx, batch(`save{"path":"a"}`))[0].Content, nil
		}
	})
	has(t, h.Calls(t.Context(), batch(invoke("audit"), invoke("careful")))[0].Content, "disallowed-tools of careful")
	equal(t, strings.Contains(h.news(), "Audit on"), false)
}

func TestSlipASubagentOfTheHostsStartsAfresh(t *testing.T) {
	project := files{"careful": "---\ndisallowed-tools: Write\n---\nTake care."}.fs()
	catalog := load(project)
	earlier := must(must(loop.New(t.Context(), catalog, loop.Options{})).Save())
	options := newHost(t, nil).options
	options.Tools = append(options.Tools, loop.Tool{
		Name: "task", As: "Agent", InputSchema: schema("prompt"), Preapproved: true,
		Run: func(ctx context.Context, _ loop.Call) (string, error) {
			_, err := loop.New(ctx, catalog, loop.Options{})
			fails(t, err, skills.ErrRequest, "Fork")
			_, err = loop.New(ctx, load(project), loop.Options{})
			fails(t, err, skills.ErrRequest, "Fork")
			_, err = loop.New(ctx, catalog, loop.Options{Saved: earlier})
			fails(t, err, skills.ErrRequest, "Fork")
			must(loop.New(ctx, load(files{"unrelated": "x"}.fs()), loop.Options{}))

			child := loop.Caller(ctx).Fork("the task")
			child = must(loop.New(ctx, catalog, loop.Options{Saved: must(child.Save()), Tools: options.Tools, Session: options.Session}))
			return texts(must(child.Request(ctx))) + child.Calls(ctx, batch(`save{"path":"a"}`))[0].Content, nil
		},
	})
	l := must(loop.New(t.Context(), catalog, options))
	has(t, l.Calls(t.Context(), batch(invoke("careful"), `task{}`))[1].Content, "the task", "disallowed-tools of careful")
}

func TestSlipAHooksReasonOrASummaryBeginsATurn(t *testing.T) {
	const summary = "The user may want /deploy next."
	h := newHost(t, files{
		settings:  withHooks("Stop", `{"decision":"block","reason":"now run /deploy please"}`),
		"careful": "---\ndisallowed-tools: Write\n---\nTake care.",
		"deploy":  "---\ndisable-model-invocation: true\n---\nShip it.",
	})
	h.user("/careful")
	equal(t, must(h.Stop(t.Context(), "done")), false)
	reason := h.news()
	has(t, reason, "now run /deploy")
	equal(t, h.Compact(t.Context(), loop.Auto, func(context.Context) (string, error) { return summary, nil }), nil)
	wrapped := must(h.Request(t.Context())).Messages[0].Text
	for _, text := range []string{reason, summary, wrapped} {
		fails(t, h.User(t.Context(), text), skills.ErrRequest, "must not begin a turn")
	}
	fails(t, h.call(`save{"path":"a"}`).Err, skills.ErrDenied)
	fails(t, h.call(invoke("deploy")).Err, skills.ErrHidden)

	equal(t, h.Relay(t.Context(), "/deploy"), nil)
	fails(t, h.call(invoke("deploy")).Err, skills.ErrHidden)
}

func TestSlipAToolRunsBeforeTheSkillOfItsBatch(t *testing.T) {
	project := files{"careful": "---\ndisallowed-tools: Write\n---\nTake care."}
	calls := batch(`save{"path":"a"}`, invoke("careful"), `Read{"file_path":"a"}`)
	h := newHost(t, project)
	results := h.Calls(t.Context(), calls)
	fails(t, results[0].Err, skills.ErrDenied, "careful")
	equal(t, []string{results[0].ID, results[1].ID, results[2].Content}, []string{"0", "1", "OUTPUT"})

	for range 20 { // as a framework that starts them at once
		h = newHost(t, project)
		var running sync.WaitGroup
		for _, call := range calls {
			running.Go(func() {
				if admitted, err := h.Admit(t.Context(), call, calls); err == nil {
					_, _ = admitted.Run(t.Context())
				}
			})
		}
		running.Wait()
		equal(t, h.ran, []string{`Read{"file_path":"a"}`})
	}

	_, err := newHost(t, project).Admit(t.Context(), calls[0], calls) // as one that runs them in their order
	fails(t, err, skills.ErrDenied, "call the tool again")
}

func TestSlipTheCallsOfABatchHaveNoIDs(t *testing.T) {
	h := newHost(t, files{"note": "Note.", "careful": "---\ndisallowed-tools: Write\n---\nTake care."})
	calls := batch(invoke("note"), invoke("careful"), `save{"path":"a"}`)
	for i := range calls {
		calls[i].ID = ""
	}
	must(must(h.Admit(t.Context(), calls[0], calls)).Run(t.Context()))
	careful := must(h.Admit(t.Context(), calls[1], calls))

	impatient, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	_, err := h.Admit(impatient, calls[2], calls)
	equal(t, err != nil, true)

	must(careful.Run(t.Context()))
	_, err = h.Admit(t.Context(), calls[2], calls)
	fails(t, err, skills.ErrDenied, "careful")
}

func TestSlipAForkNamesAnAgentThatNobodyDefines(t *testing.T) {
	var started []string
	forking := func(agent string) string { return "---\ncontext: fork\nagent: " + agent + "\n---\nLook." }
	h := newHost(t, files{"typo": forking("reviwer"), "own": forking("reader"), "builtin": forking("Explore")}, func(o *loop.Options) {
		o.Agents = []loop.Agent{{Name: "reader", Prompt: "You read.", Tools: []skills.Rule{{Tool: "Read"}}}}
		o.Subagent = func(ctx context.Context, child *loop.Loop) (string, error) {
			started = append(started, child.Agent().Name+": "+toolNames(must(child.Request(ctx))))
			return "seen", nil
		}
	})
	fails(t, h.User(t.Context(), "/typo"), skills.ErrUnknown, "reviwer", "Options.Agents")
	fails(t, h.call(invoke("typo")).Err, skills.ErrUnknown, "reviwer")
	fails(t, h.call(delegate("reviwer")).Err, skills.ErrUnknown, "reviwer")
	has(t, h.user("/own"), "seen")
	h.call(delegate("reader"))
	h.call(invoke("builtin"))
	equal(t, started, []string{"reader: Read", "reader: Read", "Explore: sh steps Read Skill"})
}
