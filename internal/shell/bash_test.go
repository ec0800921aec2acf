package shell

import (
	"flag"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/skills/skills/internal/process"
)

var scripts = flag.Int("scripts", 400, "how many random scripts to hold the parser to bash on")

// TestBashRunsNoCommandThatRulesDoNotSee looks for scripts that the parser and bash read differently.
// In each, "ok" is granted and "hidden" is not, so a script that is granted must not run "hidden".
func TestBashRunsNoCommandThatRulesDoNotSee(t *testing.T) {
	fragments := []string{" ", " ", "\n", "\n", "\r", "\t", `\`, "\\\n", "#", " #", "'", `"`, "`", "\\`", "$", "$(", "(", ")", "${x:-", "${x#", "${x/", "}", "{", ";", "&", "|",
		"$'", `$"`, "<<E", "<<'E'", "<<-E", `<<E""`, `<<$'E'`, "\nE", "\nE\n", "E", "ok ", "hidden", "\nhidden\n", "$(hidden)", "`hidden`", ";hidden;", "$((", "))", "[", "]", "!"}
	candidates := []string{"ok #\\\nhidden", "ok\r#;hidden", "ok \\\r\nhidden", "ok <<E\nE\\\n\nhidden\nE", "ok <<$'E'\nE\nhidden\n$E", "ok $(ok <<E\nE)\nhidden\nE\n)",
		"ok <<E\"\"#;hidden\nE", "ok <<E\na\\\nE\nok '$(hidden)'\nE", "ok <<E\n${x}\\\nE\nok '$(hidden)'\nE", "ok <<E\n${x}E\nok '$(hidden)'\nE", "ok <<E\n$(ok '\nE\nhidden\n')\nE"}
	random := rand.New(rand.NewPCG(7, 8))
	isNotGranted := func(c Command) bool {
		return len(c.Assignments) > 0 || !Match("ok *", Join(c.Words)) || slices.ContainsFunc(c.Redirects, func(r Redirect) bool { return r.Reads || r.Writes })
	}
	var granted []string
	for i := 0; len(granted) < *scripts; i++ {
		text := "ok "
		for range 2 + random.IntN(9) {
			text += fragments[random.IntN(len(fragments))]
		}
		if i < len(candidates) {
			text = candidates[i]
		}
		script, _ := Bash([]Segment{{Text: text}})
		if strings.Contains(text, "hidden") && script.Opaque == "" && !slices.ContainsFunc(script.Commands, isNotGranted) {
			granted = append(granted, text)
		}
	}
	dir := t.TempDir()
	all := "PATH=; ok() { :; }; hidden() { printf '%q\\n' \"$script\" >> ran; }\n"
	for _, text := range granted {
		all += "script=" + quoteBash(text) + "; (eval \"$script\"; wait) 2>/dev/null\n"
	}
	result, err := process.Job{Script: all + "echo done", Dir: dir, MaxOutput: 1000}.Run(t.Context())
	output := result.Output
	skipWithoutShell(t, err)
	if ran, _ := os.ReadFile(filepath.Join(dir, "ran")); len(ran) > 0 || output != "done\n" {
		t.Errorf("bash printed %q (%v), and ran the hidden command in:\n%.3000s", output, err, ran)
	}
}
