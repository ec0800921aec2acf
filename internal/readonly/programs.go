package readonly

import (
	"regexp"
	"slices"
	"strings"
)

// A parser reads the arguments of a call.
type parser func(c *call, args []string)

// programNamed returns nil for one that is never read-only.
func programNamed(name string) parser {
	switch name {
	case "cat":
		return reader(Content, options{switches: `AbeEnstTuv --number --number-nonblank --show-all --show-ends --show-nonprinting
			--show-tabs --squeeze-blank`})
	case "cut":
		return reader(Content, options{switches: "nsz --complement --only-delimited --zero-terminated",
			values: "bcdf --bytes --characters --delimiter --fields --output-delimiter"})
	case "df":
		return reader(Lookup, options{switches: `ahHiklmPTtx --all --human-readable --inodes --local --output --portability --print-type
			--si --total`,
			values: "B --block-size --exclude-type --type"})
	case "diff":
		return reader(LinkedTree, options{switches: `abBcdeEiNnpqrstTuwyZ --brief --color --context --expand-tabs --ignore-all-space
			--ignore-blank-lines --ignore-case --ignore-space-change --ignore-tab-expansion --ignore-trailing-space --left-column
			--minimal --new-file --no-dereference --normal --recursive --report-identical-files --show-c-function --side-by-side
			--strip-trailing-cr --suppress-common-lines --text --unified`,
			values: "CFIUWx --exclude --ignore-matching-lines --label --tabsize --width", files: "X --exclude-from"})
	case "du":
		return reader(Content, options{switches: `0abchklmPsSx --all --apparent-size --bytes --human-readable --inodes --null
			--one-file-system --separate-dirs --si --summarize --time --total`,
			values: "Bdt --block-size --exclude --max-depth --threshold --time-style"})
	case "file":
		return reader(Content, options{switches: `0bhiIkLnNr --brief --dereference --extension --keep-going --mime --mime-encoding
			--mime-type --no-dereference --no-pad --print0 --raw`, values: "eF --exclude --separator"})
	case "head", "tail":
		return reader(Content, options{switches: "qrvz --quiet --silent --verbose --zero-terminated",
			values: "cn --bytes --lines", count: true})
	case "ls":
		// -I, -T and -w take a value only in GNU ls. As switches, their values are checked as files.
		return reader(Content, options{switches: `1aAbBcCdfFgGhHiIklmnNopqQrRsStTuUvwxX --all --almost-all --classify --color --directory
			--escape --file-type --full-time --group-directories-first --human-readable --ignore-backups --inode --literal --no-group
			--numeric-uid-gid --quote-name --recursive --reverse --si --size`,
			values: "--block-size --format --hide --ignore --indicator-style --quoting-style --sort --time --time-style --width"})
	case "realpath":
		return reader(Lookup, options{switches: `eLmPqsz --canonicalize-existing --canonicalize-missing --logical --no-symlinks --physical
			--quiet --strip --zero`, files: "--relative-base --relative-to"})
	case "sort":
		return reader(Content, options{switches: `bcCdfghiMmnRrsuVz --check --dictionary-order --general-numeric-sort --human-numeric-sort
			--ignore-case --ignore-leading-blanks --ignore-nonprinting --merge --month-sort --numeric-sort --random-sort --reverse
			--stable --unique --version-sort --zero-terminated`, values: "kt --field-separator --key --sort"})
	case "stat":
		return reader(Content, options{switches: "fLtx --dereference --file-system --terse", values: "c --format --printf"})
	case "tree":
		return reader(Content, options{switches: `aAcCdDfFghiJnNpqQrsStuUvxX --dirsfirst --du --filesfirst --gitignore --ignore-case
			--inodes --matchdirs --noreport --prune --si`, values: "ILP --charset --filelimit --sort --timefmt", apart: true})
	case "wc":
		return reader(Content, options{switches: "clLmw --bytes --chars --lines --max-line-length --words"})

	case "basename":
		return printer(options{switches: "az --multiple --zero", values: "s --suffix"})
	case "dirname":
		return printer(options{switches: "z --zero"})
	case "pwd":
		return printer(options{switches: "LP"})
	case "sleep", "whoami":
		return printer(options{})
	case "tr":
		return printer(options{switches: "cCdst --complement --delete --squeeze-repeats --truncate-set1"})
	case "uname":
		return printer(options{switches: `aimnoprsv --all --hardware-platform --kernel-name --kernel-release --kernel-version --machine
			--nodename --operating-system --processor`})
	case "echo", "false", "true":
		return func(*call, []string) {}
	}
	return particularProgram(name)
}

