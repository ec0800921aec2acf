package shell

import "strings"

// Glob reports whether text matches pattern, in which * matches anything and \* a star.
func Glob(pattern, text string) bool {
	for first := true; ; first = false {
		literal, rest, starred := cutStar(pattern)
		switch {
		case !starred && first:
			return text == literal
		case !starred:
			return strings.HasSuffix(text, literal)
		}
		at := strings.Index(text, literal)
		if at < 0 || first && at > 0 {
			return false
		}
		pattern, text = rest, text[at+len(literal):]
	}
}

func cutStar(pattern string) (literal, rest string, found bool) {
	for i := range len(pattern) {
		if pattern[i] == '*' && (i == 0 || pattern[i-1] != '\\') {
			pattern, rest = pattern[:i], pattern[i+1:]
			found = true
			break
		}
	}
	return strings.ReplaceAll(pattern, `\*`, "*"), rest, found
}

// Match reports whether a rule's pattern matches a part of a [Script]. A final " *" or ":*" also
// matches the bare command. Parts have no quotes, so those of the pattern are optional.
func Match(pattern, part string) bool {
	if matchCommand(pattern, part) {
		return true
	}
	if !strings.ContainsAny(pattern, "\"'\t") && !strings.Contains(pattern, "  ") {
		return false
	}
	return matchCommand(strings.Join(Words(pattern), " "), part)
}

// MayMatch reports whether pattern could match a command of which only the start is known.
func MayMatch(pattern, start string) bool {
	literal, _, open := cutStar(strings.TrimSuffix(pattern, ":*"))
	literal = strings.TrimSuffix(literal, " ")
	open = open || strings.HasSuffix(pattern, ":*")
	return strings.HasPrefix(literal+" ", start) || open && strings.HasPrefix(start, literal)
}

func matchCommand(pattern, part string) bool {
	if command, ok := strings.CutSuffix(pattern, ":*"); ok {
		// "npm run test:*" is also a glob for "npm run test:unit".
		return Glob(command, part) || Glob(command+" *", part) || Glob(pattern, part)
	}
	command, open := strings.CutSuffix(pattern, " *")
	return Glob(pattern, part) || open && Glob(command, part)
}
