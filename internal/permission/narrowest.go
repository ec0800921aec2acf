package permission

import (
	"path"
	"slices"
	"strings"

	"github.com/skills/skills/internal/shell"
)

// narrowest returns the rule to suggest for a command: one that grants it with other arguments too,
// but not all else that its program can do. It is zero if no pattern can grant the command.
func (u *scriptUse) narrowest(c shell.Command) Rule {
	words := c.Unwrapped()
	if len(words) == 0 || fileRedirect(c) != nil {
		return Rule{}
	}
	n, open := namingWords(shell.Texts(words)), " *"
	if n == 0 || needsExactRule(words) {
		n, open = len(words), ""
	}
	texts := shell.Texts(slices.Concat(c.Assignments, words[:n]))
	for i, text := range texts {
		texts[i] = strings.ReplaceAll(text, "*", `\*`)
		if i < len(c.Assignments) && strings.Contains(text, " ") {
			texts[i] = `"` + texts[i] + `"`
		}
	}
	return Rule{u.tool, strings.Join(texts, " ") + open}
}

// namingWords returns how many words say what a command does, or 0 if it takes them all.
func namingWords(words []string) int {
	const (
		// These do what their next word says: it is a command of their own, or a script.
		withCommand = `apt apt-get bash brew bun bundle bunx cargo composer conda dash deno docker dotnet git go gradle helm just kubectl
			mvn node npm npx perl php pip pip3 pipx pnpm podman poetry pwsh python python3 ruby sh source systemctl terraform uv uvx
			yarn zsh .`
		withTwoCommands = "aws az gcloud gh glab"
		passingOn       = "compose exec run" // a third word says what runs
	)
	among := func(list, word string) bool { return slices.Contains(strings.Fields(list), word) }
	name, n := path.Base(words[0]), 1
	switch {
	case shell.IsWrapper(name) || among("awk eval sed ssh", name):
		return 0
	case among(withTwoCommands, name), among(withCommand, name) && len(words) > 2 && among(passingOn, words[1]):
		n = 3
	case among(withCommand, name):
		n = 2
	}
	if n > len(words) || slices.ContainsFunc(words[1:n], func(word string) bool { return strings.HasPrefix(word, "-") }) {
		return 0
	}
	return n
}
