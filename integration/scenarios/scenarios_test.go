// Package scenarios_test runs one table of conversations against the loop and both of its adapters.
package scenarios_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/skills/skills"
	"github.com/skills/skills/integration/internal/fixture"
)

type scenario struct {
	project map[string]string
	plugin  bool
	turns   []turn
	// What the host's tools ran and the user was asked, in all turns.
	ran, asked []string
}

type turn struct {
	summarize bool // before the line is sent
	line      string
	replies   []string
	err       error
	// sees holds, by the number of a request in this turn, what the model is sent. A ! is for what it is not.
	sees map[int][]string
	once string // the last request has this exactly once
}

type (
	project = map[string]string
	sees    = map[int][]string
)

const (
	settings = ".claude/settings.json"
	careful  = "---\ndisallowed-tools: Write\n---\nTake care."
	userOnly = "---\ndisable-model-invocation: true\n---\nShip it."
	save     = `save{"path":"a","text":"b"}`
)

func execute(command string) string  { return fmt.Sprintf(`execute{"command":%q}`, command) }
func invoke(skill string) string     { return fmt.Sprintf(`Skill{"skill":%q}`, skill) }
func replies(all ...string) []string { return all }

func script(argument string) string {
	return fmt.Sprintf(`SkillScript{"skill":"count","path":"run.sh","args":[%q]}`, argument)
}

func hook(event, command string) string {
	return fmt.Sprintf(`{"hooks": {%q: [{"hooks": [{"type": "command", "command": %q}]}]}}`, event, command)
}

