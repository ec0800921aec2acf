package skills_test

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/skills/skills"
)

func TestTouchLeavesThePromptAndNotesWhatIsNew(t *testing.T) {
	m := newMachine(t, files{
		"@root": "root", "@go": front("description: for Go\npaths: '*.go'", ""),
		"project/a/.claude/skills/t/SKILL.md":      "in a",
		"project/a/.claude/skills/secret/SKILL.md": front("disable-model-invocation: true", ""),
		"project/b/.claude/skills/t/SKILL.md":      "in b",
		"project/b/.claude/skills/late/SKILL.md":   front("description: late\npaths: a/**", ""),
	})
	s := m.session(nil)
	prompt := s.Prompt()
	const heading = "These skills are new or changed, and available with the Skill tool:\n\n"
	equal(t, must(s.Touch(t.Context(), "a/x.go", m.path("outside/y.go")))(t), skills.Change{
		Added: []string{"go", "secret", "t"}, Note: heading + "- go: for Go\n- t: in a (for work on files under a/)",
	})
	equal(t, must(s.Invoke(t.Context(), "a:t", ""))(t).Content, "in a")
	change := must(s.Touch(t.Context(), "b/y"))(t)
	equal(t, [][]string{change.Added, change.Removed}, [][]string{{"a:t", "late", "b:t"}, {"t"}})
	contains(t, change.Note, "- b:t: in b", "no longer available by these names: t")
	equal(t, must(s.Invoke(t.Context(), "a:t", ""))(t).Repeat, true)
	equal(t, s.Prompt(), prompt)
	s.Compact()
	contains(t, s.Prompt(), "- go: for Go")
}

func TestNestedSkillsFollowGitignore(t *testing.T) {
	content := files{
		"project/.gitignore": "\uFEFF*.gen/\r\n.claude/\r\n", "project/.git/info/exclude": "/x", "project/a/.gitignore": "!keep.gen\n",
	}
	var touched []string
	for i, dir := range []string{"a/keep.gen", "a/drop.gen", "b.gen/deep", "x", "a/x", ".claude/skills/t/example"} {
		content[fmt.Sprintf("project/%s/.claude/skills/s%d/SKILL.md", dir, i)] = "s"
		touched = append(touched, dir+"/file")
	}
	equal(t, must(newMachine(t, content).session(nil).Touch(t.Context(), touched...))(t).Added, []string{"s0", "s4"})
}

func TestRefreshSeesSettingsAndTouchedFolders(t *testing.T) {
	m := newMachine(t, files{"@a": "a", "@b": "b", "@c": front("description: c", "old")})
	s := m.session(nil)
	must(s.Touch(t.Context(), "web/x.ts"))(t)
	m.write(files{
		"@c":                                    front("description: c", "new"),
		"@ts":                                   front("description: ts\npaths: '*.ts'", ""),
		"project/web/.claude/skills/w/SKILL.md": "w",
		"home/.claude/settings.json":            `{"skillOverrides": {"a": "off", "b": "user-invocable-only"}}`,
	})
	change := must(s.Refresh(t.Context()))(t)
	equal(t, [][]string{change.Added, change.Changed, change.Removed}, [][]string{{"ts", "w"}, {"b", "c"}, {"a"}})
	contains(t, change.Note, "- ts: ts\n- w: w", "names: a, b")
	if strings.Contains(change.Note, "- c") {
		t.Errorf("the note repeats an entry that the model has: %s", change.Note)
	}
}

func TestKnownGroundNeedsNoFileSystem(t *testing.T) {
	var calls atomic.Int64
	loader := skills.Loader{Dir: "/p", ProjectFS: watchedFS{
		files: mapFS(files{".claude/skills/a/SKILL.md": "a", "d/e/.claude/skills/b/SKILL.md": "b"}),
		visit: func(context.Context, string) error { calls.Add(1); return nil },
	}}
	s := skills.NewSession(must(loader.Load(t.Context()))(t), nil)
	must(s.Touch(t.Context(), "d/e/x"))(t)
	first, before := s.Listing(), calls.Load()
	must(s.Touch(t.Context(), "d/e/y", "d/z", "top"))(t)
	equal(t, calls.Load(), before)
	if second := s.Listing(); &second.Entries[0] != &first.Entries[0] || testing.AllocsPerRun(10, func() { s.Listing() }) > 0 {
		t.Error("the listing was built again")
	}
}

