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
		{"repaired", with("argument-hint: [a] [b]"), []string{"3 repaired warning"}},
		{"misspelt description", skillText("descripton: x"), []string{"2 misspelt-key error"}}, //nolint:misspell // the mistake under test
		{"misspelt restriction", with("disable-model-invokation: true"), []string{"3 misspelt-key error"}},
		{"camel case", with("disableModelInvocation: true", "whenToUse: y"), []string{"3 misspelt-key error", "4 misspelt-key error"}},
		{"spelling that only this runtime reads", with("allowed_tools: Read"), []string{"3 misspelt-key warning"}},
		{"a subagent's key", with("tools: Read, Bash"), []string{"3 misspelt-key warning"}},
		{"keys of the author's own", with("tools: [vim]", "mode: x", "content: x", "version: 1", "description-en: x", "tags: [a]"), nil},
		{"bad boolean", with("user-invocable: maybe"), []string{"3 bad-value error"}},
		{"bad effort", with("effort: huge"), []string{"3 bad-value error"}},
		{"bad context", with("context: forked", "agent: Plan"), []string{"3 bad-value warning"}},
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
		{"501 lines", body(strings.Repeat("a\n", 501)), []string{"504 long-body warning"}},

		{"dead links", body("[a](gone.md)", "![b](img/b.png 'B')", "[c]: refs/c.md", "[d](${CLAUDE_SKILL_DIR}/d.md)", "[a again](gone.md#top)"),
			[]string{"4 dead-link warning", "5 dead-link warning", "6 dead-link warning", "7 dead-link warning"}},
		{"live links", body("[a](refs/a%20b.md#x) [b](<refs/a b.md>) [c](./refs/) [d](refs/a(1).md) [e](../demo/SKILL.md)"), nil},
		{"links to no file", body("[a](https://example.com/a.md) [b](#b) [c](mailto:a@example.com) [d](/d.md) [e](url) [f]({name}.md)", "[^1]: note.txt"), nil},
		{"links in code and comments", body("´[a](a.md)´", "´´´", "[b](b.md)", "´´´", "<!--", "[c](c.md)", "--> [´d´](d.md)"), []string{"10 dead-link warning"}},
		{"link in a nested sample", body("´´´markdown", "´´´sh", "ls", "´´´", "[a](a.md)", "´´´", "[b](b.md)"), []string{"10 dead-link warning"}},

		{"SQL", body("´´´sql", "select * from t where a = $1 and b = $2", "´´´"), []string{"5 shell-parameter warning"}},
		{"SQL in Go", body("$ARGUMENTS", "´´´go", `db.Query("SELECT a FROM t WHERE id = $1")`, "´´´"), []string{"6 shell-parameter warning"}},
		{"shell function", body("$ARGUMENTS", "- Run:", "  ~~~bash", "  greet() {", `    echo "$1"`, "  }", "  ~~~"), []string{"8 shell-parameter warning"}},
		{"shell in a skill without arguments", body("´´´sh", `cp "$1" /tmp`, "´´´"), []string{"5 shell-parameter warning"}},
		{"the skill's own argument", body("Review $0.", "´´´sh", "gh pr view $0", "´´´"), nil},
		{"protected", body("´´´sh", `f() { echo \$1 ${2}; }`, "awk '{print $1}'", "´´´"), nil},
		{"money", body("´´´sh", "buy # costs $5", "echo $20", "´´´", "´´´", "Price: $5", "´´´"), nil},
		{"in a command", body("´´´!", "echo $1", "´´´"), nil},

		{"example command", body("´´´markdown", "Status: !´git status´", "´´´"), []string{"5 example-command warning"}},
		{"example block", body("´´´´md", "´´´!", "date", "´´´", "´´´´"), []string{"5 example-command warning"}},
		{"example with the proposed backslash", body("´´´markdown", `Status: \!´git status´`, "´´´"), nil},
		{"output shown as code", body("´´´diff", "!´git diff´", "´´´"), nil},
		{"real commands", body("´´´!", "date", "´´´", "Now: !´date´"), nil},
	})
}

func TestStrict(t *testing.T) {
	named := func(name string, more ...string) string {
		return skillText(append([]string{"name: " + name, "description: x"}, more...)...)
	}
	runRuleCases(t, "demo/SKILL.md", true, []ruleCase{
		{"every key", named("demo", "license: MIT", "compatibility: "+strings.Repeat("é", 500), "metadata: {a: b}", "allowed-tools: Read"), nil},
		{"other keys", named("demo", "model: opus", "version: 1"), []string{"4 spec-key error", "5 spec-key error"}},
		{"another folder", named("other"), []string{"2 spec-name error"}},
		{"no frontmatter", "Do it.\n", []string{"1 spec-name error", "1 spec-description error"}},
		{"longest description", skillText("name: demo", "description: "+strings.Repeat("é", 1024)), nil},
		{"long description", skillText("name: demo", "description: "+strings.Repeat("é", 1025)), []string{"3 spec-description error"}},
		{"long compatibility", named("demo", "compatibility: "+strings.Repeat("a", 501)), []string{"4 spec-compatibility error"}},
		{"not YAML", skillText("name: demo", "description: a: b"), []string{"3 repaired error"}},
	})
	runRuleCases(t, "demo/skill.md", true, []ruleCase{{"lower-case file", named("demo"), []string{"1 spec-file error"}}})
	for name, valid := range map[string]bool{
		"a": true, "pdf-2": true, "2024": true, "café": true, strings.Repeat("a", 64): true,
		"Pdf": false, "-a": false, "a-": false, "a--b": false, "a_b": false, "a b": false, strings.Repeat("a", 65): false,
	} {
		if got := lintText(t, name+"/SKILL.md", named(name), true); (got == nil) != valid {
			t.Errorf("the name %q gives %v", name, got)
		}
	}
	if got := lintText(t, "cafe\u0301/SKILL.md", named("café"), true); got != nil {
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
	} {
		text := plain + c.head + strings.Repeat(c.unit, (4<<20-100)/len(c.unit))
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				lintText(b, "demo/SKILL.md", text, false)
			}
		})
	}
}
