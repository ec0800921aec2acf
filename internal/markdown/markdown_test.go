package markdown

import (
	"fmt"
	"iter"
	"slices"
	"strings"
	"testing"
)

func numbered(found iter.Seq2[int, string]) []string {
	var all []string
	for line, text := range found {
		all = append(all, fmt.Sprint(line, ":", text))
	}
	return all
}

func TestWithoutSpans(t *testing.T) {
	for line, want := range map[string]string{
		"a`b`c":           "a c",
		"a``b`c``d":       "a d",
		"an open ` here":  "an open ` here",
		"`` alone `a` \n": "`` alone   \n",
	} {
		if got := WithoutSpans(line); got != want {
			t.Errorf("%q gives %q, want %q", line, got, want)
		}
	}
}

func TestComments(t *testing.T) {
	for prose, want := range map[string][]string{
		"a<!--b-->c<!--d\ne-->\n<!--f": {"1:b", "1:d\ne", "3:f"},
		"`<!--` a <!--b-->":            {"1:b"},
		"<!--`--> <!--b--> `":          {"1:`", "1:b"},
		"<!-->shown-->":                {"1:"},
		"a\n[//]: # (b)\n[c]: d.md":    {"2:b"},
	} {
		if got := numbered(Block{Text: prose, Line: 1}.Comments()); !slices.Equal(got, want) {
			t.Errorf("%q has %q, want %q", prose, got, want)
		}
	}
}

func TestLinks(t *testing.T) {
	const prose = "[a](a.md) `[b](b.md)` <!-- [c](c.md)\n--> ![d](<d e.png> 'D')\n[f]: f.md\n"
	want := []string{"5:a.md", "6:d e.png", "7:f.md"}
	if got := numbered(Block{Text: prose, Line: 5}.Links()); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func FuzzScanners(f *testing.F) {
	f.Add("a `b` ``c`d`` <!-- e -->\n- ```md\n```sh\n```\n```\n[f](g) <!--")
	f.Fuzz(func(t *testing.T, text string) {
		var joined strings.Builder
		for _, b := range Blocks(text, 1) {
			if b.Offset != joined.Len() || b.Line != 1+strings.Count(joined.String(), "\n") && b.Text != "" {
				t.Fatalf("the block %+v does not follow offset %d", b, joined.Len())
			}
			joined.WriteString(b.Text)
			numbered(b.Comments())
			numbered(b.Links())
		}
		if joined.String() != text {
			t.Fatalf("the blocks give %q", joined.String())
		}
		// The two ways to ask about code spans agree.
		line, _, _ := strings.Cut(text, "\n")
		spans := SpanFinder{Text: line}
		var outside int
		for i := range len(line) {
			if line[i] == 'a' && !spans.Covers(i, 0) {
				outside++
			}
		}
		if prose := WithoutSpans(line); strings.Count(prose, "a") != outside {
			t.Fatalf("%d letters lie outside spans, and the prose is %q", outside, prose)
		}
	})
}
