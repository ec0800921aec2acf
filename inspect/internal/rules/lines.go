package rules

import (
	"strings"

	"github.com/skills/skills/inspect/internal/content"
	"github.com/skills/skills/internal/text"
)

// maxPaths bounds the paths of one kind that are judged in a file. Each costs a look at the disk and
// at its sentence, and no real skill comes near.
const maxPaths = 2000

// lineAround returns the parts of a line before and from an offset. A long line is cut, so that
// the work for each finding is bounded.
func lineAround(source string, offset int) (before, after string) {
	const reach = 500
	before = source[max(offset-reach, 0):offset]
	after, _, _ = strings.Cut(source[offset:min(offset+reach, len(source))], "\n")
	return before[strings.LastIndexByte(before, '\n')+1:], after
}

func firstLines(source string, n int) string {
	end := 0
	for line := range strings.Lines(source) {
		if n <= 0 {
			break
		}
		n--
		end += len(line)
	}
	return source[:end]
}

// shorten returns a command as a message shows it.
func shorten(command string) string {
	short, _ := text.Ellipsize(text.OneLine(command), 60, "…")
	return short
}

var (
	// givesExample marks words after which a path or a value is made up.
	givesExample = text.Pattern(`(?i)\be\.g\.|\bexamples?\b[^./-]|\bfor instance\b|\bsuch as\b|\b(?:like|say),? \W{0,2}$|例`)
	// testWord matches a word of a path that tells test code and its data from the rest.
	testWord = text.Pattern(`(?i)(?:^|[/._-])(?:tests?|spec|testdata|fixtures?|mocks?|evals?)(?:$|[/._-])`)
)

// decoded is a file as the rules read it: in UTF-8, and with line feeds.
func decoded(data []byte) string { return content.WithLineFeeds(string(text.Decode(data))) }
