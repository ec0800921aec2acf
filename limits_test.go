package skills_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/skills/skills"
)

const mib = 1 << 20

// fill repeats unit to just below a size.
func fill(unit string, size int) string { return strings.Repeat(unit, (size-64)/len(unit)) }

// deepest nests middle as deep as a command may.
func deepest(open, middle, end string) string {
	return strings.Repeat(open, 200) + middle + strings.Repeat(end, 200)
}

func aliasBomb() string {
	entries := "a0: &a0 [x, x]"
	for i := 1; i < 60; i++ {
		entries += fmt.Sprintf("\na%d: &a%[1]d [*a%d, *a%[2]d]", i, i-1)
	}
	return entries
}

func skipIfShort(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("its input is as large as a limit")
	}
}

func TestPastALimit(t *testing.T) {
	skipIfShort(t)
	for name, c := range map[string]struct{ text, args, limit string }{
		"file":          {strings.Repeat("x", 4*mib+1), "", "4 MiB"},
		"frontmatter":   {front("a: "+strings.Repeat("x", 64<<10), ""), "", "64 KiB"},
		"aliases":       {front(aliasBomb(), ""), "", "64 KiB"},
		"alias-cycle":   {front("a: &a [*a]", ""), "", "64 KiB"},
		"patterns":      {front("paths: \""+strings.Repeat("{a,b}", 50)+"\"", ""), "", "1,000 patterns"},
		"arguments":     {"x", strings.Repeat("x", mib+1), "1 MiB"},
		"content":       {fill("$0 ", 4*mib), strings.Repeat("x", mib), "16 MiB"},
		"content-by-1":  {strings.Repeat("$0", 16) + ".", strings.Repeat("x", mib), "16 MiB"},
		"command-value": {"!`echo " + strings.Repeat("$0 ", 1000) + "`", strings.Repeat("x", mib), "16 MiB"},
		"command-size":  {"!`echo $0 " + strings.Repeat("x", 64<<10) + "`", "a", "64 KiB"},
		"nesting":       {"!`( " + deepest("( ", "a", " )") + " )`", "", "200 levels"},
		"open-brackets": {"!`" + fill("(", 4*mib) + "`", "", "200 levels"},
		"commands":      {fill("!`a` ", 4*mib), "", "256 commands"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newMachine(t, files{"@" + name: c.text, "@ok": "ok"}).session(&skills.SessionOptions{Renderer: skills.Renderer{Runner: echoRunner()}})
			_, err := s.Invoke(t.Context(), name, c.args)
			refused(t, err, skills.ErrLimit, "skill "+name+":", c.limit)
			contains(t, s.Listing().Text, "- ok: ok")
		})
	}
	t.Run("folders and settings", func(t *testing.T) {
		deep := "project/.claude/commands/" + strings.Repeat("d/", 16)
		c := newMachine(t, files{deep + "in.md": "in", deep + "d/out.md": "out", "home/.claude/settings.json": strings.Repeat(" ", 4*mib+1)}).load()
		equal(t, listed(c), "- "+strings.Repeat("d:", 16)+"in: in")
		equal(t, codes(c.Diagnostics()), []string{"limit", "limit"})
	})
}

// worstCases are inputs of a given size that would make a careless scanner quadratic.
func worstCases(size int) map[string]struct{ text, args string } {
	frontSize := size / 64
	var runs, names strings.Builder
	for n := 2; runs.Len() < size-4096; n++ {
		runs.WriteString(strings.Repeat("`", n) + " !``")
	}
	for i := 0; names.Len() < frontSize-64; i++ {
		fmt.Fprintf(&names, " a%d", i)
	}
	return map[string]struct{ text, args string }{
		"dollars":        {fill("$", size), "a"},
		"positions":      {fill("$0", size), "a"},
		"variables":      {fill("${A", size), ""},
		"backslashes":    {fill(`\$0`, size), "a"},
		"backticks":      {fill("`", size), ""},
		"spans":          {fill("`a !` ", size), ""},
		"span-lines":     {fill("` !`\n", size), ""},
		"span-runs":      {runs.String(), ""},
		"empty-blocks":   {fill("```!", size), ""},
		"awk":            {fill("awk '", size) + "$0", "a"},
		"awk-options":    {fill("awk -", size) + "$0", "a"},
		"names":          {front("arguments:"+names.String(), fill("$a1x", size-frontSize)), "a"},
		"fences":         {"---\n" + fill("--\n", size), ""},
		"broken-entries": {front(fill("a: \"[\n", frontSize), "x"), ""},
		"anchors":        {front(fill("a: &a b\n", frontSize/2)+fill("c: *z\n", frontSize/2), "x"), ""},
		"brackets":       {front("a: "+fill("[", frontSize), "x"), ""},
		"quotes":         {"$1", fill(`'a\"`, size/4)},
		"nested-command": {"!`" + fill("()", size) + "`", ""},
		"parsed-nesting": {"!`" + fill(deepest("( ", "a", " )")+";", frontSize) + "` !`" + fill(deepest("a $(", "a", ")")+";", frontSize) + "`", ""},
		"shells":         {"!`a " + fill("sh -s a ", frontSize/2) + fill("<<<a ", frontSize/2) + "$0` !`a " + fill("sh -c a ", frontSize) + "a$0`", "a"},
		"evaluations":    {"!`" + fill("eval ", frontSize) + "a $0` !`" + fill(deepest("eval a $(", "a", ")")+";", frontSize) + "a $0`", "a"},
		"long-commands":  {strings.Repeat("!`"+fill("a|", size/256)+"a $0` ", 16), "a"},
		"deep-commands":  {strings.Repeat("!`"+fill(deepest("a $(", "a $0", ")")+";", size/400)+"` ", 16), "a"},
	}
}

func renderWorstCase(tb testing.TB, text, args string) {
	skill, err := skills.Parse("t", []byte(text), &skills.ParseOptions{Trusted: true})
	if err == nil {
		_, err = skills.Renderer{Runner: echoRunner()}.Render(tb.Context(), skill, asUser(args))
	}
	if err != nil {
		tb.Fatalf("%.300v", err)
	}
}

func TestJustBelowTheLimits(t *testing.T) {
	skipIfShort(t)
	for name, c := range worstCases(4 * mib) {
		t.Run(name, func(t *testing.T) { renderWorstCase(t, c.text, c.args) })
	}
}

// BenchmarkWorstCases shows the growth from a quarter of the limits to all of them.
func BenchmarkWorstCases(b *testing.B) {
	for _, size := range []int{1, 4} {
		for name, c := range worstCases(size * mib) {
			b.Run(fmt.Sprintf("%s/%dMiB", name, size), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					renderWorstCase(b, c.text, c.args)
				}
			})
		}
	}
}
