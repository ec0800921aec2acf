package readonly

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"github.com/skills/skills/internal/shell"
)

// check returns the files of a script, each with its access, and the first reason why it is not read-only.
func check(t *testing.T, text string) (string, error) {
	t.Helper()
	script, err := shell.Bash([]shell.Segment{{Text: text}})
	if err != nil || script.Opaque != "" {
		t.Fatalf("%s: %v %s", text, err, script.Opaque)
	}
	var names []string
	for _, c := range script.Commands {
		err = cmp.Or(err, CheckForm(c))
		if len(c.Words) == 0 {
			continue
		}
		files, notReadOnly := Files(shell.Texts(c.Unwrapped()))
		err = cmp.Or(err, notReadOnly)
		for _, file := range files {
			names = append(names, file.Name+[]string{"?", "", "/**", "/**@", "(tracked)", "(mention)"}[file.Access])
		}
	}
	return strings.Join(names, " "), err
}

func TestReadOnlyCommandsAndTheirFiles(t *testing.T) {
	for command, want := range map[string]string{
		"ls -la":                                                   ".",
		"cat -n a - /dev/null -- -b":                               "a -b",
		"head -n 5 a; tail -20 b; tail -n+2 c":                     "a b c",
		"head a -n b":                                              "b a",
		"grep -inA 3 --include '*.go' x a b":                       "a b",
		"grep -e x -f p a":                                         "p a",
		"grep -r x; grep -R x d":                                   "./** d/**@",
		"rg -t go -g '!v' x; rg --files d":                         "./** d",
		"rg -f=p a":                                                "=p p a/**",
		"find a b -type f ! -name -delete -print":                  "a b",
		"find -L -newer a":                                         "./**@ a?",
		"sort -t: -k 2 -rn a | cut -d' ' -f1":                      "a",
		"jq -r --arg env v --rawfile n f .env a":                   "f a",
		"diff -u a b":                                              "a/**@ b/**@",
		"[ -f a ] && test b -nt c -o -n d":                         "a? b? c?",
		"tree -L 2 -I x; du -sh a; stat -c %s b":                   ". a b",
		"timeout -k 1 5 nice -n 3 wc -l < x":                       "",
		`sed -n '1,5p;$=' a`:                                       "a",
		`sed -nE -e '/^#/,/[[:alpha:]]\//{s|a\|b|c|gp;}' a`:        "a",
		`date -u +%F; echo "$HOME ${USER}" $?; printf '%s\n' -v`:   "",
		"node --version; which git; command -v git; uname -sm":     "",
		"if cd a; then pwd; else (true); fi 2>/dev/null":           "a?",
		"git --no-pager log -5 --format=%h -n 2 --since x -- a":    "a",
		"git show HEAD:a; git diff -U0 --cached --stat @{u}..HEAD": "HEAD:a a @{u}..HEAD .(tracked)",
		"git grep -n x -- a; git log -L1,2:b":                      ". a .(tracked) 1,2:b b",
		"git branch -avv; git branch --contains x; git tag -l 'v*'; git stash list; git worktree list; git remote -v": "",
		"[[ -f 'a b' && ! ( x == y* ) ]]; git rev-list --count HEAD; git shortlog -sn HEAD":                           "a b? HEAD? HEAD?",
		"git status -sb -uno; git config --get user.name; git rev-parse --abbrev-ref HEAD":                            "HEAD?",
	} {
		if got, err := check(t, command); got != want || err != nil {
			t.Errorf("%s reads %q, %v; want %q", command, got, err, want)
		}
	}
}

func TestCommandsThatAreNotReadOnly(t *testing.T) {
	for cause, commands := range map[string][]string{
		"not a read-only program": {"awk 1 a", "uniq a b", "tee a", "env", "printenv", "gh pr view", "npm ls", "./ls", "/bin/ls", "time -o f ls", "xargs -I{} ls"},
		"is not read-only": {
			"sort -o x", "sort -rox", "sort --output=x", "sort --out=x", "sort --compress-program=x", "sort --files0-from=x", "wc --files0-from=x",
			"file -f a", "file -m a", "file -C", "rg --pre x y", "rg -z x", "tree -o x", "tree -Lo 2 x", "tree -R", "tail -f a", "ls -LR",
			"find . -delete", "find . -fprint x", "find . -follow", `find . -exec a \;`, "find -files0-from a", "date -s x", "date 01010000", "hostname x",
			"printf -v x y", "printf %n PATH", "printf -- %1n x", "test -v x", "jq -n env", "jq -n '$ENV.A'", `jq 'import "a" as $a; .'`, "jq -f a", "cd a/..",
			"sed -i p a", "git diff --output=x", "git log --ext-diff", "git diff --no-index a b", "git -C a status", "git -c a=b log", "git grep -Ox y",
			"git push", "git stash", "git stash drop", "git branch x", "git branch -D x", "git branch --format -l x", "git branch -- --list", "git tag v1",
			"git remote add a b", "git remote -v update", "git worktree add a", "git log -S --output=x", "git config --get --file a b",
			"git config --global --get-regexp .", "git config --list",
		},
		"may hold a secret":      {"git config --get http.extraheader", "git config --global --get-all remote.origin.url"},
		"may do more than print": {"sed -n 'w x'", "sed -n 'p;e x'", "sed -n s/a/b/e", "sed -n 's/a/b/w x'", "sed -n -e p -e 'r x'", "sed -n 's/[/]/w/p'"},
		"only with":              {"sed p a", "sed p -n", "node -e 1", "python3 --version x", "git config a b", "git config a --get", "command"},
		"only known when":        {"cat $f", "[[ -f $f ]]", "echo $TOKEN", "echo ${HOME:-x}", "echo {a,b}", "ls ~root", "cat <<< $TOKEN", "cat <<E\n$TOKEN\nE", "ls | xargs cat"},
		"does not count":         {"echo $(pwd)", "cat <(ls)", "for f in a; do ls; done", "while true; do ls; done", "ls &", "case $A in a) ls;; esac"},
		"wildcard":               {"find . -name *.go", "sort *", "sed -n p *", "git diff *", "l? a"},
		"redirects":              {"ls > a", "ls >> a", "ls &> a", "ls >& a", "ls <> a", "{ ls; } > a", "> a"},
		"assigns":                {"A=1 ls"},
		"after a cd":             {"cd a && git status", "cd a; git status", "if cd a; then git log; fi"},
	} {
		for _, command := range commands {
			if _, err := check(t, command); !strings.Contains(fmt.Sprint(err), cause) {
				t.Errorf("%s: %v; want %q", command, err, cause)
			}
		}
	}
}
