package readonly

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/skills/skills/internal/program"
)

// otherProgram returns what is known of the files of a program that is never read-only, or nil.
// Any option that is not listed here is taken to have no value.
func otherProgram(name string) parser {
	switch name {
	case "base32", "base64", "bat", "bzcat", "cmp", "column", "comm", "fold", "hexdump", "less", "md5sum", "more", "nl", "od", "paste",
		"rev", "sha1sum", "sha256sum", "shasum", "strings", "tac", "xzcat", "zcat":
		return reader(Content, options{lenient: true})
	case "uniq":
		return filter("fsw")
	case "xxd":
		return filter("cglos")
	case "awk", "gawk", "mawk", "perl", "ruby":
		return editor
	case "ack", "ag":
		return searcher
	case "yq":
		return yq
	case ":", "declare", "exit", "export", "local", "read", "readlink", "return", "set", "type", "unset":
		return func(*call, []string) {} // they open no file

	case "cp", "ln", "mv":
		return copier("St --suffix --target-directory")
	case "install":
		return copier("gmoSt --group --mode --owner --suffix --target-directory")
	case "rsync":
		return copier("ef --exclude --filter --include --rsh")
	case "scp":
		return copier("cFiJloPS")
	case "rm", "shred", "trash", "unlink":
		return writer(Tree)
	case "dos2unix", "ed", "ex", "mkdir", "rmdir", "sd", "sponge", "tee", "truncate", "unix2dos", "vi", "vim":
		return writer(Content)
	case "touch":
		return touch
	case "chgrp", "chmod", "chown":
		return changeMode
	case "bunzip2", "bzip2", "gunzip", "gzip", "unxz", "xz", "zstd":
		return compress
	case "curl":
		return download("cDo --cookie-jar --dump-header --output --output-dir")
	case "wget":
		return download("aoOP --append-output --directory-prefix --output-document --output-file")
	case "dd":
		return dd
	case "patch":
		return patch
	case "tar":
		return tar
	case "unzip":
		return unzip
	case "zip":
		return zip
	}
	return nil
}

// filter is a program that reads its first operand and writes its second.
func filter(valued string) parser {
	return func(c *call, args []string) {
		c.parse(options{lenient: true, values: valued}, args)
		first := min(len(c.operands), 1)
		c.read(Content, c.operands[:first]...)
		c.write(Content, c.operands[first:]...)
	}
}

// inPlace finds the option with which perl, ruby and gawk change their files.
var inPlace = regexp.MustCompile(`^(-[0-9alnpw]*i.*|inplace)$`)

// editor is an interpreter whose operands are files, which it may change in place.
func editor(c *call, args []string) {
	c.mention(args...)
	call := program.Named(c.name).Read(args)
	if call.Script || call.Input { // what follows is for the script to judge
		return
	}
	c.read(Content, args[call.Rest:]...)
	if slices.ContainsFunc(args[:call.Rest], inPlace.MatchString) {
		c.write(Content, args[call.Rest:]...)
	}
}

// searcher is a program that searches a folder as rg does, but for ack, which passes over nothing.
func searcher(c *call, args []string) {
	c.parse(options{lenient: true, values: "ABCGm --ignore --ignore-dir"}, args)
	obeysIgnores := c.name == "ag" && !c.gave("auU --all-types --skip-vcs-ignores --unrestricted")
	c.note(File{Access: Tree, SkipsIgnored: obeysIgnores}, orHere(c.searched("")))
}

func yq(c *call, args []string) {
	c.parse(options{lenient: true, values: "Iop"}, args)
	c.mention(args...)
	if c.gave("i --in-place --inplace") {
		c.write(Content, c.searched("")...)
	}
}

// writer is a program that changes or removes its operands. An option's value, such as a size or a mode,
// counts as one too, which does no harm.
func writer(access Access) parser {
	return func(c *call, args []string) {
		c.parse(options{lenient: true}, args)
		c.write(access, c.operands...)
	}
}

func touch(c *call, args []string) {
	c.parse(options{lenient: true, values: "r --reference"}, args)
	c.write(Content, c.operands...)
}

func changeMode(c *call, args []string) {
	c.parse(options{lenient: true}, args)
	access := Content
	if c.gave("R --recursive") {
		access = Tree
	}
	c.write(access, c.operands...) // the mode or the owner too, since "chmod -x a" has none among them
}

// copier is a program that puts its operands at the last of them.
func copier(valued string) parser {
	return func(c *call, args []string) {
		c.parse(options{lenient: true, values: valued}, args)
		sources, target := c.operands, "."
		folders := c.values("--target-directory")
		if !has("rsync scp", c.name) { // to which -t means something else
			folders = append(folders, c.values("t")...)
		}
		switch last := len(sources) - 1; {
		case c.name == "install" && c.gave("d --directory"):
			c.write(Content, sources...)
			return
		case len(folders) > 0:
			target = folders[0] + "/"
		case last > 0:
			sources, target = sources[:last], sources[last]
		}
		if len(sources) > 1 {
			target += "/"
		}
		for _, source := range sources {
			c.copy(source, target)
		}
		if c.name == "rsync" && slices.ContainsFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "--del") }) {
			c.write(Tree, target)
		}
		if !c.gave("f --filter --include") {
			c.skip(excluding(c.values("--exclude")))
		}
	}
}

