package shell

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/skills/skills/internal/process"
)

func argument(text string) *Value { return &Value{Text: text, Words: []string{text}, Argument: true} }

// with puts value at each § of script.
func with(script string, value *Value) []Segment {
	var segments []Segment
	for i, text := range strings.Split(script, "§") {
		if i > 0 {
			segments = append(segments, Segment{Value: value})
		}
		segments = append(segments, Segment{Text: text})
	}
	return segments
}

// hostileValues returns the fragments that matter to a shell, alone and in seeded combinations.
func hostileValues(n int) []string {
	fragments := []string{"", " ", "\n", "\t", "\r", "'", `"`, `\`, "`", "$", "$x", "${x}", "$(echo INJ)", "`echo INJ`", "; echo INJ", "|", "&",
		")", "(", "}", "{a,b}", "*", "?", "[a]", "~", "#", "!", "<", ">", "EOF", "\nEOF\n", "\\\n", "-n", "2", "a=b", "x", "é日", "%s", "\x01\x7f",
		"’", "”", "\n'@\n", "\n\"@\n", "#>", "@x", "a[$(echo INJ)]", "\U000F0000"}
	values := append([]string{}, fragments...)
	random := rand.New(rand.NewPCG(1, 2))
	for range n {
		value := ""
		for range 2 + random.IntN(4) {
			value += fragments[random.IntN(len(fragments))]
		}
		values = append(values, value)
	}
	return values
}

// A surrounding is a script that prints want, with the value at its §.
type surrounding struct {
	script, want string
	mayRefuse    bool
}

// checkSurroundings runs all values of one surrounding in one shell, each in a block of its own.
func checkSurroundings(t *testing.T, powerShell bool, values []string, surroundings []surrounding) {
	fill, block := Bash, "(\n%s\n); printf '<end>'\n"
	if powerShell {
		fill, block = PowerShell, "& {\n%s\n}; out '<end>'\n"
	}
	for _, s := range surroundings {
		t.Run(s.script, func(t *testing.T) {
			t.Parallel()
			all := "x=X; e=; printf '<end>'\n"
			if powerShell {
				all = "$x = 'X'; function out { foreach ($a in $args) { [Console]::Write($a) } }; out '<end>'\n"
			}
			var sent []string
			for _, value := range values {
				script, err := fill(with(s.script, argument(value)))
				if err == nil {
					all, sent = all+fmt.Sprintf(block, script.Text), append(sent, value)
				} else if !s.mayRefuse || value == "x" {
					t.Fatalf("%q is refused: %v", value, err)
				}
			}
			result, err := process.Job{Script: all, PowerShell: powerShell, Dir: t.TempDir(), MaxOutput: 1 << 24}.Run(t.Context())
			output := result.Output
			skipWithoutShell(t, err)
			outputs := strings.Split(strings.TrimPrefix(output, "<end>"), "<end>")
			if err != nil || len(outputs) != len(sent)+1 {
				t.Fatalf("%d outputs for %d values, %v:\n%.2000s", len(outputs)-1, len(sent), err, output)
			}
			for i, value := range sent {
				if want := strings.ReplaceAll(s.want, "§", value); outputs[i] != want {
					t.Fatalf("%q printed %q, want %q", value, outputs[i], want)
				}
			}
		})
	}
}

func TestBashValuesArriveUnchanged(t *testing.T) {
	const p = "printf '[%s]' "
	checkSurroundings(t, false, hostileValues(40), []surrounding{
		{script: p + "§ z", want: "[§][z]"},
		{script: p + "a/§/b §§.", want: "[a/§/b][§§.]"},
		{script: p + `"a § b" "§"`, want: "[a § b][§]"},
		{script: p + `'a § b' '§'`, want: "[a § b][§]"},
		{script: p + `$'\x4§\t' $'\§'`, want: "[\x04§\t][\\§]"},
		{script: p + `$x§ "$x§" $§ "$§" \$§ '$§'`, want: "[X§][X§][$§][$§][$§][$§]"},
		{script: p + `\§ "\§" \\§ '\§'`, want: `[\§][\§][\§][\§]`},
		{script: p + "{a,§.} §>/dev/stdout", want: "[a][§.][§]"},
		{script: p + `"$(` + p + `§ "§" '§')"`, want: "[[§][§][§]]"},
		{script: p + "\"`" + p + "§ \"§\" '§'`\"", want: "[[§][§][§]]"},
		{script: "cat <(" + p + "§)", want: "[§]"},
		{script: p + `.${e:-§} "${e:-§}" "${e:-"§"}" .${e:-'§'}`, want: "[.§][§][§][.§]"},
		{script: p + `"${x/X/§}" "${x#§.}"`, want: "[§][X]"},
		{script: p + `"${e:-'§'}"`, want: "['§']", mayRefuse: true},
		{script: "v=§; export w=§; a=(§); " + p + `"$v" "$w" "${a[@]}"`, want: "[§][§][§]"},
		{script: "for v in §; do " + p + `"$v"; done`, want: "[§]"},
		{script: "case § in §) " + p + "same;; esac; [[ § == § ]] && " + p + "same", want: "[same][same]"},
		{script: "cat <<< §", want: "§\n"},
		{script: "cat <<EOF\n§\n$x \\§ $§ ${e:-§} \"§\" '§'\nEOF", want: "§\nX \\§ $§ § \"§\" '§'\n"},
		{script: "cat <<'EOF'\n$x `a` \\\n§\n\\§\nEOF", want: "$x `a` \\\n§\n\\§\n"},
		{script: "cat <<-\"EOF\"\n\t$x\n\t§\n\tEOF", want: "$x\n§\n"},
		{script: p + "\"$(cat <<'EOF'\n§\n.\nEOF\n)\"", want: "[§\n.]"},
		{script: "cat <<A; cat <<\\B\n§$(" + p + "§)\nA\n$§\nB", want: "§[§]\n$§\n"},
		{script: "cat <<'THE END'\n$x§\nTHE END (not yet)\nTHE END", want: "$x§\nTHE END (not yet)\n"},
		{script: "cat <<EOF\n$(\necho a\n)§\nEOF", want: "a§\n"},
		{script: `export "v=§"; [ -n "§." ] && ` + p + `"$v" sh -c §`, want: "[§][sh][-c][§]"},
		{script: "n=§; (: $((n+1))) 2>&1 | grep -x INJ; " + p + "§", want: "[§]", mayRefuse: true},
		{script: p + "a # §\n" + p + "b", want: "[a][b]"},
		{script: "eval \"" + p + ".§\"", want: "[.§]", mayRefuse: true},
		{script: `env bash -ec "` + p + `.§"`, want: "[.§]", mayRefuse: true},
	})
}

