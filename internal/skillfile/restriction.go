package skillfile

import (
	"strings"
	"unicode"

	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/frontmatter"
	"github.com/skills/skills/internal/text"
)

// disable-model-invocation counts as true wherever it stands in what was meant as frontmatter.

// cutRestriction finds the key in any spelling that knownKey takes.
func cutRestriction(s string) (before, after string, found bool) {
	const rare = len("disable-model-in") // the place of its v, the letter that is quickest to look for
	at := len(s)
	for _, v := range [...]byte{'v', 'V'} {
		for start := 0; start < at && start+len(KeyDisableModel) <= len(s); start++ {
			next := strings.IndexByte(s[start+rare:], v)
			if start += next; next < 0 || start+len(KeyDisableModel) > len(s) {
				break
			}
			if key := s[start : start+len(KeyDisableModel)]; key[0]|0x20 == 'd' && knownKey(key) == KeyDisableModel {
				at = min(at, start)
			}
		}
	}
	if at == len(s) {
		return s, "", false
	}
	return s[:at], s[at+len(KeyDisableModel):], true
}

func namesRestriction(s string) bool {
	_, _, found := cutRestriction(s)
	return found
}

// holdsRestriction reports the key where it starts s, a line, or what follows one of the marks.
func holdsRestriction(s, marks string) bool {
	for first := true; ; first = false {
		before, after, found := cutRestriction(s)
		if !found {
			return false
		}
		before = strings.TrimRight(before, " \t\"'-")
		starts := before == "" && first || before != "" && strings.IndexByte("\r\n"+marks, before[len(before)-1]) >= 0
		value := strings.TrimLeft(after, " \t\"'")
		_, isBool := text.ParseBool(value[:strings.IndexAny(value+"\n", "\r\n")])
		if starts && (isBool || strings.IndexAny(value, ":=：") == 0) {
			return true
		}
		s = after
	}
}

// mentionsRestriction reports a line that starts with the key.
func mentionsRestriction(lines string) bool { return holdsRestriction(lines, "") }

// swallowsRestriction reports the key inside the current entry, which is another.
func (r *fieldReader) swallowsRestriction() bool {
	e := &r.entry
	if _, after, found := cutRestriction(e.Key); found && !strings.ContainsFunc(after, unicode.IsLetter) {
		r.report(diag.Error, diag.CodeBadValue, "the key %+q counts as %s: true: write it with nothing around it", e.Key, KeyDisableModel)
		return true
	}
	var swallows bool
	if e.Kind == frontmatter.Scalar { // text that is valid YAML may well speak of the key
		swallows = mentionsRestriction(e.Below())
	} else {
		swallows = holdsRestriction(e.Text, "{[,") || e.Kind == frontmatter.Repaired && endsInRestriction(e.Text)
	}
	if swallows {
		r.report(diag.Error, diag.CodeBadValue,
			"%s stands inside another entry, so it counts as true: start it at the margin", KeyDisableModel)
	}
	return swallows
}

// endsInRestriction reports a line that was joined to the one above it, or that holds the key alone.
func endsInRestriction(value string) bool {
	before, after, found := cutRestriction(value)
	on, _ := text.ParseBool(strings.TrimPrefix(after, ":"))
	return found && (on || strings.HasSuffix(before, "\n") && (after == "" || after[0] == '\n'))
}

// restrictFromBody looks for the key in a second block, or in one that is far from the top or lacks its fences.
func (f *File) restrictFromBody(data []byte, document frontmatter.Document, strays []frontmatter.Stray) {
	for _, stray := range strays {
		if !f.restricted && mentionsRestriction(string(stray.Text)) {
			f.restricted = true
			f.diagnostics.Add(diag.Error, diag.CodeBelowTitle, f.Path(), text.LineAt(data, len(data)-len(document.Body)+stray.Offset),
				"these entries are read as part of the body, but their %s counts as true", KeyDisableModel).
				WithFix("move them into one frontmatter at the top of the file")
		}
	}
}
