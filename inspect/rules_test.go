package inspect_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"
	"unicode/utf16"

	"github.com/google/go-cmp/cmp"

	"github.com/skills/skills/inspect"
)

// lintText gives each finding for one file as "line code severity".
func lintText(t testing.TB, name, text string, strict bool) []string {
	t.Helper()
	fsys := fstest.MapFS{name: {Data: []byte(text)}, "demo/refs/a b.md": {}, "demo/refs/a(1).md": {}}
	result, err := inspect.Lint(t.Context(), []string{name}, &inspect.LintOptions{FS: fsys, Strict: strict})
	if err != nil {
		t.Fatal(err)
	}
	var found []string
	for _, d := range result.Diagnostics {
		found = append(found, fmt.Sprint(d.Line, " ", d.Code, " ", d.Severity))
	}
	return found
}

type ruleCase struct {
	name, text string
	want       []string
}

func runRuleCases(t *testing.T, file string, strict bool, cases []ruleCase) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			if diff := cmp.Diff(c.want, lintText(t, file, c.text, strict)); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

func TestFrontmatterRules(t *testing.T) {
	with := func(lines ...string) string { return skillText(append([]string{"description: x"}, lines...)...) }
	runRuleCases(t, "demo/SKILL.md", false, []ruleCase{
		{"clean", plain, nil},
		{"repaired", with("argument-hint: [a] [b]"), []string{"3 repaired info"}},
		{"misspelt description", skillText("descripton: x"), []string{"2 misspelt-key error"}}, //nolint:misspell // the mistake under test
		{"misspelt restriction", with("disable-model-invokation: true"), []string{"3 misspelt-key error"}},
		{"camel case", with("disableModelInvocation: true", "whenToUse: y"), []string{"3 misspelt-key error", "4 misspelt-key error"}},
		{"spelling that only this runtime reads", with("allowed_tools: Read"), []string{"3 misspelt-key warning"}},
		{"a subagent's key", with("tools: Read, Bash"), []string{"3 misspelt-key warning"}},
		{"keys of the author's own", with("tools: [vim]", "mode: x", "content: x", "version: 1", "description-en: x", "tags: [a]"), nil},
		{"bad boolean", with("user-invocable: maybe"), []string{"3 bad-value error"}},
		{"bad effort", with("effort: huge"), []string{"3 bad-value error"}},
		{"bad context", with("context: forked", "agent: Plan"), []string{"3 bad-value warning"}},
		{"context that asks for the default", with("context: inherit"), nil},
		{"metadata that is text", with("metadata: x"), []string{"3 bad-value warning"}},
		{"agent without a fork", with("agent: Plan"), []string{"3 ignored-key warning"}},
		{"agent with a fork", with("agent: Plan", "context: fork"), nil},
		{"nobody may invoke it", with("disable-model-invocation: true", "user-invocable: false"), []string{"4 uninvocable warning"}},
		{"no frontmatter", "Do it.\n", []string{"1 no-description warning"}},
		{"empty description", skillText("name: x", "description:"), []string{"3 no-description warning"}},
		{"unclosed", "---\ndescription: x\nDo it.\n", []string{"1 unclosed-frontmatter error"}},
		{"description at the cap", skillText("description: " + strings.Repeat("é", 1536)), nil},
		{"description past the cap", skillText("description: " + strings.Repeat("é", 1537)), []string{"2 long-description warning"}},
		{"past the cap with when_to_use", with("when_to_use: " + strings.Repeat("a", 1533)), []string{"2 long-description warning"}},
		{"open bracket", with(`paths: "src/[a"`), []string{"3 bad-pattern error"}},
		{"pattern outside", with("paths: ../src/**"), []string{"3 bad-pattern error"}},
		{"only negations", with(`paths: "!gen"`), []string{"3 bad-pattern error"}},
		{"good patterns", with(`paths: ["src/**/*.{ts,tsx}", "!gen"]`), nil},
		{"too large", plain + strings.Repeat("a", 4<<20), []string{"0 limit error"}},
		{"not text", "\x00-\x00-", []string{"0 encoding error"}},
		{"Latin-1 far down", plain + strings.Repeat("a", 5000) + "\ncaf\xe9\n", []string{"6 encoding warning"}},
	})
	runRuleCases(t, "commands/go.md", true, []ruleCase{
		{"another tool's key for paths", with("globs: src"), nil},
		{"the folder that a command lacks", with() + "${CLAUDE_SKILL_DIR}", []string{"5 bad-variable warning"}},
		{"paths in a command, which strict leaves alone", with("paths: src", "model: opus"), []string{"3 ignored-key warning"}},
	})
}

