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

// asBash returns a command that reads the same files as the words of one in PowerShell.
func asBash(words []string) []string {
	name := withoutAlias(strings.ToLower(words[0]))
	if !slices.Contains([]string{"get-childitem", "get-content", "get-item", "select-string"}, name) {
		return words
	}
	command := []string{"cat", "--"}
	for _, word := range words[1:] {
		if strings.HasPrefix(word, "-") {
			_, word, _ = strings.Cut(word, ":") // -Path:x
		}
		if strings.ContainsAny(word, "*?[") {
			word += unknown
		}
		command = append(command, strings.Split(strings.ReplaceAll(word, `\`, "/"), ",")...)
	}
	return command
}

// isSimplePowerShell reports words that PowerShell hands to a program as bash would.
func isSimplePowerShell(words []shell.Word) bool {
	return words[0].Text == "git" && !slices.ContainsFunc(words, func(word shell.Word) bool {
		return strings.ContainsAny(word.Text, "\"'*?[,@") || strings.HasPrefix(word.Text, "~")
	})
}
