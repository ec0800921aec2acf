package permission

import (
	"context"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/skills/skills/internal/program"
	"github.com/skills/skills/internal/shell"
	"github.com/skills/skills/internal/tree"
)

// parse reads rules that are separated by commas.
func parse(t testing.TB, list string) []Placed {
	var rules []Rule
	for written := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' }) {
		rule, err := ParseRule(written)
		if err != nil {
			t.Fatal(err)
		}
		rules = append(rules, rule)
	}
	return Place(rules, "a test")
}

// expect checks uses, each written as a tool, a space and its input.
func expect(t *testing.T, places Places, rules Rules, uses map[Decision][]string) {
	t.Helper()
	for want, list := range uses {
		for _, use := range list {
			tool, input, _ := strings.Cut(use, " ")
			if got := Decide(t.Context(), places, rules, Use{Tool: tool, Input: input}); got.Decision != want {
				t.Errorf("%s: %+v; want %s", use, got, want)
			}
		}
	}
}

func link(target string) *fstest.MapFile {
	return &fstest.MapFile{Data: []byte(target), Mode: fs.ModeSymlink}
}

func project() fstest.MapFS {
	return fstest.MapFS{
		".env": {}, "a.txt": {}, "key.pem": {}, "src/b.go": {}, "deep/secrets/k": {}, ".git/HEAD": {},
		"alias": link(".env"), "hook": link(".git/hooks/new"), "down": link("deep/secrets"), "loop": link("loop"), "out": link("/etc"),
	}
}

func TestToolFamilies(t *testing.T) {
	rules := Rules{Allow: parse(t, "Read,Edit,Bash(ls *),Task,AskUserQuestion,mcp__*__*,mcp__a*,mcp__b__*"), Ask: parse(t, "Read(a.txt),Write(w)"), Deny: parse(t, "Read(.env),Agent(x)")}
	expect(t, Places{Dir: tree.InFS(project(), "/p")}, rules, map[Decision][]string{
		Allow: {"Grep src", "Glob ", "LSP src/b.go", "MultiEdit b", "NotebookEdit b", "Monitor ls", "Agent y", "Write a.txt", "Edit w", "mcp__b__x "},
		None:  {"AskUserQuestion ", "mcp__a__x ", "mcp__c__x ", "Monitor id"},
		Ask:   {"LSP a.txt", "Write w"},
		Deny:  {"Write .env", "NotebookEdit alias", "Task x"},
	})
}

func TestFilesInCommands(t *testing.T) {
	places := Places{Dir: tree.InFS(project(), "/p"), Home: tree.InFS(fstest.MapFS{}, "/h")}
	rules := Rules{Allow: parse(t, "Bash"), Deny: parse(t, "Read(./.env),Read(secrets/**),Read(*.pem),Read(~/.ssh/**),Edit(locked)"), Ask: parse(t, "Edit(asked)")}
	uses := map[Decision][]string{
		Allow: {"cat a.txt", "cat *.txt", "cat s*/b.go", "cat src/*/k", "grep .env a.txt", "test -f .env", "echo .env", "cat locked", "cd src && cat .env",
			"(cd src); cat ../.env", "grep -r x src", "cat '~/.ssh/id'", "echo > new", "cat '*.pe'm*"},
		None: {"cat $f", `echo > "$f"`, "ls | xargs cat", "cd $d; cat a.txt", "cat loop", "cat /elsewhere/*",
			strings.Repeat("eval ", 300) + "sh -c '\"cat .env\"'", "echo > .git/config", "echo > hook", "cd .git && echo > x", "echo > $d/.bashrc"},
		Ask: {"echo >> asked", "grep -r x .", "egrep -r x .", "grep -d recurse x .", "grep --directories=recurse x", "rg x deep"},
		Deny: {"cat .env", "cat a:/../.env", "cat alias", "cat .e*", "cat .[e]nv", "cat .{env,x}", "cat k?y.*", "cat '.en'v", "wc < .env", "{ wc; } < .env", "cat --odd .env", "awk 1 .env", "grep -f .env x",
			"cd src && cat ../.env", "cd src; cat .env", "cd deep; cd secrets; cat k", "cat down/k", "cat down/../secrets/k", "ls deep/secrets", "cat */*/k",
			"cat ~/.ssh/id", `cat "$HOME/.ssh/id"`, "cd && cat .ssh/id", "git show HEAD:.env", "timeout 5 cat .env", "sudo /bin/cat .env", "X=1 cat .env",
			"echo $(cat .env)", "sh -c 'cat .env'", "su -c 'cat .env'", "fgrep x .env", strings.Repeat("eval ", 300) + "cat .env", "bash <<< 'cat .env'", "eval 'echo > locked'", "echo >> locked", "echo &> .env", "cat .env; 'unclosed", "echo >locked; ("},
	}
	for _, list := range uses {
		for i := range list {
			list[i] = "Bash " + list[i]
		}
	}
	uses[Deny] = append(uses[Deny], `PowerShell gc .\.env`, "PowerShell Get-Content -Path:key.pem", `PowerShell echo x > .\locked`)
	expect(t, places, rules, uses)
}

