package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestListSaysWhatItLeftOut(t *testing.T) {
	skillctl := projectWith(t, map[string]string{"copied": "Body"})
	root := filepath.Dir(os.Getenv("HOME"))
	write := func(name, text string) {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	write("project/.agents/skills/copied/SKILL.md", "Body")
	if _, _, stderr := skillctl("", "list"); stderr != "" {
		t.Errorf("nothing is left out, but got %q", stderr)
	}

	write("project/.agents/skills/open/SKILL.md", "Body")
	write("project/.claude/skills/kit/.claude-plugin/plugin.json", "{}")
	write("project/.claude/settings.json", `{"enabledPlugins": {"other@shop": true}}`)
	write("home/.claude/plugins/installed_plugins.json", `{"plugins": {"other@shop": [{"installPath": "other"}]}}`)
	write("home/.claude/plugins/other/SKILL.md", "Body")
	_, _, stderr := skillctl("", "list")
	for _, want := range []string{"add --open-layout", "its directory is not trusted", "the project that enables it is not trusted"} {
		if !strings.Contains(stderr, want) {
			t.Errorf("want %q in %q", want, stderr)
		}
	}
	if _, stdout, stderr := skillctl("", "list", "--trust", "--open-layout"); stderr != "" || !strings.Contains(stdout, "- open") {
		t.Errorf("got %q and %q", stdout, stderr)
	}
}
