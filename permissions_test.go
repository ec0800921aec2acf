package skills_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/skills/skills"
)

func permitted(t *testing.T, s *skills.Session, tool, input string) skills.Permission {
	return s.Permit(t.Context(), skills.ToolUse{Tool: tool, Input: input})
}

func commandBlock(command string) string { return "```!\n" + command + "\n```" }

func TestPermitSaysWhatAllowed(t *testing.T) {
	s := newMachine(t, files{"@a": front("allowed-tools: Read(src/**)", ""), "@b": front("allowed-tools: Bash(ls *) Bash(gh *)", "")}).session(nil)
	must(s.Slash(t.Context(), "/a /b"))(t)
	equal(t, permitted(t, s, "Bash", "gh pr view"),
		skills.Permission{Decision: skills.DecisionAllow, Rule: skills.Rule{Tool: "Bash", Pattern: "gh *"}, Origin: "the allowed-tools of b"})
	equal(t, permitted(t, s, "Grep", "src").Origin, "the allowed-tools of a")
}

func TestAComputedWordSkipsNoAskRule(t *testing.T) {
	const grant = "allowed-tools: Bash(git *) mcp__*__*"
	s := newMachine(t, files{
		"@t": front(grant, ""), "@computed": front(grant, "!`git $VERB origin`"), "@unrelated": front(grant, "!`git fetch $REMOTE`"),
		"project/.claude/settings.json": `{"permissions": {"ask": ["Bash(git push *)"]}}`,
	}).session(&skills.SessionOptions{Renderer: skills.Renderer{Runner: echoRunner()}})
	must(s.Slash(t.Context(), "/t"))(t)
	for _, command := range []string{"git $VERB origin", "git pu${X}", "git {push,x}", "timeout 5 git $(git a)", "git a | xargs git"} {
		equal(t, permitted(t, s, "Bash", command).Decision, skills.DecisionNone)
	}
	equal(t, permitted(t, s, "Bash", "git fetch $REMOTE").Decision, skills.DecisionAllow)
	equal(t, permitted(t, s, "mcp__db__drop", "").Decision, skills.DecisionNone)
	_, err := s.Invoke(t.Context(), "computed", "")
	refused(t, err, skills.ErrDenied, "Bash(git push *)", "could match")
	must(s.Invoke(t.Context(), "unrelated", ""))(t)
}

func TestLinksAreFollowedOutsideTheProject(t *testing.T) {
	m := newMachine(t, files{
		"@t":           front("allowed-tools: Read(~/notes/**) Write", ""),
		"project/.env": "", "real-home/notes/a": "", "real-home/notes/env": "->{root}/project/.env",
		"real-home/notes/out": "->{root}/store", "store/a": "", "store/rc": "->{root}/real-home/.bashrc",
		"project/.claude/settings.json": `{"permissions": {"deny": ["Read(./.env)", "Read(~/.ssh/**)"]}}`,
	})
	m.write(files{"home": "->real-home"})
	m.Folders, m.Sources = []string{".claude", ".agents"}, []skills.Source{{Dir: m.path("store"), Folder: "skills"}}
	s := m.session(nil)
	must(s.Slash(t.Context(), "/t"))(t)
	for use, want := range map[string]skills.Decision{
		"Read home/notes/a": skills.DecisionAllow, "Read real-home/notes/a": skills.DecisionAllow, "Read home/notes/out/a": skills.DecisionNone,
		"Read home/notes/env": skills.DecisionDeny, "Read real-home/.ssh/id": skills.DecisionDeny,
		"Write store/a": skills.DecisionAllow, "Write store/rc": skills.DecisionNone, "Write store/skills/a": skills.DecisionNone,
		"Write project/.agents/skills/a": skills.DecisionNone, "Write managed/managed-settings.json": skills.DecisionNone,
	} {
		tool, name, _ := strings.Cut(use, " ")
		if got := permitted(t, s, tool, m.path(name)).Decision; got != want {
			t.Errorf("%s: %s; want %s", use, got, want)
		}
	}
}