// body starts at line 4.
func body(lines ...string) string {
	return "---\ndescription: x\n---\n" + strings.ReplaceAll(strings.Join(lines, "\n"), "´", "`") + "\n"
}

func TestBodyRules(t *testing.T) {
	runRuleCases(t, "demo/SKILL.md", false, []ruleCase{
		{"empty", body(" "), []string{"1 empty-body warning"}},
		{"empty fork", "---\ndescription: x\ncontext: fork\n---\n\n", []string{"3 empty-fork error"}},
		{"500 lines", body(strings.Repeat("a\n", 500)), nil},
		{"501 lines", body(strings.Repeat("a\n", 501)), []string{"504 long-body info"}},

		{"dead links", body("[a](gone.md)", "![b](img/b.png 'B')", "[c]: refs/c.md", "[d](${CLAUDE_SKILL_DIR}/d.md)", "[a again](gone.md#top)"),
			[]string{"4 dead-link warning", "5 dead-link warning", "6 dead-link warning", "7 dead-link warning"}},
		{"live links", body("[a](refs/a%20b.md#x) [b](<refs/a b.md>) [c](./refs/) [d](refs/a(1).md) [e](../demo/SKILL.md)"), nil},
		{"links to no file", body("[a](https://example.com/a.md) [b](#b) [c](mailto:a@example.com) [d](/d.md) [e](url) [f]({name}.md)", "[^1]: note.txt"), nil},
		{"links in code and comments", body("´[a](a.md)´", "´´´", "[b](b.md)", "´´´", "<!--", "[c](c.md)", "--> [´d´](d.md)"),
			[]string{"10 dead-link warning"}},
		{"link in a nested sample", body("´´´markdown", "´´´sh", "ls", "´´´", "[a](a.md)", "´´´", "[b](b.md)"), []string{"10 dead-link warning"}},

		{"SQL", body("´´´sql", "select * from t where a = $1 and b = $2", "´´´"), []string{"5 shell-parameter warning"}},
		{"SQL in Go", body("$ARGUMENTS", "´´´go", `db.Query("SELECT a FROM t WHERE id = $1")`, "´´´"), []string{"6 shell-parameter warning"}},
		{"shell function", body("$ARGUMENTS", "- Run:", "  ~~~bash", "  greet() {", `    echo "$1"`, "  }", "  ~~~"),
			[]string{"8 shell-parameter warning"}},
		{"shell in a skill without arguments", body("´´´sh", `cp "$1" /tmp`, "´´´"), []string{"5 shell-parameter warning"}},
		{"the skill's own argument", body("Review $0.", "´´´sh", "gh pr view $0", "´´´"), nil},
		{"protected", body("´´´sh", `f() { echo \$1 ${2}; }`, "awk '{print $1}'", "´´´"), nil},
		{"money", body("´´´sh", "buy # costs $5", "echo $20", "´´´", "´´´", "Price: $5", "´´´"), nil},
		{"in a command", body("´´´!", "echo $0 $1", "´´´"), nil},

		{"example command", body("´´´markdown", "Status: !´git status´", "´´´"), []string{"5 example-command warning"}},
		{"example block", body("´´´´md", "´´´!", "date", "´´´", "´´´´"), []string{"5 example-command warning"}},
		{"example with the proposed backslash", body("´´´markdown", `Status: \!´git status´`, "´´´"), nil},
		{"output shown as code", body("´´´diff", "!´git diff´", "´´´"), nil},
		{"real commands", body("´´´!", "date", "´´´", "Now: !´date´"), nil},
	})
}

