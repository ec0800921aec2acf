// Package content reads what lint and audit both look for in a file: paths, scripts and declared actions.
package content

import (
	"path"
	"slices"
	"strings"
)

// WithLineFeeds gives a text the line ends of Unix.
func WithLineFeeds(text string) string {
	if !strings.Contains(text, "\n") {
		return strings.ReplaceAll(text, "\r", "\n") // as old editors end lines
	}
	return strings.ReplaceAll(text, "\r\n", "\n")
}

// WordEnd returns where a path or an address at the start of s ends: at a space, a quote, a bracket or one of more.
func WordEnd(s, more string) int {
	const longest = 1024
	s = s[:min(len(s), longest)]
	if end := strings.IndexAny(s, " \t\r\n\"'`()[]<>\\，。、（）"+more); end >= 0 {
		return end
	}
	return len(s)
}

// HasScriptExtension reports whether a file's name is that of a script.
func HasScriptExtension(name string) bool {
	return slices.Contains([]string{
		".sh", ".bash", ".zsh", ".fish", ".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl", ".php", ".lua", ".ps1", ".bat", ".cmd",
	}, strings.ToLower(path.Ext(name)))
}

// LineOf returns the line where a value starts in the YAML or JSON that holds it, or 1.
func LineOf(text, value string) int {
	if end := strings.IndexAny(value, "\n\"'\\"); end > 0 { // from there on it may be escaped
		value = value[:end]
	}
	return 1 + strings.Count(text[:max(strings.Index(text, value), 0)], "\n")
}

// LineOfWord returns the first line of some JSON that has a word in quotes, or 1.
func LineOfWord(text, word string) int {
	return 1 + strings.Count(text[:max(strings.Index(text, `"`+word+`"`), 0)], "\n")
}