func TestPowerShellValuesArriveUnchanged(t *testing.T) {
	checkSurroundings(t, true, hostileValues(20), []surrounding{
		{script: "out § '|' a/§/b '|' §.txt '|' $x§", want: "§|a/§/b|§.txt|X§"},
		{script: `out "a § $x" '|' 'it''s § $x "q"' "$§" "` + "`§\"", want: "a § X|it's § $x \"q\"$§`§"},
		{script: "$v = §; $w='§'; $y=§; out $v $w $y ('§' + '.') \"$('§')\" \"$(echo \"§\")\"", want: "§§§§.§§"},
		{script: "out @'\n§ $x\n'@\nout @\"\n§ $x\n\"@ # §\n<# § #>", want: "§ $x§ X"},
		{script: "function f($Path) { out $Path }; f -Path:§; out a'b'#§", want: "§ab#§"},
		{script: "iex 'out _§'", want: "_§", mayRefuse: true},
	})
}

func TestRefusals(t *testing.T) {
	for want, scripts := range map[error][]string{
		errCommandName: {"§", `"§" a`, "''§", "a; §/x", "X=1 §", "a | §", "$(§)", "${e:-§}", "exec §", "! §", "a # b \\\n§", "if §; then :; fi", "§=1 a",
			"command -p §", "exec -- §", "eval §", "sh -c '§'", `"$unset"§`, "$(echo §) a"},
		errEvaluated: {"echo $((§))", "((§))", "echo $[§]", "let §", "echo ${a[§]}", "echo ${a:§}", "a[§]=1", "a=([§]=1)", "[[ § -eq 1 ]]",
			"[[ -v § ]]", "for ((i=§;;)); do :; done", "declare -i a=§", "export §", "eval a §", "command eval a §", "trap 'a §' EXIT", `sh -c "a §"`,
			"/bin/bash -lc 'a §'", "sudo bash -o pipefail -c 'a §'", `find . -exec sh -c 'a §' \\;`, `eval "$(echo §)"`, "echo >&§", "echo @(§)", `$BASH -c "a §"`},
	} {
		for _, script := range scripts {
			if _, err := Bash(with(script, argument("a b"))); !errors.Is(err, want) {
				t.Errorf("%s: %v; want %v", script, err, want)
			}
		}
	}
	const index = "a[$(id)]"
	for script, words := range map[string][]string{
		"n=§; echo $((n+1))": {index}, "n=§; [[ $n -gt 1 ]]": {index}, "declare -i n; n=§": {index}, "for i in §; do echo ${x:i}; done": {index},
		"n=§; echo ${!n}": {index}, "read § <<<x": {index}, "printf -v § x": {index}, "[ § ]": {"-v", index}, "printf §": {"-v", index, "x"},
	} {
		if _, err := Bash(with(script, &Value{Text: strings.Join(words, " "), Words: words, Argument: true})); !errors.Is(err, errIndex) {
			t.Errorf("%s: %v", script, err)
		}
	}
	if _, err := PowerShell(with(`a "§"`, argument("--%"))); !errors.Is(err, errStopParsing) {
		t.Errorf("--%%: %v", err)
	}
	for _, script := range []string{"cat <<§\nx\n§", "echo '§", "function § { :; }", "echo ${§}"} {
		if filled, err := Bash(with(script, argument("a"))); err == nil {
			t.Errorf("%q became %q", script, filled.Text)
		}
	}
	for _, script := range []string{"§ a", "& §", "& '§'", `. "§"`, "a | §", "'§' | iex", `pwsh -c "§"`, "[scriptblock]::Create('§')", "out '§", `"$(§)"`, "$x = . §"} {
		if filled, err := PowerShell(with(script, argument("a b"))); err == nil {
			t.Errorf("%q became %q", script, filled.Text)
		}
	}
	if _, err := Bash(with("echo §", argument("a\x00"))); !errors.Is(err, errNUL) {
		t.Errorf("NUL: %v", err)
	}
}

func TestPlainCommandsReadAsWritten(t *testing.T) {
	value := &Value{Text: "12 v1.2", Words: []string{"12", "v1.2"}, Argument: true}
	for script, want := range map[string]string{"gh pr view § --json": "gh pr view 12 v1.2 --json", "ls a/§": "ls a/12 v1.2"} {
		if got, err := Bash(with(script, value)); got.Text != want || Join(got.Commands[0].Words) != want || err != nil {
			t.Errorf("%s became %+v, %v", script, got, err)
		}
	}
}

func skipWithoutShell(t *testing.T, err error) {
	t.Helper()
	if errors.Is(err, exec.ErrNotFound) && os.Getenv("CI") == "" {
		t.Skip(err)
	}
}