func TestWrappersAndWildcards(t *testing.T) {
	rules := Rules{Deny: parse(t, "Bash(rm *),PowerShell(Remove-Item *),PowerShell(git push:*)"), Allow: parse(t,
		`Bash(mkdir *),Bash(find *),Bash(watch *),Bash(timeout *),Bash(watch -n1 ls),Bash(find a -name \*.o -delete),Bash(A=1 go *),Bash(B=* go vet),Bash(touch a),`+
			"PowerShell(Get-ChildItem *),PowerShell(cat:*)")}
	expect(t, Places{}, rules, map[Decision][]string{
		Allow: {"Bash time nohup nice -n 5 stdbuf -oL command mkdir a", "Bash timeout --signal=KILL 1.5s mkdir a", "Bash mkdir a | xargs mkdir", "Bash timeout 5 echo rm",
			"Bash find $HOME -name *.go", "Bash watch -n1 ls", "Bash find a -name '*.o' -delete", "Bash A=1 go test", "Bash B='x y' go vet", "Bash A=1 nice go test",
			"PowerShell LS a", "PowerShell dir; GCI -Force", "PowerShell get-content a"},
		None: {"Bash xargs -n1 mkdir", "Bash xargs touch a", "Bash nice $n mkdir a", "Bash ./nice mkdir a", "Bash env mkdir a", "Bash watch ls", "Bash timeout 5 watch ls",
			"Bash timeout --odd 5 find . -delete", "Bash find . -fprint a", "Bash find . $action", "Bash find *", "Bash xargs find", "Bash find . -dele{te,x}",
			"Bash go test", "Bash A=2 go test", "Bash A=1 C=1 go test", "Bash B=1 C=1 go vet", "Bash 'A=1' go test", "Bash A=1 mkdir a", "Bash A=1; go test"},
		Deny: {"Bash nice -5 rm a", "Bash xargs -n1 rm", "Bash A=1 timeout 5 rm a", `Bash find . -exec rm {} \;`, "Bash watch -n1 rm a", "Bash flock f rm a",
			"PowerShell DEL a", "PowerShell ri", "PowerShell Git.exe push"},
	})
}

func TestARestrictionLooksThroughEveryShellAndWrapper(t *testing.T) {
	denied := []string{"Bash busybox rm x", "Bash su root --command='rm x'", "Bash e=eval; $e 'rm x'"}
	for _, name := range slices.Concat(program.Names(program.Shell), program.Names(program.PowerShell), program.Names(program.Wrapper)) {
		denied = append(denied, "Bash "+strings.Join(program.Example(name, "'rm x'"), " "))
	}
	expect(t, Places{}, Rules{Allow: parse(t, "Bash"), Deny: parse(t, "Bash(rm *)")}, map[Decision][]string{Deny: denied})
}

func TestDomains(t *testing.T) {
	rules := Rules{Allow: parse(t, "WebFetch(domain:Example.*),WebFetch(domain:*.docs.test.),WebFetch(domain:api-*.test)"), Deny: parse(t, "WebFetch(domain:bad.docs.test)")}
	expect(t, Places{}, rules, map[Decision][]string{
		Allow: {"WebFetch https://EXAMPLE.org./a", "WebFetch http://u:p@a.b.docs.test:8080/%zz", "WebFetch https://api-1.test?x"},
		None: {"WebFetch https://example.org.test/", "WebFetch https://docs.test/", "WebFetch https://api-1.x.test/", "WebFetch https://x.test/#.docs.test",
			`WebFetch https://x.test\@a.docs.test/`, `WebFetch https://a.docs.test\@x.test/`, "WebFetch "},
		Deny: {"WebFetch https://bad.docs.test/%zz", "WebFetch bad.docs.test/a", "WebFetch bad.docs.test:80", "WebFetch https:/b%61d.docs.test", "WebFetch  https://ｂad。docs.test"},
	})
}

func TestProtectedPaths(t *testing.T) {
	places := Places{Dir: tree.InFS(project(), "/p"), SkillFolders: []string{".agents", "/opt/skills"}}
	expect(t, places, Rules{Allow: parse(t, "Read,Edit")}, map[Decision][]string{
		Allow: {"Read .git/HEAD", "Write .gitignore", "Write .github/a", "Write .claude/worktrees/w/a", "Write .config/a", "Write /opt/skills2/a"},
		None: {"Write .git", "Write sub/.GIT/config", "Write hook", "Edit .claude/worktrees/w/.claude/settings.json", "Write .claude/worktrees/../a", "Write /h/.config/git/config",
			"Write /h/.zshrc", "Write a/lefthook.yml", "Write .mcp.json", "Write .agents/skills/a", "Write /opt/skills/a", "Write loop"},
	})
}