func particularProgram(name string) parser {
	switch name {
	case "cd":
		return cd
	case "command", "which":
		return which
	case "date":
		return date
	case "find":
		return find
	case "git":
		return git
	case "grep", "egrep", "fgrep", "rgrep":
		return grep
	case "hostname":
		return hostname
	case "jq":
		return jq
	case "node", "python3":
		return version
	case "printf":
		return printf
	case "rg":
		return ripgrep
	case "sed":
		return sed
	case "test", "[", "[[":
		return test
	}
	return nil
}

// reader is a program whose operands are files.
func reader(access Access, known options) parser {
	return func(c *call, args []string) {
		c.parse(known, args)
		if len(c.operands) == 0 && has("du ls tree", c.name) {
			c.operands = []string{"."}
		}
		c.read(access, c.operands...)
		if has("base64 sort tree", c.name) {
			c.write(Content, c.values("o --output")...)
		}
	}
}

// printer is a program whose operands are only text.
func printer(known options) parser {
	return func(c *call, args []string) { c.parse(known, args) }
}

func cd(c *call, args []string) {
	c.parse(options{}, args)
	if len(c.operands) != 1 || c.operands[0] == "-" {
		c.refuse("cd needs one folder")
	} else if strings.Contains(strings.TrimLeft(c.operands[0], "./")+"/", "/../") {
		c.refuseWord(c.operands[0]) // after a link, bash has two ways to take the ..
	}
	c.read(Lookup, c.operands...)
}

func which(c *call, args []string) {
	known := options{switches: "as"}
	if c.name == "command" {
		known = options{switches: "vV"}
	}
	c.parse(known, args)
	if c.name == "command" && (len(args) == 0 || !has("-v -V", args[0])) {
		c.refuse("command is read-only only with -v")
	}
	c.read(Lookup, slices.DeleteFunc(c.operands, func(name string) bool { return !strings.Contains(name, "/") })...)
}

func date(c *call, args []string) {
	c.parse(options{switches: "jRu --iso-8601 --rfc-email --universal --utc", attached: "I",
		values: "dv --date --rfc-3339", files: "r --reference"}, args)
	for _, operand := range c.operands {
		if !strings.HasPrefix(operand, "+") { // it would set the clock
			c.refuseWord(operand)
		}
	}
}

func hostname(c *call, args []string) {
	c.parse(options{switches: "dfiIs --all-ip-addresses --domain --fqdn --ip-address --long --short"}, args)
	if len(c.operands) > 0 {
		c.refuseWord(c.operands[0])
	}
}

func version(c *call, args []string) {
	if !slices.Equal(args, []string{"--version"}) {
		c.refuse("%s is read-only only with --version alone", c.name)
		c.mention(args...)
	}
}

// assigningFormat finds %n, with which the printf of bash assigns a variable, as it does with -v.
var assigningFormat = regexp.MustCompile(`%[^%A-Za-z]*[hjlLtz]*n`)

func printf(c *call, args []string) {
	if len(args) > 1 && args[0] == "--" {
		args = args[1:]
	} else if len(args) > 0 && strings.HasPrefix(args[0], "-") {
		c.refuseWord(args[0])
	}
	if len(args) > 0 && assigningFormat.MatchString(args[0]) {
		c.refuseWord("%n")
	}
}

func test(c *call, args []string) {
	for i, arg := range args {
		switch next := args[i+1 : min(i+2, len(args))]; {
		case arg == "-v" || arg == "-R": // bash evaluates the index in a variable's name
			c.refuseWord(arg)
		case has("-ef -nt -ot", arg) && i > 0:
			c.read(Lookup, args[i-1])
			c.read(Lookup, next...)
		case len(arg) == 2 && arg[0] == '-' && lists("abcdefgGhkLNOprsSuwx", arg):
			c.read(Lookup, next...)
		}
	}
}

// jqReachesOut finds what reads the environment or a module. After a dot it is only a field.
var jqReachesOut = regexp.MustCompile(`(?:^|[^.\w]|\.\.)(env|ENV|import|include|modulemeta)\b`)

func jq(c *call, args []string) {
	var rest []string
	for ; len(args) > 0; args = args[1:] {
		switch {
		case args[0] == "--":
			rest, args = append(rest, args...), args[len(args)-1:]
		case has("--arg --argjson --rawfile --slurpfile", args[0]) && len(args) > 2: // each takes a name and a value
			if strings.HasSuffix(args[0], "file") {
				c.read(Content, args[2])
			}
			args = args[2:]
		default:
			rest = append(rest, args[0])
		}
	}
	c.parse(options{switches: `acCejMnrRsS --args --ascii-output --color-output --compact-output --exit-status --join-output --jsonargs
		--monochrome-output --null-input --raw-input --raw-output --seq --slurp --sort-keys --stream --tab`, values: "--indent"}, rest)
	if len(c.operands) > 0 {
		if found := jqReachesOut.FindStringSubmatch(c.operands[0]); found != nil {
			c.refuseWord(found[1])
		}
		c.read(Content, c.operands[1:]...)
	}
}
