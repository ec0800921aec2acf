package expand

import (
	"slices"
	"strings"
	"unicode"

	"github.com/skills/skills/internal/template"
)

// An insertion is a stretch of the result's text that the body does not have.
type insertion struct {
	start, end int
	byModel    bool // the model passed it; otherwise it is one piece of a path
}

// note keeps track of what was just put in, where that bears on mentions.
func (e *expansion) note(length int, kind template.Kind) {
	if !e.mayMention {
		return
	}
	byModel := kind != template.Variable && e.ByModel && e.Args != ""
	in := insertion{start: e.text.Len() - length, end: e.text.Len(), byModel: byModel}
	before := e.text.String()[:in.start]
	continuesPath := kind != template.Arguments && (strings.HasSuffix(before, "@") || strings.HasSuffix(before, "/"))
	if in.byModel || kind == template.Variable || continuesPath && strings.Contains(e.text.String()[in.start:], " ") {
		e.insertions = append(e.insertions, in)
	}
}

// mentions returns the paths that the content mentions, each once. A variable, or a quoted word after @,
// is one piece of a path whatever it holds, and a path that the model had any part in names no file.
func (e *expansion) mentions() []string {
	if !e.mayMention {
		return nil
	}
	text := e.text.String()
	masked := text
	if len(e.insertions) > 0 || strings.Contains(e.Heading, "@") {
		mask := []byte(text)
		for _, in := range append(e.insertions, insertion{start: 0, end: max(len(e.Heading)-1, 0), byModel: false}) {
			for i := in.start; i < in.end; i++ {
				mask[i] = 'x'
			}
		}
		masked = string(mask)
	}
	var paths []string
	seen := map[string]bool{}
	passed := slices.DeleteFunc(e.insertions, func(in insertion) bool { return !in.byModel })
	for m := range template.Mentions(masked) {
		for len(passed) > 0 && passed[0].end < m.Start {
			passed = passed[1:]
		}
		// An empty value after the path may follow punctuation that was dropped, as in @docs/$name.
		end := m.End + len(text[m.End:]) - len(strings.TrimLeftFunc(text[m.End:], unicode.IsPunct))
		if path := text[m.Start:m.End]; !seen[path] && (len(passed) == 0 || passed[0].start > end) {
			seen[path], paths = true, append(paths, path)
		}
	}
	return paths
}