func TestWindowsPaths(t *testing.T) {
	places := Places{Dir: tree.InFS(project(), `C:\Work\P`), ProjectDir: `C:\Work\P`, Home: tree.InFS(fstest.MapFS{}, `C:\Users\U`)}
	rules := Rules{Allow: parse(t, "Edit(/SRC/**),Read(//d/Data/**),Edit(.git*/**)"), Deny: parse(t, `Read(./.env),Read(//c/Keys/**),Read(E:\a\**),Read(~/.ssh/**),Read(deep\secrets\**)`)}
	expect(t, places, rules, map[Decision][]string{
		Allow: {`Write src\b.go`, `Write c:/work/p/Src/new`, `Read D:\data\a`, "Read /d/data/a"},
		None:  {`Write src\..\a.txt`, `Read C:\data\a`, `Write .git.\config`},
		Deny: {`Read C:\WORK\p\.ENV`, "Read /c/Work/P/.env", `Read \Work\P\.env`, `Read \\?\C:\Work\P\.env`, "Read .env.", "Read .env::$DATA", "Read alias", `Read c:\keys\a`,
			`Read ..\..\..\Keys\a`, `Read e:\A\b`, `Read ~\.ssh\id`, `Read C:\users\u\.SSH\id`, "Read deep/secrets/k", "Bash cat /c/keys/a", "Bash cd /c/Keys && cat a"},
	})
	expect(t, Places{Dir: tree.InFS(project(), "/p")}, rules, map[Decision][]string{None: {"Read .ENV"}})
}

func TestWithoutAWorkingDirectory(t *testing.T) {
	rules := Rules{Allow: parse(t, "Read(src/**),Edit(**)"), Deny: parse(t, "Read(./.env),Read(secrets/**),Read(/config/a),Read(../up)")}
	expect(t, Places{}, rules, map[Decision][]string{
		Allow: {"Read src/a", "Read ./src/a", "Write a"},
		None:  {"Read /src/a", "Read ../src/a", "Write ../a", "Write /a"},
		Deny:  {"Read .env", "Read ./a/../.env", "Read /p/.env", "Read a/secrets/k", "Read config/a", "Read ../up", "Bash cat .env"},
	})
}

// A stalledFS answers nothing until its context is done.
type stalledFS struct {
	fs.FS
	ctx context.Context
}

func (s stalledFS) WithContext(ctx context.Context) fs.FS { return stalledFS{s.FS, ctx} }

func (s stalledFS) Open(string) (fs.File, error) {
	<-s.ctx.Done()
	return nil, s.ctx.Err()
}

func TestCancellingNeverLiftsADenial(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	rules := Rules{Allow: parse(t, "Read,Bash"), Deny: parse(t, "Read(.env),Bash(rm *)")}
	for use, want := range map[[2]string]Decision{{Read, "alias"}: Deny, {Bash, "ls; rm a"}: Deny, {Bash, "cat al*"}: Deny, {Read, "a.txt"}: None, {Bash, "ls"}: None} {
		if got := Decide(ctx, Places{Dir: tree.InFS(project(), "/p")}, rules, Use{Tool: use[0], Input: use[1]}); got.Decision != want {
			t.Errorf("%s: %s; want %s", use, got.Decision, want)
		}
	}
	if got := Decide(ctx, Places{Dir: tree.InFS(stalledFS{FS: project()}, "/p")}, rules, Use{Tool: Read, Input: "alias"}); got.Decision != Deny {
		t.Errorf("a link that cannot be read in time: %s", got.Decision)
	}
}