func TestMistakesInNamesAndCommands(t *testing.T) {
	with := func(lines ...string) string { return skillText(append([]string{"description: x"}, lines...)...) }
	token := "ghp_" + strings.Repeat("aB3", 12)
	runRuleCases(t, "demo/SKILL.md", false, []ruleCase{
		{"tools", with("allowed-tools:", "  - Read", "  - bash(ls)", "  - mcp_a_b", "disallowed-tools: WebFetsh"),
			[]string{"5 misspelt-value warning", "6 misspelt-value warning", "7 misspelt-value warning"}},
		{"a host's tools", with("allowed-tools: Task mcp__a__* run_query"), nil},
		{"model", with("model: sonet"), []string{"3 misspelt-value warning"}},
		{"model in full", with("model: claude-opsu-4-5"), []string{"3 misspelt-value warning"}},
		{"other models", with("model: claude-sonnet-4-5[1m]"), nil},
		{"agent", with("context: fork", "agent: Explorer"), []string{"4 misspelt-value warning"}},
		{"model as in prose", with("model: Claude Sonnet 4.5"), []string{"3 misspelt-value warning"}},
		{"half a name", with("context: fork", "agent: general", "allowed-tools: AskUser"),
			[]string{"4 misspelt-value warning", "5 misspelt-value warning"}},
		{"a host's agent", with("context: fork", "agent: reviewer"), nil},

		{"variables", body("${CLAUDE_SKIL_DIR} ${CLAUDE_SKIL_DIR}", "${CLAUDE_PLUGIN_DIR}", "$CLAUDE_SKILL_DIR", "${ARGUMENTS}"),
			[]string{"4 bad-variable warning", "5 bad-variable warning", "6 bad-variable warning", "7 bad-variable warning"}},
		{"more variables", body("${CLAUDE_SESSION}", "${CLUADE_SKILL_DIR}", "${claude_skill_dir}", "$ARGUMNETS", "$CLAUDE_SESSION_ID"),
			[]string{"4 bad-variable warning", "5 bad-variable warning", "6 bad-variable warning", "7 bad-variable warning", "8 bad-variable warning"}},
		{"a sample's own variable", body("´´´php", "f($arguments);", "´´´"), nil},
		{"variable in a rule", with("allowed-tools: Bash(${CLAUDE_SKILL_ROOT}/a *)"), []string{"3 bad-variable warning"}},
		{"variables of the environment", body("${CLAUDE_CONFIG_DIR} $CLAUDE_ENV_FILE ${CLAUDE_PLUGIN_ROOT} ${CLAUDE_SKILL_DIR:-.} $ARGUMENTS"),
			nil},

		{"first argument", body("Fix issue $1, as $2."), []string{"4 first-argument warning"}},
		{"first argument in a fence", with("argument-hint: n") + "```sh\ngh pr view $1\n```\n", []string{"7 first-argument warning"}},
		{"first argument as a folder", body("Read $1/README.md."), []string{"4 first-argument warning"}},
		{"second argument", body("Move $0 to $1."), nil},
		{"a dollar", body("It costs $1 a day."), nil},

		{"hook event", with("hooks:", "  PreTooUse:", "    - hooks: [{type: command, command: ls}]"), []string{"4 misspelt-value warning"}},
		{"hook's parts", with("hooks:", "  PreToolUse:", "    - matcher: Edit|Wrte", "      hooks:", "        - {type: comand, command: ls}", "        - command: if x"),
			[]string{"5 misspelt-value warning", "7 bad-hook warning", "8 shell-syntax warning"}},
		{"hook's key", with("hooks:", "  PreToolUse:", "    - matchers: Bash", "      hooks:", "        - {command: ls, timout: 5}"),
			[]string{"5 bad-hook warning", "7 bad-hook warning"}},
		{"hook event twice", with("hooks:", "  Stop: [{command: a}]", "  Stop: [{command: b}]"), []string{"5 bad-hook warning"}},
		{"rule as a matcher", with("hooks:", "  PreToolUse: [{matcher: 'Bash(rm:*)', command: a}]"), []string{"4 bad-hook warning"}},
		{"hook without a command", with("hooks: {Stop: [{hooks: [{type: command}]}]}"), []string{"3 bad-hook warning"}},
		{"good hook", with("hooks:", "  PreToolUse:", "    - matcher: Notebook.*|Bash", "      hooks: [{command: 'ls $CLAUDE_SKILL_DIR'}]"), nil},

		{"no grant", body("!´git diff HEAD´ !´cat README.md ${CLAUDE_SKILL_DIR}/SKILL.md´", "!´gh pr view $0´"),
			[]string{"5 missing-grant warning"}},
		{"no grant behind paths", with("paths: src/**/*.{ts,tsx}") + "!`npm test`", []string{"6 missing-grant warning"}},
		{"grants", with("allowed-tools: Bash(gh pr view * --json *) Bash(${CLAUDE_PLUGIN_ROOT}/SKILL.md *)") + "!`gh pr view $0 --json a` !`${CLAUDE_PLUGIN_ROOT}/SKILL.md`", nil},
		{"for the user alone", with("disable-model-invocation: true") + "!`npm test`", nil},
		{"argument as code", with("allowed-tools: Bash") + "!`$0 x`", []string{"6 shell-syntax warning"}},
		{"syntax", with("disable-model-invocation: true") + "```!\ndate\necho 'a\n```\n", []string{"8 shell-syntax warning"}},
		{"placeholders are no syntax", with("disable-model-invocation: true") + "!`echo ${user_config.a} $ARGUMENTS[0]`", nil},

		{"missing files", body("Run ${CLAUDE_SKILL_DIR}/go.sh", "and ´python scripts/a.py´", "with @refs/gone.md and @${CLAUDE_SKILL_DIR}/b.csv"),
			[]string{"4 missing-file warning", "5 missing-file warning", "6 missing-file warning", "6 missing-file warning"}},
		{"what commands and hooks run", with("allowed-tools: Bash", "hooks: {Stop: [{hooks: [{command: ./scripts/a.sh}]}]}") + "!`${CLAUDE_SKILL_DIR}/tool`",
			[]string{"4 missing-file warning", "7 missing-file warning"}},
		{"attachment beside the skill", body("@SKILL.md"), []string{"4 missing-file warning"}},
		{"files that need not be here", body("@types/node @package.json > ${CLAUDE_SKILL_DIR}/out.json ${CLAUDE_SKILL_DIR}/scripts/<name>.sh", "e.g. scripts/a.py"), nil},

		{"secret", body("", "TOKEN="+token), []string{"5 secret warning"}},
		{"secret without a prefix", body("", `api_key = "`+strings.Repeat("aB3", 8)+`"`), []string{"5 secret warning"}},
		{"password in a URL", body("postgres://me:" + strings.Repeat("aB3", 8) + "@db/x"), []string{"4 secret warning"}},
		{"names and hashes", body("token = getAccessTokenForCurrentUser2()", "commit: "+strings.Repeat("aB3", 8)), nil},
		{"private key", body("-----BEGIN PRIVATE KEY-----", strings.Repeat("MIIEv", 12)), []string{"4 secret warning"}},
		{"stand-ins", body("ghp_"+strings.Repeat("x", 36), "AKIAIOSFODNN7EXAMPLE", "task-"+strings.Repeat("a1", 30), "-----BEGIN PRIVATE KEY-----", "..."), nil},
		{"invisible", with("when_to_use: a\u200bb"), []string{"3 invisible-characters warning"}},

		{"silenced", with("model: sonet", "metadata:", "  lint-ignore: dead-link, secret") + "[a](a.md) " + token,
			[]string{"3 misspelt-value warning"}},
		{"silenced by a list", with("model: sonet", "metadata: {lint-ignore: [misspelt-value]}"), nil},
	})
}

