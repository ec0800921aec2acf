// Package readonly knows the commands that only read, and which files the common programs read and write.
//
// It lists what is harmless, never what is harmful: a program or an option that is not in its
// tables is not read-only. The tables follow the GNU programs, and leave out an option that does
// harm in the BSD program of the same name.
package readonly

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/skills/skills/internal/program"
	"github.com/skills/skills/internal/shell"
)

// Unknown ends a word that is only known when the command runs.
const Unknown = "\x00"

// An Access says how far a command looks into a path.
type Access uint8

// The kinds of access. The first four go from the least to the most.
const (
	Lookup     Access = iota // whether it exists, and what it is
	Content                  // its content or, for a folder, the names below it
	Tree                     // also the content of the files below it
	LinkedTree               // also what the links below it lead to

	Tracked // the content of the files that git tracks, in the repository that holds the folder
	Mention // there is no telling: the word may name a file, which the program may read
)

// A File is a path as a command names it.
type File struct {
	Name   string
	Dir    string // the folder that Name is relative to, as in git -C; empty for that of the command
	Access Access
	Writes bool
	// Source is set where Name is the target of a copy. If Name is a folder, the copy goes into it.
	// The files that are written below it are those below Source.
	Source string

	// Outline says that the program handles names and sizes, or what a repository holds. A word that is
	// only known when it runs, such as a revision, is then no way around a rule about a file.
	Outline bool
	// Lists says that it only prints the names of the files below the path, which another may then open.
	Lists bool
	// Perhaps says that the program may well leave the files below the path alone, as when it unpacks there.
	Perhaps bool
	// FromTop says that the name starts at the top of the repository, which is the folder or one above it.
	FromTop bool

	// Skips, if set, reports an entry below the path that the program passes over.
	Skips func(name string, isDir bool) bool
	// SkipsIgnored says that it passes over what ignore files exclude, and SkipsHidden over the names
	// that start with a dot, unless an ignore file takes them back in.
	SkipsIgnored, SkipsHidden bool

	// For Tracked, these say which files of the index it means, and which commits.
	Selection Selection
	Commits   Commits
}

// A Selection narrows the tracked files of a command. With no pathspec it has them all.
type Selection struct {
	Pathspecs []string
	Words     []string // each a revision or, if there is such a file, a pathspec
	Here      bool     // "all" is only those below the command's folder
}

// Files returns what a program would read and write, given its name and arguments. Unless the error
// is nil, the command may do more than read, and the files are a best guess.
func Files(words []string) ([]File, error) {
	c := call{name: words[0]}
	if has("gcp gfind ggrep gmv grm gsed gtar", c.name) { // as GNU's programs are called beside BSD's
		c.refuse("%s is not a read-only program", c.name)
		c.name = c.name[1:]
	}
	parse := programNamed(c.name)
	if parse == nil {
		c.refuse("%s is not a read-only program", c.name)
		parse = otherProgram(c.name)
	}
	if parse == nil {
		c.mention(words[1:]...)
	} else {
		parse(&c, words[1:])
	}
	if program.Named(c.name).Kind == program.Interpreter {
		c.mentionQuoted(words[1:])
	}
	return c.files, c.err
}

// Knows reports whether [Files] can say more of a program's arguments than that they are mentioned.
func Knows(name string) bool { return programNamed(name) != nil || otherProgram(name) != nil }

// CheckForm says why the shell would make a command do more than its words show, or returns nil.
func CheckForm(c shell.Command) error {
	if c.Within != "" {
		return fmt.Errorf("a command in %s does not count as read-only", c.Within)
	}
	if len(c.Assignments) > 0 {
		return fmt.Errorf("it assigns %s", c.Assignments[0].Text)
	}
	for _, r := range c.Redirects {
		if r.Writes {
			return fmt.Errorf("it redirects to %s", r.Target.Text)
		}
		if len(r.Target.Expansions) > 0 {
			return computed(r.Target.Expansions[0])
		}
	}
	words := c.Unwrapped()
	for _, word := range words {
		name := words[0].Text
		if word.Glob != "" && (has("find git sed sort", name) || !words[0].IsFixed()) {
			return fmt.Errorf("the unquoted wildcard in %s could give %s an option", word.Text, name)
		}
		for _, expansion := range word.Expansions {
			if name != "echo" || !IsOrdinaryVariable(expansion) {
				return computed(expansion)
			}
		}
	}
	if len(words) > 0 && words[0].Text == "git" && !slices.Equal(c.Dirs, []string{""}) {
		return errors.New("git after a cd could read the configuration of another repository")
	}
	return nil
}

func computed(expansion string) error {
	return fmt.Errorf("%s is only known when it runs", expansion)
}

// IsOrdinaryVariable reports an expansion, such as $HOME, that gives neither a secret nor an option.
func IsOrdinaryVariable(expansion string) bool {
	name, ok := strings.CutPrefix(expansion, "$")
	return ok && has("? HOME HOSTNAME LANG LOGNAME OLDPWD OSTYPE PATH PWD SHELL TERM TMPDIR USER", strings.Trim(name, "{}"))
}

// has reports whether word is one of those in list.
func has(list, word string) bool {
	for field := range strings.FieldsSeq(list) {
		if field == word {
			return true
		}
	}
	return false
}
