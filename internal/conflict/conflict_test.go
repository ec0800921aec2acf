package conflict

import (
	"strings"
	"testing"
)

func TestLine(t *testing.T) {
	const merge = "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> topic\n"
	for name, c := range map[string]struct {
		content string
		want    int
	}{
		"whole.md":      {"Title\n" + merge, 2},
		"script.py":     {"# conflict\n" + merge, 2},
		"crlf.md":       {strings.ReplaceAll("Title\n"+merge, "\n", "\r\n"), 2},
		"bom.md":        {"\uFEFF" + merge, 1},
		"half.md":       {"a\nb\n>>>>>>> topic\n", 3},
		"in-a-fence.md": {"Run:\n```sh\n" + merge + "```\n", 3},
		"example.md":    {"A conflict looks like this:\n```\n" + merge + "```\n", 0},
		"indented.md":   {"  <<<<<<< HEAD\n", 0},
		"heading.md":    {"Title\n=======\n", 0},
		"edit.md":       {"<<<<<<< SEARCH\na\n=======\nb\n>>>>>>> REPLACE\n", 0},
		"binary.png":    {"\x89PNG\x00\n" + merge, 0},
	} {
		if got := Line(name, []byte(c.content)); got != c.want {
			t.Errorf("%s gives line %d, want %d", name, got, c.want)
		}
	}
}
