// Package conflict finds the markers that an unfinished merge leaves in a file.
package conflict

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"github.com/skills/skills/internal/markdown"
	"github.com/skills/skills/internal/text"
)

// Message says what is wrong with a line that [Line] returns, and what to do.
const Message = "this is the marker of a merge conflict: finish the merge or, if it is an example, indent it"

const (
	ours   = "<<<<<<< "
	theirs = ">>>>>>> "
)

// Line returns the line of the first conflict marker in a file, or 0. Binary files have none. In a
// Markdown file that speaks of merging, markers within a code fence are an example.
func Line(name string, data []byte) int {
	data = text.Decode(data)
	hasMarker := bytes.Contains(data, []byte(ours)) || bytes.Contains(data, []byte(theirs))
	if !hasMarker || bytes.IndexByte(data, 0) >= 0 {
		return 0
	}
	content := string(data)
	hasExamples := strings.EqualFold(path.Ext(name), ".md") && speaksOfMerging(content)
	for _, block := range markdown.Blocks(content, 1) {
		if block.Fenced && hasExamples {
			continue
		}
		for number, line := range block.Lines() {
			if isMarker(line) {
				return number
			}
		}
	}
	return 0
}

func isMarker(line string) bool {
	if !strings.HasPrefix(line, ours) && !strings.HasPrefix(line, theirs) {
		return false
	}
	// Some editing tools borrow the markers for their own format.
	label := strings.TrimSpace(line[len(ours):])
	return !slices.Contains([]string{"", "SEARCH", "REPLACE"}, label)
}

func speaksOfMerging(content string) bool {
	content = strings.ToLower(content)
	return slices.ContainsFunc([]string{"conflict", "git merge", "git rebase"}, func(word string) bool {
		return strings.Contains(content, word)
	})
}
