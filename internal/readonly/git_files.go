package readonly

import (
	"slices"
	"strings"
)

// The options with which git shows what files hold, and those with which it leaves that out.
const (
	gitPatch = `cpuLUW --binary --cc --check --color-words --function-context --patch --patch-with-raw --patch-with-stat --unified
		--word-diff --word-diff-regex`
	gitNoPatch = "s --compact-summary --dirstat --name-only --name-status --no-patch --numstat --quiet --raw --shortstat --stat --summary"
)

// gitFiles notes the files of a command whose arguments have been parsed.
func (c *call) gitFiles(command string, args []string) {
	switch command {
	case "branch", "check-ignore", "config", "remote", "tag":
	case "grep":
		c.gitGrep(args)
	case "blame":
		c.gitPaths(c.operands)
	case "archive", "cat-file", "diff", "diff-files", "diff-index", "diff-tree", "fast-export", "format-patch", "log", "range-diff",
		"reflog", "show", "stash list", "stash show", "status", "whatchanged":
		c.gitHistory(command, args)
	case "checkout", "clean", "restore", "rm":
		c.gitChange(command)
	case "ls-files":
		c.read(Lookup, c.operands...)
		c.files = append(c.files, File{Name: ".", Access: Tracked, Lists: true, Selection: Selection{Pathspecs: c.operands, Here: true}})
	case "clone":
		c.mention(args...)
		if len(c.operands) > 1 {
			c.write(Content, c.operands[len(c.operands)-1])
		}
	case "mv":
		moved, _ := Files(append([]string{"mv"}, args...)) // that it is not read-only is known
		c.files = append(c.files, moved...)
	default:
		c.read(Lookup, c.operands...)
		if c.err != nil {
			c.mention(args...)
		}
	}
	c.write(Content, c.values("--output")...)
	if command == "grep" && c.gave("--recurse-submodules") || slices.Contains(c.values("--submodule"), "diff") {
		c.note(File{Access: Tree, SkipsIgnored: true}, []string{"."}) // each submodule has an index of its own
	}
}

func (c *call) gitGrep(args []string) {
	paths := c.searched("ef")
	here := File{Access: Content}
	if c.gave("--no-index --untracked") {
		here = File{Access: Tree, SkipsIgnored: !c.gave("--no-index --no-exclude-standard")}
	}
	c.note(here, []string{"."})
	c.gitPaths(paths)
	selection := c.selection(paths)
	selection.Here = true
	c.files = append(c.files, File{Name: ".", Access: Tracked, Selection: selection, Commits: c.gitCommits("grep", args)})
}

func (c *call) gitHistory(command string, args []string) {
	if command == "status" {
		c.read(Lookup, c.operands...)
	} else {
		c.gitPaths(c.operands)
		c.gitPaths(c.values("L"))
	}
	switch {
	case c.gave("--no-index"):
		c.read(LinkedTree, c.operands...)
	case c.showsTracked(command):
		shown := File{Name: ".", Access: Tracked, Selection: c.selection(c.operands), Commits: c.gitCommits(command, args)}
		c.files = append(c.files, shown)
	}
}

// showsTracked reports whether a command prints the content of files that it need not name.
func (c *call) showsTracked(command string) bool {
	isObject := func(word string) bool { return strings.Index(word, ":") > 0 }
	switch {
	case command == "status":
		return c.gave("v --verbose")
	case c.gave("L"): // which names its file
		return false
	case command == "cat-file": // a hash may stand for any file
		return !c.gave("est") && !slices.ContainsFunc(c.operands, isObject)
	case command == "show" && len(c.operands) > 0 && !slices.ContainsFunc(c.operands, func(word string) bool { return !isObject(word) }):
		return false
	case has("archive fast-export format-patch range-diff", command):
		return true
	}
	return c.gave(gitPatch) || has("diff show", command) && !c.gave(gitNoPatch)
}

// selection reads operands that may be revisions or pathspecs. A "--" tells them apart.
func (c *call) selection(operands []string) Selection {
	if c.afterDashes != nil {
		return Selection{Pathspecs: c.afterDashes}
	}
	return Selection{Words: operands}
}

func (c *call) gitChange(command string) {
	onlyIndex := c.gave("--cached") || c.gave("S --staged") && !c.gave("W --worktree")
	paths := c.operands
	if c.afterDashes != nil {
		paths = c.afterDashes
	}
	switch {
	case onlyIndex, command == "checkout" && c.gave("bB"), c.gave("n --dry-run"):
	case command == "clean":
		c.write(Content, paths...)
		if c.gave("xX") { // it removes ignored files too
			c.write(Tree, orHere(paths)...)
		}
	default:
		c.write(Content, paths...)
		if command == "checkout" && c.afterDashes == nil { // a computed word is then most likely a branch
			paths = slices.DeleteFunc(slices.Clone(paths), isComputed)
		}
		if len(paths) > 0 {
			c.files = append(c.files, File{Name: ".", Access: Tracked, Writes: true, Selection: Selection{Pathspecs: paths}})
		}
	}
}

// gitPaths reads words that may each be a path, a revision, or both, as HEAD:a.txt is.
func (c *call) gitPaths(words []string) {
	for _, word := range words {
		if _, isExcluded := ExcludedPath(word); isExcluded {
			continue
		}
		c.read(Content, word)
		if name, fromTop := gitPath(word); name != "" {
			c.files = append(c.files, File{Name: name, Access: Content, Outline: true, FromTop: fromTop})
		}
	}
}

// ExcludedPath returns the path in a pathspec that leaves files out, such as :!a.txt.
func ExcludedPath(pathspec string) (string, bool) {
	for _, magic := range []string{":!", ":^", ":(exclude)"} {
		if name, ok := strings.CutPrefix(pathspec, magic); ok {
			return name, true
		}
	}
	return "", false
}

// gitPath returns the path in a word with a revision or with the magic of a pathspec, or "".
func gitPath(word string) (name string, fromTop bool) {
	if magic, name, closed := strings.Cut(word, ")"); closed && strings.HasPrefix(magic, ":(") {
		if strings.Contains(magic, "exclude") {
			return "", false
		}
		return name, strings.Contains(magic, "top")
	}
	if name, ok := strings.CutPrefix(word, ":/"); ok {
		return name, true
	}
	colon := strings.LastIndexByte(word, ':')
	if name = word[colon+1:]; colon < 0 || strings.HasPrefix(name, "/") {
		return "", false
	}
	return name, !strings.HasPrefix(name, "./") && !strings.HasPrefix(name, "../")
}
