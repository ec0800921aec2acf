package shell

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/mattn/go-shellwords"
)

func TestWords(t *testing.T) {
	for typed, want := range map[string][]string{
		`'it's fine' x`:      {"it's fine", "x"},
		`5" nail`:            {`5"`, "nail"},
		`"C:\new dir\table"`: {`C:\new dir\table`},
		`\\host\share 'a\'`:  {`\\host\share`, `a\`},
		`l'été d'or`:         {"l'été", "d'or"},
		"a\v'b\tc'\f$(d;\"":  {"a", "b\tc", `$(d;"`},
	} {
		if got := Words(typed); !slices.Equal(got, want) {
			t.Errorf("Words(%q) = %q, want %q", typed, got, want)
		}
	}
}

func FuzzWords(f *testing.F) {
	for _, seed := range []string{`it's "a \"b\"" c\ d`, "a;b|c `d` $(e) #f", `'' "" \`, "'a\nb' \"x"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, typed string) {
		if !utf8.ValidString(typed) {
			typed = string([]rune(typed))
		}
		if _, err := new(shellwords.Parser).Parse(escapeLiterals([]rune(typed))); err != nil {
			t.Fatalf("shellwords rejects what %q became: %v", typed, err)
		}
		withoutSyntax := func(s string) string {
			return strings.Join(strings.FieldsFunc(s, func(r rune) bool { return isASCIISpace(r) || isQuote(r) || r == '\\' }), "")
		}
		if words := Words(typed); withoutSyntax(strings.Join(words, "")) != withoutSyntax(typed) {
			t.Fatalf("Words(%q) = %q loses or adds text", typed, words)
		}
	})
}

// FuzzRules holds Glob to a regular expression, and checks that a command appended to any other is
// either seen by a rule or not run as a command at all.
func FuzzRules(f *testing.F) {
	for _, seed := range [][2]string{
		{"git * main", "git push origin main"}, {`a\*b*`, "a*b && c"}, {"*", "x $(y `z`) > f <<E\n$((1))\nE"},
		{"npm run test:*", "for i in a; do ${i:-'b'} [[ c ]]; done"}, {"'a b' *", "& $x; @'\n'@ <# #> \"`\"\""},
	} {
		f.Add(seed[0], seed[1])
	}
	f.Fuzz(func(t *testing.T, pattern, command string) {
		if utf8.ValidString(pattern) && utf8.ValidString(command) && len(pattern) < 200 {
			pieces := strings.Split(pattern, `\*`)
			for i, piece := range pieces {
				pieces[i] = strings.ReplaceAll(regexp.QuoteMeta(piece), `\*`, ".*")
			}
			want := regexp.MustCompile(`(?s)\A` + strings.Join(pieces, `\*`) + `\z`).MatchString(command)
			if Glob(pattern, command) != want || want && !Match(pattern, command) {
				t.Fatalf("%q on %q: want %t", pattern, command, want)
			}
		}
		for _, parse := range []func([]Segment) (Script, error){Bash, PowerShell} {
			script, err := parse([]Segment{{Text: "rm x; " + command}})
			if err != nil && !errors.Is(err, ErrTooDeep) || !slices.ContainsFunc(slices.Concat(script.Commands, script.Indirect), func(c Command) bool { return Join(c.Words) == "rm x" }) {
				t.Fatalf("the first command of %q is not seen: %+v, %v", command, script, err)
			}
			// A value may be refused, but never crashes the filler.
			before, after, _ := strings.Cut(command, "$")
			if script, err := parse([]Segment{{Text: before}, {Value: argument(pattern)}, {Text: after}}); err != nil && script.Text != "" {
				t.Fatalf("a refused script has the text %q", script.Text)
			}
		}
	})
}
