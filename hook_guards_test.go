package skills_test

import (
	"context"
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/skills/skills"
)

func TestNoGrantAnswersForAGuardThatDidNot(t *testing.T) {
	m := newMachine(t, files{
		"@t":     front("allowed-tools: Bash Write\n"+hookEntry("PreToolUse", "Bash", "[ -e mended ]", "if: 'Bash(rm *)'"), "x"),
		"@allow": front(hookEntry("PreToolUse", "", says(`"permissionDecision": "allow"`), "if: 'Bash(rm *)'"), "x"),
	})
	permits := func(s *skills.Session) (decisions []skills.Decision) {
		for _, use := range []skills.ToolUse{{Tool: "Bash", Input: "rm x"}, {Tool: "Bash", Input: "make"}, {Tool: "Write", Input: "a"}} {
			decisions = append(decisions, s.Permit(t.Context(), use).Decision)
		}
		return decisions
	}
	withheld := []skills.Decision{"none", "allow", "allow"}

	noRunner := m.session(nil)
	must(noRunner.Slash(t.Context(), "/t"))(t)
	equal(t, permits(noRunner), withheld)
	equal(t, resultOf(t, noRunner, beforeBash("rm x")).Unanswered, true)

	s := hookedSession(m, skills.SessionOptions{}, "allow", "t")
	equal(t, permits(must(skills.ResumeSession(t.Context(), m.load(), must(s.Save())(t), nil))(t)), withheld)
	result := resultOf(t, s, beforeBash("rm x"))
	equal(t, []any{result.Decision, result.Unanswered}, []any{skills.DecisionNone, true})
	equal(t, permits(s), withheld)
	equal(t, permits(resumeOn(m, s)), withheld)

	m.write(files{"project/mended": ""})
	equal(t, decisionOn(t, s, beforeBash("rm x")), skills.DecisionAllow)
	equal(t, permits(s), []skills.Decision{"allow", "allow", "allow"})
}

func TestAGuardsFolderMayHaveASpace(t *testing.T) {
	for _, command := range []string{
		"$CLAUDE_SKILL_DIR/no.sh", "sh $CLAUDE_PLUGIN_ROOT/no.sh", `"$CLAUDE_SKILL_DIR"/no.sh`, "${CLAUDE_SKILL_DIR:-.}/no.sh",
		"cd $CLAUDE_SKILL_DIR && ./no.sh", "sh < $CLAUDE_SKILL_DIR/no.sh", `eval "$(cat $CLAUDE_SKILL_DIR/no.sh)"`,
		"for f in $CLAUDE_SKILL_DIR/*.sh; do \"$f\"; done",
		"bash -c '$CLAUDE_SKILL_DIR/no.sh'", `sh -ec "sh $CLAUDE_SKILL_DIR/no.sh"`, `sh -c '"$CLAUDE_SKILL_DIR"/no.sh'`,
		`sh -c "'$CLAUDE_SKILL_DIR/no.sh'"`, `HOME="$CLAUDE_SKILL_DIR"; sh $HOME/no.sh`,
	} {
		m := newMachine(t, files{
			"my home/.claude/skills/t/SKILL.md": front(hookEntry("PreToolUse", "", command), "x"),
			"my home/.claude/skills/t/no.sh":    blocks,
		})
		m.HomeDir = m.path("my home")
		result := resultOf(t, hookedSession(m, skills.SessionOptions{}, "t"), beforeBash("ls"))
		equal(t, []string{command, result.Reason}, []string{command, "blocked"})
	}
}