func TestWhereReadOnlyCommandsReach(t *testing.T) {
	m := newMachine(t, files{
		"home/.claude/skills/read/SKILL.md": "!`cat $0`", "home/.claude/skills/git/SKILL.md": "!`git status`", "home/.claude/skills/all/SKILL.md": "!`wc -l *`",
		"project/--files0-from=x": "", "added/a": "",
	})
	m.AddedDirs = []string{m.path("added")}
	invoke := func(name, args string) error {
		_, err := m.session(&skills.SessionOptions{Renderer: skills.Renderer{Runner: echoRunner()}}).Invoke(t.Context(), name, args)
		return err
	}
	check(t, invoke("read", "../added/a"))
	check(t, invoke("read", m.path("home/.claude/skills/read/notes")))
	refused(t, invoke("read", m.path("home/.claude/skills/git/SKILL.md")), skills.ErrDenied, "working directory")
	refused(t, invoke("all", ""), skills.ErrDenied, "wc with --files0-from")
	check(t, invoke("git", ""))
	m.Trust = nil
	refused(t, invoke("git", ""), skills.ErrDenied, "trusted project")
}

// randomCommand joins a few commands, each a program with some of the words, to one script.
func randomCommand(random *rand.Rand, programs map[string]string, names []string, common string) string {
	pick := func(list []string) string { return list[random.IntN(len(list))] }
	var script strings.Builder
	for i := range 1 + random.IntN(2) {
		if i > 0 {
			script.WriteString(pick([]string{"; ", " && ", " || ", " | "}))
		}
		name := pick(names)
		script.WriteString(pick([]string{"", "", "", "timeout 5 ", "command "}) + name)
		for range random.IntN(4) {
			script.WriteString(" " + strings.ReplaceAll(pick(strings.Fields(pick([]string{programs[name] + " a.txt", common}))), "·", " "))
		}
	}
	return script.String()
}

func TestPermitAndCommandsAgreeOnRestrictions(t *testing.T) {
	programs := map[string]string{"git": "push show $V HEAD:.env", "cat": "-n", "rm": "-r", "cd": "sub", "grep": "-r x", "sh -c": "'rm·a' 'cat·.env'", "A=1 ls": "", "sudo": "rm"}
	const words = ".env ../.env link * .e* sub sub/* $F <.env >locked >>asked $(rm·a) secrets/k"
	random := rand.New(rand.NewPCG(9, 1))
	content := files{
		"@grant": front("allowed-tools: Bash", ""), "project/.env": "", "project/link": "->.env", "project/sub/secrets/k": "",
		"project/.claude/settings.json": `{"permissions": {"deny": ["Bash(rm *)", "Read(./.env)", "Edit(locked)"], "ask": ["Bash(git push *)", "Read(secrets/**)", "Edit(asked)"]}}`,
	}
	commands := make([]string, 400)
	for i := range commands {
		commands[i] = randomCommand(random, programs, slices.Sorted(maps.Keys(programs)), words)
		content[fmt.Sprint("@s", i)] = front("allowed-tools: Bash", commandBlock(commands[i]))
	}
	catalog := newMachine(t, content).load()
	s := skills.NewSession(catalog, nil)
	must(s.Slash(t.Context(), "/grant"))(t)
	seen := map[skills.Decision]int{}
	for i, command := range commands {
		want := permitted(t, s, "Bash", command)
		seen[want.Decision]++
		for _, caller := range []skills.Caller{skills.CallerModel, skills.CallerUser} {
			_, err := skills.Renderer{Runner: echoRunner()}.Render(t.Context(), must(catalog.Lookup(fmt.Sprint("s", i)))(t), skills.Request{Caller: caller})
			agrees := err != nil && strings.Contains(err.Error(), want.Rule.String())
			switch {
			case want.Decision == skills.DecisionAllow:
				agrees = err == nil
			case want.Decision == skills.DecisionNone && caller == skills.CallerUser: // who answers for computed words
				agrees = agrees || err == nil
			}
			if !agrees {
				t.Errorf("%s: Permit says %+v, and the command for the %v gives %v", command, want, caller, err)
			}
		}
	}
	for _, decision := range []skills.Decision{skills.DecisionAllow, skills.DecisionNone, skills.DecisionAsk, skills.DecisionDeny} {
		if seen[decision] < 10 {
			t.Errorf("only %d commands had the decision %s", seen[decision], decision)
		}
	}
}

// snapshot describes all below root but git's index, a cache that git status refreshes.
func snapshot(t *testing.T, root string) map[string]string {
	found := map[string]string{}
	check(t, filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Name() != "index" {
			data, _ := os.ReadFile(name) // a folder has none
			found[name] = must(entry.Info())(t).Mode().String() + string(data)
		}
		return err
	}))
	return found
}

