package hosted

import (
	"fmt"
	"math"
	"regexp"
	"strings"
)

// A slip is a mistake that comes of pasting a definition from a chat or a web page.
// It is hard to see, and the YAML parser's message does not name it.
type slip struct {
	line  *regexp.Regexp
	cause string
}

const oddSpace = `[^\PZ ]|[\x{200B}\x{FEFF}]`

var (
	oddSpaceInKey = regexp.MustCompile(`(^|: *)(` + oddSpace + `)`)
	// YAML takes such a value for plain text, and its quotes for a part of it.
	oddSpaceBeforeQuote = regexp.MustCompile(`^(` + oddSpace + `)[\pZ\s]*["']`)

	oddSpaces = []slip{{
		regexp.MustCompile(`(^[ \t-]*|[:,{}\[\]|>"'] *)(` + oddSpace + `)`),
		"has a no-break or other unusual space; replace it with an ordinary one",
	}}
	slips = []slip{
		{regexp.MustCompile("^ *(```|~~~)"), "is a Markdown code fence; remove it, and any text outside the fences"},
		{regexp.MustCompile(`^[ -]*\t\s*\S`), "is indented with a tab; YAML takes only spaces"},
		oddSpaces[0],
		{regexp.MustCompile(`^ *(//|/\*)`), "is a comment of a kind that neither has; remove it"},
	}

	// blockStart matches a line such as "system: |", up to its key.
	blockStart = regexp.MustCompile(`^([ -]*).*: +[|>][-+\d]*\s*(#.*)?$`)
)

// findSlip reports the first line that has one of the slips, or nil. It skips
// blocks of text, where all of them are harmless.
func findSlip(text []byte, slips []slip) error {
	number := 0
	keyIndent, textIndent := math.MaxInt, math.MaxInt // of the block that has just begun, and of the one being read
	isJSON := strings.HasPrefix(strings.TrimSpace(string(text)), "{")
	for line := range strings.Lines(string(text)) {
		number++
		line = strings.TrimRight(line, "\r\n")
		if isJSON {
			line = strings.ReplaceAll(line, "\t", " ")
		}
		content := strings.TrimLeft(line, " ")
		if content == "" {
			continue
		}
		indent := len(line) - len(content)
		if indent > keyIndent {
			textIndent = indent
		}
		keyIndent = math.MaxInt
		if indent >= textIndent {
			continue
		}
		for _, s := range slips {
			if s.line.MatchString(line) {
				return fmt.Errorf("line %d %s", number, s.cause)
			}
		}
		textIndent = math.MaxInt
		if match := blockStart.FindStringSubmatch(line); match != nil {
			keyIndent = len(match[1])
		}
	}
	return nil
}
