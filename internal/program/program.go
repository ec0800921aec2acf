// Package program is the one table of the programs that run other commands or code: shells,
// interpreters and wrappers. The permission rules and the audit both read it, so that neither
// knows a program that the other misses.
package program

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/skills/skills/internal/text"
)

// A Kind says what a program runs.
type Kind uint8

// The kinds. A program that is not in the table is Other.
const (
	Other       Kind = iota
	Shell            // a script in the syntax of sh, or in one close to it
	PowerShell       // a script of PowerShell
	Interpreter      // code in another language
	Wrapper          // a command that stands among its arguments
	Remote           // a line of shell on another machine
)

// A Program is an entry of the table. Its lists of options are separated by spaces.
type Program struct {
	Kind Kind
	// Elevates says that a wrapper runs its command as another user.
	Elevates bool

	transparent func() *regexp.Regexp // see [Transparent]

	code     string // options whose value is code: for a wrapper, a line of shell
	valued   string // other options that take a value
	attached string // short options that take the rest of their word, which may be empty
	module   string // the option that names installed code to run in the place of a script
	operands int    // how many words stand between a wrapper's options and its command

	joins       bool // the words of the command are joined, and handed to a shell
	interactive bool // without a command, the wrapper starts a shell
	codeFirst   bool // the first operand is code, unless the option in module names a file of it
}

const awkValued = "-F -v -i -l --assign --field-separator --include"

var table = map[string]Program{
	"ash":   {Kind: Shell},
	"bash":  {Kind: Shell},
	"csh":   {Kind: Shell},
	"dash":  {Kind: Shell},
	"fish":  {Kind: Shell},
	"ksh":   {Kind: Shell},
	"mksh":  {Kind: Shell},
	"rbash": {Kind: Shell},
	"sh":    {Kind: Shell},
	"tcsh":  {Kind: Shell},
	"yash":  {Kind: Shell},
	"zsh":   {Kind: Shell},

	"powershell": {Kind: PowerShell},
	"pwsh":       {Kind: PowerShell},

	"awk":       {Kind: Interpreter, codeFirst: true, module: "-f", valued: awkValued},
	"gawk":      {Kind: Interpreter, codeFirst: true, module: "-f", valued: awkValued, code: "-e --source"},
	"mawk":      {Kind: Interpreter, codeFirst: true, module: "-f", valued: awkValued},
	"bun":       {Kind: Interpreter, code: "-e -p --eval --print", valued: "-r"},
	"deno":      {Kind: Interpreter, code: "eval", valued: "-c"},
	"lua":       {Kind: Interpreter, code: "-e", valued: "-l"},
	"node":      {Kind: Interpreter, code: "-e -p --eval --print", valued: "-C -r --env-file --import --loader --require"},
	"nodejs":    {Kind: Interpreter, code: "-e -p --eval --print", valued: "-C -r --env-file --import --loader --require"},
	"osascript": {Kind: Interpreter, code: "-e", valued: "-l -s"},
	"perl":      {Kind: Interpreter, code: "-e -E", valued: "-I", attached: "-C -D -F -M -i -m -x"},
	"php":       {Kind: Interpreter, code: "-r -B -E -R", valued: "-c -d", module: "-f"},
	"py":        {Kind: Interpreter, code: "-c", valued: "-W -X", module: "-m"},
	"pypy":      {Kind: Interpreter, code: "-c", valued: "-W -X", module: "-m"},
	"python":    {Kind: Interpreter, code: "-c", valued: "-W -X", module: "-m"},
	"rscript":   {Kind: Interpreter, code: "-e"},
	"ruby":      {Kind: Interpreter, code: "-e", valued: "-C -E -I -r", attached: "-F -W -i -x"},
	"tsx":       {Kind: Interpreter, code: "-e -p --eval --print", valued: "-r --import --require --tsconfig"},
	"uv":        {Kind: Interpreter, valued: "-p --directory --project --python --with", module: "-m"},

	"builtin": {Kind: Wrapper, transparent: between(``)},
	"command": {Kind: Wrapper, transparent: between(`(-p )?`)},
	"nice":    {Kind: Wrapper, transparent: between(`((-n ?|--adjustment[= ]|-)[-+]?\d+ )?`), valued: "-n --adjustment"},
	"nohup":   {Kind: Wrapper, transparent: between(``)},
	"stdbuf": {
		Kind:        Wrapper,
		transparent: between(`((-[ioe] ?|--(input|output|error)[= ])\w+ )*`),
		valued:      "-e -i -o --error --input --output",
	},
	"time": {Kind: Wrapper, transparent: between(`(-p )?`), valued: "-f -o --format --output"},
	"timeout": {
		Kind: Wrapper,
		transparent: text.Pattern(`^((-[ks] ?|--(kill-after|signal)[= ])[\w.]+ |(-v|--verbose|--foreground|--preserve-status) )*` +
			`(-- )?[\d.]+[smhd]? `),
		valued:   "-k -s --kill-after --signal",
		operands: 1,
	},
	"xargs": {Kind: Wrapper, transparent: text.Pattern(`^`), valued: "-E -I -L -P -a -d -n -s", attached: "-e -i -l"},

	"busybox":     {Kind: Wrapper},
	"caffeinate":  {Kind: Wrapper, valued: "-t -w"},
	"chronic":     {Kind: Wrapper},
	"chroot":      {Kind: Wrapper, operands: 1, interactive: true},
	"chrt":        {Kind: Wrapper, operands: 1},
	"cross-env":   {Kind: Wrapper},
	"doas":        {Kind: Wrapper, Elevates: true, valued: "-C -u", interactive: true},
	"env":         {Kind: Wrapper, code: "-S --split-string", valued: "-C -u --chdir --unset"},
	"exec":        {Kind: Wrapper, valued: "-a"},
	"fakeroot":    {Kind: Wrapper, valued: "-i -s", interactive: true},
	"firejail":    {Kind: Wrapper, interactive: true},
	"flock":       {Kind: Wrapper, code: "-c --command", valued: "-E -w --conflict-exit-code --timeout --wait", operands: 1},
	"gosu":        {Kind: Wrapper, Elevates: true, operands: 1},
	"gtimeout":    {Kind: Wrapper, valued: "-k -s --kill-after --signal", operands: 1},
	"ionice":      {Kind: Wrapper, valued: "-c -n --class --classdata"},
	"ltrace":      {Kind: Wrapper, valued: "-e -l -o -p -s -u"},
	"noglob":      {Kind: Wrapper},
	"nsenter":     {Kind: Wrapper, valued: "-G -S -t --target", interactive: true},
	"parallel":    {Kind: Wrapper, valued: "-I -N -P -S -a -j -n --jobs", joins: true, interactive: true},
	"pkexec":      {Kind: Wrapper, Elevates: true, valued: "--user", interactive: true},
	"prlimit":     {Kind: Wrapper},
	"proxychains": {Kind: Wrapper, valued: "-f"},
	"runuser":     {Kind: Wrapper, Elevates: true, code: "-c --command", valued: "-G -g -s -u --user", interactive: true},
	"script":      {Kind: Wrapper, code: "-c --command", operands: 1, interactive: true},
	"setpriv":     {Kind: Wrapper, Elevates: true},
	"setsid":      {Kind: Wrapper},
	"ssh-agent":   {Kind: Wrapper, valued: "-E -P -a -t"},
	"sshpass":     {Kind: Wrapper, valued: "-P -d -f -p"},
	"strace":      {Kind: Wrapper, valued: "-E -e -o -p -s -u"},
	"su":          {Kind: Wrapper, Elevates: true, code: "-c --command", valued: "-G -g -s", operands: 1, interactive: true},
	"sudo":        {Kind: Wrapper, Elevates: true, valued: "-C -D -R -T -U -g -p -u --chdir --group --user", interactive: true},
	"systemd-run": {Kind: Wrapper, valued: "-E -M -p -u"},
	"taskset":     {Kind: Wrapper, operands: 1},
	"torsocks":    {Kind: Wrapper, valued: "-P -a -p -u"},
	"toybox":      {Kind: Wrapper},
	"unbuffer":    {Kind: Wrapper},
	"unshare":     {Kind: Wrapper, valued: "-G -R -S -w", interactive: true},
	"valgrind":    {Kind: Wrapper},
	"watch":       {Kind: Wrapper, valued: "-n --interval", joins: true},
	"winpty":      {Kind: Wrapper},
	"xvfb-run":    {Kind: Wrapper, valued: "-e -f -n -p -s"},

	"ssh": {Kind: Remote, valued: "-B -D -E -F -I -J -L -O -R -S -W -b -c -e -i -l -m -o -p", operands: 1, joins: true, interactive: true},
}