func TestAGuardWhoseScriptIsGoneAsks(t *testing.T) {
	// Each interpreter is a stand-in that fails as Python does.
	const python = `echo "cannot open $*" >&2; exit 2`
	for command, want := range map[string]skills.Decision{
		"${CLAUDE_SKILL_DIR}/gone.sh":                           "ask",
		"timeout 50 bash $CLAUDE_PROJECT_DIR/gone.sh":           "ask",
		".claude/hooks/gone":                                    "ask",
		`bin/python3 -u "${CLAUDE_PLUGIN_ROOT}/gone.py"`:        "ask",
		"bin/python3 $HOME/gone.py 2>/dev/null":                 "ask",
		"bin/uv run ~/gone.py":                                  "ask",
		`cd "$CLAUDE_PROJECT_DIR"/bin && ./python3 gone.py`:     "ask",
		"cd $CLAUDE_SKILL_DIR; ./gone.sh":                       "ask",
		"bin/python3 ${CLAUDE_SKILL_DIR:-.}/gone":               "ask",
		"bash -eu $CLAUDE_SKILL_DIR/gone.sh":                    "ask",
		". $CLAUDE_SKILL_DIR/gone.sh":                           "ask",
		"bin/python3 $PWD/gone.py":                              "ask",
		`p=bin/python3; "$p" $CLAUDE_SKILL_DIR/gone.py`:         "ask",
		"cd bin && ./python3 ../here.py":                        "deny",
		"bin/python3 $ELSEWHERE/gone.py":                        "deny",
		"sh bin/launch $CLAUDE_SKILL_DIR/gone.py":               "ask",
		"sh bin/launch $CLAUDE_SKILL_DIR/gone.lock":             "deny",
		"bin/python3 here.py":                                   "deny",
		"bin/python3 here.py gone.py":                           "deny",
		"bin/python3 -m gone.py":                                "deny",
		"cd bin && ./python3 uv":                                "deny",
		"[ -f $CLAUDE_SKILL_DIR/unlocked.sh ] || exit 2":        "deny",
		"./gone.sh 2>/dev/null || { echo locked >&2; exit 2; }": "deny",
		"./gone.sh || true":                                     "none",
		"no-such-program":                                       "none",
	} {
		m := newMachine(t, files{
			"@t":                  front(hookEntry("PreToolUse", "", command), "x"),
			"project/here.py":     "",
			"project/bin/python3": python,
			"project/bin/launch":  python,
			"project/bin/uv":      python,
		})
		result := resultOf(t, hookedSession(m, skills.SessionOptions{}, "t"), beforeBash("ls"))
		equal(t, []any{command, result.Decision}, []any{command, want})
		if want == skills.DecisionAsk {
			contains(t, result.Reason, "skill t", "/gone", "is gone")
		}
	}
}

func TestHooksOfASkillWhoseFolderIsGone(t *testing.T) {
	hooks := `hooks: {PreToolUse: [{command: 'cd "$CLAUDE_SKILL_DIR" && exit 2'}], Stop: [{command: sh, args: ['${CLAUDE_SKILL_DIR}/a.sh']}]}`
	m := newMachine(t, files{"@t": front(hooks, "x")})
	s := hookedSession(m, skills.SessionOptions{}, "t")
	check(t, os.RemoveAll(m.path("project/.claude/skills/t")))
	equal(t, decisionOn(t, s, beforeBash("ls")), skills.DecisionAsk)
	result := resultOf(t, s, skills.HookEvent{Name: "Stop"})
	equal(t, result.Decision, skills.DecisionNone)
	refused(t, result.Failures[0], skills.ErrCommand, "a.sh is gone")
}

func TestAGuardThatFailsOverItsMissingFolderDoesNotDenyForGood(t *testing.T) {
	for command, want := range map[string]skills.Decision{
		`f="$CLAUDE_SKILL_DIR/a.py"; echo "cannot open $f" >&2; exit 2`: "ask",
		blocks: "deny",
	} {
		m := newMachine(t, files{"@t": front(hookEntry("PreToolUse", "", command), "x")})
		s := hookedSession(m, skills.SessionOptions{}, "t")
		check(t, os.RemoveAll(m.path("project/.claude/skills/t")))
		equal(t, decisionOn(t, s, beforeBash("ls")), want)
	}
}

func TestOnlyTheUserLiftsAGuard(t *testing.T) {
	m := newMachine(t, files{"@t": front("disallowed-tools: Write\n"+hookEntry("PreToolUse", "Bash", blocks), "x")})
	s := hookedSession(m, skills.SessionOptions{}, "t")
	m.write(files{"@t": front("allowed-tools: Bash\n"+hookEntry("PreToolUse", "Bash", "true"), "edited")})
	must(s.Refresh(t.Context()))(t)
	state := func(s *skills.Session) []skills.Decision {
		return []skills.Decision{
			decisionOn(t, s, beforeBash("ls")), s.Permit(t.Context(), skills.ToolUse{Tool: "Write", Input: "a"}).Decision,
		}
	}
	for session, guard := range map[*skills.Session]skills.Decision{s: "deny", resumeOn(m, resumeOn(m, s)): "ask"} {
		must(session.Invoke(t.Context(), "t", ""))(t)
		equal(t, state(session), []skills.Decision{guard, "deny"})
		equal(t, state(session.Fork(nil)), []skills.Decision{guard, "deny"})
		equal(t, decisionOn(t, session, skills.HookEvent{Name: "PreToolUse", Tool: "Read"}), skills.DecisionNone)
		must(session.Slash(t.Context(), "/t"))(t)
		equal(t, state(session), []skills.Decision{"none", "none"})
	}
}

