package template

import (
	"slices"
	"strings"
)

// An awkFinder tells whether a $N is a field in an awk program. It only moves forward.
type awkFinder struct {
	text       string
	start, end int // of the latest program found; the search resumes at end
}

// inProgram must be called with rising offsets.
func (f *awkFinder) inProgram(offset int) bool {
	for f.end <= offset {
		next := strings.Index(f.text[f.end:], "awk")
		if next < 0 {
			f.start, f.end = len(f.text), len(f.text)
			break
		}
		name := f.end + next
		f.start = name + len("awk")
		f.end = f.start
		if isAwkName(f.text[:name]) {
			f.findProgram()
		}
	}
	return f.start <= offset
}

// isAwkName accepts awk, gawk, mawk and nawk, given the text before the "awk".
func isAwkName(before string) bool {
	if n := len(before); n > 0 && strings.IndexByte("gmn", before[n-1]) >= 0 {
		before = before[:n-1]
	}
	return before == "" || !isWord(before[len(before)-1])
}

// findProgram skips the options after the name, and takes a single-quoted word as the program.
func (f *awkFinder) findProgram() {
	wantsValue := false
	for {
		at := f.end + blanks(f.text[f.end:])
		if at == f.end || at == len(f.text) {
			return
		}
		if f.text[at] == '\'' && !wantsValue {
			if length := strings.IndexByte(f.text[at+1:], '\''); length >= 0 {
				f.start, f.end = at, at+1+length
			}
			return
		}
		if f.text[at] != '-' && !wantsValue {
			return
		}
		f.start = at + wordLength(f.text[at:])
		f.end = f.start
		word := f.text[at:f.end]
		wantsValue = !wantsValue && takesValue(word)
	}
}

func takesValue(option string) bool {
	options := []string{"-F", "-v", "-f", "-i", "-l", "-W", "--assign", "--field-separator", "--file", "--include"}
	return slices.Contains(options, option)
}

// blanks measures the spaces and line continuations that s starts with.
func blanks(s string) int {
	for rest := s; ; {
		rest = strings.TrimLeft(rest, " \t")
		after, continued := strings.CutPrefix(rest, "\\\n")
		if !continued {
			after, continued = strings.CutPrefix(rest, "\\\r\n")
		}
		if !continued {
			return len(s) - len(rest)
		}
		rest = after
	}
}

// wordLength measures a shell word that stays on its line.
func wordLength(s string) int {
	var quote byte
	for i := 0; i < len(s); i++ {
		switch c := s[i]; {
		case c == '\n' || quote == 0 && (c == ' ' || c == '\t'):
			return i
		case c == '\\' && quote != '\'':
			i++
		case c == quote:
			quote = 0
		case quote == 0 && (c == '\'' || c == '"'):
			quote = c
		}
	}
	return len(s)
}
