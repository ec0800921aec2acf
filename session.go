package skills

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/skills/skills/internal/text"
)

// SessionOptions configure a [Session]. The zero value lists as Claude Code does and runs no commands.
type SessionOptions struct {
	// Lister writes the listing. Its Usage is where the session's counts start.
	Lister Lister
	// Renderer renders invocations. If its SessionID is empty, the session makes one up.
	Renderer Renderer
	// Search, if set, gives the model a tool that finds skills, and the prompt tells it to use that
	// when descriptions were dropped. Package search has one.
	Search SearchFunc
	// FileTool gives the model a tool that reads a skill's files, for a host that has none of its own.
	FileTool bool
	// HostCommands are the names of the host's own slash commands, such as "compact".
	// [Session.Slash] leaves them to the host, and no skill can take them.
	HostCommands []string
}

// A Session is the skills' side of one conversation. It is safe for concurrent use, holds no
// goroutine or open file between calls, and needs no closing.
type Session struct {
	options   SessionOptions
	forkedFor []string // ids of the skills that this session or an ancestor was forked for

	// loading is held through a touch or a refresh, which may be slow, and guards the next two.
	loading      chan struct{}
	seenDirs     map[string]bool
	touchedFiles map[string]bool

	mu      sync.Mutex // guards the rest, and is never held while a file is read or a command runs
	catalog *Catalog
	ranking Usage // as of the start or the last compaction
	usage   *usageCounter
	listing *Listing // nil when it is out of date
	prompt  string
	turn    turnState
	history []record // the latest invocation of each skill, oldest first
}

// A usageCounter is shared by a session and its forks.
type usageCounter struct {
	mu     sync.Mutex
	counts Usage
}

func (u *usageCounter) add(id string) {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.counts[id]++
}

// NewSession starts a conversation on a catalog. opts may be nil.
func NewSession(catalog *Catalog, opts *SessionOptions) *Session {
	s := newSession(catalog, *cmp.Or(opts, &SessionOptions{}))
	s.prompt = s.writePrompt()
	return s
}

func newSession(catalog *Catalog, options SessionOptions) *Session {
	options.Lister.Pinned, options.HostCommands = slices.Clone(options.Lister.Pinned), slices.Clone(options.HostCommands)
	options.Renderer.SessionID = cmp.Or(options.Renderer.SessionID, newUUID())
	s := &Session{
		options: options, catalog: catalog, loading: make(chan struct{}, 1),
		seenDirs: map[string]bool{}, touchedFiles: map[string]bool{}, usage: &usageCounter{counts: Usage{}},
	}
	maps.Copy(s.usage.counts, options.Lister.Usage)
	s.ranking = s.Usage()
	return s
}

func newUUID() string {
	var b [16]byte
	_, _ = rand.Read(b[:]) // it never fails
	b[6], b[8] = b[6]&0x0f|0x40, b[8]&0x3f|0x80
	return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
}

// Catalog returns the session's catalog as it is now, after its touches and refreshes.
func (s *Session) Catalog() *Catalog {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.catalog
}

// Usage returns the counts that the session started with, plus its own invocations and those of
// its forks. Pass them to the next session as [Lister.Usage].
func (s *Session) Usage() Usage {
	s.usage.mu.Lock()
	defer s.usage.mu.Unlock()
	return maps.Clone(s.usage.counts)
}

// Prompt returns the part of the system prompt that offers the skills, or "" if there are none.
// It stays the same, byte for byte, until [Session.Compact], so it never breaks a prompt cache:
// what changes meanwhile reaches the model as a [Change.Note].
func (s *Session) Prompt() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.prompt
}

// Listing returns the listing as it is now. Its Entries are shared between calls: do not change them.
func (s *Session) Listing() Listing {
	s.mu.Lock()
	defer s.mu.Unlock()
	return *s.currentListing()
}

func (s *Session) lister() Lister {
	lister := s.options.Lister
	lister.Usage = s.ranking
	return lister
}

func (s *Session) currentListing() *Listing {
	if s.listing == nil {
		listing := s.lister().list(s.catalog.policy, s.catalog.winners, s.offersModel)
		s.listing = &listing
	}
	return s.listing
}

func (s *Session) offersModel(skill *Skill) bool {
	return skill.ModelInvocable() && !s.isForkedFor(skill)
}

func (s *Session) isForkedFor(skill *Skill) bool {
	return len(s.forkedFor) > 0 && slices.Contains(s.forkedFor, skill.ID())
}

func (s *Session) writePrompt() string {
	listing := s.currentListing()
	if listing.Text == "" {
		return ""
	}
	return "The following skills are available for use with the " + ToolSkill + " tool:\n\n" + listing.Text + s.searchHint(listing)
}

func (s *Session) searchHint(listing *Listing) string {
	if s.options.Search == nil || listing.Cost == listing.FullCost {
		return ""
	}
	return "\n\nSome skills are listed by name alone for lack of room. Before you start on a task that no description " +
		"above covers, call the " + ToolSkillSearch + " tool to see whether one of them does."
}

// A MenuEntry is a skill that the user may type.
type MenuEntry struct {
	Skill        *Skill `json:"-"`
	Name         string `json:"name"` // without the slash
	Description  string `json:"description"`
	ArgumentHint string `json:"argumentHint"` // the declared one, or one made from the named arguments
	UserOnly     bool   `json:"userOnly"`     // the model may never call it
}

