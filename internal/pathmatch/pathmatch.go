// Package pathmatch matches slash-separated relative paths against .gitignore patterns.
package pathmatch

import (
	"errors"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/text/unicode/norm"
)

// MaxPatterns bounds what the patterns of one [Compile] call may come to after their braces.
const MaxPatterns = 1000

// maxExpandedSize bounds the memory that expanding braces may take.
const maxExpandedSize = 1 << 20

// ErrTooMany reports patterns past [MaxPatterns].
var ErrTooMany = errors.New("paths is over the limit of 1,000 patterns (or 1 MiB) after braces")

// A Set is a list of patterns of which the last that matches decides.
type Set []pattern

type pattern struct {
	glob                     string
	negated, dirOnly, inName bool // inName: without a slash, it matches a name at any depth
}

// Compile reads patterns that may hold braces. It returns the bad ones, which match nothing.
func Compile(lines []string) (set Set, bad []string, err error) {
	size := 0
	for _, line := range lines {
		if !doublestar.ValidatePattern(line) {
			bad = append(bad, line)
			continue
		}
		count, ok := countAlternatives(line)
		if size += count * len(line); !ok || len(set)+count > MaxPatterns || size > maxExpandedSize {
			return nil, nil, ErrTooMany
		}
		for _, expanded := range expand(line) {
			set = set.add(expanded)
		}
	}
	return set, bad, nil
}

// Gitignore reads the text of a .gitignore file, where braces are ordinary characters.
func Gitignore(text string) Set {
	var set Set
	for line := range strings.Lines(text) {
		line = strings.TrimRight(line, "\r\n")
		trimmed := strings.TrimRight(line, " ")
		if strings.HasSuffix(trimmed, `\`) && trimmed != line {
			trimmed += " "
		}
		if !strings.HasPrefix(trimmed, "#") {
			set = set.add(strings.ReplaceAll(strings.ReplaceAll(trimmed, "{", `\{`), "}", `\}`))
		}
	}
	return set
}

// Escape returns a pattern that matches path alone.
func Escape(path string) string {
	return strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "]", `\]`, "{", `\{`, "}", `\}`).Replace(path)
}

func (s Set) add(line string) Set {
	var p pattern
	line, p.negated = strings.CutPrefix(norm.NFC.String(line), "!")
	line, p.dirOnly = strings.CutSuffix(line, "/")
	p.inName = !strings.Contains(line, "/")
	p.glob = strings.TrimPrefix(strings.TrimPrefix(line, "./"), "/")
	if strings.HasSuffix(p.glob, "/**") {
		p.glob += "/*" // what is inside the directory, not the directory itself
	}
	if p.glob == "" || !doublestar.ValidatePattern(p.glob) {
		return s
	}
	return append(s, p)
}

// Decide applies the set to path alone. found is false if no pattern matches it.
func (s Set) Decide(path string, isDir bool) (matched, found bool) {
	path = norm.NFC.String(path)
	name := path[strings.LastIndexByte(path, '/')+1:]
	for i := len(s) - 1; i >= 0; i-- {
		p, subject := s[i], path
		if p.inName {
			subject = name
		}
		if (isDir || !p.dirOnly) && doublestar.MatchUnvalidated(p.glob, subject) {
			return !p.negated, true
		}
	}
	return false, false
}

// Match reports whether the set selects a file. The verdict on the file itself, or else on the
// nearest directory above it, stands: so "src, !src/gen" leaves out what is below src/gen.
func (s Set) Match(path string) bool {
	for isDir := false; ; isDir = true {
		if matched, found := s.Decide(path, isDir); found {
			return matched
		}
		slash := strings.LastIndexByte(path, '/')
		if slash < 0 {
			return false
		}
		path = path[:slash]
	}
}