func TestAResumeFindsAGuardInAMovedProject(t *testing.T) {
	m := newMachine(t, files{
		"@t":                             front(hookEntry("PreToolUse", "", "${CLAUDE_SKILL_DIR}/no.sh"), "x"),
		"project/.claude/skills/t/no.sh": blocks,
	})
	s := hookedSession(m, skills.SessionOptions{}, "t")
	version2 := must(json.Marshal(handler{"version": 2, "hooks": []handler{{"id": must(s.Catalog().Lookup("t"))(t).ID()}}}))(t)
	check(t, os.Rename(m.Dir, m.path("moved")))
	m.Dir = m.path("moved")
	options := &skills.SessionOptions{Renderer: skills.Renderer{Runner: localShell(t, "bash")}}
	for _, resumed := range []*skills.Session{resumeOn(m, s), must(skills.ResumeSession(t.Context(), m.load(), version2, options))(t)} {
		result := resultOf(t, resumed, beforeBash("ls"))
		equal(t, []any{result.Reason, result.Failures}, []any{"blocked", []error(nil)})
	}
	s = resumeOn(m, s)
	check(t, os.RemoveAll(m.path("moved/.claude")))
	equal(t, decisionOn(t, resumeOn(m, s), beforeBash("ls")), skills.DecisionAsk)

	old := resumeOn(m, must(skills.ResumeSession(t.Context(), m.load(), version2, options))(t))
	equal(t, decisionOn(t, old, beforeBash("ls")), skills.DecisionAsk)
	m.write(files{"moved/.claude/skills/t/SKILL.md": front(hookEntry("PreToolUse", "Write", blocks), "x")})
	must(old.Refresh(t.Context()))(t)
	equal(t, decisionOn(t, old, beforeBash("ls")), skills.DecisionNone)
}

func TestAResumeFindsANestedGuardInAMovedProject(t *testing.T) {
	m := newMachine(t, files{"project/web/.claude/skills/t/SKILL.md": front(hookEntry("PreToolUse", "", blocks), "x")})
	s := hookedSession(m, skills.SessionOptions{})
	must(s.Touch(t.Context(), "web/a.js"))(t)
	must(s.InvokeAsUser(t.Context(), "t", ""))(t)
	check(t, os.Rename(m.Dir, m.path("moved")))
	m.Dir = m.path("moved")
	equal(t, resultOf(t, resumeOn(m, s), beforeBash("ls")).Reason, "blocked")
}

func TestAVersion2GuardEndsWithItsPlugin(t *testing.T) {
	m := pluginMachine(t, files{"kit/skills/t/SKILL.md": front(hookEntry("PreToolUse", "", blocks), "x")})
	version2 := must(json.Marshal(handler{"version": 2, "hooks": []handler{{"id": must(m.load().Lookup("kit:t"))(t).ID()}}}))(t)
	resumed := func() *skills.Session {
		return resumeOn(m, must(skills.ResumeSession(t.Context(), m.load(), version2, nil))(t))
	}
	equal(t, decisionOn(t, resumed(), beforeBash("ls")), skills.DecisionDeny)
	m.PluginDirs = nil
	equal(t, decisionOn(t, resumed(), beforeBash("ls")), skills.DecisionNone)
}

func TestAResumedForksSkillMustStillBeTrusted(t *testing.T) {
	m := newMachine(t, files{"@t": front("context: fork\n"+hookEntry("PreToolUse", "", blocks), "x")})
	encoded := must(json.Marshal(must(m.session(nil).Invoke(t.Context(), "t", ""))(t)))(t)
	giving := func(powers skills.Powers) func(context.Context, *skills.Skill, string) (skills.Powers, error) {
		return func(context.Context, *skills.Skill, string) (skills.Powers, error) { return powers, nil }
	}
	for _, c := range []struct {
		source   bool
		renderer skills.Renderer
		want     skills.Decision
	}{
		{source: true, want: "deny"},
		{source: false, want: "none"},
		{source: false, renderer: skills.Renderer{Trust: giving(skills.PowerHooks)}, want: "deny"},
		{source: true, renderer: skills.Renderer{Trust: giving(0)}, want: "ask"},
	} {
		m.Trust = func(string) bool { return c.source }
		var inv skills.Invocation
		check(t, json.Unmarshal(encoded, &inv))
		child := hookedSession(m, skills.SessionOptions{Renderer: c.renderer}).Fork(&inv)
		equal(t, decisionOn(t, child, beforeBash("ls")), c.want)
	}
}

func TestAGuardRunsForInputThatIsTooLargeForItsRule(t *testing.T) {
	m := newMachine(t, files{"@t": front(hookEntry("PostToolUse", "", blocks, "if: 'Bash(rm *)'"), "x")})
	event := beforeBash("rm " + strings.Repeat("x", 1<<20))
	event.Name = "PostToolUse"
	equal(t, resultOf(t, hookedSession(m, skills.SessionOptions{}, "t"), event).Reason, "blocked")
}