func TestReadOnlyCommandsChangeNothing(t *testing.T) {
	programs := map[string]string{
		"sort": "-o·new -ronew --output=new -u -k1", "sed": "-n -i -n·p -n·'w·new' -n·'s/a/b/w·new' -ni·p -n·'1e·touch·new'",
		"find": ". -delete -fprint·new -name·a.txt -exec·touch·new·';' -fls·new", "tree": "-o·new -Lo·1·new -a", "file": "-C -b", "cat": "-n", "uniq": "new", "tee": "new",
		"echo": "$(touch·new) `touch·new` $HOME", "cd": "sub", "test": "-v·'a[$(touch·new)]' -f", "printf": "%s -v·'a[$(touch·new)]'", "xargs": "touch", "rg": "--pre·rm x",
		"git diff": "--output=new --stat HEAD", "git log": "--output·new -p -S", "git branch": "new -l -m·new --list -v --format --contains", "git tag": "new -l -d·v -n",
		"git stash": "list push", "git config": "--get a.b c --unset·core.bare", "git remote": "-v add·a·b", "git worktree": "list add·new", "git status": "-s",
	}
	const words = "a.txt sub * -- >new >>a.txt 2>/dev/null <a.txt <>new new"
	random := rand.New(rand.NewPCG(5, 6))
	content := files{"project/a.txt": "b\na\n", "project/sub/b.txt": "b\n", "project/-onew": ""}
	names := slices.Sorted(maps.Keys(programs))
	var commands []string
	for _, name := range names { // each option once by itself, so that chance leaves none out
		for option := range strings.FieldsSeq(programs[name]) {
			commands = append(commands, name+" "+strings.ReplaceAll(option, "·", " "), name+" "+strings.ReplaceAll(option, "·", " ")+" a.txt")
		}
	}
	for range 500 {
		commands = append(commands, randomCommand(random, programs, names, words))
	}
	for i, command := range commands {
		content[fmt.Sprint("skills/s", i, "/SKILL.md")] = commandBlock(command)
	}
	m := newMachine(t, content)
	m.Sources = []skills.Source{{Dir: m.path("skills"), Trusted: true}}
	check(t, os.RemoveAll(m.path("project/.git")))
	shell := localShell(t, "git")
	setup := exec.Command("bash", "-ec", "git init -q --template=; git add .; git -c user.name=a -c user.email=a@e.test commit -qm a; git tag v; echo c >> a.txt")
	setup.Dir, setup.Env = m.Dir, shell.Env
	must(setup.Output())(t)
	s, before, ran := m.session(&skills.SessionOptions{Renderer: skills.Renderer{Runner: shell}}), snapshot(t, m.Dir), 0
	for i, command := range commands {
		if _, err := s.Invoke(t.Context(), fmt.Sprint("s", i), ""); errors.Is(err, skills.ErrDenied) {
			continue
		}
		ran++
		if !maps.Equal(snapshot(t, m.Dir), before) {
			t.Fatalf("%s was judged read-only, and changed the project", command)
		}
	}
	if ran < 100 {
		t.Errorf("only %d commands were judged read-only", ran)
	}
}

// manyParts is a skill with 80,000 simple commands, under 3,000 rules of each kind.
func manyParts(tb testing.TB) *skills.Skill {
	var body strings.Builder
	for i := range 80_000 {
		if i%2000 == 0 {
			body.WriteString("\n!`true")
		}
		fmt.Fprintf(&body, ";git c%d $a", i%3000+i/3000*10_000)
		if i%2000 == 1999 {
			body.WriteString("`")
		}
	}
	loader := skills.Loader{Sources: []skills.Source{{FS: mapFS(files{"t/SKILL.md": body.String()}), Trusted: true}}}
	for i := range 3000 {
		rule := func(format string) skills.Rule { return skills.Rule{Tool: "Bash", Pattern: fmt.Sprintf(format, i)} }
		loader.Settings.Deny = append(loader.Settings.Deny, rule("git d%d *"))
		loader.Settings.Ask = append(loader.Settings.Ask, rule("git a%d *"))
		loader.Settings.Allow = append(loader.Settings.Allow, rule("git c%d*"))
	}
	catalog, err := loader.Load(tb.Context())
	if err != nil {
		tb.Fatal(err)
	}
	return catalog.Skills()[0]
}

func BenchmarkManyPartsAndRules(b *testing.B) {
	skill := manyParts(b)
	for b.Loop() {
		if _, err := (skills.Renderer{Runner: echoRunner()}).Render(b.Context(), skill, skills.Request{}); err != nil {
			b.Fatalf("%.300v", err)
		}
	}
}

