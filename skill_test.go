package skills_test

import (
	"encoding/json"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/unicode/norm"

	"github.com/skills/skills"
)

func TestParseReadsEveryKey(t *testing.T) {
	skill := must(skills.Parse("", []byte(front(`name: review
description: Reviews
When-To-Use: asked
argument_hint: [pr]
license: MIT
compatibility: 1.10
arguments: pr 2 level
allowed-tools: Read, Bash(gh pr *)
disallowed-tools: [Write]
paths: "*.{go,rs}, docs"
disable-model-invocation: "ON"
user-invocable: 0
background: No
model: opus
effort: XHigh
context: fork
agent: Explore
shell: powershell
metadata:
  shop: {needs: [kettle, 2]}
hooks:
  Stop: [done]
version: 1.10`, "Body")), nil))(t)
	got := skill.Frontmatter()
	equal(t, got.Keys[2], skills.Key{Name: "When-To-Use", Known: "when_to_use", Line: 4})
	got.Keys = nil
	equal(t, got, skills.Frontmatter{
		Name: "review", Description: "Reviews", WhenToUse: "asked", ArgumentHint: "[pr]", License: "MIT", Compatibility: "1.10",
		Arguments: []string{"pr", "level"}, Paths: []string{"*.{go,rs}", "docs"},
		AllowedTools: []skills.Rule{{Tool: "Read"}, {Tool: "Bash", Pattern: "gh pr *"}}, DisallowedTools: []skills.Rule{{Tool: "Write"}},
		DisableModelInvocation: true, Model: "opus", Effort: skills.EffortXHigh, Fork: true, Agent: "Explore", Shell: skills.ShellPowerShell,
		Metadata: map[string]any{"shop": map[string]any{"needs": []any{"kettle", json.Number("2")}}},
		Hooks:    map[string]any{"Stop": []any{"done"}}, Extra: map[string]any{"version": json.Number("1.10")},
	})
	equal(t, []any{skill.Name(), skill.Trusted(), len(skill.Diagnostics())}, []any{"review", false, 0})

	got.Paths[0], got.Metadata["shop"] = "changed", nil
	equal(t, skill.Frontmatter().Paths[0], "*.{go,rs}")
}

func TestParseDiagnostics(t *testing.T) {
	for _, c := range []struct {
		text, code string
		line       int
		hidden     bool
	}{
		{"\n" + front("name: t\ndescription:x", ""), "repaired", 4, false},
		{front("description: a\ndescription: b", ""), "repeated-key", 3, false},
		{front("argument-hint: #12", ""), "comment-cut", 2, false},
		{front("effort: huge", ""), "bad-value", 2, false},
		{front("allowed-tools: Bash(git *", ""), "bad-value", 2, false},
		{front("paths: \"src/[a\"", ""), "bad-pattern", 2, false},
		{front(`paths: src\lib`, ""), "bad-pattern", 2, false},
		{front("a: b", "x\ncaf\xe9"), "encoding", 5, false},
		{"# Title\n\n" + front("description: d", ""), "frontmatter-not-first", 3, false},
		{"# Title\n" + front("disable-model-invocation: true", ""), "frontmatter-not-first", 2, true},
		{"---\nDisable_Model_Invocation: false\n", "unclosed-frontmatter", 1, true},
		{" ---\ndisable-model-invocation: true\n---\n", "frontmatter-not-first", 1, true},
		{"—\ndescription: d\n—\n", "frontmatter-not-first", 1, false},
		{front("base: &b {disable-model-invocation: true}\n<<: *b", ""), "bad-value", 2, true},
		{front("allowed-tools: Bash()", ""), "bad-value", 2, false},
		{front("disable-model-invocation:", ""), "bad-value", 2, true},
		{front("disable-model-invocation: [false]", ""), "bad-value", 2, true},
		{front("description: d\n  disable-model-invocation: true", ""), "repaired", 2, true},
	} {
		skill := trusted(t, c.text)
		if d := skill.Diagnostics(); len(d) == 0 || d[0].Code != c.code || d[0].Line != c.line || skill.ModelInvocable() == c.hidden {
			t.Errorf("%q: %v, model may call: %t; want %s at line %d", c.text, d, skill.ModelInvocable(), c.code, c.line)
		}
	}
}

func TestOpenRuleRestrictsButDoesNotGrant(t *testing.T) {
	fields := trusted(t, front("allowed-tools: Bash(git *, Read\ndisallowed-tools: Bash(rm *, Edit", "")).Frontmatter()
	equal(t, fields.AllowedTools, []skills.Rule{{Tool: "Read"}})
	equal(t, fields.DisallowedTools, []skills.Rule{{Tool: "Bash", Pattern: "rm *"}, {Tool: "Edit"}})
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	utf16 := func(order unicode.Endianness) func(string) string {
		return func(s string) string { return must(unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(s))(t) }
	}
	for name, save := range map[string]func(string) string{
		"clean":    func(s string) string { return s },
		"CRLF":     func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
		"CR":       func(s string) string { return strings.ReplaceAll(s, "\n", "\r") },
		"BOM":      func(s string) string { return "\uFEFF" + s },
		"UTF-16LE": utf16(unicode.LittleEndian),
		"UTF-16BE": utf16(unicode.BigEndian),
		"spaces":   func(s string) string { return "\n" + strings.ReplaceAll(s, "\n", " \t\n") },
		"case":     strings.NewReplacer("description", "DESCRIPTION", "skillOverrides", "SkillOverrides", "name-only", "Name-Only").Replace,
	} {
		t.Run(name, func(t *testing.T) {
			m := newMachine(t, files{
				"project/.claude/skills/a/Skill.MD": save(front("description: >\n  Größe\n  日本\narguments: [x]", "<$x>"+strings.Repeat("\nmore", 2000))),
				"@thé":                              "tea",
				"project/.claude/Settings.json":     save("{\n\"skillOverrides\": {\"" + norm.NFD.String("thé") + "\": \"name-only\"}\n}"),
			})
			s := m.session(nil)
			equal(t, s.Listing().Text, "- a: Größe 日本\n- thé")
			equal(t, s.Catalog().Diagnostics(), nil)
			equal(t, must(s.Invoke(t.Context(), "a", "1"))(t).Content[:3], "<1>")
		})
	}
}

func TestBadByteDeepInABodyIsReportedWhenRendered(t *testing.T) {
	inv := must(newMachine(t, files{"@t": strings.Repeat("line\n", 2000) + "caf\xe9"}).session(nil).Invoke(t.Context(), "t", ""))(t)
	equal(t, []any{codes(inv.Diagnostics), inv.Diagnostics[0].Line}, []any{[]string{"encoding"}, 2001})
}

func TestAmbiguousFilesNameTheCause(t *testing.T) {
	m := newMachine(t, files{
		"@a":                            "-\x00-\x00-\x00\n\x00",
		"@b":                            "text",
		"home/.claude/settings.json":    "{\"skillOverrides\": {\"th\xe9\": \"off\", \"B\": \"off\"}, \"skillListingMaxDescChars\": \"9\"}",
		"project/.claude/settings.json": "{\n\"skillOverrides\": {},\n}",
	})
	var report string
	for _, d := range m.load().Diagnostics() {
		report += d.String() + "\n"
	}
	contains(t, report, "UTF-16 without a byte order mark", "settings.json:1: encoding:", `write "b"`, "a whole number", "settings.json:2: bad-settings: the file applies here, but Claude Code ignores")
}
