package shell

import (
	"errors"
	"strings"
	"testing"

	"github.com/skills/skills/internal/process"
	"github.com/skills/skills/internal/program"
)

func TestValuesAreFollowedToWhereTheyAreEvaluated(t *testing.T) {
	for _, script := range []string{
		`x=§; eval "echo $x"`, `x="a §"; y=${x%z}; sh -c "echo $y"`, `x=$(echo §); eval "echo $x"`, `export "x=§"; trap "echo $x" EXIT`,
		`a=(b §); eval "echo ${a[1]}"`, `for x in §; do eval "echo $x"; done`, `: ${x:=§}; eval "echo $x"`, `printf -v x %s §; eval "echo $x"`,
		`read -r x <<< §; eval "echo $x"`, `echo § | while read x; do eval "echo $x"; done`, `: §; eval "echo $_"`, `[[ § =~ .* ]]; eval "echo $BASH_REMATCH"`,
		`f() { eval "echo $1"; }; f §`, `f() { shift; eval "echo $1"; }; f a §`, `set -- §; eval "echo $*"`, `set §; for x; do eval "echo $x"; done`,
		`x=§; declare -n y=x; eval "echo $y"`, `x=§; y=x; eval "echo ${!y}"`, `x=§; echo "${x@P}"`, `PS4=§; set -x; :`,
		`x=§ bash -c 'eval "echo $x"'`, `env x=§ sh -c 'eval "echo $x"'`, `bash -c 'eval "echo $1"' _ §`, `bash -c 'echo $(($2))' _ a §`, `bash -c 'sh -c "echo $0"' §`,
		"bash <<'E'\necho §\nE", "sh -s a <<E\necho §\nE", "x=§; sudo bash -e <<E\necho $x\nE", `bash <<< "echo §"`, `bash - <<< "echo §"`,
		"cat <<E | tr a b | bash\necho §\nE", "{ cd .; bash; } <<E\necho §\nE", "f() { sh; }; f <<E\necho §\nE", "exec <<E\necho §\nE\nsh",
		`source /dev/stdin <<< "echo §"`, `. <(echo echo §)`, `bash <(echo echo §)`, `bash < <(echo echo §)`, "bash -s § <<'E'\neval \"echo $1\"\nE",
		`"${SHELL:-/bin/sh}" -c "echo §"`, `${X:-bash} -c "echo §"`, `"$(which bash)" -c "echo §"`, `flock l -c "echo §"`, `sudo su a --command "echo §"`,
		`f() { echo §; }; eval "echo $(f)"`, `f() { echo "$x"; }; g() { f; }; x=§; y=$(g); sh -c "echo $y"`,
		`echo echo § | sh`, `printf 'echo %s' § | tr a b | sudo bash`, `x=§; { echo "echo $x"; } | bash -s`, `f() { echo "echo $1"; }; f § | sh`,
		`echo § | xargs -I % sh -c 'echo %'`, `echo echo § | su`, `ssh -p 22 host echo §`, `watch -n 1 echo §`, `su --command="echo §"`,
		`echo echo § > >(sh)`, `e=eval; $e "echo §"`, `run="sh -c"; $run "echo §"`, `S=$(command -v bash); echo echo § | "$S"`,
		`RANDOM=§`, `x=§; OPTIND=$x`, `read SECONDS <<< §`, `for RANDOM in §; do :; done`, `declare -i n; n=§`, `n=§; echo $((n+1))`, `n=§; [[ n -gt 1 ]]`, `n=§; let "n+1"`,
		`x=§; echo ${a[x]}`, `x=§; echo >&$x`, `bash -c -- "echo §"`, `bash -c -e "echo §"`, `bash $options -c "echo §"`, `find . -exec sh -c a \; -exec sh -c "b §" \;`,
	} {
		if _, err := Bash(with(script, argument("1;2"))); !errors.Is(err, errEvaluated) {
			t.Errorf("%s: %v; want it refused", script, err)
		}
		if _, err := Bash(with(script, argument("7"))); err != nil {
			t.Errorf("%s: a plain value is refused: %v", script, err)
		}
	}
}

func TestAValueIsNoCodeToAnInterpreter(t *testing.T) {
	const harmful, harmless = "a').b('", "two wörds, हिंदी"
	scripts := []string{
		`python3.12 -uc 'print("§")'`, `x=§; node -pe "'$x'"`, `uv run --frozen python -c "print('§')"`, `perl -lane "print '§'" a`,
		"python3 - a <<'E'\nprint('§')\nE", `ruby <<< "puts '§'"`, `echo "print('§')" | python3`, `sudo -u a php -r "echo '§';"`,
		`PY=${PYTHON:-python3}; $PY -c "print('§')"`, `sh -c 'node --eval="f(\"$1\")"' _ "§"`, `find . -exec ruby -e "p '§'" {} +`,
		`python3 <(echo "print('§')")`,
	}
	for _, name := range program.Names(program.Interpreter) {
		scripts = append(scripts, strings.Join(program.Example(name, `"f('§')"`), " "))
	}
	for _, script := range scripts {
		if _, err := Bash(with(script, argument(harmful))); !errors.Is(err, errInterpreted) {
			t.Errorf("%s: %v; want it refused", script, err)
		}
		if _, err := Bash(with(script, argument(harmless))); err != nil {
			t.Errorf("%s: words are refused: %v", script, err)
		}
	}
	for _, script := range []string{
		`python3 -c 'import sys' "§"`, "python3 - § <<'E'\nprint(1)\nE", `echo § | python3 -m json.tool`, `echo § | node run.js`,
		`X=§ node -e 'process.env.X'`, `awk -v x=§ '{print x}' §`, `echo § | python3 -c 'input()'`, `echo § | tool --lang python`,
		`echo § | xargs sh -c 'echo "$0"'`, `echo § | bash run.sh`, `echo §; echo ls | sh`,
	} {
		if _, err := Bash(with(script, argument(harmful))); err != nil {
			t.Errorf("%s: data is refused: %v", script, err)
		}
	}
	for script, want := range map[string]error{
		`python -c "print('§')"`: errInterpreted, `$x = "§"; node -e $x`: errInterpreted, `"echo §" | bash; ls`: errEvaluated,
		`python -c 'import sys' "§"`: nil,
	} {
		if _, err := PowerShell(with(script, argument(harmful))); !errors.Is(err, want) {
			t.Errorf("in PowerShell, %s: %v; want %v", script, err, want)
		}
	}
}