func TestStrict(t *testing.T) {
	named := func(name string, more ...string) string {
		return skillText(append([]string{"name: " + name, "description: x"}, more...)...)
	}
	runRuleCases(t, "demo/SKILL.md", true, []ruleCase{
		{"every key", named("demo", "license: MIT", "compatibility: "+strings.Repeat("é", 500), "metadata:", "  a: b", "allowed-tools: Read"),
			nil},
		{"other keys", named("demo", "model: opus", "version: 1"), []string{"4 spec-key error", "5 spec-key error"}},
		{"another folder", named("other"), []string{"2 spec-name error"}},
		{"no frontmatter", "Do it.\n", []string{"1 spec-name error", "1 spec-description error"}},
		{"longest description", skillText("name: demo", "description: "+strings.Repeat("é", 1024)), nil},
		{"long description", skillText("name: demo", "description: "+strings.Repeat("é", 1025)), []string{"3 spec-description error"}},
		{"long compatibility", named("demo", "compatibility: "+strings.Repeat("a", 501)), []string{"4 spec-compatibility error"}},
		{"not YAML", skillText("name: demo", "description: a: b"), []string{"3 repaired error"}},
		{"flow style", named("demo", "allowed-tools: [Read]", "metadata:", "  a: {b: c}"), []string{"4 spec-yaml error", "6 spec-yaml error"}},
		{"brackets in quotes", named("demo", `license: "[MIT]"`), nil},
		{"anchor", named("demo", "license: &a MIT"), []string{"4 spec-yaml error"}},
		{"three hyphens", named("demo", "license: a --- b"), []string{"4 spec-yaml error"}},
		{"list as description", skillText("name: demo", "description:", "  - a"), []string{"3 spec-description error"}},
		{"map as compatibility", named("demo", "compatibility:", "  os: linux"), []string{"4 spec-compatibility error"}},
		{"repeated key in metadata", named("demo", "metadata:", "  a: b", "  a: c"), []string{"6 spec-yaml error"}},
		{"uneven maps", named("demo", "metadata:", "  a:", "    b: c", "  d:", "     e: f"), []string{"8 spec-yaml error"}},
		{"tab in a text", named("demo", "license: a\tb"), []string{"4 spec-yaml error"}},
		{"tab after a colon", named("demo", "license:\ta"), []string{"4 spec-yaml error"}},
		{"tab after the fence", strings.Replace(named("demo"), "---", "---\t", 1), []string{"1 spec-yaml error"}},
		{"tabs that are text", named("demo", "license: 'a\tb'", "compatibility: |", "  a\tb"), nil},
		{"operator", named("demo", "license: ="), []string{"4 spec-yaml error"}},
		{"block with its newline", skillText("name: demo", "description: |", "  "+strings.Repeat("a", 1024)),
			[]string{"3 spec-description error"}},
		{"block without it", skillText("name: demo", "description: |-", "  "+strings.Repeat("a", 1024)), nil},
		{"byte order mark", "\uFEFF" + named("demo"), []string{"1 spec-yaml error"}},
		{"blank first line", "\n" + named("demo"), []string{"1 spec-yaml error"}},
		{"CRLF", strings.ReplaceAll(named("demo"), "\n", "\r\n"), nil},
		{"tag in the description", skillText("name: demo", "description: Use <b> tags"), []string{"3 spec-upload error"}},
		{"comparison in the description", skillText("name: demo", "description: a < b -> c"), nil},
	})
	runRuleCases(t, "demo/skill.md", true, []ruleCase{{"lower-case file", named("demo"), []string{"1 spec-file error"}}})
	for name, valid := range map[string]bool{
		"a": true, "pdf-2": true, "2024": true, strings.Repeat("a", 64): true,
		"café": false, "claude-helper": false, "Pdf": false, "-a": false, "a-": false, "a--b": false, "a_b": false, "a b": false, strings.Repeat("a", 65): false,
	} {
		if got := lintText(t, name+"/SKILL.md", named(name), true); (got == nil) != valid {
			t.Errorf("the name %q gives %v", name, got)
		}
	}
	if got := lintText(t, "cafe\u0301/SKILL.md", named("café"), true); !cmp.Equal(got, []string{"2 spec-upload error"}) {
		t.Errorf("a folder name as macOS stores it gives %v", got)
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	text := strings.Replace(body("[a](gone.md)", "´´´sql", "limit $1", "´´´", "´´´md", "x !´date´", "´´´", "[b]: b.md"), "description", "descriptin", 1)
	want := []string{"2 misspelt-key error", "4 dead-link warning", "6 shell-parameter warning", "9 example-command warning", "11 dead-link warning"}
	wide := []byte{0xFF, 0xFE}
	for _, unit := range utf16.Encode([]rune(text)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	runRuleCases(t, "demo/SKILL.md", false, []ruleCase{
		{"LF", text, want},
		{"CRLF", strings.ReplaceAll(text, "\n", "\r\n"), want},
		{"CR", strings.ReplaceAll(text, "\n", "\r"), want},
		{"trailing spaces", strings.ReplaceAll(text, "\n", "  \n"), want},
		{"byte order mark", "\uFEFF" + text, want},
		{"UTF-16", string(wide), want},
	})
}

// BenchmarkLintLargeBody fills the largest file with what would make a careless scan quadratic.
func BenchmarkLintLargeBody(b *testing.B) {
	for name, c := range map[string]struct{ head, unit string }{
		"open links": {"", "[a]("}, "links": {"", "[a](b.md) "}, "titles": {"", `[a](b "`}, "parentheses": {"[a](", "(b)"},
		"spans": {"](", "` `` "}, "comments": {"", "<!-- -->"}, "fences": {"", "```sh\n$1\n```\n"},
		"parameters": {"```sh\n", "$1 "}, "blank lines": {"```sh\n$1", "\n "}, "commands": {"```md\n", " !`a`"},
		"paths": {"", "scripts/a.py "}, "calls": {"```sh\n", "./a.sh\n"}, "homes": {"", " /home/user/"}, "bangs": {"type ", "`!ls`"},
		"variables": {"", "${CLAUDE_SKILL_DIR}/a.sh "}, "keys": {"", "sk-"}, "mentions": {"", "@a.mdを "},
	} {
		text := plain + c.head + strings.Repeat(c.unit, (4<<20-100)/len(c.unit))
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				lintText(b, "demo/SKILL.md", text, false)
			}
		})
	}
}
