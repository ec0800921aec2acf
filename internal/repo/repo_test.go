package repo

import (
	"fmt"
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
)

// files makes a file system in which a text that starts with "->" is a link.
func files(texts map[string]string) fstest.MapFS {
	fsys := fstest.MapFS{}
	for name, text := range texts {
		fsys[name] = &fstest.MapFile{Data: []byte(text)}
		if target, isLink := strings.CutPrefix(text, "->"); isLink {
			fsys[name] = &fstest.MapFile{Data: []byte(target), Mode: fs.ModeSymlink}
		}
	}
	return fsys
}

var layouts = []struct {
	name  string
	files map[string]string
	want  []string
}{
	{"category and agent folders", map[string]string{
		"skills/docs/pdf/SKILL.md":            "a",
		"skills/docs/pdf/examples/x/SKILL.md": "inside a skill",
		".agents/skills/lint/skill.md":        "b",
		"node_modules/p/SKILL.md":             "c",
		"web/node_modules/p/SKILL.md":         "c",
		".git/x/SKILL.md":                     "d",
	}, []string{"pdf skills/docs/pdf/SKILL.md", "lint .agents/skills/lint/skill.md"}},
	{"a skill at the root", map[string]string{
		"SKILL.md":        "---\nname: solo\n---\na",
		"inner/SKILL.md":  "b",
		"commands/use.md": "its own material",
	}, []string{"solo SKILL.md", "inner inner/SKILL.md"}},
	{"folders that name no skill", map[string]string{
		"skill/SKILL.md": "---\nname: pdf\n---\na", "csv/src/SKILL.md": "b", "src/SKILL.md": "c",
	}, []string{"pdf skill/SKILL.md", "checkout src/SKILL.md", "csv csv/src/SKILL.md"}},
	{"folders that tools fill", map[string]string{
		".venv/lib/p/SKILL.md": "a", "venv/lib/p/SKILL.md": "a", ".claude/worktrees/w/skills/b/SKILL.md": "b", "skills/venv/SKILL.md": "c",
	}, []string{"venv skills/venv/SKILL.md"}},
	{"a link to a skill that the walk does not meet", map[string]string{
		"node_modules/p/SKILL.md": "a", "skills/a": "->../node_modules/p", "skills/b": "->a",
	}, []string{"a skills/a/SKILL.md"}},
	{"a skill at the root without a name", map[string]string{"SKILL.md": "a"}, []string{"checkout SKILL.md"}},
	{"copies", map[string]string{
		".claude/skills/a/SKILL.md": "a", ".claude/skills/a/run.sh": "1",
		".cursor/skills/a/SKILL.md": "a", ".cursor/skills/a/run.sh": "2",
		"skills/a/SKILL.md": "a", "skills/a/run.sh": "1",
		"skills/b/SKILL.md": "a", "skills/b/run.sh": "1",
		".codex/skills/a":           "->../../skills/a",
		".gemini/skills/c/SKILL.md": "->../../../skills/b/SKILL.md",
	}, []string{"a .claude/skills/a/SKILL.md", "b skills/b/SKILL.md", "a .cursor/skills/a/SKILL.md"}},
	{"links that leave or loop", map[string]string{
		"skills/out": "->../../elsewhere", "skills/loop": "->..", "skills/a/SKILL.md": "a",
	}, []string{"a skills/a/SKILL.md", "link-outside skills/out:0"}},
	{"a marketplace", map[string]string{
		".claude-plugin/marketplace.json": `{"metadata": {"pluginRoot": "./plugins"}, "plugins": [
			{"name": "one", "source": "./plugins/first"},
			{"name": "two", "source": "second"},
			{"name": "far", "source": {"source": "github", "repo": "o/r"}},
			{"name": "packaged", "source": {"source": "npm", "package": "p"}},
			{"name": "up", "source": "./../x"},
			{"name": "odd", "source": {"source": "pip"}},
			{"name": "gone", "source": "./gone"}]}`,
		"plugins/first/skills/a/SKILL.md":           "a",
		"plugins/second/skills/a/SKILL.md":          "a",
		"plugins/second/.claude-plugin/plugin.json": `{"name": "two"}`,
		"unlisted/.claude-plugin/plugin.json":       `{"name": "three"}`,
		"unlisted/skills/b/SKILL.md":                "b",
		".agents/skills/b/SKILL.md":                 "b",
	}, []string{
		"one:a plugins/first/skills/a/SKILL.md", "two:a plugins/second/skills/a/SKILL.md", "three:b unlisted/skills/b/SKILL.md",
		"remote far git", "remote packaged npm",
		"bad-plugin .claude-plugin/marketplace.json:6", "bad-plugin .claude-plugin/marketplace.json:7",
		"bad-plugin .claude-plugin/marketplace.json:8",
	}},
	{"plugins that share the marketplace's folder", map[string]string{
		".claude-plugin/marketplace.json": `{"plugins": [
			{"name": "docs", "source": "./", "skills": ["./skills/pdf"]},
			{"name": "code", "source": "./", "skills": "./skills/lint"},
			{"name": "up", "source": "./", "skills": "../x"}]}`,
		"skills/pdf/SKILL.md": "a", "skills/lint/SKILL.md": "b", "skills/unlisted/SKILL.md": "c",
	}, []string{
		"docs:pdf skills/pdf/SKILL.md", "code:lint skills/lint/SKILL.md", "unlisted skills/unlisted/SKILL.md",
		"bad-plugin .claude-plugin/marketplace.json:4",
	}},
	{"a plugin at the root", map[string]string{
		".claude-plugin/plugin.json": `{"name": "kit", "skills": ["./more/a"]}`,
		"more/a/SKILL.md":            "a", "commands/go.md": "b", "skills/deep/er/SKILL.md": "c",
	}, []string{"kit:a more/a/SKILL.md", "kit:go commands/go.md", "er skills/deep/er/SKILL.md"}},
	{"commands outside a plugin", map[string]string{
		"kit/commands/git/push.md": "a", "kit/skills/b/SKILL.md": "b",
		".claude/commands/own.md": "c", "app/.claude/commands/own.md": "c", "docs/commands/manual.md": "d",
	}, []string{"b kit/skills/b/SKILL.md", "git:push kit/commands/git/push.md", "own .claude/commands/own.md"}},
	{"a nested repository of commands", map[string]string{"one/LICENSE": "", "one/commands/go.md": "a"}, []string{"go one/commands/go.md"}},
	{"commands that an entry names", map[string]string{
		".claude-plugin/marketplace.json": `{"plugins": [
			{"name": "p", "source": "./p", "commands": {"go": {"source": "./c/x.md"}, "say": {"content": "a"}}},
			{"name": "q", "source": "./q", "commands": {"say": {"content": "a"}}}]}`,
		"p/c/x.md": "a", "p/commands/own.md": "b", "p/skills/s/SKILL.md": "c", "q/.claude-plugin/plugin.json": `{"commands": []}`,
	}, []string{
		"p:go p/c/x.md", "p:own p/commands/own.md", "p:s p/skills/s/SKILL.md", "p:say .claude-plugin/marketplace.json",
		"q:say .claude-plugin/marketplace.json",
	}},
	{"a skill called commands", map[string]string{"commands/SKILL.md": "a", "commands/notes.md": "b"}, []string{"commands commands/SKILL.md"}},
	{"a marketplace with comments", map[string]string{
		".claude-plugin/marketplace.json": `{"plugins": [ // ours
			{"name": "p", "source": "./p",},
			{"name": "gone", /* moved */ "source": "./gone"},]}`,
		"p/skills/a/SKILL.md": "a",
	}, []string{"p:a p/skills/a/SKILL.md", "bad-plugin .claude-plugin/marketplace.json:3"}},
	{"a broken marketplace", map[string]string{
		".claude-plugin/marketplace.json": "{\n\"plugins\": [}", "plugins/p/skills/a/SKILL.md": "a",
	}, []string{"a plugins/p/skills/a/SKILL.md", "bad-plugin .claude-plugin/marketplace.json:2"}},
	{"a marketplace saved on Windows", map[string]string{
		".claude-plugin/marketplace.json": "\ufeff{\r\n\"plugins\": [{\"name\": \"p\", \"source\": \".\\\\plugins\\\\p\"}]}\r\n",
		"plugins/p/skills/a/SKILL.md":     "a",
	}, []string{"p:a plugins/p/skills/a/SKILL.md"}},
}

func TestFind(t *testing.T) {
	for _, layout := range layouts {
		t.Run(layout.name, func(t *testing.T) {
			found, err := Find(t.Context(), files(layout.files), "checkout")
			if err != nil {
				t.Fatal(err)
			}
			var got []string
			for _, skill := range found.Skills {
				got = append(got, skill.Name+" "+skill.File)
			}
			for _, entry := range found.Remote {
				got = append(got, fmt.Sprint("remote ", entry.Name, " ", entry.Source.Kind))
			}
			for _, problem := range found.Problems {
				got = append(got, fmt.Sprintf("%s %s:%d", problem.Code, problem.Path, problem.Line))
			}
			if diff := cmp.Diff(layout.want, got); diff != "" {
				t.Error(diff)
			}
		})
	}
}