func TestSlash(t *testing.T) {
	s := newMachine(t, files{
		"@a":       front("allowed-tools: Read", "a<$ARGUMENTS>"),
		"@compact": "mine",
		"@fails":   "!`$0`",
		"@hidden":  front("user-invocable: false", ""),
		"@loop":    front("arguments: every task\nmetadata:\n  stack: false", "loop<$ARGUMENTS>"),
	}).session(&skills.SessionOptions{HostCommands: []string{"/compact"}, Renderer: skills.Renderer{Runner: echoRunner()}})
	for line, want := range map[string][]string{
		"/loop /a 5m": {"loop</a 5m>"}, "/a /loop x": {"a</loop x>"}, " /a /a\u3000x": {"a<x>"}, "/a /hidden": {"a</hidden>"},
		"/usr/bin/env is gone": nil, "/compact now": nil, "/": nil, "/ a": nil, "// comment": nil,
	} {
		var got []string
		for _, inv := range must(s.Slash(t.Context(), line))(t) {
			got = append(got, inv.Content)
		}
		equal(t, got, want)
	}
	_, err := s.Slash(t.Context(), "/a /fails x")
	refused(t, err, skills.ErrUnsafe)
	equal(t, s.Turn(), skills.Turn{})
	must(s.Slash(t.Context(), "/a"))(t)
	must(s.Slash(t.Context(), "/compact"))(t)
	equal(t, s.Turn().AllowedTools, []skills.Rule{{Tool: "Read"}})
	menu := s.Menu()
	equal(t, []any{len(menu), menu[2].Name, menu[2].ArgumentHint}, []any{3, "loop", "[every] [task]"})
}

func TestSlowCallBlocksNoOtherAndGrantsNothingLate(t *testing.T) {
	started, release := make(chan struct{}), make(chan struct{})
	wait := sync.OnceFunc(func() { close(started); <-release })
	runner := skills.RunnerFunc(func(context.Context, skills.Command) (skills.CommandResult, error) {
		wait()
		return skills.CommandResult{}, nil
	})
	s := newMachine(t, files{"@slow": front("allowed-tools: Bash\nmodel: big", "!`x`"), "@quick": front("effort: low", "q")}).
		session(&skills.SessionOptions{Renderer: skills.Renderer{Runner: runner}})
	done := make(chan error)
	go func() {
		_, err := s.Invoke(t.Context(), "slow", "")
		done <- err
	}()
	<-started
	must(s.Refresh(t.Context()))(t)
	must(s.Slash(t.Context(), "/quick"))(t)
	close(release)
	check(t, <-done)
	equal(t, s.Turn(), skills.Turn{Effort: skills.EffortLow})
	equal(t, must(s.Invoke(t.Context(), "slow", ""))(t).Repeat, false)
	equal(t, s.Turn(), skills.Turn{Model: "big", Effort: skills.EffortLow, AllowedTools: []skills.Rule{{Tool: "Bash"}}})
}

func TestFork(t *testing.T) {
	parent := newMachine(t, files{
		"@f": front("context: fork\nmodel: small\nallowed-tools: Read", "f"), "@g": front("context: fork", "g"),
		"@guard": front("allowed-tools: Edit\ndisallowed-tools: WebFetch", "guard"),
	}).session(nil)
	must(parent.Invoke(t.Context(), "guard", ""))(t)
	child := parent.Fork(must(parent.Invoke(t.Context(), "f", ""))(t))
	child.BeginTurn()
	equal(t, child.Turn(), skills.Turn{
		Model: "small", AllowedTools: []skills.Rule{{Tool: "Read"}}, DisallowedTools: []skills.Rule{{Tool: "WebFetch"}},
	})
	equal(t, must(child.Invoke(t.Context(), "guard", ""))(t).Repeat, false)
	grandchild := child.Fork(must(child.Invoke(t.Context(), "g", ""))(t))
	equal(t, grandchild.Listing().Text, "- guard: guard")
	for _, name := range []string{"f", "g"} {
		_, err := grandchild.Invoke(t.Context(), name, "")
		refused(t, err, skills.ErrHidden, "already running")
	}
	equal(t, []any{parent.Turn().Model, len(parent.Compact()), len(parent.Usage())}, []any{"", 1, 3})
}

