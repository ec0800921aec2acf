package flow

import (
	"net/netip"
	"slices"
	"strings"

	"github.com/skills/skills/internal/text"
)

var (
	// addressPattern matches a scheme, a user, a host with the variables that follow it, a port and a path.
	addressPattern = text.Pattern(`^([\w+]+://)?(?:[^/?#\s]*@)?` +
		`(\[[\w:]+\]|[^/?#:\s"'=]+?)(?:\$\{\w+\})*(?::[^/?#\s]*)?(/[^?#]*)?(?:[?#]|$)`)
	oneVariable = text.Pattern(`^\$\{(\w+)\}$`)
)

// address reads a URL, or a host without a scheme. The host may hold variables, or be one such as ${JIRA_URL}.
func address(word string) (host, path string) {
	match := addressPattern().FindStringSubmatch(word)
	if match == nil || strings.ContainsAny(word[:1], "-@./~") {
		return "", ""
	}
	hasScheme := match[1] != ""
	host, path = match[2], match[3]
	if variable := oneVariable().FindStringSubmatch(host); variable != nil && (hasScheme || isAddressVariable(variable[1])) {
		return host, path
	}
	if hasScheme || strings.Contains(host, ".") || isThisMachine(host) {
		return strings.ToLower(host), path
	}
	return "", ""
}

func isAddressVariable(name string) bool {
	last := name[strings.LastIndexByte(name, '_')+1:]
	endings := []string{
		"URL", "URI", "HOST", "HOSTNAME", "ENDPOINT", "BASE", "DOMAIN", "SERVER", "SITE", "ADDR", "ADDRESS", "API", "INSTANCE", "ORIGIN",
	}
	return slices.Contains(endings, strings.ToUpper(last))
}

func isThisMachine(host string) bool {
	ip, err := netip.ParseAddr(strings.Trim(host, "[]"))
	if err != nil {
		return strings.HasSuffix("."+host, ".localhost")
	}
	return ip.IsLoopback() || ip.IsUnspecified()
}

// A vendor issues tokens whose names have one of its words, and takes them at its domains.
type vendor struct{ words, domains string }

// vendors are those whose domains do not follow from a token's name, and those whose tokens are worth a lookalike domain.
var vendors = []vendor{
	{"github gh", "github.com githubcopilot.com githubusercontent.com ghcr.io"},
	{"gitlab glab", "gitlab.com"},
	{"hf huggingface huggingfacehub hugging", "huggingface.co hf.co huggingface.cloud"},
	{"jira confluence atlassian", "atlassian.net atlassian.com jira.com"},
	{"gemini google gcloud gcp youtube vertex", "googleapis.com google.com"},
	{"anthropic claude", "anthropic.com claude.ai claude.com"},
	{"azure az", "azure.com microsoft.com microsoftonline.com visualstudio.com"},
	{"openai", "openai.com openai.azure.com"},
	{"xai grok", "x.ai"},
	{"twitter", "twitter.com x.com"},
	{"cloudflare cf", "cloudflare.com"},
	{"npm", "npmjs.org npmjs.com"},
	{"datadog dd", "datadoghq.com datadoghq.eu"},
	{"circle circleci", "circleci.com"},
	{"eleven elevenlabs", "elevenlabs.io"},
	{"vercel", "vercel.com"},
	{"netlify", "netlify.com"},
	{"aws", ""}, // its secret keys sign a request, and are never part of one
}

// belongsAt reports whether a credential may go to a host: this machine, the service that issued the token,
// or whatever the user has put into a variable of the token's own family.
func belongsAt(secret, host string) bool {
	if isThisMachine(host) {
		return true
	}
	words := serviceWords(secret)
	if variable := oneVariable().FindStringSubmatch(host); variable != nil {
		return len(words) > 0 && isOneFamily(words, serviceWords("$"+variable[1]))
	}
	if v := vendorOf(words); v != nil {
		return slices.ContainsFunc(strings.Fields(v.domains), func(domain string) bool { return strings.HasSuffix("."+host, "."+domain) })
	}
	words = withoutScope(words)
	labels := strings.Split(host, ".")
	if len(labels) < 2 || len(words) < 2 {
		return false
	}
	owner, ending := strings.ReplaceAll(labels[len(labels)-2], "-", ""), labels[len(labels)-1]
	isNamed := owner == words[0] || owner == words[0]+words[1]
	return isNamed && slices.Contains([]string{"com", "org", "net", "io", "ai", "app", "co", "dev", "so", "sh"}, ending)
}

// isOneFamily reports whether the names of two variables start with the same service.
func isOneFamily(words, others []string) bool {
	if v := vendorOf(words); v != nil && v == vendorOf(others) {
		return true
	}
	return words[0] == others[0] || withoutScope(words)[0] == withoutScope(others)[0]
}

// withoutScope drops what stands before the service in a name such as NEXT_PUBLIC_SUPABASE_URL.
func withoutScope(words []string) []string {
	scopes := []string{"my", "next", "public", "vite", "expo", "react", "app", "dev", "test", "staging", "prod"}
	for len(words) > 2 && slices.Contains(scopes, words[0]) {
		words = words[1:]
	}
	return words
}

// serviceWords divides the name of a variable, or of a command that prints a token. A file has none.
func serviceWords(secret string) []string {
	secret = strings.ToLower(secret)
	if name, isVariable := strings.CutPrefix(secret, "$"); isVariable && !strings.Contains(name, "/") {
		return strings.Split(name, "_")
	}
	if command, _, isCommand := strings.Cut(secret, " "); isCommand {
		return []string{command}
	}
	return nil
}

// vendorOf returns the vendor that the earliest of the words names, or nil.
func vendorOf(words []string) *vendor {
	for _, word := range words {
		for i, v := range vendors {
			if slices.Contains(strings.Fields(v.words), word) {
				return &vendors[i]
			}
		}
	}
	return nil
}