func (c *call) copy(source, target string) {
	isRemote := func(name string) bool {
		host, _, found := strings.Cut(name, ":")
		return has("rsync scp", c.name) && found && len(host) > 1 && !strings.Contains(host, "/")
	}
	access := Tree
	switch {
	case c.name == "ln":
		access = Content
	case c.gave("L --copy-links --dereference"), c.name == "scp":
		access = LinkedTree
	}
	if isRemote(source) {
		_, source, _ = strings.Cut(source, ":")
		access = Content
	} else {
		c.read(access, source)
	}
	if c.name == "ln" && c.gave("s --symbolic") { // whose source is relative to the link
		c.read(Content, within(path.Dir(target), []string{source})...)
	}
	if c.name == "mv" {
		c.write(Tree, source)
	}
	if c.name == "rsync" && strings.HasSuffix(source, "/") || c.name != "rsync" && c.gave("T --no-target-directory") {
		source += "/." // what is in the folder goes to the target itself
	}
	if !isRemote(target) {
		c.files = append(c.files, File{Name: target, Access: access, Writes: true, Source: source})
	}
}

// excluding passes over the entries whose names match one of patterns.
func excluding(patterns []string) func(string, bool) bool {
	return func(name string, _ bool) bool { return excludes(patterns, name) }
}

func compress(c *call, args []string) {
	c.parse(options{lenient: true, values: "oS --suffix"}, args)
	c.read(Tree, c.operands...)
	c.write(Content, c.values("o")...)
	if !c.gave("clt --list --stdout --test") {
		c.write(Tree, c.operands...)
	}
}

// download is a program that writes to the values of some options, and may send any file that it is given.
func download(written string) parser {
	return func(c *call, args []string) {
		c.parse(options{lenient: true, values: written + " dFHTuX"}, args)
		c.write(Content, c.values(written)...)
		keepsName := c.gave("O --remote-name")
		if c.name == "wget" {
			keepsName = !c.gave("OP --directory-prefix --output-document")
		}
		if keepsName {
			for _, url := range c.operands {
				if !isComputed(url) {
					c.write(Content, path.Base(url))
				}
			}
		}
		c.mention(args...)
		c.mention(c.values("dFT")...) // which may share a word with their option
	}
}

func dd(c *call, args []string) {
	for _, arg := range args {
		switch key, name, _ := strings.Cut(arg, "="); key {
		case "if":
			c.read(Content, name)
		case "of":
			c.write(Content, name)
		}
	}
}

func patch(c *call, args []string) {
	c.parse(options{lenient: true, values: "dopr --directory --output --reject-file --strip", files: "i --input"}, args)
	first := min(len(c.operands), 1)
	c.write(Content, c.operands[:first]...)
	c.write(Content, c.values("dor --directory --output --reject-file")...)
	c.read(Content, c.operands[first:]...)
}

func tar(c *call, args []string) {
	known := options{lenient: true, values: "CfI --directory --exclude --file", files: "TX --exclude-from --files-from"}
	c.parse(known, withDashes(known, args))
	members := c.operands
	folder := path.Join(append([]string{"."}, c.values("C --directory")...)...)
	if folders := c.values("C --directory"); len(folders) == 1 {
		folder = folders[0]
	}
	if folder != "." {
		members = within(folder, members)
		if c.optionAfterOperand { // -C counts only for what follows it
			members = append(members, c.operands...)
		}
	}
	switch {
	case c.gave("cru --append --create --update"):
		access := Tree
		if c.gave("h --dereference") {
			access = LinkedTree
		}
		c.read(access, members...)
		c.skip(excluding(c.values("--exclude")))
		c.write(Content, c.values("f --file")...)
		return
	case c.gave("x --extract --get") && !c.gave("O --to-stdout"):
		c.extract(folder, members)
	}
	c.read(Content, c.values("f --file")...)
}

// withDashes turns tar's old form of options, as in "czf a.tgz", into the usual one.
func withDashes(known options, args []string) []string {
	if len(args) == 0 || strings.HasPrefix(args[0], "-") {
		return args
	}
	var dashed []string
	rest := args[1:]
	for _, letter := range args[0] {
		option := "-" + string(letter)
		dashed = append(dashed, option)
		if known.takesValue(option) && len(rest) > 0 {
			dashed = append(dashed, rest[0])
			rest = rest[1:]
		}
	}
	return append(dashed, rest...)
}

// within returns names as they are seen from outside the folder that they are relative to.
func within(folder string, names []string) []string {
	joined := slices.Clone(names)
	for i, name := range names {
		if !strings.HasPrefix(name, "/") && strings.Index(name, ":/") != 1 {
			joined[i] = folder + "/" + name
		}
	}
	return joined
}

// extract writes the members of an archive or, if none is named, any file in the folder.
func (c *call) extract(folder string, members []string) {
	if len(members) == 0 {
		c.note(File{Access: Tree, Writes: true, Perhaps: true}, []string{folder})
	}
	c.write(Tree, members...)
}

func unzip(c *call, args []string) {
	c.parse(options{lenient: true, values: "dPx"}, args)
	first := min(len(c.operands), 1)
	c.read(Content, c.operands[:first]...)
	if !c.gave("clptvZ") {
		folder := orHere(c.values("d"))[0]
		c.extract(folder, within(folder, c.operands[first:]))
	}
}

func zip(c *call, args []string) {
	var excluded []string
	if i := slices.Index(args, "-x"); i >= 0 {
		args, excluded = args[:i], args[i+1:]
	}
	c.parse(options{lenient: true, values: "bnPt"}, args)
	first := min(len(c.operands), 1)
	c.read(Tree, c.operands[first:]...)
	c.skip(excluding(excluded))
	c.write(Content, c.operands[:first]...)
}