func TestRefusalsNameACauseAndARuleThatHelps(t *testing.T) {
	dir := tree.InFS(project(), "/p")
	for command, want := range map[string][2]string{
		"git push origin main":                    {"git push is not read-only", "Bash(git push *)"},
		"git -C a push":                           {"git with -C", "Bash(git -C a push)"},
		"ls && timeout 5 touch a":                 {"touch is not", "Bash(touch *)"},
		"git stash show":                          {"git stash show is not", "Bash(git stash show *)"},
		"git branch -D a":                         {"with -D", "Bash(git branch -D a)"},
		"git config --list":                       {"with --list", "Bash(git config --list)"},
		"git config user.name":                    {"only with --get", "Bash(git config user.name)"},
		"gh api user":                             {"gh is not", "Bash(gh api user)"},
		"docker image ls -a":                      {"docker is not", "Bash(docker image ls *)"},
		"gcloud compute instances list --limit 1": {"gcloud is not", "Bash(gcloud compute instances list *)"},
		"gh pr view 1":                            {"gh is not", "Bash(gh pr view *)"},
		"npm run build -- x":                      {"npm is not", "Bash(npm run build *)"},
		"python3 s.py a":                          {"python3", "Bash(python3 s.py *)"},
		"bash -c 'a b'":                           {"bash is not", "Bash(bash -c a b)"},
		"find . -name '*.o' -delete":              {"find with -delete", `Bash(find . -name \*.o -delete)`},
		"A='1 2' ls a":                            {"assigns A", `Bash("A=1 2" ls *)`},
		"cat out/passwd":                          {"out/passwd is not known to lie in", "Bash(cat *)"},
		"echo ../*":                               {"../* is not known to lie in", "Bash(echo *)"},
		"grep -R x .":                             {"follows the links", "Bash(grep *)"},
		"git status":                              {"trusted project", "Bash(git status *)"},
		"ls > a":                                  {"the redirect > a", ""},
		"f() { ls; }":                             {"defines a function", ""},
	} {
		script, _ := shell.Bash([]shell.Segment{{Text: command}})
		use := Use{Tool: Bash, Script: &script, Reach: &Reach{Folders: []tree.Path{dir}}}
		got := Decide(t.Context(), Places{Dir: dir}, Rules{}, use)
		if got.Decision != None || got.ReadOnly || !strings.Contains(got.Refusal(), want[0]) || got.Missing.String() != want[1] {
			t.Errorf("%s %s; want %q", command, got.Refusal(), want)
		}
		if after := Decide(t.Context(), Places{Dir: dir}, Rules{Allow: Place([]Rule{got.Missing}, "")}, use); want[1] != "" && after.Decision != Allow && !after.ReadOnly {
			t.Errorf("with %s, %s still %s", got.Missing, command, after.Refusal())
		}
	}
}

func TestTheIndexFindsWhatAScanFinds(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	compose := func(pieces ...string) (text string) {
		for range 1 + random.IntN(5) {
			text += pieces[random.IntN(len(pieces))]
		}
		return text
	}
	found := 0
	for range 4000 {
		var commands, paths []Rule
		for range 6 {
			commands = append(commands, Rule{Bash, "a"[:random.IntN(2)] + compose("a", "b", " ", " ", "*", ":*", `\*`, "'", `"`, "\t") + "b"[:random.IntN(2)]})
			paths = append(paths, Rule{Read, compose("a", "b", "/", "/", "*", "**", "./", "../", "~/", "?", "{a,b}", "[ab]", "B") + "b"[:random.IntN(2)]})
		}
		judge := NewJudge(Places{Dir: tree.InFS(project(), "/a/b"), Home: tree.InFS(project(), "/b")}, Rules{Deny: Place(append(commands, paths...), "")})
		command, name := compose("a", "b", " ", ":", "*"), "/"+compose("a/", "b/", "ab/", "B/")+"b"
		for _, c := range []struct {
			tool, key string
			matches   func(*pattern) bool
		}{
			{Bash, command, func(p *pattern) bool { return shell.Match(p.text, command) }},
			{Read, strings.ToLower(name), func(p *pattern) bool { return p.matchesPath(name) }},
		} {
			list := judge.list(Deny, c.tool)
			var want *Placed
			for i := len(list.patterns) - 1; i >= 0; i-- {
				if c.matches(&list.patterns[i]) {
					want = list.patterns[i].Placed
				}
			}
			if got := list.findPattern(c.key, c.matches); got != want {
				t.Fatalf("%q: the index finds %v, and a scan %v", c.key, got, want)
			} else if got != nil {
				found++
			}
		}
	}
	if found < 500 {
		t.Errorf("only %d lookups found a rule", found)
	}
}

func TestALookupTriesFewOfManyRules(t *testing.T) {
	for format, key := range map[string]string{"Skill(s%d-x)": "s1234-x", "Skill(*-s%d-x)": "a-s1234-x", "Bash(git c%d *)": "git c1234 a", "Bash(git * --f%d-x)": "git a --f1234-x", "Read(**/d%d-x/**)": "/p/d1234-x/a"} {
		var rules []Placed
		for i := range 3000 {
			rules = append(rules, parse(t, fmt.Sprintf(format, i))...)
		}
		tried := 0
		NewJudge(Places{}, Rules{Deny: rules}).list(Deny, rules[0].Tool).find(key, func(*pattern) bool { tried++; return false })
		if tried < 1 || tried > 4 {
			t.Errorf("%s: %d rules were tried", format, tried)
		}
	}
}
