package permission

import (
	"slices"
	"strings"
	"unicode"

	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/frontmatter"
	"github.com/skills/skills/internal/pathmatch"
	"github.com/skills/skills/internal/shell"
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
	// Base is the folder of a pattern that starts with one slash. Empty stands for the project.
	Base string
	// Root is the folder whose settings have the rule. A restriction with one slash applies from there too.
	Root string
	// OnlyTool says that a rule without a pattern takes away its tool, and says nothing of the files in commands.
	OnlyTool bool
}

// where names the rule and its origin.
func (p Placed) where() string { return strings.TrimPrefix(p.String()+" in "+p.Origin, " in ") }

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

// SplitRestrictions divides a text that should hold one rule and holds several. A pattern may hold any
// parentheses, so a text stays whole unless each later part starts like the name of a tool.
func SplitRestrictions(written string) []string {
	written = Retype(written)
	var rules []string
	for _, part := range frontmatter.SplitOutside(strings.ReplaceAll(written, ")", ")\x00"), "\x00,;|&+\n", "()") {
		rules = append(rules, SplitRules(strings.TrimSpace(strings.ReplaceAll(part, "\x00", "")))...)
	}
	rules = slices.DeleteFunc(rules, func(word string) bool { return strings.EqualFold(word, "or") || strings.EqualFold(word, "and") })
	if len(rules) == 0 || slices.ContainsFunc(rules[1:], isNoRule) {
		return []string{written}
	}
	return rules
}

func isNoRule(written string) bool {
	rule, applies, _ := ReadRule(written, true)
	return !applies || !unicode.IsUpper(rune(written[0])) && rule.Pattern == "" && !strings.HasPrefix(written, "mcp__")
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
	if restriction && isAboutCommands(written) {
		written = withPlainSpaces(written)
	}
	if rule, err = ParseRule(written); err == nil || !restriction {
		return rule, err == nil, err
	}
	tool, pattern, _ := strings.Cut(written, "(")
	rule, noTool := ParseRule(strings.TrimRight(tool, ") "))
	rule.Pattern = strings.TrimSpace(strings.TrimSuffix(pattern, ")"))
	return rule, noTool == nil, err
}

func isAboutCommands(written string) bool {
	tool, _, _ := strings.Cut(written, "(")
	tool = strings.TrimSpace(tool)
	return strings.EqualFold(tool, Bash) || strings.EqualFold(tool, PowerShell)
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

	agent       = "Agent"
	write       = "Write"
	skillScript = "SkillScript" // runs a skill's own script, so it goes where Bash goes
)

// family returns the tool whose rules cover this one too, which may be itself.
func family(tool string) string {
	switch tool {
	case "Glob", "Grep", "LSP":
		return Read
	case write, "MultiEdit", "NotebookEdit":
		return Edit
	case "Monitor":
		return Bash
	case "Task":
		return agent
	}
	return tool
}

func takesCommand(tool string) bool { return family(tool) == Bash || tool == PowerShell }

func takesPath(tool string) bool { return family(tool) == Read || family(tool) == Edit }

// names reports whether the rule is about tool, when it stands in the list of the given decision.
// A grant may have a star only for the tools of one MCP server, while a restriction is read broadly.
func (r Rule) names(tool string, list Decision) bool {
	server, isMCP := strings.CutPrefix(r.Tool, "mcp__")
	server, _, hasTool := strings.Cut(server, "__")
	isSame := r.Tool == tool || r.Tool == family(tool) || family(r.Tool) == agent && family(tool) == agent
	isWholeServer := isMCP && !hasTool && strings.HasPrefix(tool, r.Tool+"__")
	switch {
	case isSame, isWholeServer:
		return true
	case list == Allow:
		return isMCP && hasTool && !strings.Contains(server, "*") && shell.Glob(r.Tool, tool)
	case list == Deny && strings.EqualFold(r.Tool, Read) && family(tool) == Edit:
		return true
	}
	return strings.EqualFold(r.Tool, family(tool)) || shell.Glob(strings.ToLower(r.Tool), strings.ToLower(tool))
}

// Removes reports whether the rule, as a restriction, forbids every use of a tool.
func (r Rule) Removes(tool string) bool {
	return r.CoversAll() && (r.names(tool, Deny) || tool == skillScript && r.names(Bash, Deny))
}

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
		case takesPath(r.Tool):
			pattern.WriteString(before + pathmatch.Escape(tree.Slash(value)))
		case family(r.Tool) == Bash: // which gets a folder with forward slashes on Windows too
			value = tree.Slash(value)
			fallthrough
		default:
			pattern.WriteString(before + strings.ReplaceAll(value, "*", `\*`))
		}
		rest = after
	}
	r.Pattern = pattern.String()
	return r
}

// MarshalText returns the rule as it is written.
func (r Rule) MarshalText() ([]byte, error) { return []byte(r.String()), nil }

// UnmarshalText is [ParseRule].
func (r *Rule) UnmarshalText(written []byte) (err error) {
	*r, err = ParseRule(string(written))
	return err
}
