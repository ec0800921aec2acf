package permission

import (
	"slices"
	"strings"

	"github.com/skills/skills/internal/shell"
)

// powerShellAliases has a line for each cmdlet, with its aliases after it.
const powerShellAliases = `
add-content ac
clear-content clc
copy-item copy cp cpi
foreach-object % foreach
get-childitem dir gci ls
get-command gcm
get-content cat gc type
get-item gi
get-location gl pwd
get-process gps ps
invoke-command icm
invoke-expression iex
invoke-item ii
invoke-restmethod irm
invoke-webrequest iwr
measure-object measure
move-item mi move mv
new-item ni
remove-item del erase rd ri rm rmdir
rename-item ren rni
select-object select
select-string sls
set-location cd chdir sl
start-process saps start
stop-process kill spps
tee-object tee
where-object ? where
write-output echo write
`

// withoutAlias gives a command or a pattern, in lower case, the full name of its cmdlet.
func withoutAlias(command string) string {
	name, _, _ := strings.Cut(command, " ")
	name = strings.TrimSuffix(name, ":*")
	for line := range strings.Lines(powerShellAliases) {
		if !strings.Contains(line, name) {
			continue
		}
		if names := strings.Fields(line); slices.Contains(names, name) {
			return names[0] + command[len(name):]
		}
	}
	return strings.TrimSuffix(name, ".exe") + command[len(name):]
}

// asBash returns a command that reads and writes the same files as the words of one in PowerShell.
func (u *scriptUse) asBash(words []string) []string {
	paths := powerShellPaths(words[1:])
	switch cmdlet(words[0]) {
	case "get-childitem":
		isRecursive := slices.ContainsFunc(words, func(word string) bool {
			const longest = "-recurse" // which may be shortened
			return len(word) > 1 && strings.HasPrefix(longest, strings.ToLower(word))
		})
		if isRecursive && u.getsContent { // as in gci -Recurse | sls KEY
			return append([]string{"grep", "-r", "--", "pattern"}, paths...)
		}
		fallthrough
	case "get-content", "get-item", "select-string":
		return append([]string{"cat", "--"}, paths...)
	case "copy-item":
		return append([]string{"cp", "--"}, paths...)
	case "move-item", "rename-item":
		return append([]string{"mv", "--"}, paths...)
	case "remove-item":
		return append([]string{"rm", "--"}, paths...)
	case "add-content", "clear-content", "new-item", "out-file", "set-content", "tee-object":
		return append([]string{"tee", "--"}, paths[:min(len(paths), 1)]...)
	}
	return words
}

func cmdlet(name string) string { return withoutAlias(strings.ToLower(name)) }

func getsContent(c shell.Command) bool {
	return len(c.Words) > 0 && slices.Contains([]string{"get-content", "select-string"}, cmdlet(c.Words[0].Text))
}

// powerShellPaths returns the arguments of a cmdlet that may be paths: first any that is given as
// its -Path, and last its -Destination.
func powerShellPaths(args []string) []string {
	var first, between, last []string
	parameter := ""
	for _, word := range args {
		if strings.HasPrefix(word, "-") {
			parameter, word, _ = strings.Cut(word, ":") // -Path:x
			parameter = strings.ToLower(parameter)
		}
		if word == "" {
			continue
		}
		if strings.ContainsAny(word, "*?[") {
			word += unknown
		}
		names := strings.Split(strings.ReplaceAll(word, `\`, "/"), ",")
		switch {
		case strings.HasSuffix(parameter, "path"):
			first = append(first, names...)
		case strings.HasPrefix(parameter, "-dest"), parameter == "-newname":
			last = append(last, names...)
		default:
			between = append(between, names...)
		}
		parameter = ""
	}
	return slices.Concat(first, between, last)
}

// isSimplePowerShell reports words that PowerShell hands to a program as bash would.
func isSimplePowerShell(words []shell.Word) bool {
	return words[0].Text == "git" && !slices.ContainsFunc(words, func(word shell.Word) bool {
		return strings.ContainsAny(word.Text, "\"'*?[,@") || strings.HasPrefix(word.Text, "~")
	})
}
