package main

import (
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/skills/skills"
)

// releasedFlags are the flags that a released manual documents, each with a value if it takes one. None may go.
var (
	releasedSharedFlags = []string{
		"--dir x", "--trust", "--from x", "--add-dir x", "--plugin-dir x", "--managed-dir x", "--folder x",
		"--context-tokens 9", "--session-id x", "--effort low", "--json",
	}
	releasedFlags = map[string][]string{
		"list":     {"--xml", "--no-budget", "--fit"},
		"render":   nil,
		"search":   {"--limit 1"},
		"session":  nil,
		"explain":  nil,
		"doctor":   {"--all"},
		"lint":     {"--strict", "--ignore x", "--exclude x", "--fail-on warning", "--format sarif"},
		"override": nil,
		"audit":    nil,
		"add":      {"--yes", "-y", "--global", "--force"},
		"update":   {"--yes", "-y", "--global", "--force"},
		"remove":   {"--yes", "-y", "--global", "--force"},
		"sync":     {"--yes", "-y", "--global", "--force", "--check"},
		"publish":  {"--out x"},
		"new":      {"--global"},
		"version":  nil,
		"pack":     {"-o x", "-o -", "--all"},
		"serve":    {"--workspace x", "--addr 127.0.0.1:0"},
		"mount":    {"--root x", "--workspace x", "--prebuilt x", "--max-repo-mb 1"},
	}
)

func TestReleasedFlagsStandWhereTheyDid(t *testing.T) {
	for name, own := range releasedFlags {
		var lines []string
		for _, flag := range releasedSharedFlags {
			lines = append(lines, flag+" "+name+" operand")
		}
		for _, flag := range slices.Concat(own, releasedSharedFlags) {
			lines = append(lines, name+" "+flag+" operand", name+" "+strings.Replace(flag, " ", "=", 1)+" operand")
			if name != "render" { // TestCommandLine has its words after the name
				lines = append(lines, name+" operand "+flag)
			}
		}
		for _, line := range lines {
			cmd, args, err := new(call).rootCommand().Find(strings.Fields(line))
			if err == nil {
				err = cmd.ParseFlags(args)
			}
			parsed := cmd.Name() == name && cmd.Flags().NFlag() == 1 && slices.Equal(cmd.Flags().Args(), []string{"operand"})
			if err != nil || !parsed {
				t.Errorf("%s: the command %q got the operands %q and the error %v", line, cmd.Name(), cmd.Flags().Args(), err)
			}
		}
	}
}

func TestHelpShowsAnExampleAndOwnFlagsFirst(t *testing.T) {
	skillctl := projectWith(t, nil)
	for _, cmd := range new(call).rootCommand().Commands() {
		status, help, _ := skillctl("", cmd.Name(), "--help")
		own, shared, _ := strings.Cut(help, "Global Flags:")
		if status != 0 || !strings.Contains(own, "Examples:") || !strings.Contains(shared, "--plugin-dir") {
			t.Errorf("%s: status %d with:\n%s", cmd.Name(), status, help)
		}
		for _, flag := range releasedFlags[cmd.Name()] {
			if !strings.Contains(own, "  "+strings.Fields(flag)[0]) && !strings.Contains(own, ", "+flag) {
				t.Errorf("%s: %s is not among its own flags in:\n%s", cmd.Name(), flag, help)
			}
		}
	}
}

func TestCompletion(t *testing.T) {
	skillctl := projectWith(t, map[string]string{"deploy": "a", "déjà-vu": "b", "review": "c", "d$(date)": "d"})
	for line, want := range map[string]string{
		"render d":          "deploy doctor déjà-vu", // doctor is bundled, and stays when the rest are off
		"explain r":         "review run run-skill-generator",
		"explain review ":   "",
		"override review o": "off on",
		"lint --format ":    "text json sarif github",
		"completion z":      "zsh",
	} {
		_, stdout, _ := skillctl("", append([]string{cobra.ShellCompNoDescRequestCmd}, strings.Split(line, " ")...)...)
		offered := strings.Fields(stdout)
		if got := strings.Join(offered[:len(offered)-1], " "); got != want { // the last word is for the script
			t.Errorf("%q is completed with %q, want %q", line, got, want)
		}
	}
	for _, shell := range new(call).completionCommand().ValidArgs {
		if status, script, _ := skillctl("", "completion", shell); status != 0 || !strings.Contains(script, "__complete") {
			t.Errorf("completion %s: status %d with %.100q", shell, status, script)
		}
	}
}

func TestSeveritiesHaveColours(t *testing.T) {
	broken := skills.Diagnostic{Path: "a", Line: 2, Severity: skills.SeverityError, Code: "yaml", Message: "bad"}
	odd := skills.Diagnostic{Path: "b", Line: 3, Severity: skills.SeverityWarning, Code: "yaml", Message: "odd"}
	got := colourSeverities(broken.String()+"\n"+odd.String()+"\n  [high] c", []skills.Diagnostic{broken, odd})
	want := "a:2: \x1b[1;31myaml\x1b[0m: bad\nb:3: \x1b[33myaml\x1b[0m: odd\n  \x1b[1;31m[high]\x1b[0m c"
	if got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestCompletionDescribesFlagsWithoutBackticks(t *testing.T) {
	_, stdout, _ := projectWith(t, nil)("", cobra.ShellCompRequestCmd, "add", "--")
	if strings.Contains(stdout, "`") || !strings.Contains(stdout, "under another name") || !strings.Contains(stdout, "a further directory") {
		t.Errorf("got %s", stdout)
	}
}
