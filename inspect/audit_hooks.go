package inspect

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/skills/skills"
)

// hooks audits a declaration of hooks, whose file holds content.
func (a *auditor) hooks(file, content string, declared any) {
	if written, ok := declared.(string); ok && strings.Contains(written, "command") { // another reader of YAML may make sense of it
		a.add(RiskMedium, auditNotAudited, file, lineOf(content, "hooks:"), "its hooks are not valid YAML, and were not audited")
	}
	eachAction(declared, "", func(event string, action map[string]any) {
		a.Hooks = append(a.Hooks, cmp.Or(event, "any event")+": "+a.action("a hook", file, content, action))
	})
}

// eachAction finds the maps that start a program, call a URL or prompt a model, each with the outermost
// key above it. It asks for no exact shape, since other runtimes accept shapes that this one does not.
func eachAction(declared any, key string, visit func(key string, action map[string]any)) {
	switch declared := declared.(type) {
	case []any:
		for _, item := range declared {
			eachAction(item, key, visit)
		}
	case map[string]any:
		if stringAt(declared, "command")+stringAt(declared, "url")+stringAt(declared, "prompt")+stringAt(declared, "tool") != "" {
			visit(cmp.Or(key, stringAt(declared, "event")), declared)
		}
		for _, name := range slices.Sorted(maps.Keys(declared)) {
			if name == "hooks" || name == "mcpServers" {
				eachAction(declared[name], key, visit)
			} else {
				eachAction(declared[name], cmp.Or(key, name), visit)
			}
		}
	}
}

func stringAt(values map[string]any, key string) string {
	s, _ := values[key].(string)
	return strings.TrimSpace(s)
}

// action audits one hook or server, and returns what it does.
func (a *auditor) action(actor, file, content string, action map[string]any) string {
	command, url := stringAt(action, "command"), stringAt(action, "url")
	line := lineOf(content, cmp.Or(command, url))
	switch {
	case command != "":
		args, _ := action["args"].([]any)
		for _, arg := range args {
			word := fmt.Sprint(arg)
			if strings.ContainsAny(word, " \t\n'\"|&;<>()`\\") {
				word = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
			}
			command += " " + word
		}
		a.unseen(actor, file, line, command, skills.Shell(stringAt(action, "shell")))
		return command
	case url != "":
		// What it sends is what this command would.
		request := "curl " + strconv.Quote(url)
		headers, _ := action["headers"].(map[string]any)
		for _, name := range slices.Sorted(maps.Keys(headers)) {
			request += " -H " + strconv.Quote(name+": "+stringAt(headers, name))
		}
		report := a.tracer.Bash(request)
		for i := range report.Acts {
			report.Acts[i].Subject = strings.ReplaceAll(report.Acts[i].Subject, "curl", "HTTP")
		}
		a.acts(report, actor, file, line, true)
		return url
	}
	return stringAt(action, "type") + " " + cmp.Or(stringAt(action, "prompt"), stringAt(action, "tool"))
}

// lineOf returns the line where a value starts in the YAML or JSON that holds it, or 1.
func lineOf(content, value string) int {
	if end := strings.IndexAny(value, "\n\"'\\"); end > 0 { // from there on it may be escaped
		value = value[:end]
	}
	return 1 + strings.Count(content[:max(strings.Index(content, value), 0)], "\n")
}

// lineOfWord returns the first line of some JSON that has a word in quotes, or 1.
func lineOfWord(content, word string) int {
	return 1 + strings.Count(content[:max(strings.Index(content, `"`+word+`"`), 0)], "\n")
}