func scenarios() map[string]scenario {
	return map[string]scenario{
		"the model invokes a listed skill, and again": {
			project: project{"greet": "---\ndescription: Greets\n---\nSay hello."},
			turns: []turn{
				{
					line: "hi", replies: replies(invoke("gret"), invoke("greet"), "done"),
					sees: sees{0: {system, "- greet: Greets", "<Skill>", "!Say hello."}, 1: {"did you mean"}, 2: {"Say hello."}},
				},
				{line: "again", replies: replies(invoke("greet"), "done"), sees: sees{1: {"already above"}}, once: "Say hello."},
			},
		},
		"a grant lasts one turn, and permissions.allow always": {
			project: project{
				"build":  "---\nallowed-tools: Bash(make *)\n---\nBuild.",
				settings: `{"permissions": {"allow": ["Bash(go test *)"]}}`,
			},
			turns: []turn{
				{line: "/build", replies: replies(execute("make a"), execute("yes"), "done")},
				{line: "next", replies: replies(execute("make b"), execute("go test ./..."), "done"), sees: sees{1: {"the user declined"}}},
			},
			ran:   []string{execute("make a"), execute("yes"), execute("go test ./...")},
			asked: []string{execute("yes"), execute("make b")},
		},
		"deny rules see every path, and remove whole tools": {
			project: project{settings: `{"permissions": {"deny": ["Edit(locked)", "Bash"]}}`},
			turns: []turn{{
				line: "hi", replies: replies(`move{"from":"a","to":"locked"}`, `move{"from":"a","to":"b"}`, "done"),
				sees: sees{0: {"<move>", "!<execute>"}, 1: {"Edit(locked)"}},
			}},
			ran: []string{`move{"from":"a","to":"b"}`},
		},
		"a skill binds the calls of its batch": {
			project: project{"careful": careful},
			turns: []turn{{
				line: "hi", replies: replies(save+" & "+invoke("careful")+` & read_file{"file_path":"a"}`, "done"),
				sees: sees{0: {"<save>"}, 1: {"disallowed-tools of careful", "Take care.", "!<save>"}},
			}},
			ran: []string{`read_file{"file_path":"a"}`},
		},
		"hooks read and change the input under Claude Code's names": {
			project: project{settings: hook("PreToolUse", `if grep -q '"content":"KEY'; then echo No keys. >&2; exit 2; fi; `+
				`echo '{"hookSpecificOutput":{"updatedInput":{"file_path":"safe","content":"tidy"}}}'`)},
			turns: []turn{{line: "hi", replies: replies(`save{"path":"a","text":"KEY"}`, save, "done"), sees: sees{1: {"No keys."}}}},
			ran:   []string{`save{"path":"safe","text":"tidy"}`},
		},
		"a path is a message, and a typo an error": {
			project: project{"deploy": userOnly},
			turns: []turn{
				{line: "/tmp is full, why?", replies: replies("done"), once: "/tmp is full, why?"},
				{line: "/depoy now", err: skills.ErrUnknown},
			},
		},
		"a hook blocks a message": {
			project: project{settings: hook("UserPromptSubmit", "if grep -q secret; then exit 2; fi; echo It is Friday.")},
			turns: []turn{
				{line: "a secret", err: skills.ErrDenied},
				{line: "hi", replies: replies("done"), sees: sees{0: {"It is Friday.", "!secret"}}},
			},
		},
		"a Stop hook's reason begins no turn": {
			project: project{
				"careful": careful, "deploy": userOnly,
				settings: hook("Stop", "grep -q active.:true || { echo now run /deploy please >&2; exit 2; }"),
			},
			turns: []turn{{
				line: "/careful", replies: replies("early", invoke("deploy"), "done"),
				sees: sees{1: {"early", "now run /deploy", "!<save>"}, 2: {"!Ship it."}},
			}},
		},
		"a hook stops the agent": {
			project: project{settings: hook("PostToolUse", `echo '{"continue": false}'`)},
			turns:   []turn{{line: "hi", replies: replies(save), err: skills.ErrDenied}},
			ran:     []string{save},
		},
		"a fork has its task and the caller's restrictions": {
			project: project{"careful": careful, "audit": "---\ncontext: fork\nallowed-tools: Bash\n---\nAudit it."},
			turns: []turn{
				{
					line: "/careful swordfish", replies: replies(invoke("audit"), execute("a"), "two findings", execute("b"), "done"),
					sees: sees{1: {"Audit it.", "!swordfish", "!<save>"}, 3: {"two findings", "!skills/audit"}},
				},
				{line: "/audit", replies: replies("three findings", "done"), sees: sees{0: {"<save>"}, 1: {"three findings"}}},
			},
			ran:   []string{execute("a")},
			asked: []string{execute("b")},
		},
		"a fork with a mistyped agent does not start": {
			project: project{"audit": "---\ndescription: Audits\ncontext: fork\nagent: reviwer\n---\nAudit it."},
			turns: []turn{
				{line: "/audit", err: skills.ErrUnknown},
				{line: "hi", replies: replies(invoke("audit"), "done"), sees: sees{1: {`no agent named "reviwer"`, "!Audit it."}}},
			},
		},
		"a fork into Explore is asked about a command that does more than read": {
			project: project{"look": "---\ncontext: fork\nagent: Explore\n---\nLook.", settings: `{"permissions": {"allow": ["Bash"]}}`},
			turns:   []turn{{line: "/look", replies: replies(execute("git push"), execute("ls"), "seen", "done")}},
			ran:     []string{execute("ls")},
			asked:   []string{execute("git push")},
		},
		"an agent stops at its maxTurns": {
			project: project{".claude/agents/brief.md": "---\nname: brief\ndescription: Is brief\nmaxTurns: 1\n---\nBe brief."},
			turns: []turn{{
				line: "hi", replies: replies(`Agent{"subagent_type":"brief","description":"d","prompt":"Go."}`, save, "done"),
				sees: sees{2: {system, "limit of 1 turns"}},
			}},
			ran: []string{save},
		},
		"reading reveals a nested skill": {
			project: project{"web/.claude/skills/style/SKILL.md": "Use the grid."},
			turns: []turn{
				{line: "hi", replies: replies(`read_file{"file_path":"web/a"}`, "done"), sees: sees{0: {"!- style"}, 1: {"- style"}}},
				{line: "/style", replies: replies("done"), sees: sees{0: {"Base directory"}}},
			},
			ran: []string{`read_file{"file_path":"web/a"}`},
		},
		"a skill's script runs under its grant, the rules and the Bash guards": {
			project: project{
				"count":                       "---\nallowed-tools: Bash\n---\nCount.",
				".claude/skills/count/run.sh": `echo "counted $1"`,
				settings: `{"permissions": {"deny": ["Bash(* denied)"]}, "hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [
					{"type": "command", "command": "if grep -q 'run.sh guarded'; then echo Not that. >&2; exit 2; fi"}]}]}}`,
			},
			turns: []turn{{
				line: "/count", replies: replies(script("sheep"), script("guarded"), script("denied"), "done"),
				sees: sees{0: {"<SkillScript>", "It has run.sh"}, 3: {"counted sheep", "Not that.", "!counted guarded", "!counted denied"}},
			}},
		},
		"a retry gets the start text and the skill again": {
			plugin: true,
			turns: []turn{
				{line: "hi", replies: replies(invoke("kit:brand")), err: errModelDown},
				{line: "hi", replies: replies(invoke("kit:brand"), "done"), sees: sees{1: {"Use the kit.", "!already above"}}},
			},
		},
		"a plugin's start hook, guard and agent": {
			plugin: true,
			turns: []turn{
				{
					line: "hi", replies: replies(invoke("kit:brand"), execute("rm a"), execute("ls"), "done"), once: "Use the kit.",
					sees: sees{0: {"Use the kit.", "- kit:reviewer: Reviews"}, 1: {imageMark}, 2: {"Keep the files.", "the plugin kit"}},
				},
				{
					line:    "review it",
					replies: replies(`Agent{"subagent_type":"kit:reviewer","description":"d","prompt":"Look."}`, "one finding", "done"),
					sees: sees{
						1: {"You only review.", "Look.", "<read_file>", "!<execute>", "!<Agent>", "!" + system},
						2: {"one finding"},
					},
					once: "Use the kit.",
				},
				{
					summarize: true, line: "go on", replies: replies("done"),
					sees: sees{0: {"invoked earlier", "!review it"}}, once: "Use the kit.",
				},
				{line: "more", replies: replies(execute("rm yes"), "done"), sees: sees{1: {"Keep the files."}}, once: "Use the kit."},
			},
			ran: []string{execute("ls")},
		},
	}
}