// Menu returns the skills that the user may type, by name. Each text is one line without control characters.
func (s *Session) Menu() []MenuEntry {
	var menu []MenuEntry
	for _, skill := range s.Catalog().winners {
		if !s.offersUser(skill) || skill.bundledOff() { // /doctor still answers, unadvertised
			continue
		}
		fields := skill.file.fields()
		hint := fields.ArgumentHint
		if hint == "" && len(fields.Arguments) > 0 {
			hint = "[" + strings.Join(fields.Arguments, "] [") + "]"
		}
		menu = append(menu, MenuEntry{skill, typable(skill.name), text.OneLine(skill.Description()), text.OneLine(hint), skill.barredFromModel()})
	}
	slices.SortFunc(menu, func(a, b MenuEntry) int { return strings.Compare(a.Name, b.Name) })
	return menu
}

func (s *Session) offersUser(skill *Skill) bool {
	return skill.UserInvocable() && !s.isForkedFor(skill) && !s.isHostCommand(skill.name)
}

func (s *Session) isHostCommand(name string) bool {
	return slices.ContainsFunc(s.options.HostCommands, func(command string) bool { return cleanName(command) == name })
}

// A Change is what a touch or a refresh did, by name.
type Change struct {
	Added   []string `json:"added"`
	Changed []string `json:"changed"`
	Removed []string `json:"removed"`
	// Note tells the model what is new to it, and is empty if nothing is. Append it to the
	// conversation, with the tool's result or the next message.
	Note string `json:"note"`
}

// Touch tells the session that the agent has read or edited files. That loads the nested skills
// above them and shows the skills whose paths match. In a folder already seen it reads nothing.
func (s *Session) Touch(ctx context.Context, paths ...string) (Change, error) {
	return s.update(ctx, true, func(c *Catalog) (*Catalog, error) {
		fresh := slices.DeleteFunc(c.absolute(paths), func(p string) bool { return s.touchedFiles[p] })
		if len(fresh) == 0 {
			return c, nil
		}
		next, err := c.touch(ctx, fresh, s.seenDirs)
		if err != nil {
			clear(s.seenDirs) // some may have been cut short
			return nil, err
		}
		for _, p := range fresh {
			s.touchedFiles[p] = true
		}
		return next, nil
	})
}

// Refresh picks up skills and settings that were added, edited or removed. Nothing watches the
// files, so call it when it suits: before each user message is cheap enough.
func (s *Session) Refresh(ctx context.Context) (Change, error) {
	return s.update(ctx, false, func(c *Catalog) (*Catalog, error) { return c.Refresh(ctx) })
}

func (s *Session) update(ctx context.Context, touch bool, derive func(*Catalog) (*Catalog, error)) (Change, error) {
	select {
	case s.loading <- struct{}{}:
		defer func() { <-s.loading }()
	case <-ctx.Done():
		return Change{}, ctx.Err()
	}
	old := s.Catalog()
	next, err := derive(old)
	if err != nil {
		return Change{}, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.catalog = next
	if next.index == old.index {
		return Change{}, nil
	}
	s.listing = nil
	change := compare(old, next, touch)
	change.Note = s.note(old, next)
	return change, nil
}

// compare goes by name, since that is what the user and the model know a skill by.
func compare(old, next *Catalog, touch bool) Change {
	present := func(c *Catalog, name string) *Skill {
		s := c.byName[name]
		if s == nil || s.name != name || touch && s.waiting || s.overridden(OverrideOff) || s.bundledOff() && !s.UserInvocable() {
			return nil
		}
		return s
	}
	var change Change
	for _, s := range next.winners {
		switch before := present(old, s.name); {
		case present(next, s.name) == nil:
		case before == nil:
			change.Added = append(change.Added, s.name)
		case !before.sameAs(s):
			change.Changed = append(change.Changed, s.name)
		}
	}
	change.Removed = names(old.winners, func(s *Skill) bool { return present(old, s.name) != nil && present(next, s.name) == nil })
	return change
}

func (s *Skill) sameAs(other *Skill) bool {
	state, _ := s.Override()
	otherState, _ := other.Override()
	return (s.file == other.file || s.ID() == other.ID() && s.Revision() == other.Revision()) && state == otherState &&
		s.Trusted() == other.Trusted() && s.ModelInvocable() == other.ModelInvocable() && s.UserInvocable() == other.UserInvocable()
}

// note lists the entries that the model has not seen, and names those that are gone.
func (s *Session) note(old, next *Catalog) string {
	form := s.options.Lister.Format.form()
	offered := func(c *Catalog, name string) *Skill {
		if skill := c.byName[name]; skill != nil && skill.name == name && s.offersModel(skill) {
			return skill
		}
		return nil
	}
	listing := s.lister().list(next.policy, next.winners, func(skill *Skill) bool {
		before, limit := offered(old, skill.name), next.policy.descriptionCap()
		return s.offersModel(skill) && (before == nil || !before.sameAs(skill) &&
			(form.entry(before, limit).Description != form.entry(skill, limit).Description || form.end(before) != form.end(skill)))
	})
	var parts []string
	if listing.Text != "" {
		parts = append(parts, "These skills are new or changed, and available with the "+ToolSkill+" tool:\n\n"+listing.Text+s.searchHint(&listing))
	}
	if gone := names(old.winners, func(skill *Skill) bool { return s.offersModel(skill) && offered(next, skill.name) == nil }); len(gone) > 0 {
		parts = append(parts, "These skills are no longer available by these names: "+text.Inline(strings.Join(gone, ", ")))
	}
	return strings.Join(parts, "\n\n")
}
