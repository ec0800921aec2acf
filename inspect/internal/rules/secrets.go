package rules

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/skills/skills/internal/text"
)

// The kinds of secret that no issuer has marked.
const (
	unmarkedSecret = "a key or a password"
	privateKey     = "a private key"
)

// secrets yields the offset of the first secret of each kind in a text, with what it is.
func secrets(source string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		found := false
		for _, kind := range secretKinds() {
			if at := kind.find(source); at >= 0 {
				found = true
				if !yield(at, kind.name) {
					return
				}
			}
		}
		if found {
			return
		}
		if at := findAssignedSecret(source); at >= 0 {
			yield(at, unmarkedSecret)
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
		{"an AWS access key", "AKIA", 16},
		{"an AWS access key", "ASIA", 16},
		{"a Google API key", "AIza", 35},
		{"an API key", "sk-", 32},
		{"a Stripe key", "sk_live_", 20},
		{"a GitHub token", "ghp_", 36},
		{"a GitHub token", "gho_", 36},
		{"a GitHub token", "ghs_", 36},
		{"a GitHub token", "github_pat_", 50},
		{"a GitLab token", "glpat-", 20},
		{"a Slack token", "xoxb-", 20},
		{"a Slack token", "xoxp-", 20},
		{"a Slack webhook", "hooks.slack.com/services/", 40},
		{"an npm token", "npm_", 36},
		{"a Hugging Face token", "hf_", 34},
		{privateKey, "PRIVATE KEY-----", 40},
	}
}

func inKey(r rune) bool {
	return r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("_-+/", r))
}

// find returns the offset of the first secret of this kind that is no stand-in, or -1.
func (k secretKind) find(source string) int {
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
		startsWord := !inKey(previous) || previous == '/'
		if len(key) >= k.length && startsWord && !isIdentifier(key) && !isStandIn(source[:start], key) {
			return start
		}
	}
}

// isIdentifier reports the rest of a name such as npm_config_registry.
func isIdentifier(key string) bool {
	return key == strings.ToLower(key) && !strings.ContainsAny(key, "0123456789") && strings.ContainsAny(key, "_-")
}

var (
	standInWord = text.Pattern(`(?i)xxxx|example|your|here|redacted|fake|dummy|placeholder`)
	// labelsExample matches the end of a text that calls the next word an example.
	labelsExample = text.Pattern(`(?i)(?:example:|e\.g\.,?) \W?$`)
	// assignedSecret matches the end of what stands before a value that a name or a URL marks as secret.
	assignedSecret = text.Pattern(`(?i)(?:(?:api_?key|api-key|secret|access_key|token|password)["']? ?[:=] ?["']?|://[\w.-]+:)$`)
)

// longestLabel bounds the text before a key that may say what it is.
const longestLabel = 80

func isStandIn(before, key string) bool {
	return standInWord().MatchString(key) || labelsExample().MatchString(before[max(len(before)-longestLabel, 0):])
}

// findAssignedSecret returns the offset of a secret without a known prefix, or -1. Only its look
// tells it from a stand-in: it is long, and mixes digits with both cases throughout.
func findAssignedSecret(source string) int {
	const shortest, fewestOfEach = 20, 3
	type run struct{ start, digits, lower, upper int }
	var word run
	for at := 0; at <= len(source); at++ {
		var c byte
		if at < len(source) {
			c = source[at]
		}
		switch {
		case c >= '0' && c <= '9':
			word.digits++
		case c >= 'a' && c <= 'z':
			word.lower++
		case c >= 'A' && c <= 'Z':
			word.upper++
		case (c == '/' || c == '+' || c == '_' || c == '-') && at > word.start:
		default:
			isRandom := at-word.start >= shortest && min(word.digits, word.lower, word.upper) >= fewestOfEach
			label := source[max(word.start-longestLabel, 0):word.start]
			if isRandom && c != '.' && assignedSecret().MatchString(label) && !isStandIn(label, source[word.start:at]) {
				return word.start
			}
			word = run{start: at + 1}
		}
	}
	return -1
}