func TestCompactionDropsWholeAndGoesOn(t *testing.T) {
	content := files{"@small": "Do $0", "@mid": strings.Repeat("m", 15_000)}
	for i := range 5 {
		content[fmt.Sprint("@wide", i)] = strings.Repeat("日", 10_000+i)
	}
	s := newMachine(t, content).session(nil)
	for _, line := range []string{"/small it", "/wide0", "/wide1", "/wide2", "/wide3", "/wide4", "/mid"} {
		must(s.Slash(t.Context(), line))(t)
	}
	var names []string
	carried := s.Compact()
	for _, inv := range carried {
		names = append(names, inv.Name)
	}
	equal(t, names, []string{"mid", "wide4", "wide3", "wide2", "wide1", "small"})
	equal(t, carried[1].Content, strings.Repeat("日", 10_000))
	contains(t, carried[5].Message, "history, not a new request", "Do it")
	for name, want := range map[string]bool{"mid": true, "wide4": false, "wide0": false} {
		equal(t, must(s.Invoke(t.Context(), name, ""))(t).Repeat, want)
	}
}

// stateProject is what testdata/state was saved from.
func stateProject(t *testing.T, trust bool) *skills.Catalog {
	loader := skills.Loader{Dir: "/p", Trust: func(string) bool { return trust }, ProjectFS: mapFS(files{
		".claude/skills/a/SKILL.md":  "aaaaaaaaaa",
		".claude/skills/go/SKILL.md": front("description: gggggggggg\npaths: '*.go'", "go"),
		"web/.claude/skills/w/SKILL.md": front("description: w\nallowed-tools: Read(${CLAUDE_SKILL_DIR}/**)\ndisallowed-tools: Edit\nmodel: m",
			"${CLAUDE_SESSION_ID} $0"),
	})}
	return must(loader.Load(t.Context()))(t)
}

func TestSavedState(t *testing.T) {
	options := &skills.SessionOptions{Lister: skills.Lister{Budget: 25}}
	s := skills.NewSession(stateProject(t, true), &skills.SessionOptions{
		Lister: options.Lister, Renderer: skills.Renderer{SessionID: "id"},
	})
	must(s.Touch(t.Context(), "main.go"))(t)
	must(s.Slash(t.Context(), "/go"))(t)
	s.Compact()
	must(s.Touch(t.Context(), "web/x"))(t)
	must(s.Slash(t.Context(), "/w 1"))(t)
	saved := must(s.Save())(t)
	read := skills.ToolUse{Tool: "Read", Input: "/p/web/.claude/skills/w/x"}

	// A released sample is never written again: each later release must open it as it is.
	for name, state := range map[string][]byte{"now": saved, "v1": must(os.ReadFile("testdata/state/v1.json"))(t)} {
		t.Run(name, func(t *testing.T) {
			resumed := must(skills.ResumeSession(t.Context(), stateProject(t, true), state, options))(t)
			equal(t, []any{resumed.Prompt(), resumed.Listing().Text, resumed.Turn(), resumed.Usage()},
				[]any{s.Prompt(), "- a\n- go: gggggggggg\n- w", s.Turn(), s.Usage()})
			equal(t, resumed.Permit(t.Context(), read).Decision, skills.DecisionAllow)
			inv := must(resumed.Invoke(t.Context(), "w", "1"))(t)
			equal(t, []any{inv.Content, inv.Repeat, len(resumed.Compact())}, []any{"id 1", true, 2})
		})
	}
	distrusted := must(skills.ResumeSession(t.Context(), stateProject(t, false), saved, nil))(t)
	equal(t, distrusted.Turn(), skills.Turn{DisallowedTools: []skills.Rule{{Tool: "Edit"}}})
	contains(t, distrusted.Prompt(), "- a: aaaaaaaaaa")
	for state, want := range map[string]string{`{"version": 4, "turn": 1}`: "use a newer one", "{}": "no version", "{": "cannot be read"} {
		_, err := skills.ResumeSession(t.Context(), s.Catalog(), []byte(state), nil)
		refused(t, err, skills.ErrRequest, want)
	}
}

