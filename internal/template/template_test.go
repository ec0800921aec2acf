package template

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func FuzzScan(f *testing.F) {
	for _, seed := range []string{
		"$0 \\$1 \\\\$2 $ARGUMENTS[1] $name ${X} US$1 $1.50 $99999999999999999999",
		"a !`x` `b !` ```!bash\ny\n``` `` !`z` ``",
		"awk -F'\\t' -v a=$0 \\\n '{print $1}' $2 awk '",
	} {
		f.Add(seed, "name")
	}
	f.Fuzz(func(t *testing.T, body, name string) {
		at := 0
		for piece := range Pieces(body, NewNames([]string{name, name + "-x"})) {
			if skipped := body[at:piece.Offset]; skipped != "" && skipped != `\` || !strings.HasPrefix(body[piece.Offset:], piece.Text) {
				t.Fatalf("the piece %+v does not follow offset %d", piece, at)
			}
			at = piece.Offset + len(piece.Text)
		}
		if at != len(body) {
			t.Fatalf("the pieces end at %d of %d", at, len(body))
		}
		at = 0
		for command := range Commands(body) {
			written := body[command.Start:command.End]
			if command.Start < at || !strings.Contains(written, command.Script) || !strings.HasSuffix(written, "`") {
				t.Fatalf("bad command %+v", command)
			}
			at = command.End
		}
	})
}

func TestABackslashInANameProtectsNothing(t *testing.T) {
	for body, want := range map[string][]Piece{
		`$dir\$0`:  {{Named, `$dir\`, 0, 0}, {Word, "$0", 5, 0}},
		`$dir\\$0`: {{Named, `$dir\`, 0, 0}, {Text, "", 5, 0}, {Text, "$0", 6, 0}},
	} {
		if diff := cmp.Diff(want, slices.Collect(Pieces(body, NewNames([]string{`dir\`})))); diff != "" {
			t.Errorf("%q (-want +got):\n%s", body, diff)
		}
	}
}

func TestAwkFields(t *testing.T) {
	for body, want := range map[string][]string{
		`awk -F'\t' '{print $1}' $2`:           {"$2"},
		`awk -F ',' '{print $1}'`:              nil,
		`gawk -v n=$0 -v "m=a b" '$1 == n' $2`: {"$0", "$2"},
		"awk \\\n  'BEGIN {\n print $1\n}' $0": {"$0"},
		`awk '{print $1, "$ARGUMENTS[1]"}'`:    {"$ARGUMENTS[1]"},
		`awk --assign a=1 -W posix '$1'`:       nil,
		`hawk '$1' and awkward '$2'`:           {"$1", "$2"},
		`awk is Ann's $1 and Bob's`:            {"$1"},
		`awk '{print $1`:                       {"$1"},
	} {
		var got []string
		for piece := range Pieces(body, nil) {
			if piece.Kind != Text {
				got = append(got, piece.Text)
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q has the placeholders %q, want %q", body, got, want)
		}
	}
}

func TestCommands(t *testing.T) {
	for body, want := range map[string][]string{
		"`a` !`x` `b` !`y`":              {"x", "y"},
		"`` !`x` `` !`y`":                {"y"},
		"an open ` here\n!`x`":           {"x"},
		"```!bash\nx\n```\n```!\r\ny```": {"x", "y"},
		"```! sh x.sh ```":               {"sh x.sh"},
		"```!\necho !`x`\n``` !`y`":      {"echo !`x`", "y"},
		"!`a\nb`":                        {"a\nb"},
		"!`unclosed":                     nil,
	} {
		var got []string
		for command := range Commands(body) {
			got = append(got, command.Script)
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%q (-want +got):\n%s", body, diff)
		}
	}
}

func TestMentionedPaths(t *testing.T) {
	for mention, want := range map[string][]string{
		"docs/style.md":   nil,
		"docs/説明.md":      nil,
		"style.mdを読んで":    {"style.md"},
		"docs/説明.md」を読んで": {"docs/説明.md"},
		"v2설명.md를":        {"v2설명.md", "v2"},
	} {
		if got := MentionedPaths(mention); got[0] != mention || !slices.Equal(got[1:], want) {
			t.Errorf("%q may mean %q, want itself and %q", mention, got, want)
		}
	}
}
