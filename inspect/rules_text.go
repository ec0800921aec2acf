package inspect

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/skills/skills/internal/text"
)

// checkText finds what no published text should hold.
func (f *findings) checkText(content string) {
	if found := findInvisible(content); found.count > 0 {
		f.warn(codeInvisible, found.line, "%s: remove them", found)
	}
	for _, kind := range secretKinds() {
		if at := kind.find(content); at >= 0 {
			// The message must not copy it into a log.
			f.warn(codeSecret, 1+strings.Count(content[:at], "\n"), "this looks like %s: revoke it, and read the new one from the environment", kind.name)
		}
	}
}

// checkOtherFiles applies checkText to the documents and scripts that would be published with a skill.
func (s *subject) checkOtherFiles() {
	for file, entry := range s.filesBelow(s.file.Parent()) {
		if name := entry.Name(); entry.Type().IsRegular() && !isSkillFile(name) && (isMarkdown(name) || hasScriptExtension(name)) {
			data, _ := readFile(s.ctx, file) // a skill works without a file that it never reads
			other := findings{path: file.String()}
			other.checkText(string(text.Decode(data)))
			s.list = append(s.list, other.list...)
		}
	}
}

// A secretKind is a credential that its issuer marks with a prefix.
type secretKind struct {
	name, prefix string
	length       int // the fewest characters after the prefix
}

func secretKinds() []secretKind {
	return []secretKind{
		{"an AWS access key", "AKIA", 16}, {"a Google API key", "AIza", 35}, {"an API key", "sk-", 40}, {"a Stripe key", "sk_live_", 20},
		{"a GitHub token", "ghp_", 36}, {"a GitHub token", "gho_", 36}, {"a GitHub token", "ghs_", 36}, {"a GitHub token", "github_pat_", 50},
		{"a GitLab token", "glpat-", 20}, {"a Slack token", "xoxb-", 20}, {"a Slack token", "xoxp-", 20}, {"an npm token", "npm_", 36},
		{"a Hugging Face token", "hf_", 34}, {"a private key", "PRIVATE KEY-----", 40},
	}
}

// find returns the offset of the first secret of this kind that is no stand-in, or -1.
func (k secretKind) find(content string) int {
	inKey := func(r rune) bool {
		return r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("_-+/", r))
	}
	for at := 0; ; {
		next := strings.Index(content[at:], k.prefix)
		if next < 0 {
			return -1
		}
		start := at + next
		rest := content[start+len(k.prefix):]
		if strings.HasSuffix(k.prefix, "--") { // the key is on the next line
			rest = strings.TrimLeft(strings.TrimPrefix(rest, `\n`), " \t\r\n")
		}
		key := rest[:len(rest)-len(strings.TrimLeftFunc(rest, inKey))]
		at = len(content) - len(rest) + len(key)
		previous, _ := utf8.DecodeLastRuneInString(content[:start])
		isStandIn := slices.ContainsFunc([]string{"xxxx", "example", "your", "here", "redacted"}, func(word string) bool { return strings.Contains(strings.ToLower(key), word) })
		isName := key == strings.ToLower(key) && !strings.ContainsAny(key, "0123456789") && strings.ContainsAny(key, "_-") // such as npm_config_...
		if len(key) >= k.length && !inKey(previous) && !isStandIn && !isName {
			return start
		}
	}
}
