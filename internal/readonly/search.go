package readonly

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/skills/skills/internal/pathmatch"
	"github.com/skills/skills/internal/shell"
)

// searched returns the operands that are files. The first is the pattern, unless an option gave one.
func (c *call) searched(patternOptions string) []string {
	if c.gave(patternOptions) || len(c.operands) == 0 {
		return c.operands
	}
	return c.operands[1:]
}

func orHere(names []string) []string {
	if len(names) == 0 {
		return []string{"."}
	}
	return names
}

func grep(c *call, args []string) {
	c.parse(options{switches: `abcEFGhHiIlLnoPqrRsTUvwxzZ --basic-regexp --byte-offset --color --colour --count --dereference-recursive
		--extended-regexp --files-with-matches --files-without-match --fixed-strings --ignore-case --initial-tab --invert-match
		--line-buffered --line-number --line-regexp --no-filename --no-group-separator --no-ignore-case --no-messages --null
		--null-data --only-matching --perl-regexp --quiet --recursive --silent --text --with-filename --word-regexp --context`,
		values: `ABCdem --after-context --before-context --binary-files --exclude --exclude-dir --group-separator --include --label
		--max-count --regexp --directories`, files: "f --exclude-from --file", count: true}, args)
	if c.name != "grep" {
		c.refuse("%s is not a read-only program", c.name)
	}
	switch files := c.searched("ef --file --regexp"); {
	case c.gave("R --dereference-recursive"):
		c.read(LinkedTree, orHere(files)...)
	case c.gave("dr --directories --recursive"), c.name == "rgrep":
		c.read(Tree, orHere(files)...)
	default:
		c.read(Content, files...)
	}
	include := c.values("--include")
	exclude := c.values("--exclude")
	excludeDir := c.values("--exclude-dir")
	// The last of these options that matches a file decides. If none does, the first says what becomes of it.
	first := slices.IndexFunc(c.given, func(o option) bool { return has("--exclude --exclude-from --include", o.name) })
	onlyIncluded := first >= 0 && c.given[first].name == "--include"
	c.skip(func(name string, isDir bool) bool {
		if isDir {
			return excludes(excludeDir, name)
		}
		return !mayInclude(include, name) && (onlyIncluded || excludes(exclude, name))
	})
}

