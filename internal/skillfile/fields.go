package skillfile

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/frontmatter"
	"github.com/skills/skills/internal/pathmatch"
	"github.com/skills/skills/internal/permission"
	"github.com/skills/skills/internal/text"
)

// Fields are what a frontmatter declares. The root package documents their public twin.
type Fields struct {
	Name, Description, WhenToUse, ArgumentHint, License, Compatibility string

	Arguments, Paths              []string
	AllowedTools, DisallowedTools []permission.Rule

	DisableModelInvocation, UserInvocable, Fork, Background, HasHooks bool

	Model, Effort, Agent, Shell string

	// Only [File.AllFields] sets these.
	Metadata, Extra map[string]any
	Hooks           any
	Keys            []Key
}

// A Key is a frontmatter key as it was written.
type Key struct {
	Name  string
	Known string // its usual spelling, or empty for an unknown key
	Line  int
}

// The keys that are named in more than one place.
const (
	KeyDisableModel  = "disable-model-invocation"
	KeyUserInvocable = "user-invocable"
	KeyPaths         = "paths"
)

// KnownKeys lists the keys that mean something, in their usual spelling.
func KnownKeys() []string {
	return []string{
		"name", "description", "when_to_use", "argument-hint", "license", "compatibility", "arguments", "allowed-tools",
		"disallowed-tools", KeyPaths, KeyDisableModel, KeyUserInvocable, "background", "model", "effort",
		"context", "agent", "shell", "metadata", "hooks",
	}
}

// knownKey returns the usual spelling of a key, or "" for one that means nothing to this package.
func knownKey(key string) string {
	if key == "name" || key == "description" { // half of all keys
		return key
	}
	if key = strings.ToLower(key); strings.IndexByte(key, '_') >= 0 {
		key = strings.ReplaceAll(key, "_", "-")
	}
	switch {
	case slices.Contains(KnownKeys(), key):
		return key
	case key == "when-to-use":
		return "when_to_use"
	}
	return ""
}

// A depth says how much of a frontmatter to read. A catalog holds the least, and the text for the rest.
type depth uint8

const (
	forListing   depth = iota // what decides a skill's names, its entry and who may invoke it
	forProblems               // all else, which is where a problem may be if reading for the listing met none
	forRendering              // all that this package acts on
	forHost                   // and what only a host reads
)

func isListingKey(key string) bool {
	switch knownKey(key) {
	case "name", "description", "when_to_use", KeyPaths, KeyDisableModel, KeyUserInvocable:
		return true
	}
	return false
}

// A fieldReader gives meaning to the entries of a frontmatter.
type fieldReader struct {
	file     *File
	depth    depth
	fields   Fields
	problems diag.List
	entry    frontmatter.Entry

	troubled, partial bool // there is a problem; an entry was left out
}

func (r *fieldReader) read() error {
	r.fields = Fields{UserInvocable: true, Background: true, Agent: DefaultAgent, Shell: "bash"}
	wanted := func(key, source string) bool {
		if r.depth != forListing {
			return r.depth > forProblems || !isListingKey(key)
		}
		want := isListingKey(key) || namesRestriction(source) // which it may have swallowed
		r.partial = r.partial || !want
		return want
	}
	entries, err := frontmatter.Read(make([]frontmatter.Entry, 0, 8), r.file.front, wanted)
	if err != nil {
		return err
	}
	seen := make([]string, 0, 20)
	swallowed := false
	for _, r.entry = range entries {
		key := knownKey(r.entry.Key)
		if slices.Contains(seen, key) {
			r.report(diag.Warning, diag.CodeRepeatedKey, "%s is given more than once, and the last one counts: remove the others", key)
		} else if key != "" {
			seen = append(seen, key)
		}
		if r.entry.Kind == frontmatter.Repaired {
			r.reportRepair()
		}
		if key != KeyDisableModel && r.swallowsRestriction() {
			swallowed = true
		}
		if r.depth == forHost && r.entry.Key != "" {
			r.keep(key)
		}
		if err := r.set(key); err != nil {
			return err
		}
	}
	if swallowed || r.file.restricted || r.file.Policy != nil {
		r.fields.DisableModelInvocation = true
	}
	return nil
}

func (r *fieldReader) line() int { return r.file.FrontLine + 1 + r.entry.Line }

func (r *fieldReader) report(severity diag.Severity, code, format string, args ...any) {
	r.troubled = true
	if r.depth != forListing {
		r.problems.Add(severity, code, r.file.Path(), r.line(), format, args...)
	}
}

func (r *fieldReader) reportRepair() {
	isBracketed := strings.HasPrefix(r.entry.Text, "[") && !strings.Contains(r.entry.Text, "\n")
	switch {
	case r.entry.Key == "":
		r.report(diag.Warning, diag.CodeRepaired, "text before the first key is ignored: remove it, or write it as key: value")
	case r.entry.Key == "argument-hint" && isBracketed: // the usual way to write one, which Claude Code reads too
		r.report(diag.Info, diag.CodeRepaired, "argument-hint is read as typed, but is not valid YAML: put it in quotes for other readers")
	default:
		r.report(diag.Warning, diag.CodeRepaired, "%s is not valid YAML and was read as typed: put a space after the colon, "+
			"the value in quotes, and indent further lines with spaces", r.entry.Key)
	}
}