func TestAnArgumentNeverChoosesTheCommand(t *testing.T) {
	for _, script := range []string{`x=§; $x`, `x=§; y="$x -l"; exec $y`, `a=(§ b); "${a[@]}"`, `f() { "$@"; }; f §`, `bash -c '"$@"' _ §`,
		`sh -c 'a; §'`, `bash <<< §`, `x=§; eval "$x"`} {
		if _, err := Bash(with(script, argument("ls"))); !errors.Is(err, errCommandName) {
			t.Errorf("%s: %v", script, err)
		}
	}
	if _, err := Bash(with("bash §", &Value{Text: "-c ls", Words: []string{"-c", "ls"}, Argument: true})); !errors.Is(err, errCommandName) {
		t.Errorf("an argument that is the -c of a shell: %v", err)
	}
}

func TestValuesThatStayDataArriveUnchanged(t *testing.T) {
	const p = "printf '[%s]' "
	checkSurroundings(t, false, hostileValues(5), []surrounding{
		{script: `bash -c 'printf "[%s]" "$@"' _ "§" §`, want: "[§][§]"},
		{script: `V=§ sh -c 'printf "[%s]" "$V"'`, want: "[§]"},
		{script: `v=§; eval 'printf "[%s]" "$v"'; eval "$(echo :)"`, want: "[§]"},
		{script: `bash -c cat <<< §; echo cat > s; bash s <<< §; bash ./s -c § </dev/null`, want: "§\n§\n"},
		{script: "bash -s -- § <<'E'\nprintf '[%s]' \"$1\"\nE", want: "[§]"},
		{script: `a=(printf '[%s]' §); "${a[@]}"; run() { "$@"; }; run ` + p + "§", want: "[§][§]"},
		{script: `f() { ` + p + `"$2"; eval ": $1"; }; f a §`, want: "[§]"},
		{script: `f() { ` + p + `§ "§"; }; export -f f; bash -c f`, want: "[§][§]"},
		{script: "f() (cat <<E\n§\nE\n); g() if :; then f; " + p + `'§'; fi; bash -c "$(declare -f f g); g"`, want: "§\n[§]"},
		{script: p + "\"`f() { " + p + "§; }; export -f f; bash -c f`\"", want: "[[§]]"},
	})
	words := &Value{Text: "a 'b c'", Words: []string{"a", "b c"}, Argument: true}
	if got := run(t, with("f() { "+p+"§; }; export -f f; bash -c f", words)); got != "[a][b c]" {
		t.Errorf("the words reached an exported function as %q", got)
	}
}

func TestMissingPositions(t *testing.T) {
	for script, want := range map[string]string{
		`printf '[%s]' "pr=§" § x§ "$(echo §)" ${e:-§} $((§+1))`: "[pr=][x][][1]",
		"cat <<E\n[§]\nE\ncat <<'E'\n[§]\nE":                     "[]\n[$1]\n",
		`printf '[%s]' '§' $'§' # §`:                             "[$1][$1]",
		`f() { echo "$(echo §)"; }; f own`:                       "own\n",
		`set -- own; bash -c 'echo §' _ inner; echo "[§]"`:       "inner\n[]\n",
	} {
		segments := with(script, &Value{})
		for i := 1; i < len(segments); i += 2 {
			segments[i] = Segment{Text: "$1", Missing: true}
		}
		if got := run(t, segments); got != want {
			t.Errorf("%s printed %q; want %q", script, got, want)
		}
	}
	missing := Segment{Text: "$ARGUMENTS[1]", Missing: true}
	script, err := PowerShell([]Segment{{Text: `echo "a`}, missing, {Text: `" '`}, missing, {Text: "'"}})
	if err != nil || Join(script.Commands[0].Words) != "echo a $ARGUMENTS[1]" || strings.Count(script.Text, "$ARGUMENTS") != 1 {
		t.Errorf("PowerShell got %q, %v", script.Text, err)
	}
}

func run(t *testing.T, segments []Segment) string {
	t.Helper()
	script, err := Bash(segments)
	if err != nil {
		t.Fatal(err)
	}
	result, err := process.Job{Script: script.Text, Dir: t.TempDir(), MaxOutput: 1000}.Run(t.Context())
	skipWithoutShell(t, err)
	return result.Output
}
