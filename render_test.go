package skills_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/skills/skills"
)

func TestNothingInsertedIsExpandedAgain(t *testing.T) {
	fragments := []string{"$0", "$1", "$ARGUMENTS", "$name", "${CLAUDE_SESSION_ID}", "${V}", " !`x` ", "```!\nx\n```", `\$0`, "$", "!", "`", " ", "x"}
	random := rand.New(rand.NewPCG(5, 6))
	for range 500 {
		text := "<"
		for range 1 + random.IntN(5) {
			text += fragments[random.IntN(len(fragments))]
		}
		text += ">"
		c := loadSources(t, skills.Source{
			Trusted: true, FS: mapFS(files{"t/SKILL.md": front("arguments: name", "$ARGUMENTS|${V}| !`run` |$ARGUMENTS")}),
			Variables: map[string]skills.Variable{"V": func(context.Context, skills.VariableInput) (string, error) { return text, nil }},
		})
		runs := 0
		renderer := skills.Renderer{SessionID: "id", Runner: skills.RunnerFunc(func(context.Context, skills.Command) (skills.CommandResult, error) {
			runs++
			return skills.CommandResult{Output: text}, nil
		})}
		inv := must(renderer.Render(t.Context(), c.Skills()[0], asUser(text)))(t)
		equal(t, []any{inv.Content, runs}, []any{text + "|" + text + "| " + text + " |" + text, 1})
	}
}

func TestApproval(t *testing.T) {
	m := newMachine(t, files{
		"@t":                            front("allowed-tools: Bash(git *)", "!`git status` !`git push` !`make all`"),
		"project/.claude/settings.json": `{"permissions": {"ask": ["Bash(git push)", "Skill(t)"]}}`,
	})
	skill := must(m.load().Lookup("t"))(t)
	var asked []string
	answer := true
	renderer := skills.Renderer{Runner: echoRunner(), Approve: func(_ context.Context, a skills.Approval) (bool, error) {
		asked = append(asked, a.Command+"|"+a.Rule.String())
		return answer || a.Command == "", nil
	}}
	equal(t, must(renderer.Render(t.Context(), skill, skills.Request{}))(t).Content, "<git status> <git push> <make all>")
	must(renderer.Render(t.Context(), skill, asUser("")))(t)
	equal(t, asked, []string{"|Skill(t)", "git push|Bash(git push)", "make all|Bash(make *)", "git push|Bash(git push)"})

	answer = false
	_, err := renderer.Render(t.Context(), skill, skills.Request{})
	refused(t, err, skills.ErrDenied, "did not approve `git push`")
	_, err = skills.Renderer{Runner: echoRunner()}.Render(t.Context(), trusted(t, "!`make all`"), skills.Request{})
	refused(t, err, skills.ErrDenied, "add Bash(make *)")
}

func TestUntrustedSkillIsOnlyText(t *testing.T) {
	skill := must(skills.Parse("t", []byte(front("context: fork\nagent: Root\nmodel: m\neffort: max\nallowed-tools: Bash\nhooks: {a: b}", "${CLAUDE_EFFORT}")), nil))(t)
	inv := must(skills.Renderer{Effort: skills.EffortLow}.Render(t.Context(), skill, asUser("")))(t)
	equal(t, codes(inv.Diagnostics), []string{"ignored-key"})
	contains(t, inv.Diagnostics[0].Message, ": allowed-tools, model, effort, agent, hooks")
	inv.Skill, inv.Diagnostics = nil, nil
	equal(t, *inv, skills.Invocation{Name: "t", Content: "low", Message: "low", Fork: &skills.Fork{Agent: "general-purpose", Background: true}})
	equal(t, must(skills.Renderer{}.Render(t.Context(), trusted(t, front("hooks: {a: b}", "")), asUser("")))(t).Hooks, any(map[string]any{"a": "b"}))
}

