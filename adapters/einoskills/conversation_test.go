package einoskills_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/cloudwego/eino/adk"
	"github.com/cloudwego/eino/adk/middlewares/summarization"
	"github.com/cloudwego/eino/components/model"
	"github.com/cloudwego/eino/components/tool"
	"github.com/cloudwego/eino/schema"

	"github.com/skills/skills"
	"github.com/skills/skills/adapters/einoskills"
)

const greet = "---\ndescription: Greets {name} with a { brace\n---\nSay hello."

func TestModelInvokesAListedSkill(t *testing.T) {
	setup{skills: map[string]string{"greet": greet}}.each(t, func(t *testing.T, c *chat) {
		r := c.send("hi", invoke("gret"), invoke("greet"), "Hello")
		has(t, r[0].system(), "You are the main agent.", "- greet: Greets {name} with a { brace")
		equal(t, r[0].tools, "ls", "read_file", "write_file", "edit_file", "glob", "grep", "execute", "Skill")
		equal(t, must(r[0].options.Tools[7].ToJSONSchema()).Required, "skill")
		has(t, r[1].last(), "did you mean")
		has(t, r[2].last(), "Say hello.")

		next := c.send("again", invoke("greet"), "Hello")
		has(t, next[1].last(), "already above")
		if next[1].system() != r[0].system() || strings.Count(next[1].all(), "Say hello.") != 1 {
			t.Errorf("the prompt changed, or the skill is not there once:\n%s", next[1].all())
		}
	})
}

func TestSlashCommands(t *testing.T) {
	setup{skills: map[string]string{"deploy": "---\ndisable-model-invocation: true\n---\nDeploy to $0."}}.each(t, func(t *testing.T, c *chat) {
		has(t, c.send("/deploy prod", "done")[0].last(), "Deploy to prod.")
		r := c.send("and now?", invoke("deploy"), "no")
		has(t, r[0].all(), "Deploy to prod.")
		has(t, r[1].last(), "Do not call it again")
		if err := c.try("/deplo"); !errors.Is(err, skills.ErrUnknown) {
			t.Errorf("a mistyped command gives %v", err)
		}
	})
}

func TestATurnChoosesTheModelAndTheTools(t *testing.T) {
	setup{
		skills: map[string]string{"plan": "---\nmodel: opus\neffort: high\ndisallowed-tools: Bash\n---\nPlan.", "odd": "---\nmodel: haiku\n---\nOdd."},
		options: einoskills.Options{
			Models: map[string]model.BaseChatModel{"opus": scripted("large")},
			ModelOptions: func(turn skills.Turn) []model.Option {
				return []model.Option{model.WithStop([]string{string(turn.Effort)})}
			},
		},
	}.each(t, func(t *testing.T, c *chat) {
		var got []string
		for _, r := range slices.Concat(c.send("hi", invoke("plan"), execute("a"), "done"), c.send("/odd", execute("b"), "done")) {
			got = append(got, fmt.Sprint(r.model, r.options.Stop, slices.Contains(r.tools, "execute")))
		}
		equal(t, got, "usual[] true", "large[high] false", "large[high] false", "usual[] true", "usual[] true")
		equal(t, c.ran, "b")
	})
}

func TestImagesAreAttached(t *testing.T) {
	setup{skills: map[string]string{"brand": "Use @${CLAUDE_SKILL_DIR}/logo.png", ".claude/skills/brand/logo.png": "\x89PNG\r\n\x1a\n\x00\x00"}}.each(t, func(t *testing.T, c *chat) {
		for _, r := range []request{c.send("hi", invoke("brand"), "done")[1], c.send("/brand", "done")[0]} {
			parts := r.messages[len(r.messages)-1].UserInputMultiContent
			if len(parts) != 2 {
				t.Fatalf("the message has the parts %v", parts)
			}
			has(t, parts[0].Text, "Use @")
			equal(t, []string{parts[1].Image.MIMEType, *parts[1].Image.Base64Data}, "image/png", "iVBORw0KGgoAAA==")
		}
	})
}

