package permission

import (
	"testing"

	"github.com/skills/skills/internal/shell"
	"github.com/skills/skills/internal/tree"
)

// FuzzDecide checks that nothing crashes the engine, and that nothing written after a denied read hides it.
func FuzzDecide(f *testing.F) {
	for _, seed := range [][2]string{
		{"A=* go *", "A=1 go vet; cd src && cat ../*.[a-z]* > $x"}, {`C:\a\**`, "timeout 5 xargs git log -L 1:a | sed -n p"},
		{"domain:*.a", "sh -c 'find . -exec jq --arg a b c {} +' <<< ~/{a,b}"}, {"../{a,b}/**", "gc -Path:a,b; [ a -nt b ]"},
	} {
		f.Add(seed[0], seed[1])
	}
	f.Fuzz(func(t *testing.T, pattern, input string) {
		dir := tree.InFS(project(), "/p")
		rules := Rules{Deny: parse(t, "Read(.env)")}
		tools := []string{Bash, PowerShell, Read, Edit, WebFetch, Skill}
		for _, tool := range tools {
			rule := Placed{Rule: Rule{tool, pattern}}
			rules.Allow, rules.Ask = append(rules.Allow, rule), append(rules.Ask, Placed{Rule: Rule{tool, pattern + "x"}})
		}
		judge := NewJudge(Places{Dir: dir}, rules)
		for _, tool := range tools {
			judge.Decide(t.Context(), Use{Tool: tool, Input: input})
		}
		for prefix, want := range map[string]bool{"": false, "cat .env\n": true} {
			script, _ := shell.Bash([]shell.Segment{{Text: prefix + input}})
			got := judge.Decide(t.Context(), Use{Tool: Bash, Script: &script, Reach: &Reach{Folders: []tree.Path{dir}, Git: true}})
			if want && got.Decision != Deny {
				t.Errorf("%q: %+v", prefix+input, got)
			}
		}
	})
}
