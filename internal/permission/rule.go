package permission

import (
	"strings"

	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/frontmatter"
	"github.com/skills/skills/internal/pathmatch"
	"github.com/skills/skills/internal/shell"
	"github.com/skills/skills/internal/text"
	"github.com/skills/skills/internal/tree"
)

// A Rule is Tool, or Tool(Pattern). The root package documents its public twin.
type Rule struct {
	Tool    string
	Pattern string
}

// A Placed rule knows where it stands.
type Placed struct {
	Rule
	Origin string // the settings file, or the skill
	Line   int
	// Folders are those of the skill that has the rule: a pattern that starts with one is absolute.
	Folders []string
}

// Place gives rules their origin.
func Place(rules []Rule, origin string, folders ...string) []Placed {
	placed := make([]Placed, len(rules))
	for i, rule := range rules {
		placed[i] = Placed{Rule: rule, Origin: origin, Folders: folders}
	}
	return placed
}

// ParseRule reads a rule such as "Read" or "Bash(git diff *)".
func ParseRule(s string) (Rule, error) {
	tool, rest, open := strings.Cut(strings.TrimSpace(s), "(")
	pattern, closed := strings.CutSuffix(rest, ")")
	rule := Rule{strings.TrimSpace(tool), strings.TrimSpace(pattern)}
	if rule.Tool == "" || strings.ContainsAny(rule.Tool, ") \t") || open && (!closed || rule.Pattern == "") {
		return Rule{}, diag.Fail(diag.Request, "%.80q is not a rule: write Tool or Tool(pattern)", s)
	}
	return rule, nil
}

// SplitRules divides text at spaces, but not before a parenthesis or after one that stays open.
func SplitRules(text string) []string {
	var rules []string
	words := frontmatter.SplitOutside(text, " \t", "()")
	for i, word := range words {
		if n := len(rules); n > 0 && word[0] == '(' && !strings.Contains(rules[n-1], "(") {
			rules, word = rules[:n-1], rules[n-1]+word
		}
		if strings.Count(word, "(") > strings.Count(word, ")") {
			return append(rules, strings.Join(append([]string{word}, words[i+1:]...), " "))
		}
		rules = append(rules, word)
	}
	return rules
}

// String returns the rule as it is written.
func (r Rule) String() string {
	if r.Pattern == "" {
		return r.Tool
	}
	return r.Tool + "(" + r.Pattern + ")"
}

// ReadRule reads a rule from a file. A malformed one grants nothing, and restricts what it seems to
// mean, so it may apply and still have an error to report.
func ReadRule(written string, restriction bool) (rule Rule, applies bool, err error) {
	if rule, err = ParseRule(written); err == nil || !restriction {
		return rule, err == nil, err
	}
	tool, pattern, _ := strings.Cut(written, "(")
	rule, noTool := ParseRule(strings.TrimRight(tool, ") "))
	rule.Pattern = strings.TrimSpace(strings.TrimSuffix(pattern, ")"))
	return rule, noTool == nil, err
}

// CoversAll reports whether the rule is about every use of its tool.
func (r Rule) CoversAll() bool { return r.Pattern == "" || r.Pattern == "*" }

// The tools whose input is not plain text to a pattern.
const (
	Bash       = "Bash"
	PowerShell = "PowerShell"
	Read       = "Read"
	Edit       = "Edit"
	Skill      = "Skill"
	WebFetch   = "WebFetch"
)

// fileTool returns Read or Edit for a tool that takes a path: a pattern for either covers its family.
func fileTool(tool string) string {
	switch tool {
	case Read, "Glob", "Grep":
		return Read
	case Edit, "Write", "MultiEdit", "NotebookEdit":
		return Edit
	}
	return ""
}

// names reports whether the rule is about tool. A grant may have a star only for the tools of one
// MCP server, while a restriction is read broadly.
func (r Rule) names(tool string, restriction bool) bool {
	server, isMCP := strings.CutPrefix(r.Tool, "mcp__")
	server, _, hasTool := strings.Cut(server, "__")
	switch {
	case r.Tool == tool, r.Pattern != "" && r.Tool == fileTool(tool), isMCP && !hasTool && strings.HasPrefix(tool, r.Tool+"__"):
		return true
	case restriction:
		return shell.Glob(strings.ToLower(r.Tool), strings.ToLower(tool))
	}
	return isMCP && hasTool && !strings.Contains(server, "*") && shell.Glob(r.Tool, tool)
}

func (r Rule) matchesSkill(name string) bool {
	pattern := text.CleanName(r.Pattern)
	if prefix, ok := strings.CutSuffix(pattern, " *"); ok {
		pattern = prefix + "*"
	}
	return r.CoversAll() || shell.Glob(pattern, name) || pattern == name+":*"
}

// Removes reports whether the rule, as a restriction, forbids every use of a tool.
func (r Rule) Removes(tool string) bool { return r.CoversAll() && r.names(tool, true) }

// WithFolders returns the rule with each ${CLAUDE_...} that folder knows filled in. A star in a
// folder's name is no wildcard.
func (r Rule) WithFolders(folder func(variable string) string) Rule {
	var pattern strings.Builder
	for rest := r.Pattern; rest != ""; {
		before, after, found := strings.Cut(rest, "${CLAUDE_")
		name, after, closed := strings.Cut(after, "}")
		value := folder("CLAUDE_" + name)
		switch {
		case !found || !closed || value == "":
			pattern.WriteString(rest[:len(rest)-len(after)])
		case fileTool(r.Tool) != "":
			pattern.WriteString(before + pathmatch.Escape(tree.Slash(value)))
		default:
			pattern.WriteString(before + strings.ReplaceAll(value, "*", `\*`))
		}
		rest = after
	}
	r.Pattern = pattern.String()
	return r
}