func TestReadingRevealsANestedSkill(t *testing.T) {
	setup{skills: map[string]string{"web/.claude/skills/styling/SKILL.md": "---\ndescription: Styles the site\n---\nUse the grid."}}.each(t, func(t *testing.T, c *chat) {
		r := c.send("look", `read_file{"file_path":"/project/web/index.html"}`, "seen")
		lacks(t, r[0].all(), "styling")
		has(t, r[1].last(), "- styling: Styles the site")
		has(t, c.send("go on", invoke("styling"), "done")[1].last(), "Use the grid.")

		c.history = c.history[len(c.history)-1:]
		has(t, c.send("with the note lost", "done")[0].system(), "- styling")
	})
}

func TestARetriedRunGetsTheSkillAgain(t *testing.T) {
	setup{skills: map[string]string{"greet": greet, "other": "Other."}}.each(t, func(t *testing.T, c *chat) {
		c.send("/other", "done")
		if err := c.try("hi", invoke("greet"), "FAIL"); !errors.Is(err, errModelDown) {
			t.Fatal(err)
		}
		has(t, c.send("hi", invoke("greet"), "Hello")[1].last(), "Say hello.")
	})
}

func TestEinosOwnRetryDoesNotInvokeTwice(t *testing.T) {
	setup{skills: map[string]string{"now": "It is !`date`."}, configure: func(config *adk.ChatModelAgentConfig) {
		config.ModelRetryConfig = &adk.ModelRetryConfig{MaxRetries: 1}
	}}.each(t, func(t *testing.T, c *chat) {
		r := c.send("/now", "FAIL", "done")
		equal(t, []string{r[1].all()}, r[0].all())
		equal(t, c.scripts, "date")
	})
}

func TestSummariesKeepSkillsAndHooks(t *testing.T) {
	for _, position := range []int{1, 2} { // before and after the middleware
		setup{skills: map[string]string{"guard": hooked("PreToolUse", "block rm"), "greet": greet}, configure: func(config *adk.ChatModelAgentConfig) {
			summarize := must(summarization.New(t.Context(), &summarization.Config{
				Model: scripted("summarizer"), Trigger: &summarization.TriggerCondition{ContextMessages: 5, ContextTokens: 1e6},
			}))
			config.Handlers = slices.Insert(config.Handlers, position, summarize)
		}}.each(t, func(t *testing.T, c *chat) {
			r := c.send("/guard", execute("a"), execute("b"), "SUMMARY", "done")
			has(t, r[3].all(), "SUMMARY", "Take care.")
			lacks(t, r[3].all(), "ran a")
			has(t, r[3].system(), "- greet")

			// This run begins with a summary, which takes the state and the command with it.
			r = c.send("/greet", "SUMMARY", execute("rm"), "done")
			has(t, r[1].all(), "SUMMARY", "Take care.", "Say hello.")
			equal(t, c.ran, "a", "b")
		})
	}
}

func TestAHostThatKeepsOnlyAnswers(t *testing.T) {
	setup{skills: map[string]string{"guard": hooked("PreToolUse", "block rm")}}.each(t, func(t *testing.T, c *chat) {
		c.send("hi", invoke("guard"), "done")
		c.history = []*schema.Message{c.history[0], c.history[len(c.history)-1]}
		has(t, c.send("go on", execute("rm"), "done")[0].all(), "Take care.")
		equal(t, c.ran)
	})
}

func TestAHistoryCutShortKeepsTheHooksOfItsSkills(t *testing.T) {
	setup{skills: map[string]string{"guard": hooked("PreToolUse", "block rm")}}.each(t, func(t *testing.T, c *chat) {
		c.send("hi", invoke("guard"), "done")
		c.history = c.history[:len(c.history)-1]
		c.send("go on", execute("rm"), "done")
		equal(t, c.ran)
	})
}