func (r *fieldReader) keep(key string) {
	f := &r.fields
	f.Keys = append(f.Keys, Key{Name: r.entry.Key, Known: key, Line: r.line()})
	switch key {
	case "hooks":
		f.Hooks = r.entry.RepairedValue()
	case "metadata":
		value := r.entry.Value()
		if f.Metadata, _ = value.(map[string]any); f.Metadata != nil || value == nil {
			return
		}
		fallthrough // metadata that is no map is kept all the same
	case "":
		if f.Extra == nil {
			f.Extra = map[string]any{}
		}
		f.Extra[r.entry.Key] = r.entry.Value()
	}
}

func (r *fieldReader) set(key string) error {
	f := &r.fields
	if r.file.Command && (key == "name" || key == KeyPaths) {
		return nil
	}
	switch key {
	case "name":
		f.Name = norm.NFC.String(r.text())
	case "description":
		f.Description = r.text()
	case "when_to_use":
		f.WhenToUse = r.text()
	case "argument-hint":
		f.ArgumentHint = r.text()
	case "license":
		f.License = r.text()
	case "compatibility":
		f.Compatibility = r.text()
	case "arguments":
		f.Arguments = r.argumentNames()
	case "allowed-tools":
		f.AllowedTools = r.rules(false)
	case "disallowed-tools":
		f.DisallowedTools = r.rules(true)
	case KeyPaths:
		return r.setPaths()
	case KeyDisableModel:
		f.DisableModelInvocation = r.boolean()
	case KeyUserInvocable:
		f.UserInvocable = r.boolean()
	case "background":
		f.Background = r.boolean()
	case "model":
		if f.Model = r.word(); strings.EqualFold(f.Model, "inherit") {
			f.Model = ""
		}
	case "effort":
		f.Effort = r.choose("", "low", "medium", "high", "xhigh", "max")
	case "context":
		f.Fork = strings.EqualFold(r.word(), "fork")
	case "agent":
		f.Agent = cmp.Or(r.word(), DefaultAgent)
	case "hooks":
		f.HasHooks = true
	case "shell":
		f.Shell = r.choose("bash", "bash", "powershell")
	}
	return nil
}

func (r *fieldReader) text() string {
	if r.entry.Cut {
		r.report(diag.Warning, diag.CodeCommentCut,
			`%s ends at " #", which starts a comment: if the rest belongs to it, put the value in quotes`, r.entry.Key)
	}
	return r.word()
}

func (r *fieldReader) word() string { return strings.TrimSpace(r.entry.Text) }

// boolean gives true for what it cannot read: that is the default of user-invocable and background,
// and the safe side of disable-model-invocation.
func (r *fieldReader) boolean() bool {
	word, _, _ := strings.Cut(r.word(), " #")
	if value, ok := text.ParseBool(word); ok {
		return value
	}
	r.report(diag.Error, diag.CodeBadValue, "%s is %.40q, so it counts as true: write true or false", r.entry.Key, r.word())
	return true
}

func (r *fieldReader) choose(otherwise string, choices ...string) string {
	word := strings.ToLower(r.word())
	if slices.Contains(choices, word) {
		return word
	}
	if word != "" {
		r.report(diag.Error, diag.CodeBadValue, "%s is %.40q, which is ignored: write one of %v", r.entry.Key, r.word(), choices)
	}
	return otherwise
}

func (r *fieldReader) argumentNames() []string {
	if r.entry.Kind == frontmatter.Nested {
		r.report(diag.Warning, diag.CodeBadValue, "%s is ignored: write a plain list of names, such as [issue, branch]", r.entry.Key)
		return nil
	}
	return slices.DeleteFunc(r.entry.Split(" \t", "()"), func(name string) bool { return strings.Trim(name, "0123456789") == "" })
}

// rules reads a list of tools.
func (r *fieldReader) rules(restriction bool) []permission.Rule {
	var rules []permission.Rule
	for _, item := range r.entry.Split("", "()") {
		if restriction {
			item = permission.Retype(item)
		}
		for _, written := range permission.SplitRules(item) {
			rule, applies, err := permission.ReadRule(written, restriction)
			if err != nil {
				r.report(diag.Error, diag.CodeBadValue, "%s: %v", r.entry.Key, err)
			}
			if applies && r.depth != forProblems {
				rules = append(rules, rule)
			}
		}
	}
	return rules
}

func (r *fieldReader) setPaths() error {
	r.fields.Paths = r.entry.Split("", "{}")
	_, bad, err := pathmatch.Compile(r.fields.Paths)
	for _, pattern := range bad {
		r.report(diag.Error, diag.CodeBadPattern,
			"the pattern %q matches nothing: close its bracket or brace, or put a backslash before it", pattern)
	}
	for _, pattern := range r.fields.Paths {
		if i := strings.IndexByte(pattern, '\\'); i >= 0 && i+1 < len(pattern) && !strings.ContainsAny(pattern[i+1:i+2], "[]{}()!#? ") {
			r.report(diag.Warning, diag.CodeBadPattern,
				"a backslash in the pattern %s escapes the next character: separate folders with /", pattern)
		}
	}
	return err
}