func TestManySessionsOnOneCatalog(t *testing.T) {
	if testing.Short() {
		t.Skip("it starts many shells")
	}
	content := files{"@run": front("allowed-tools: Bash(echo *)", "!`echo $0`"), "@go": front("paths: '*.go'", "go")}
	for i := range 40 {
		content[fmt.Sprint("@s", i)] = "s"
		content[fmt.Sprintf("project/d%d/.claude/skills/n%[1]d/SKILL.md", i)] = "nested"
	}
	m := newMachine(t, content)
	catalog, options := m.load(), &skills.SessionOptions{Renderer: skills.Renderer{Runner: localShell(t, "bash")}, FileTool: true}
	before := listed(catalog)
	converse := func(i int) {
		s, nested := skills.NewSession(catalog, options), fmt.Sprint("n", i%40)
		var calls sync.WaitGroup
		for _, call := range []func() error{
			func() error { _, err := s.Invoke(t.Context(), "run", "x"); return err },
			func() error { _, err := s.Touch(t.Context(), fmt.Sprintf("d%d/x.go", i%40)); return err },
			func() error { _, err := s.Refresh(t.Context()); return err },
			func() error { _, err := s.Save(); s.Compact(); return err },
			func() error {
				result, _ := s.CallTool(t.Context(), skills.ToolSkillFile, []byte(`{"skill":"s1","path":"SKILL.md"}`))
				return result.Err
			},
		} {
			calls.Go(func() {
				if err := call(); err != nil {
					t.Error(err)
				}
			})
		}
		calls.Wait()
		contains(t, s.Listing().Text, "- go: go", "- "+nested+": nested")
		equal(t, []any{
			len(s.Listing().Entries), s.Permit(t.Context(), skills.ToolUse{Tool: "Bash", Input: "echo"}).Decision,
		}, []any{43, skills.DecisionAllow})
	}
	converse(0) // the runtime opens a few descriptors of its own, once
	held := func() [2]int {
		descriptors, _ := os.ReadDir("/dev/fd") // Windows has no such list
		return [2]int{runtime.NumGoroutine(), len(descriptors)}
	}
	baseline := held()
	var sessions sync.WaitGroup
	for i := range 200 {
		sessions.Go(func() { converse(i) })
	}
	sessions.Wait()
	for tries := 0; held()[0] > baseline[0] && tries < 500; tries++ {
		time.Sleep(10 * time.Millisecond) // a goroutine is counted for a moment after it is done
	}
	if now := held(); now[0] > baseline[0] || now[1] > baseline[1] {
		t.Errorf("goroutines and descriptors went from %v to %v", baseline, now)
	}
	equal(t, listed(catalog), before)
}

func TestNestedLinkToLoadedSkillsAddsNothing(t *testing.T) {
	s := newMachine(t, files{"@t": "t", "project/web/.claude": "->../.claude"}).session(nil)
	equal(t, must(s.Touch(t.Context(), "web/x"))(t), skills.Change{})
	equal(t, must(s.Refresh(t.Context()))(t), skills.Change{})
}

func TestStackIsCheckedBeforeAnyCommandRuns(t *testing.T) {
	runs := 0
	runner := skills.RunnerFunc(func(context.Context, skills.Command) (skills.CommandResult, error) {
		runs++
		return skills.CommandResult{}, nil
	})
	s := newMachine(t, files{"@a": "!`ls`", "@b": "!`rm x`", "home/.claude/settings.json": `{"permissions": {"deny": ["Bash(rm *"]}}`}).
		session(&skills.SessionOptions{Renderer: skills.Renderer{Runner: runner}})
	_, err := s.Slash(t.Context(), "/a /b")
	refused(t, err, skills.ErrDenied)
	equal(t, runs, 0)
}

func TestResumeGrantsOnlyWhatTheSkillStillDoes(t *testing.T) {
	m := newMachine(t, files{"@t": front("allowed-tools: Bash Read", "")})
	s := m.session(nil)
	must(s.Slash(t.Context(), "/t"))(t)
	m.write(files{"@t": front("allowed-tools: Read Edit", "")})
	resumed := must(skills.ResumeSession(t.Context(), m.load(), must(s.Save())(t), nil))(t)
	equal(t, []any{resumed.ID(), resumed.Turn().AllowedTools}, []any{s.ID(), []skills.Rule{{Tool: "Read"}}})
}

func TestSessionWithoutACatalog(t *testing.T) {
	s := skills.NewSession(nil, nil).Fork(nil)
	equal(t, []any{s.Prompt(), must(s.Refresh(t.Context()))(t), listed(nil)}, []any{"", skills.Change{}, ""})
}
