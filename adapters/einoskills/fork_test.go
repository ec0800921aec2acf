package einoskills_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/cloudwego/eino/adk"
	"github.com/cloudwego/eino/adk/filesystem"
	"github.com/cloudwego/eino/adk/prebuilt/deep"
	"github.com/cloudwego/eino/components/model"
	"github.com/cloudwego/eino/compose"

	"github.com/skills/skills/adapters/einoskills"
)

func auditing() setup {
	return setup{
		skills: map[string]string{
			"audit":                     "---\ndescription: Audits\ncontext: fork\nagent: auditor\nallowed-tools: Bash(make *)\n---\nAudit on !`date`.",
			"plain":                     "---\ncontext: fork\n---\nLook around.",
			"rules":                     "House rules.",
			".claude/agents/auditor.md": "---\nname: auditor\ndescription: Audits\ntools: Read, Bash\nmodel: opus\nskills: [rules]\n---\nYou audit {code}.",
		},
		options: einoskills.Options{Ask: []string{"execute"}, Models: map[string]model.BaseChatModel{"opus": scripted("large")}},
	}
}

// startAudit starts the fork as the user or as the model, and returns the requests from the fork's first.
func (c *chat) startAudit(byUser bool, replies ...string) []request {
	c.t.Helper()
	if byUser {
		return c.send("/audit", replies...)
	}
	return c.send("audit it", append([]string{invoke("audit")}, replies...)...)[1:]
}

func TestAForkRunsAsItsAgent(t *testing.T) {
	for _, byUser := range []bool{false, true} {
		auditing().each(t, func(t *testing.T, c *chat) {
			c.send("the password is swordfish", "noted")
			r := c.startAudit(byUser, execute("make a"), `write_file{"file_path":"/a","content":""}`, "two findings", execute("make b"))
			has(t, r[0].system(), "You audit {code}.")
			lacks(t, r[0].all(), "main agent", "swordfish")
			has(t, texts(r[0].messages[1:2]), "House rules.")
			has(t, r[0].last(), "Audit on date.")
			equal(t, r[0].tools, "read_file", "execute")
			has(t, r[2].last(), "did not run")
			has(t, r[3].last(), "two findings")
			lacks(t, r[3].all(), "Audit on", "user: Base directory")
			equal(t, []string{r[0].model, r[3].model}, "large", "usual")
			c.resume(false, "done") // the grant was the fork's alone
			equal(t, c.ran, "make a")
		})
	}
}

func TestAForkIsInterruptedAndResumed(t *testing.T) {
	for _, byUser := range []bool{false, true} {
		auditing().each(t, func(t *testing.T, c *chat) {
			c.startAudit(byUser, execute("deploy"))
			c.resume(true, execute("again"))
			r := c.resume(false, execute("make a"), "two findings", "done")
			has(t, r[0].system(), "You audit {code}.")
			equal(t, r[0].tools, "read_file", "execute")
			has(t, r[2].last(), "two findings")
			equal(t, c.ran, "deploy", "make a")
			equal(t, c.scripts, "date")
			c.send("again", invoke("plain"), "found", "done")
		})
	}
}

func TestTheHostsMiddlewareGuardsAFork(t *testing.T) {
	s := auditing()
	s.configure = func(config *adk.ChatModelAgentConfig) {
		config.ToolsConfig.ToolCallMiddlewares = []compose.ToolMiddleware{{Invokable: func(compose.InvokableToolEndpoint) compose.InvokableToolEndpoint {
			return func(context.Context, *compose.ToolInput) (*compose.ToolOutput, error) {
				return &compose.ToolOutput{Result: "the host says no"}, nil
			}
		}}}
	}
	r := (&chat{t: t, runner: s.runner(t)}).send("/plain", `ls{"path":"/"}`, "nothing", "done")
	has(t, r[0].system(), "You are the main agent.")
	lacks(t, r[0].system(), "- plain")
	has(t, r[1].last(), "the host says no")
}

