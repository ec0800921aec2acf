package inspect

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/skills/skills"
	"github.com/skills/skills/inspect/internal/content"
	"github.com/skills/skills/internal/text"
)

// A declaration is hooks or servers as JSON or YAML gives them, with the file that they stand in.
type declaration struct {
	file, text string
	value      any
}

func (a *auditor) hooks(d declaration) {
	if written, ok := d.value.(string); ok && strings.Contains(written, "command") { // another reader of YAML may make sense of it
		a.add(RiskMedium, auditNotAudited, d.file, content.LineOf(d.text, "hooks:"), "its hooks are not valid YAML, and were not audited")
	}
	content.EachAction(d.value, "", func(event string, action map[string]any) {
		a.Hooks = append(a.Hooks, cmp.Or(event, "any event")+": "+a.action("a hook", d, action))
	})
}

func (a *auditor) servers(d declaration) {
	content.EachAction(d.value, "", func(_ string, server map[string]any) {
		a.Commands = append(a.Commands, a.action("a server", d, server))
	})
}

// action audits one hook or server, and returns what it does.
func (a *auditor) action(actor string, d declaration, action map[string]any) string {
	var does []string
	if url := content.StringAt(action, "url"); url != "" {
		a.request(actor, d.file, content.LineOf(d.text, url), url, action)
		does = append(does, url)
	}
	for _, key := range []string{"command", "headersHelper"} {
		written := content.StringAt(action, key)
		if written == "" {
			continue
		}
		command := written
		if key == "command" {
			command = commandLine(written, action)
		}
		a.unseen(actor, d.file, content.LineOf(d.text, written), command, skills.Shell(content.StringAt(action, "shell")))
		a.followTasks(actor, command)
		does = append(does, command)
	}
	if does != nil {
		return strings.Join(does, "; ")
	}
	return content.StringAt(action, "type") + " " + cmp.Or(content.StringAt(action, "prompt"), content.StringAt(action, "tool"))
}

// commandLine writes a command with its arguments and its variables as one line of shell.
func commandLine(command string, action map[string]any) string {
	var words []string
	variables, _ := action["env"].(map[string]any)
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		words = append(words, shellWord(name)+"="+shellWord(fmt.Sprint(variables[name])))
	}
	words = append(words, command)
	args, _ := action["args"].([]any)
	for _, arg := range args {
		words = append(words, shellWord(fmt.Sprint(arg)))
	}
	return strings.Join(words, " ")
}

// shellWord quotes a word, but leaves ${VAR} to be expanded, as it is for a server.
func shellWord(word string) string {
	if !strings.ContainsAny(word, " \t\n'\"|&;<>()`\\#") {
		return word
	}
	quoted := "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	return bracedVariable().ReplaceAllString(quoted, `'"$0"'`)
}

var bracedVariable = text.Pattern(`\$\{[\w.]+\}`)

// request audits a call of a URL as the command that would send the same.
func (a *auditor) request(actor, file string, line int, url string, action map[string]any) {
	command := "HTTP " + strconv.Quote(url)
	headers, _ := action["headers"].(map[string]any)
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		command += " -H " + strconv.Quote(name+": "+content.StringAt(headers, name))
	}
	a.unseen(actor, file, line, command, "")
}