func TestCommandsInBash(t *testing.T) {
	renderer := skills.Renderer{Runner: localShell(t, "bash")}
	huge := strings.Repeat("x y", 300_000)
	for _, c := range []struct{ body, args, want string }{
		{"!`printf '\\n \\n  a\\n'`", "", "  a"},
		{front("arguments: a b", "!`printf '[%s]' $a $b z`"), `""`, "[][z]"},
		{"!`printf '[%s]' $ARGUMENTS z; v=$ARGUMENTS; echo \"$v\"`", "", "[z]"},
		{"!`printf %s \"$ARGUMENTS\" | wc -c | tr -d ' '`", huge, "900000"},
		{"!`echo $(false) a | (grep b)`", "", ""},
		{"!`printf 'a\\377'`", "", "a\uFFFD"},
	} {
		equal(t, must(renderer.Render(t.Context(), trusted(t, c.body), asUser(c.args)))(t).Content, c.want)
	}
	_, err := renderer.Render(t.Context(), trusted(t, "!`echo oops; exit 3`"), asUser(""))
	var failure *skills.Error
	refused(t, err, skills.ErrCommand, "exit status 3", "oops")
	if errors.As(err, &failure) {
		equal(t, []any{failure.Command, failure.Output, failure.ExitCode}, []any{"echo oops; exit 3", "oops", 3})
	}
	inv := must(renderer.Render(t.Context(), trusted(t, "!`yes é | head -c 50000000`"), asUser("")))(t)
	equal(t, inv.Content, strings.Repeat("é\n", 15_000)+"\n[output cut after 30,000 characters]")
}

func TestNoProcessOutlivesItsCommand(t *testing.T) {
	shell := localShell(t, "bash")
	for _, ending := range []string{"exit", "timeout", "cancel"} {
		t.Run(ending, func(t *testing.T) {
			t.Parallel()
			script := "(while :; do echo >> beat; sleep 0.02; done) & until [ -e beat ]; do sleep 0.01; done"
			renderer := skills.Renderer{Runner: shell}
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			want := error(nil)
			switch ending {
			case "timeout":
				script, renderer.Timeout, want = script+"; sleep 60", time.Second, skills.ErrCommand
			case "cancel":
				script, want = script+"; sleep 60", context.Canceled
				time.AfterFunc(time.Second, cancel)
			}
			m := newMachine(t, files{"@t": "!`" + script + "`"})
			if _, err := renderer.Render(ctx, m.load().Skills()[0], asUser("")); !errors.Is(err, want) {
				t.Fatalf("got %v, want %v", err, want)
			}
			beats := func() int {
				time.Sleep(200 * time.Millisecond)
				return len(must(os.ReadFile(m.path("project/beat")))(t))
			}
			equal(t, beats(), beats())
		})
	}
}

func TestCommandsInPowerShell(t *testing.T) {
	if testing.Short() {
		t.Skip("it starts PowerShell many times")
	}
	options := &skills.SessionOptions{Renderer: skills.Renderer{Runner: localShell(t, "pwsh")}}
	m := newMachine(t, files{
		"@t":     front("shell: powershell\nallowed-tools: PowerShell(Write-Output *)", "!`Write-Output $ARGUMENTS \"é $0\"`"),
		"@fails": front("shell: powershell", "!`Get-Item nowhere`"),
		"@which": front("shell: powershell", "!`echo $BASH_VERSINFO`"),
	})
	bash := m.session(options)
	m.PowerShell = true
	s := m.session(options)
	content := must(s.Invoke(t.Context(), "t", `"a'; exit 1" $(b) -c`))(t).Content
	equal(t, strings.ReplaceAll(content, "\r", ""), "a'; exit 1\n$(b)\n-c\né a'; exit 1")
	_, err := s.Slash(t.Context(), "/fails")
	refused(t, err, skills.ErrCommand, "nowhere")
	if must(bash.Slash(t.Context(), "/which"))(t)[0].Content == "" {
		t.Error("bash did not run the command where PowerShell is off")
	}
}

func TestBodySpans(t *testing.T) {
	body := must(trusted(t, front("arguments: a", "\n$a \\$0 ${X}\n!`echo $1`")).Body(t.Context()))(t)
	equal(t, body.Placeholders(), []skills.Span{{Text: "$a", Line: 5}, {Text: "$1", Offset: 19, Line: 6}})
	equal(t, body.Commands(), []skills.Span{{Text: "echo $1", Offset: 12, Line: 6}})
}
