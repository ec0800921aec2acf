package shell

import (
	"slices"
	"strings"

	"github.com/skills/skills/internal/program"
)

// maxIndirectWords bounds the words of a script's Indirect commands, and so the memory that they take.
const maxIndirectWords = 100_000

// add records a command, with those that it may be a disguise for.
func (s *Script) add(c Command) {
	s.Commands = append(s.Commands, c)
	s.addWrapped(c)
}

// addIndirect records a command that the script may run, if there is room for it.
func (s *Script) addIndirect(c Command) {
	s.indirectWords += len(c.Words) + len(c.Redirects)
	if s.indirectWords > maxIndirectWords {
		s.Incomplete = true
		return
	}
	s.Indirect = append(s.Indirect, c)
}

// addWrapped records the commands that may stand among the words of c.
func (s *Script) addWrapped(c Command) {
	words := c.Unwrapped()
	if len(words) == 0 {
		return
	}
	if words[0].Text != c.Words[0].Text {
		s.addIndirect(Command{Words: words, Dirs: c.Dirs})
	}
	s.addWithoutFolder(words, c.Dirs)
	guesses := 0
	for i := 1; i < len(words) && guesses < maxWrapperWords; i++ {
		// A computed word further on is more likely an operand than the command.
		wrapped := IsWrapper(words[0].Text) && (i == 1 || words[i].IsFixed() || words[i].known > 0)
		found := program.StartsCommand(words[0].Text, words[i-1].Text)
		if !wrapped && !found {
			continue
		}
		run := words[i:]
		if found {
			run = withFoundFiles(run)
		}
		if slices.Contains([]string{"fd", "fdfind", "parallel", "xargs"}, words[0].Text) { // they append words
			run = append(slices.Clip(run), anyWords())
		}
		s.addIndirect(Command{Words: run, Dirs: c.Dirs})
		s.addWithoutFolder(run, c.Dirs)
		guesses++
	}
}

// withFoundFiles marks the {} in the command of a find as computed.
func withFoundFiles(words []Word) []Word {
	words = slices.Clone(words)
	for i, word := range words {
		if at := strings.Index(word.Text, "{}"); at >= 0 && word.IsFixed() {
			words[i].Expansions, words[i].known = []string{"{}"}, at
		}
	}
	return words
}

// addWithoutFolder records /bin/rm and rm.exe as rm.
func (s *Script) addWithoutFolder(words []Word, dirs []string) {
	written := words[0]
	start := strings.LastIndexByte(written.Text, '/') + 1
	name := Word{Text: strings.TrimSuffix(written.Text[start:], ".exe")}
	if name.Text == written.Text {
		return
	}
	if !written.IsFixed() && written.known >= start { // as in /bin/$name
		name.Expansions = []string{name.Text}
		name.known = min(written.known-start, len(name.Text))
	}
	s.addIndirect(Command{Words: append([]Word{name}, words[1:]...), Dirs: dirs})
}

// addScript records all that another script runs.
func (s *Script) addScript(other Script) {
	for _, c := range slices.Concat(other.Commands, other.Indirect) {
		s.addIndirect(c)
	}
	s.Assigned = append(s.Assigned, other.Assigned...)
	s.Incomplete = s.Incomplete || other.Incomplete
}

// addUnparsed records the commands that text seems to hold, for restrictions to match.
func (s *Script) addUnparsed(text string) {
	text = strings.NewReplacer(`"`, "", "'", "", `\`, "", ">>", " > ", ">", " > ", "<", " < ").Replace(text)
	seen := map[string]bool{}
	for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(";&|(){}`\n", r) }) {
		if s.indirectWords > maxIndirectWords {
			return
		}
		if seen[line] {
			continue
		}
		seen[line] = true
		c, whole := guessCommand(line)
		s.Incomplete = s.Incomplete || !whole
		if len(c.Words)+len(c.Redirects) > 0 {
			s.addIndirect(c)
			s.addWrapped(c)
		}
	}
}

// guessCommand divides a line at its spaces. To leave room for the lines after it, it leaves out the
// repeated words in the middle of a long one, and cuts short one that is still too long.
func guessCommand(line string) (c Command, whole bool) {
	const keptAtStart = 1000
	keywords := []string{"if", "then", "else", "do", "while", "!", "eval"}
	c.Dirs = []string{""}
	before, seen := "", map[string]bool{}
	var last []Word // the last word, if it has been left out
	for field := range strings.FieldsSeq(line) {
		word := Word{Text: field, Home: strings.HasPrefix(field, "~/")}
		switch {
		case len(c.Words)+len(c.Redirects) == maxIndirectWords/4:
			return c, false
		case field == "<" || field == ">":
		case before == "<" || before == ">":
			c.Redirects = append(c.Redirects, Redirect{Operator: before, Target: word, Reads: before == "<", Writes: before == ">"})
		case seen[field]:
			last = append(last[:0], word)
		case len(c.Words) > 0 || !strings.Contains(field, "=") && !slices.Contains(keywords, field):
			c.Words = append(c.Words, word)
			seen[field] = len(c.Words) > keptAtStart
			last = nil
		}
		before = field
	}
	c.Words = append(c.Words, last...)
	return c, true
}