// excludes reports whether one of patterns is sure to match a name. Programs agree only on letters and stars.
func excludes(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		return !strings.ContainsAny(pattern, `[]{}?/\`+Unknown) && shell.Glob(pattern, name)
	})
}

// mayInclude reports whether one of patterns could match a file of that name, in any folder and in any case.
func mayInclude(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		const maxAlternatives = 64
		alternatives := pathmatch.Alternatives(pattern, maxAlternatives)
		if alternatives == nil || strings.ContainsAny(pattern, `\`+Unknown) {
			return true
		}
		return slices.ContainsFunc(alternatives, func(alternative string) bool {
			last := strings.ToLower(alternative[strings.LastIndexByte(alternative, '/')+1:])
			matched, _ := path.Match(last, strings.ToLower(name)) // a bad pattern is no plain one
			return matched || !plainPattern.MatchString(last)
		})
	})
}

// plainPattern matches those whose brackets, such as [ch] or [0-9], every program reads as [path.Match] does.
var plainPattern = regexp.MustCompile(`^(?:[^\[\]]|\[(?:\w(?:-\w)?)+\])*$`)

func ripgrep(c *call, args []string) {
	c.parse(options{switches: `.0abcFHiIlLnNopPqsSuUvwx --byte-offset --case-sensitive --column --count --count-matches --crlf --files
		--files-with-matches --files-without-match --fixed-strings --follow --glob-case-insensitive --heading --hidden --ignore-case
		--include-zero --invert-match --json --line-number --line-regexp --max-columns-preview --multiline --multiline-dotall
		--no-config --no-filename --no-heading --no-ignore --no-ignore-dot --no-ignore-parent --no-ignore-vcs --no-line-number
		--no-messages --null --one-file-system --only-matching --passthru --pcre2 --pretty --quiet --smart-case --stats --text --trim
		--type-list --unrestricted --vimgrep --with-filename --word-regexp`,
		values: `ABCeEgjmMrtT --after-context --before-context --color --colors --context --context-separator --encoding --engine --glob
		--iglob --max-columns --max-count --max-depth --max-filesize --regexp --replace --sort --sortr --threads --type --type-add
		--type-not`, files: "f --file --ignore-file"}, args)
	for _, value := range c.values("f") {
		if name, ok := strings.CutPrefix(value, "="); ok { // rg takes -f=x as -f x
			c.read(Content, name)
		}
	}
	switch files := orHere(c.searched("ef --file --files --regexp")); {
	case c.gave("L --follow"):
		c.read(LinkedTree, files...)
	case c.gave("--files"):
		c.read(Content, files...)
	default:
		c.read(Tree, files...)
	}
	c.ripgrepSkips()
}

// ripgrepSkips notes what rg passes over. A file that a glob or a type asks for is searched even if
// it is hidden, and for a glob even if it is ignored.
func (c *call) ripgrepSkips() {
	var include, exclude []string
	for _, glob := range c.values("g --glob") {
		if excluded, ok := strings.CutPrefix(glob, "!"); ok {
			exclude = append(exclude, excluded)
		} else {
			include = append(include, glob)
		}
	}
	if c.gave("--glob-case-insensitive --iglob --ignore-file") {
		return
	}
	c.skip(func(name string, isDir bool) bool {
		if len(include) > 0 {
			return !isDir && !mayInclude(include, name)
		}
		return excludes(exclude, name)
	})
	unrestricted := c.gave("u --no-ignore --no-ignore-dot --no-ignore-parent --no-ignore-vcs --unrestricted")
	for i := range c.files {
		c.files[i].SkipsIgnored = len(include) == 0 && !unrestricted
		c.files[i].SkipsHidden = c.files[i].SkipsIgnored && !c.gave(".t --hidden --type")
	}
}

// FindActions are the words with which find runs a program, or changes a file.
const FindActions = "-delete -exec -execdir -fls -fprint -fprint0 -fprintf -ok -okdir"

func find(c *call, args []string) {
	const (
		alone = `! ( ) , -a -and -daystart -depth -empty -executable -false -ls -mount -nogroup -noleaf -not -nouser -o -or -print
			-print0 -prune -quit -readable -true -writable -xdev`
		withValue = `-amin -atime -cmin -ctime -fstype -gid -group -ilname -iname -inum -ipath -iregex -iwholename -links -lname -maxdepth
			-mindepth -mmin -mtime -name -newerat -newerct -newermt -path -perm -printf -regex -regextype -size -type -uid -user
			-wholename -xtype`
		withFile = "-anewer -cnewer -newer -samefile"
	)
	access := Content
	for ; len(args) > 0 && has("-E -H -L -P", args[0]); args = args[1:] {
		if args[0] == "-L" {
			access = LinkedTree
		}
	}
	for ; len(args) > 0 && !strings.HasPrefix(args[0], "-") && !has("! (", args[0]); args = args[1:] {
		c.operands = append(c.operands, args[0])
	}
	c.note(File{Access: access, Lists: true}, orHere(c.operands))
	skips := findSkips(args)
	for ; len(args) > 0; args = args[1:] {
		switch word := args[0]; {
		case has(alone, word):
		case has(withValue, word) && len(args) > 1:
			args = args[1:]
		case has(withFile, word) && len(args) > 1:
			args = args[1:]
			c.read(Lookup, args[0])
		default:
			c.refuseWord(word)
			if has("-fls -fprint -fprint0 -fprintf", word) && len(args) > 1 {
				c.write(Content, args[1])
			} else if word == "-delete" {
				c.write(Tree, orHere(c.operands)...)
			}
		}
	}
	c.skip(skips)
}

// findSkips returns the test for the files that an expression of find cannot select. It knows -name, -path,
// -type d and a choice between names, as in -name a -o -name b.
func findSkips(args []string) func(name string, isDir bool) bool {
	const byName = "-iname -ipath -name -path"
	var names []string
	onlyFolders := false
	for i, word := range args[:max(len(args)-1, 0)] {
		negated := i > 0 && has("! -not", args[i-1])
		switch {
		case has("-o -or ,", word) && (i < 2 || !has(byName, args[i-2]) || !has(byName, args[i+1])), negated && word == "(":
			return nil
		case has(byName, word) && negated && slices.Contains(args, "-o"):
			return nil
		case has("-iname -name", word) && !negated:
			names = append(names, args[i+1])
		case has(byName, word) && !negated: // here a wildcard also matches a slash
			pattern := strings.ReplaceAll(args[i+1], "?", "*")
			names = append(names, pattern[max(strings.LastIndexByte(pattern, '*'), 0):])
		case word == "-type" && !negated:
			onlyFolders = args[i+1] == "d" && !slices.Contains(args, "-o")
		}
	}
	return func(name string, isDir bool) bool {
		return !isDir && (onlyFolders || len(names) > 0 && !mayInclude(names, name))
	}
}

func sed(c *call, args []string) {
	c.parse(options{switches: "Enrsuz --null-data --quiet --regexp-extended --separate --silent --unbuffered",
		attached: "iI", values: "e --expression"}, args)
	inPlace := c.gave("iI --in-place")
	if inPlace {
		c.refuseWord("-i")
		c.operands = slices.DeleteFunc(c.operands, func(word string) bool { return word == "" }) // BSD sed takes -i ''
	}
	scripts, files := c.values("e --expression"), c.searched("ef --expression --file")
	if len(files) < len(c.operands) {
		scripts = c.operands[:1]
	}
	if !c.gave("n --quiet --silent") || c.optionAfterOperand { // BSD sed would take the first operand as its script
		c.refuse("sed is read-only only with -n, and with its options first")
	}
	for _, script := range scripts {
		if printingScript().MatchString(script) {
			continue
		}
		c.refuse("the sed script %s may do more than print", script)
		for _, found := range sedFile.FindAllStringSubmatch(script, -1) {
			c.note(File{Access: Content, Writes: strings.EqualFold(found[1], "w")}, found[2:])
		}
	}
	c.read(Content, files...)
	if inPlace {
		c.write(Content, files...)
	}
}

// sedFile finds the commands with which a sed script reads or writes a file, as in "1r a.txt" and "s/a/b/w out".
var sedFile = regexp.MustCompile(`(?m)(?:^|[\d$/;{]) *([rRwW]) +([^\s$]+)$`)

// printingScript matches the sed scripts that only select, substitute and print. The seds differ on
// whether a delimiter or a backslash counts within [ ], so neither may stand there.
var printingScript = sync.OnceValue(func() *regexp.Regexp {
	const (
		pattern     = `(?:[^D\\\[\n]|\\.|\[(?:\^?\[:[a-z]+:\]|\^[^D\\\[\]\n]|[^D\\\[\]\n^])(?:\[:[a-z]+:\]|[^D\\\[\]\n])*\])*`
		replacement = `(?:[^D\\\n]|\\.)*`
	)
	var substitutions []string
	for _, delimiter := range []string{"/", `\|`, "#", ","} {
		substitutions = append(substitutions, strings.ReplaceAll("sD"+pattern+"D"+replacement+"D[gpiI0-9]*", "D", delimiter))
	}
	address := `(?:[+~]?\d+(?:~\d+)?|\$|/` + strings.ReplaceAll(pattern, "D", "/") + `/I?)`
	selection := `(?:` + address + `(?: *, *` + address + `)?)? *!? *`
	command := `(?:[pPqQdn=]|` + strings.Join(substitutions, "|") + `)`
	return regexp.MustCompile(`^(?:[\s;}]|` + selection + `(?:\{|` + command + ` *(?:[;}\n]|$)))*$`)
})