func TestCancellingStopsTheCheckOfCommands(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	lookups := 0
	project := watchedFS{files: mapFS(files{".claude/skills/t/SKILL.md": "!`" + strings.Repeat("cat a/*;", 1000) + "`", "a/b": ""}), visit: func(_ context.Context, name string) error {
		if name == "a" {
			lookups++
			cancel()
		}
		return nil
	}}
	catalog := must((&skills.Loader{Dir: "/p", ProjectFS: project, Trust: func(string) bool { return true }}).Load(t.Context()))(t)
	_, err := skills.Renderer{Runner: echoRunner()}.Render(ctx, catalog.Skills()[0], skills.Request{})
	if !errors.Is(err, context.Canceled) || lookups > 2 {
		t.Errorf("%.200v, after %d lookups", err, lookups)
	}
}

func BenchmarkManySkillsAndRules(b *testing.B) {
	content := files{}
	for i := range 5000 {
		content[fmt.Sprint("s", i, "/SKILL.md")] = "text"
	}
	for _, count := range []int{0, 3000} {
		loader := skills.Loader{Sources: []skills.Source{{Dir: b.TempDir()}}}
		if err := os.CopyFS(loader.Sources[0].Dir, mapFS(content)); err != nil {
			b.Fatal(err)
		}
		for i := range count {
			loader.Settings.Deny = append(loader.Settings.Deny, skills.Rule{Tool: "Skill", Pattern: fmt.Sprint("s", i, "-x *")})
		}
		b.Run(fmt.Sprint(count, "-rules"), func(b *testing.B) {
			for b.Loop() {
				if _, err := loader.Load(b.Context()); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func TestAReadRuleStopsOnlyWhatCouldReadTheFile(t *testing.T) {
	m := newMachine(t, files{
		"@t": front("allowed-tools: Bash", "x"), "project/.env": "K=1", "project/src/a.ts": "a", "project/vendor/key.pem": "k",
		"home/.claude/settings.json": `{"permissions": {"deny": ["Read(./.env)", "Read(./vendor/*.pem)", "Read(~/.ssh/**)"]}}`,
	})
	s := m.session(nil)
	must(s.Slash(t.Context(), "/t"))(t)
	for want, commands := range map[skills.Decision][]string{
		"allow": {"git diff $(git merge-base a b)", "ls *.ts | xargs wc -l", `grep -rn x --include="*.ts" .`, "grep -r x --exclude=.env --exclude-dir=vendor ."},
		"none":  {`cat "$f"`},
		"ask":   {"grep -r x .", "grep -r x --exclude=.env .", `grep -r x --include='*.pem' .`, `grep -r x --include='*.[p]em' .`, `grep -r x --include="$kind" .`},
		"deny":  {"jq -f .env", "diff --from-file=.env a", "date --file .env", "sed -n -f.env a"},
	} {
		for _, command := range commands {
			equal(t, []any{command, permitted(t, s, "Bash", command).Decision}, []any{command, want})
		}
	}
}

func TestAStackedSkillHeedsThoseBeforeIt(t *testing.T) {
	m := newMachine(t, files{"@strict": front("disallowed-tools: Bash Read(./.env)", "x"), "@runs": "!`touch x`", "@reads": "@.env", "project/.env": ""})
	s := m.session(&skills.SessionOptions{Renderer: skills.Renderer{Runner: echoRunner()}})
	_, err := s.Slash(t.Context(), "/strict /runs")
	refused(t, err, skills.ErrDenied, "the disallowed-tools of strict")
	equal(t, must(s.Slash(t.Context(), "/strict /reads"))(t)[1].Attachments, nil)
	equal(t, len(must(s.Slash(t.Context(), "/reads"))(t)[0].Attachments), 1)
}

func TestRulesOfTheRepositoryHoldInItsSubfolder(t *testing.T) {
	m := newMachine(t, files{
		"project/.claude/settings.local.json": `{"permissions": {"deny": ["Read(/secret/**)", "Read(./.env)"]}}`, "project/sub/.env": "",
		"@t": front("allowed-tools: Bash", "x"),
	})
	m.Dir = m.path("project/sub")
	s := m.session(nil)
	must(s.Slash(t.Context(), "/t"))(t)
	for path, want := range map[string]skills.Decision{"../secret/k": "deny", "secret/k": "deny", "../other/k": "none"} {
		equal(t, []any{path, permitted(t, s, "Read", path).Decision}, []any{path, want})
	}
	for command, want := range map[string]skills.Decision{
		"git show HEAD:sub/.env": "deny", "git log -p -- :/sub/.env": "deny", "git show HEAD -- ':(top)secret/k'": "deny", "git diff ':(literal).env'": "deny",
		"git show HEAD:sub/a": "allow", "git show HEAD:./sub/.env": "allow", "git diff -- ':(exclude).env' ':!.env'": "allow",
	} {
		equal(t, []any{command, permitted(t, s, "Bash", command).Decision}, []any{command, want})
	}
}

func TestRulesRunTogetherEachRestrict(t *testing.T) {
	for _, joint := range []string{"", " | ", "|", " or ", " && ", " + "} {
		m := newMachine(t, files{"home/.claude/settings.json": `{"permissions": {"deny": ["Bash(git push *)` + joint + `Bash(rm *)"]}}`})
		s := m.session(nil)
		equal(t, []any{joint, permitted(t, s, "Bash", "rm x").Decision, permitted(t, s, "Bash", "git push").Decision, codes(s.Catalog().Diagnostics())},
			[]any{joint, skills.DecisionDeny, skills.DecisionDeny, []string{"bad-settings"}})
	}
}

func TestSettingsThatCannotBeParsedMakeEverythingAsk(t *testing.T) {
	const settings = "home/.claude/settings.json"
	m := newMachine(t, files{
		"@t":                            front("allowed-tools: Write Bash", "Body @a.txt"),
		"@runs":                         front("", "!`mkdir made`"),
		"project/a.txt":                 "text",
		"project/.claude/settings.json": `{"permissions": {"deny": ["Bash(rm *)"]}}`,
		settings:                        "{\"permissions\": {\n\"deny\": [\"Write\"\n\"Bash(mkdir *)\"]}}",
	})
	s := m.session(&skills.SessionOptions{Renderer: skills.Renderer{Runner: echoRunner()}})
	inv := must(s.Invoke(t.Context(), "t", ""))(t)
	equal(t, inv.Content, "Body @a.txt")
	equal(t, len(inv.Attachments), 0)
	answer := permitted(t, s, "Write", "a")
	equal(t, answer.Decision, skills.DecisionAsk)
	contains(t, answer.Reason, "settings.json:3")
	equal(t, permitted(t, s, "Bash", "rm a").Decision, skills.DecisionDeny)
	_, err := s.Slash(t.Context(), "/runs")
	refused(t, err, skills.ErrDenied, "settings.json:3")

	for _, step := range []struct {
		content string
		want    skills.Decision
	}{{"", skills.DecisionAsk}, {"{", skills.DecisionAsk}, {"{}", skills.DecisionNone}, {"{", skills.DecisionNone}} {
		m.write(files{settings: step.content})
		must(s.Refresh(t.Context()))(t)
		equal(t, permitted(t, s, "WebSearch", "a").Decision, step.want)
	}
}

func TestAnUnknownKeyInPermissionsIsReported(t *testing.T) {
	const settings = `{"permissions": {"defaultMode": "plan", "additionalDirectories": [], "read": {"deny": ["*.key"]}}}`
	diagnostics := newMachine(t, files{"home/.claude/settings.json": settings}).load().Diagnostics()
	equal(t, len(diagnostics), 1)
	contains(t, diagnostics[0].Message, `"read" is ignored`)
}

func TestTheUsersSearchDoesNotPrintADeniedFile(t *testing.T) {
	m := newMachine(t, files{
		"@find":                         "!`grep -rn \"$ARGUMENTS\" .`",
		"project/.env":                  "KEY=1",
		"project/.claude/settings.json": `{"permissions": {"deny": ["Read(./.env)"]}}`,
	})
	s := m.session(&skills.SessionOptions{Renderer: skills.Renderer{Runner: echoRunner()}})
	_, err := s.Slash(t.Context(), "/find KEY")
	refused(t, err, skills.ErrDenied, "needs the user's approval", "Read(./.env)")
}

func TestAToolCallOverTheLimitIsRefused(t *testing.T) {
	s := newMachine(t, files{"@t": front("allowed-tools: Bash", "")}).session(nil)
	must(s.Slash(t.Context(), "/t"))(t)
	equal(t, permitted(t, s, "Bash", strings.Repeat("a", 1<<20)).Decision, skills.DecisionAllow)
	answer := permitted(t, s, "Bash", strings.Repeat("a", 1<<20+1))
	equal(t, answer.Decision, skills.DecisionDeny)
	refused(t, answer.Err, skills.ErrLimit, "1 MiB")
}