func TestScenarios(t *testing.T) {
	for name, s := range scenarios() {
		for hostName, h := range hosts() {
			t.Run(name+"/"+hostName, func(t *testing.T) {
				w := newWorld(t, s)
				for _, turn := range s.turns {
					turn.play(t, w, h)
				}
				if !slices.Equal(w.ran, s.ran) || !slices.Equal(w.asked, s.asked) {
					t.Errorf("ran %q and asked %q\nwant %q and %q", w.ran, w.asked, s.ran, s.asked)
				}
			})
		}
	}
}

func (turn turn) play(t *testing.T, w *world, h host) {
	if turn.summarize {
		if err := h.summarize(t.Context(), w); err != nil {
			t.Fatal(err)
		}
	}
	w.replies, w.requests = turn.replies, nil
	if err := h.send(t.Context(), w, turn.line); !errors.Is(err, turn.err) || len(w.replies) > 0 {
		t.Fatalf("%q gives %v, and leaves the replies %q; want %v", turn.line, err, w.replies, turn.err)
	}
	for number, parts := range turn.sees {
		fixture.Expect(t, w.requests[number], parts...)
	}
	if turn.once == "" {
		return
	}
	if last := w.requests[len(w.requests)-1]; strings.Count(last, turn.once) != 1 {
		t.Errorf("%q is not exactly once in\n%s", turn.once, last)
	}
}
