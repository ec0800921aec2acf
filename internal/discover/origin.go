package discover

import (
	"context"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/skillfile"
	"github.com/skills/skills/internal/text"
	"github.com/skills/skills/internal/tree"
)

// An Origin is what the skills of one [Collection] have in common.
type Origin struct {
	ID     string
	Scope  Scope
	Source string // the name of the host's source, if it is one

	Qualifier string // goes before a name that is taken
	Clash     ClashRule
	Plugin    Plugin

	trusted  bool
	boundary tree.Path
	base     tree.Path // the project tree of a host's source, which stands in for the working directory
	holder   string    // the directory that holds its .claude folder, which patterns are relative to as well
}

// newOrigin is the only way to an origin on a file system, so that none is untrusted and unconfined.
// root is what the links of an untrusted one may not leave.
func newOrigin(ctx context.Context, scope Scope, root tree.Path, trusted bool) Origin {
	return Origin{Scope: scope, trusted: trusted, boundary: confine(ctx, root, trusted)}
}

// InMemory returns the origin of a skill that has no file, and so no links.
func InMemory(id string, trusted bool) *Origin {
	return &Origin{ID: id, Scope: ScopeProject, trusted: trusted}
}

// Trusted reports whether the host trusts the skills.
func (o *Origin) Trusted() bool { return o.trusted }

// InProject reports whether the skills lie in the working directory's own folders, above or below it.
func (o *Origin) InProject() bool { return o.holder != "" && o.base.IsZero() && o.Scope != ScopeAdded }

// Boundary is what links may not leave, or zero if they may lead anywhere.
func (o *Origin) Boundary() tree.Path { return o.boundary }

// SkillID identifies one of the origin's files across refreshes and processes.
func (o *Origin) SkillID(f *skillfile.File) string { return o.ID + "/" + f.Rel }

// LocalName is a file's name within its source. In a plugin, the frontmatter may replace it.
func (o *Origin) LocalName(f *skillfile.File) string {
	if o.Plugin.Name == "" || f.Alias == "" || !text.IsTypable(f.Alias) {
		return f.Name
	}
	return strings.TrimPrefix(f.Alias, o.Plugin.Name+":")
}

// Qualified is the name that a skill gets when its own is taken.
func (o *Origin) Qualified(name string) string {
	return norm.NFC.String(Typable(o.Qualifier)) + ":" + name
}

// Typable returns a name as it can be typed after a slash.
func Typable(name string) string { return strings.ReplaceAll(text.OneLine(name), " ", "-") }

// A ClashRule says what becomes of a skill whose name another wants too.
type ClashRule uint8

// The rules for a clash.
const (
	FirstWins     ClashRule = iota
	LaterQualify            // it is qualified if the name is taken
	EqualsQualify           // it is also qualified if another like it wants the name
)

// A Collection is an origin with what was found there.
type Collection struct {
	Origin
	Files       []*skillfile.File // by name
	Diagnostics diag.List

	commands bool              // it is a scope's commands, which come after the skills of every scope
	plugins  []pluginCandidate // found among its skills
	outage   error             // why a folder of it could not be read, if that may pass
}

// rank is the collection's place in the order of precedence.
func (c *Collection) rank() int {
	order := sourceScopes()
	rank := slices.Index(order, c.Scope)
	if c.commands || c.Scope == ScopePlugin || c.Scope == ScopeBundled {
		rank += len(order)
	}
	return rank
}

func (c *Collection) equal(other *Collection) bool {
	if c == other {
		return true
	}
	sameOrigin := c.ID == other.ID && c.trusted == other.trusted && c.boundary.String() == other.boundary.String()
	return sameOrigin && c.Plugin.equal(other.Plugin) &&
		slices.Equal(c.Files, other.Files) &&
		slices.Equal(c.Diagnostics, other.Diagnostics)
}

func (c *Collection) isEmpty() bool {
	return len(c.Files) == 0 && len(c.Diagnostics) == 0 && len(c.plugins) == 0 && c.Plugin.Name == ""
}