func between(options string) func() *regexp.Regexp { return text.Pattern(`^` + options + `(-- )?`) }

// Named returns the program that a command's first word names. It ignores a folder, letter case,
// ".exe" and a version, so /usr/bin/python3.12 is python.
func Named(word string) Program {
	name := strings.TrimSuffix(strings.ToLower(path.Base(word)), ".exe")
	return table[strings.TrimRight(name, "0123456789.")]
}

// Transparent returns nil unless name is exactly that of a wrapper which a grant looks through. The
// pattern matches the words, each with a space after it, that may stand before the wrapper's command.
func Transparent(name string) *regexp.Regexp {
	if compiled := table[name].transparent; compiled != nil {
		return compiled()
	}
	return nil
}

// Names returns the programs of a kind, sorted.
func Names(kind Kind) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(table)), func(name string) bool { return table[name].Kind != kind })
}

// Example returns the words with which a shell, a wrapper or an interpreter runs a command or a line
// of code. Tests use it to go through the whole table.
func Example(name, line string) []string {
	p, words := table[name], []string{name}
	for range p.operands {
		words = append(words, "1")
	}
	switch option, _, _ := strings.Cut(p.code, " "); {
	case p.Kind == Shell, p.Kind == PowerShell:
		return append(words, "-c", line)
	case p.codeFirst, p.joins:
		return append(words, line)
	case option != "":
		return append(words, option, line)
	case p.Kind == Interpreter: // uv, which runs another
		return append(words, "run", "python", "-c", line)
	}
	return append(words, "sh", "-c", line)
}
