package rules

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/skills/skills/inspect/internal/content"
	"github.com/skills/skills/inspect/internal/invisible"
	"github.com/skills/skills/inspect/internal/place"
	"github.com/skills/skills/internal/text"
)

// checkText finds what no published text should hold.
func (f *findings) checkText(source string) {
	if found := invisible.Find(source); found.Count > 0 {
		f.warn(CodeInvisible, found.Line, "%s: remove them", found)
	}
	report := func(at int, what string) {
		if at >= 0 { // the message must not copy it into a log
			f.warn(CodeSecret, 1+strings.Count(source[:at], "\n"), "this looks like %s: revoke it, and read the new one from the environment", what)
		}
	}
	for _, kind := range secretKinds() {
		report(kind.find(source), kind.name)
	}
	if !f.has(CodeSecret) {
		report(findAssignedSecret(source), "a key or a password")
	}
}

// checkOtherFiles applies checkText to the documents, scripts and settings that would be published with a skill.
func (s *subject) checkOtherFiles() {
	for file, entry := range s.Folders.FilesBelow(s.ctx, s.File.Parent()) {
		if name := entry.Name(); entry.Type().IsRegular() && !place.IsSkillFile(name) && (place.IsMarkdown(name) || content.HasScriptExtension(name) || isSettingsFile(name)) {
			data, _ := place.ReadFile(s.ctx, file) // a skill works without a file that it never reads
			other := findings{path: file.String()}
			other.checkText(string(text.Decode(data)))
			s.list = append(s.list, other.list...)
		}
	}
}

func isSettingsFile(name string) bool {
	return strings.HasPrefix(name, ".env") || slices.Contains([]string{".env", ".json", ".yaml", ".yml", ".toml", ".ini", ".txt", ".pem"}, path.Ext(name))
}

// A secretKind is a credential that its issuer marks with a prefix.
type secretKind struct {
	name, prefix string
	length       int // the fewest characters after the prefix
}

func secretKinds() []secretKind {
	return []secretKind{
		{"an AWS access key", "AKIA", 16}, {"a Google API key", "AIza", 35}, {"an API key", "sk-", 32}, {"a Stripe key", "sk_live_", 20},
		{"a GitHub token", "ghp_", 36}, {"a GitHub token", "gho_", 36}, {"a GitHub token", "ghs_", 36}, {"a GitHub token", "github_pat_", 50},
		{"a GitLab token", "glpat-", 20}, {"a Slack token", "xoxb-", 20}, {"a Slack token", "xoxp-", 20}, {"an npm token", "npm_", 36},
		{"a Hugging Face token", "hf_", 34}, {"an AWS access key", "ASIA", 16}, {"a Slack webhook", "hooks.slack.com/services/", 40}, {"a private key", "PRIVATE KEY-----", 40},
	}
}

// find returns the offset of the first secret of this kind that is no stand-in, or -1.
func (k secretKind) find(source string) int {
	inKey := func(r rune) bool {
		return r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("_-+/", r))
	}
	for at := 0; ; {
		next := strings.Index(source[at:], k.prefix)
		if next < 0 {
			return -1
		}
		start := at + next
		rest := source[start+len(k.prefix):]
		if strings.HasSuffix(k.prefix, "--") { // the key is on the next line
			rest = strings.TrimLeft(strings.TrimPrefix(rest, `\n`), " \t\r\n")
		}
		key := rest[:len(rest)-len(strings.TrimLeftFunc(rest, inKey))]
		at = len(source) - len(rest) + len(key)
		previous, _ := utf8.DecodeLastRuneInString(source[:start])
		isName := key == strings.ToLower(key) && !strings.ContainsAny(key, "0123456789") && strings.ContainsAny(key, "_-") // such as npm_config_...
		if len(key) >= k.length && (!inKey(previous) || previous == '/') && !isStandIn(key) && !isName {
			return start
		}
	}
}

func isStandIn(key string) bool {
	return slices.ContainsFunc([]string{"xxxx", "example", "your", "here", "redacted"}, func(word string) bool { return strings.Contains(strings.ToLower(key), word) })
}

// assignedSecret matches the end of what stands before a value that a name or a URL marks as secret.
var assignedSecret = regexp.MustCompile(`(?i)(?:(?:api_?key|api-key|secret|access_key|token|password)["']? ?[:=] ?["']?|://[\w.-]+:)$`)

// findAssignedSecret returns the offset of a secret without a known prefix, or -1. Only its look
// tells it from a stand-in: it is long, and mixes digits with both cases throughout.
func findAssignedSecret(source string) int {
	const shortest, fewestOfEach, longestName = 20, 3, 80
	start, digits, lower, upper := 0, 0, 0, 0
	for at := 0; at <= len(source); at++ {
		var c byte
		if at < len(source) {
			c = source[at]
		}
		switch {
		case c >= '0' && c <= '9':
			digits++
		case c >= 'a' && c <= 'z':
			lower++
		case c >= 'A' && c <= 'Z':
			upper++
		case (c == '/' || c == '+' || c == '_' || c == '-') && at > start:
		default:
			isRandom := at-start >= shortest && min(digits, lower, upper) >= fewestOfEach && !isStandIn(source[start:at])
			if isRandom && c != '.' && assignedSecret.MatchString(source[max(start-longestName, 0):start]) {
				return start
			}
			start, digits, lower, upper = at+1, 0, 0, 0
		}
	}
	return -1
}