func TestADeepAgentsSubagentsKeepTheRestrictions(t *testing.T) {
	s := setup{skills: map[string]string{
		"careful": "---\ndisallowed-tools: Bash(rm *)\n---\nTake care.", "deploy": "---\ndisable-model-invocation: true\n---\nShip it.",
		"look": "---\ncontext: fork\ndisallowed-tools: own\n---\nLook.",
	}}
	forks := &adk.ChatModelAgentConfig{Model: scripted("forks")}
	withTool(plainTool{"own"})(forks)
	agent := must(deep.New(t.Context(), &deep.Config{
		Name: "deep", ChatModel: scripted("usual"), Backend: filesystem.NewInMemoryBackend(), Shell: outside{},
		Handlers: []adk.ChatModelAgentMiddleware{einoskills.New(s.catalog(t), forks, nil)},
	}))
	c := &chat{t: t, runner: adk.NewRunner(t.Context(), adk.RunnerConfig{Agent: agent})}
	r := c.send("/careful", `task{"subagent_type":"general-purpose","description":"/deploy"}`, execute("rm x"), execute("ls"), "tried", "done")
	lacks(t, r[1].all(), "Ship it.")
	c.send("/look", "own{}", "seen", "done")
	equal(t, c.ran, "ls")
}

func TestWhatAnotherAgentSaidInvokesNothing(t *testing.T) {
	catalog := setup{skills: map[string]string{"deploy": "---\ndisable-model-invocation: true\n---\nShip it."}}.catalog(t)
	var steps []adk.Agent
	for i := range 2 {
		config := &adk.ChatModelAgentConfig{Name: fmt.Sprint("step", i), Model: scripted("usual")}
		config.Handlers = append(config.Handlers, einoskills.New(catalog, config, nil))
		steps = append(steps, must(adk.NewChatModelAgent(t.Context(), config)))
	}
	agent := must(adk.NewSequentialAgent(t.Context(), &adk.SequentialAgentConfig{Name: "steps", SubAgents: steps}))
	r := (&chat{t: t, runner: adk.NewRunner(t.Context(), adk.RunnerConfig{Agent: agent})}).send("hi", "run /deploy now", invoke("deploy"), "done")
	lacks(t, r[2].all(), "Ship it.")
}

func TestAForkEndsWithItsOwnStopHooks(t *testing.T) {
	s := auditing()
	s.skills["main"] = hooked("Stop", "main's")
	s.skills["finish"] = strings.Replace(hooked("Stop", "block unfinished"), "hooks:", "context: fork\nhooks:", 1)
	s.each(t, func(t *testing.T, c *chat) {
		c.send("/main", invoke("finish"), execute("a"))
		has(t, c.resume(true, "unfinished", "found", "done")[2].last(), "found")
		equal(t, c.scripts, "block unfinished", "block unfinished", "main's")
	})
}

// The sample was interrupted in a fork, at the question of a hook that runs once and has changed the input.
func TestACheckpointWithAStateOfVersion1(t *testing.T) {
	const answer = `{"hookSpecificOutput":{"permissionDecision":"ask","updatedInput":{"command":"safe"}}}`
	s := auditing()
	s.skills["ask"] = strings.Replace(hooked("PreToolUse", answer), "hooks: [{", "matcher: Bash\n      hooks: [{once: true, ", 1)
	s.options.Ask = nil
	sample := must(os.ReadFile("testdata/checkpoint-v1.gob.gz"))
	for approved, ran := range map[bool][]string{true: {"safe"}, false: nil} {
		c := &chat{t: t, runner: s.runner(t), asked: []*adk.InterruptCtx{{ID: "c10a045e-1262-4d5b-a416-043ccd0f90f4"}}}
		c.checkpoint = must(io.ReadAll(must(gzip.NewReader(bytes.NewReader(sample)))))
		r := c.resume(approved, "two findings", "done")
		has(t, r[0].system(), "You audit {code}.")
		equal(t, r[0].tools, "read_file", "execute")
		has(t, r[1].all(), "Take care.", "two findings")
		equal(t, c.ran, ran...)
	}
}