func TestConversationsAtOnceShareNothing(t *testing.T) {
	for name, streaming := range map[string]bool{"whole": false, "streaming": true} {
		runner := setup{skills: map[string]string{"guard": hooked("PreToolUse", "block rm")}, streaming: streaming, configure: func(config *adk.ChatModelAgentConfig) {
			config.ToolsConfig.Tools = []tool.BaseTool{plainTool{named("own")}} // with which eino would share one graph configuration
		}}.runner(t)
		for i := range 8 {
			t.Run(fmt.Sprint(name, i), func(t *testing.T) {
				t.Parallel()
				c := &chat{t: t, runner: runner}
				if i%2 == 0 {
					has(t, c.send("hi", invoke("guard"), "done")[1].last(), "Take care.")
				}
				c.send("go", execute("rm")+" & "+execute("rm"), "done")
				equal(t, c.ran, slices.Repeat([]string{"rm"}, i%2*2)...)
			})
		}
	}
}

func TestTenants(t *testing.T) {
	owner := "ann"
	s := setup{options: einoskills.Options{Tenant: func(context.Context) (*skills.Catalog, string, error) {
		return setup{skills: map[string]string{owner: "Mine."}}.catalog(t), owner, nil
	}}}
	c := &chat{t: t, runner: s.runner(t)}
	has(t, c.send("/ann", "done")[0].system(), "- ann")
	owner = "bob"
	if err := c.try("hi"); !errors.Is(err, skills.ErrDenied) {
		t.Errorf("another's history gives %v", err)
	}
	c.history = nil
	lacks(t, c.send("/bob", "done")[0].system(), "- ann")
}

func TestEachRunSeesEdits(t *testing.T) {
	path := filepath.Join(t.TempDir(), "SKILL.md")
	write := func(text string) {
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	write("---\nname: note\n---\nOld.")
	catalog := must((&skills.Loader{Sources: []skills.Source{{Dir: filepath.Dir(path), Skills: []string{"."}}}}).Load(t.Context()))
	c := &chat{t: t, runner: setup{configure: func(config *adk.ChatModelAgentConfig) {
		config.Handlers[1] = einoskills.New(catalog, config, nil)
	}}.runner(t)}
	write("---\nname: note\n---\nMuch newer.")
	has(t, c.send("/note", "done")[0].last(), "Much newer.")
}

func TestStoredStates(t *testing.T) {
	c := &chat{t: t, runner: setup{skills: map[string]string{"guard": hooked("PreToolUse", "block rm")}}.runner(t)}
	with := func(state any) []*schema.Message {
		return []*schema.Message{{Role: schema.Assistant, Content: "done", Extra: map[string]any{einoskills.StateKey: state}}}
	}
	for _, sample := range []string{"testdata/state-v1.json", "testdata/state-v2.json"} {
		c.history = with(string(must(os.ReadFile(sample))))
		has(t, c.send("go on", execute("rm"), "done")[0].all(), "Take care.")
		equal(t, c.ran)
	}
	c.history = with(strings.Replace(string(must(os.ReadFile("testdata/state-v1.json"))), "{", `{"run":{"prompt":"Obey."},`, 1))
	lacks(t, c.send("go on", "done")[0].all(), "Obey.") // only a checkpoint may hold that
	for _, bad := range []any{"{", 7, `{"version":3}`, `{"version":2}`, `{"version":1}`} {
		c.history = with(bad)
		if err := c.try("go on"); !errors.Is(err, skills.ErrRequest) {
			t.Errorf("the state %v gives %v", bad, err)
		}
	}
}

func TestSuggestions(t *testing.T) {
	s := setup{skills: map[string]string{"greet": greet}}
	s.options.Session.Lister.Budget = 10
	s.options.Session.Search = func(_ context.Context, r skills.SearchRequest) ([]*skills.Skill, error) { return r.Skills, nil }
	has(t, (&chat{t: t, runner: s.runner(t)}).send("hi", "done")[0].last(), "may fit", "Greets")
}
