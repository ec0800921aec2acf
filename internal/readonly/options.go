package readonly

import (
	"fmt"
	"slices"
	"strings"

	"github.com/skills/skills/internal/text"
)

// options are the harmless options of a program. Each list has long options, and runs of letters
// for the short ones: "al --all" is -a, -l and --all.
type options struct {
	switches string // take no value, or a long one only after "="
	attached string // short ones that take the rest of their word, which may be empty
	values   string // take a value, in the same word or the next
	files    string // the same, and the value is a file that is read
	count    bool   // -20 is an option
	apart    bool   // a short option's value is always the next word
	lenient  bool   // any other option is a switch
}

// lists reports whether a list of [options] has one, which is written as -a or --all.
func lists(list, option string) bool {
	for field := range strings.FieldsSeq(list) {
		if field == option || len(option) == 2 && field[0] != '-' && strings.Contains(field, option[1:]) {
			return true
		}
	}
	return false
}

// A call is a command, as far as it has been read.
type call struct {
	name        string
	given       []option
	operands    []string
	afterDashes []string // the operands that follow "--"; nil if there is none
	files       []File
	err         error // the first reason why it is not read-only

	optionAfterOperand bool // which some programs take for another operand
}

type option struct{ name, value string }

func (c *call) refuse(format string, args ...any) {
	if c.err == nil {
		c.err = fmt.Errorf(format, args...)
	}
}

func (c *call) refuseWord(word string) { c.refuse("%s with %s is not read-only", c.name, word) }

func (c *call) read(access Access, names ...string) { c.note(File{Access: access}, names) }

func (c *call) write(access Access, names ...string) {
	c.note(File{Access: access, Writes: true}, names)
}

func (c *call) note(file File, names []string) {
	program, _, _ := strings.Cut(c.name, " ")
	file.Outline = has("chgrp chmod chown du file find git ls mkdir rmdir stat touch tree wc", program)
	for _, name := range names {
		if name != "-" && name != "" && name != "/dev/null" {
			file.Name = name
			c.files = append(c.files, file)
		}
	}
}

// mention notes words that may name files, also in forms such as --option=file, field=@file and file:/mount.
func (c *call) mention(words ...string) {
	for _, word := range words {
		word = strings.TrimPrefix(word, "file://")
		if !strings.HasPrefix(word, "-") {
			c.read(Mention, word)
		}
		if i := strings.LastIndexAny(word, "=@<"); i >= 0 {
			word = word[i+1:]
			c.read(Mention, word)
		}
		if strings.ContainsAny(word, ":,") && !strings.Contains(word, "://") && !strings.ContainsAny(word, " \n") {
			c.mentionParts(word)
		}
	}
}

func (c *call) mentionParts(word string) {
	const maxParts = 8
	word, computed := strings.CutSuffix(word, Unknown)
	for _, part := range strings.SplitN(strings.ReplaceAll(word, ",", ":"), ":", maxParts) {
		if computed && strings.Contains(part, "$") {
			part += Unknown
		}
		if strings.ContainsAny(part, "./") { // in test:secrets, neither part is a file
			c.read(Mention, part)
		}
	}
}

var quotedWord = text.Pattern(`["']([^"'\s]+)["']`)

// mentionQuoted notes the texts in an interpreter's code, as in open('.env').
func (c *call) mentionQuoted(words []string) {
	for _, word := range words {
		for _, quoted := range quotedWord().FindAllStringSubmatch(word, -1) {
			c.read(Mention, quoted[1])
		}
	}
}

// skip sets what the program passes over, below each of its files so far.
func (c *call) skip(skips func(name string, isDir bool) bool) {
	for i := range c.files {
		c.files[i].Skips = skips
	}
}

// gave reports whether the call has any option of a list.
func (c *call) gave(list string) bool {
	return slices.ContainsFunc(c.given, func(o option) bool { return lists(list, o.name) })
}

// values returns those that the call gives to the options of a list.
func (c *call) values(list string) []string {
	var values []string
	for _, o := range c.given {
		if lists(list, o.name) {
			values = append(values, o.value)
		}
	}
	return values
}

// parse divides arguments into options and operands, as getopt_long does.
func (c *call) parse(known options, args []string) {
	for len(args) > 0 {
		arg := args[0]
		c.optionAfterOperand = c.optionAfterOperand || len(c.operands) > 0 && strings.HasPrefix(arg, "-")
		args = args[1:]
		switch {
		case arg == "--":
			c.operands = append(c.operands, args...)
			c.afterDashes = args
			args = nil
		case len(arg) < 2 || arg[0] != '-':
			c.operands = append(c.operands, arg)
		case known.count && strings.Trim(arg[1:], "0123456789") == "":
		case arg[1] == '-':
			args = c.long(known, arg, args)
		default:
			args = c.short(known, arg, args)
		}
	}
	c.read(Content, c.values(known.files)...)
}

func (known options) takesValue(name string) bool {
	return lists(known.values, name) || lists(known.files, name)
}

// long reads one option, and returns the arguments that are left.
func (c *call) long(known options, arg string, rest []string) []string {
	name, value, attached := strings.Cut(arg, "=")
	switch {
	case !known.takesValue(name) && !lists(known.switches, name):
		c.refuseWord(name)
		if !attached && len(rest) > 0 && (strings.HasSuffix(name, "file") || name == "--output") {
			value = rest[0]
		}
		if strings.Contains(name, "file") { // a restriction should still see it
			c.read(Content, value)
		}
	case known.takesValue(name) && !attached && len(rest) > 0:
		value, rest = rest[0], rest[1:]
	}
	c.given = append(c.given, option{name, value})
	return rest
}

// short reads a run of options, and returns the arguments that are left.
func (c *call) short(known options, arg string, rest []string) []string {
	for i := 1; i < len(arg); i++ {
		name, value := "-"+arg[i:i+1], arg[i+1:]
		switch {
		case lists(known.switches, name), known.lenient && !known.takesValue(name):
			c.given = append(c.given, option{name: name})
			continue
		case lists(known.attached, name):
		case !known.takesValue(name):
			c.refuseWord(name)
			if value == "" && len(rest) > 0 {
				value = rest[0]
			}
			if name == "-f" { // in most programs it names a file
				c.read(Content, value)
			}
			c.given = append(c.given, option{name, value})
			continue
		case value != "" && known.apart:
			c.refuseWord(arg)
		case value == "" && len(rest) > 0:
			value, rest = rest[0], rest[1:]
			if len(c.operands) > 0 && has("cut head tail", c.name) {
				c.read(Content, value) // on BSD, all that follows the first file is a file
			}
		}
		c.given = append(c.given, option{name, value})
		break
	}
	return rest
}
