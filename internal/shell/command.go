package shell

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/skills/skills/internal/pathmatch"
	"github.com/skills/skills/internal/program"
)

// A Command is a simple command, with its values filled in. It has no words if it only assigns, or
// if it stands for the redirects of a compound command.
type Command struct {
	Assignments []Word // NAME=value, before the command's name
	Words       []Word
	Redirects   []Redirect
	// Within is the innermost construct around the command that is more than a sequence, a pipeline
	// or a condition, in words: "a loop", "a substitution". It is empty outside any.
	Within string
	// Dirs are the folders in which the command may run. Each is "" for the one in which the script
	// started, a path as cd would take it from there, or [UnknownDir].
	Dirs []string
}

// UnknownDir is where a cd leads whose target is only known when it runs.
const UnknownDir = "\x00"

// A Word is one word of a command.
type Word struct {
	Text       string   // without quotes, and with its expansions as written
	Expansions []string // what is only known when it runs, as written: $x, $(date), {a,b}
	Glob       string   // for a word with unquoted wildcards, the pattern as [path.Match] takes it
	Home       bool     // it starts with a ~ that stands for the home directory

	known int // in a word with Expansions or a Glob, the length of the Text before the first
}

// A Redirect is one that opens a file or gives text. Those to /dev/null and between descriptors
// are left out.
type Redirect struct {
	Operator      string
	Target        Word // the file or, if it neither reads nor writes one, the text
	Reads, Writes bool
}

// IsFixed reports whether the program will get the word as it is written.
func (w Word) IsFixed() bool { return len(w.Expansions) == 0 && w.Glob == "" }

// plainList matches the braces that [Word.Alternatives] can read, as in {a,b}/{c,d}.
var plainList = regexp.MustCompile(`^(?:\{[\w./*=-]*(?:,[\w./*=-]*)+\}[\w./*=-]*)+$`)

// Alternatives returns the words that bash makes of a.{go,js}. It returns the word itself if that has
// no such list, or one with more than plain names in it.
func (w Word) Alternatives() []Word {
	const maxAlternatives, maxLength = 64, 512
	i := slices.IndexFunc(w.Expansions, plainList.MatchString)
	if i < 0 || len(w.Text) > maxLength || !w.Home && strings.Contains(w.Text, "~") {
		return []Word{w}
	}
	list := w.Expansions[i] // which lacks what is quoted, and has "..." for a value
	isWhole := strings.Count(w.Text, list) == 1 && (w.Glob == "" || strings.Count(w.Glob, list) == 1)
	choices := pathmatch.Alternatives(list, maxAlternatives)
	if !isWhole || choices == nil {
		return []Word{w}
	}
	others := slices.DeleteFunc(slices.Clone(w.Expansions), func(expansion string) bool { return expansion == list })
	var words []Word
	for _, choice := range choices {
		if text := strings.Replace(w.Text, list, choice, 1); text != "" {
			words = append(words, Word{Text: text, Glob: strings.Replace(w.Glob, list, choice, 1), Expansions: others, Home: w.Home})
		}
	}
	return words
}

// Texts returns the Text of each word.
func Texts(words []Word) []string {
	texts := make([]string, len(words))
	for i, word := range words {
		texts[i] = word.Text
	}
	return texts
}

// Join returns words as rules match them.
func Join(words []Word) string { return strings.Join(Texts(words), " ") }

// KnownStart returns what [Join] gives before the first expansion or wildcard, if there is one.
func KnownStart(words []Word) (start string, computed bool) {
	i := slices.IndexFunc(words, func(word Word) bool { return !word.IsFixed() })
	if i < 0 {
		return "", false
	}
	return strings.Join(append(Texts(words[:i]), words[i].Text[:words[i].known]), " "), true
}

// anyWords stands for words that are not written, such as those that xargs adds to a command.
func anyWords() Word { return Word{Text: "...", Expansions: []string{"..."}} }

// Unwrapped returns the words of the command that really runs, past timeout, nice and their like.
// It stops at a wrapper with an option that it does not know.
func (c Command) Unwrapped() []Word {
	words, fed := c.Words, false
	for len(words) > 1 {
		between := program.Transparent(words[0].Text)
		if between == nil {
			break
		}
		var head strings.Builder
		for _, word := range words[1:min(len(words), maxWrapperWords)] {
			if !word.IsFixed() || strings.Contains(word.Text, " ") {
				break
			}
			head.WriteString(word.Text + " ")
		}
		options := between.FindStringIndex(head.String())
		if options == nil {
			break
		}
		rest := words[1+strings.Count(head.String()[:options[1]], " "):]
		if len(rest) == 0 || strings.HasPrefix(rest[0].Text, "-") {
			break
		}
		fed = fed || words[0].Text == "xargs"
		words = rest
	}
	if fed {
		return append(slices.Clip(words), anyWords())
	}
	return words
}

// maxWrapperWords is how far into a wrapper's words its command is looked for.
const maxWrapperWords = 16

// IsWrapper reports a program that runs a command given somewhere in its words.
func IsWrapper(name string) bool { return program.Named(name).Kind == program.Wrapper }

func exitOneIsAnswer(words []string) bool {
	switch path.Base(words[0]) {
	case "grep", "egrep", "fgrep", "rg", "find", "diff", "test", "[":
		return true
	case "git":
		verb := 1 + program.GitVerb(words[1:])
		return verb < len(words) && (words[verb] == "diff" || words[verb] == "grep")
	}
	return false
}
