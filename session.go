package skills

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/skills/skills/internal/discover"
	"github.com/skills/skills/internal/history"
	"github.com/skills/skills/internal/hook"
	"github.com/skills/skills/internal/permission"
	"github.com/skills/skills/internal/text"
	"github.com/skills/skills/internal/turn"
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
	// ScriptTool gives the model a tool that runs a skill's scripts, for a host that has no shell tool.
	ScriptTool bool
	// HostCommands are the names of the host's own slash commands, such as "compact".
	// [Session.Slash] leaves them to the host, and no skill can take them.
	HostCommands []string
	// HostTools says, by the host's own names for its tools, which of the tools in skills' rules and
	// hooks each is. Without it, a tool called read_file matches no Read rule.
	HostTools map[string]HostTool
	// NoSettingsHooks and NoPluginHooks leave out the hooks of the settings files and those of the
	// plugins, for a host that runs them itself. The hooks of skills and agents still run.
	NoSettingsHooks, NoPluginHooks bool
	// Dialect is the form of JSON Schema in [Session.Tools].
	Dialect Dialect
	// NoRepeats sends a skill in full each time, for a host that cannot tell what the model still has.
	NoRepeats bool
	// Owner, such as a tenant's id, is saved with the session. [ResumeSession] refuses another's state.
	Owner string
}

// A Session is the skills' side of one conversation; [NewSession] makes one. It is safe for
// concurrent use, and holds no open file between calls. Only async hooks outlive a call, and
// [Session.Close] ends those.
type Session struct {
	options       SessionOptions
	forkedFor     []string // ids of the skills that this session or an ancestor was forked for
	isFork        bool
	promptChanged bool
	background    hook.Background
	exports       *hook.Exports // shared with its forks

	// loading is held through a touch or a refresh, which may be slow, and guards the next two.
	loading      chan struct{}
	seenDirs     map[string]bool
	touchedFiles map[string]bool

	mu          sync.Mutex // guards the rest, and is never held while a file is read or a command runs
	catalog     *Catalog
	ranking     Usage // as of the start or the last compaction
	usage       *usageCounter
	listing     *Listing // nil when it is out of date
	prompt      string
	turn        turn.State
	history     history.History
	hooks       []activeHook // replaced, never changed in place
	absentHooks []savedHooks // the same; they were saved, and wait for their skill or agent to come back
	standing    standingHooks
	suggested   map[string]bool // ids of the skills that Suggest has shown the model
}

// A usageCounter is shared by a session and its forks.
type usageCounter struct {
	mu        sync.Mutex
	counts    Usage
	inherited Usage // the counts that the conversation started with; it never changes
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
	options.Lister.Pinned = slices.Clone(options.Lister.Pinned)
	options.HostCommands = slices.Clone(options.HostCommands)
	options.HostTools = maps.Clone(options.HostTools)
	options.Renderer.SessionID = cmp.Or(options.Renderer.SessionID, newUUID())
	s := &Session{
		options:      options,
		catalog:      catalog.orEmpty(),
		loading:      make(chan struct{}, 1),
		seenDirs:     map[string]bool{},
		touchedFiles: map[string]bool{},
		suggested:    map[string]bool{},
		exports:      &hook.Exports{},
		usage:        &usageCounter{counts: Usage{}},
	}
	maps.Copy(s.usage.counts, options.Lister.Usage)
	s.usage.inherited = s.Usage()
	s.ranking = s.Usage()
	return s
}

func newUUID() string {
	var b [16]byte
	_, _ = rand.Read(b[:])  // it never fails
	b[6] = b[6]&0x0f | 0x40 // version 4
	b[8] = b[8]&0x3f | 0x80 // the variant of RFC 9562
	return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
}

// ID returns the value of ${CLAUDE_SESSION_ID}.
func (s *Session) ID() string { return s.options.Renderer.SessionID }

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

// Invoked returns the ids, sorted, of the skills that this conversation has invoked, in its forks too.
// Unlike [Session.Usage], it leaves out those that only the counts from its start name.
func (s *Session) Invoked() []string {
	counts := s.Usage()
	maps.DeleteFunc(counts, func(id string, count int) bool { return count <= s.usage.inherited[id] })
	return slices.Sorted(maps.Keys(counts))
}

// Prompt returns the part of the system prompt that offers the skills, or "" if there are none.
// It stays the same, byte for byte, until [Session.Compact], so it never breaks a prompt cache:
// what changes meanwhile reaches the model as a [Change.Note].
func (s *Session) Prompt() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.prompt
}

// Listing returns the listing as it is now, for display: the system prompt takes [Session.Prompt].
// Its Entries are shared between calls, so do not change them.
func (s *Session) Listing() Listing {
	s.mu.Lock()
	defer s.mu.Unlock()
	return *s.currentListing()
}

func (s *Session) lister() Lister {
	lister := s.options.Lister
	lister.Usage = s.ranking
	lister.searchTool = s.options.Search != nil
	return lister
}

func (s *Session) currentListing() *Listing {
	if s.listing == nil {
		listing := s.lister().list(s.catalog.found.Policy, s.catalog.indexed().winners, s.offersModel)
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
	only := s.turn.Only()
	hasSkillTool := only == nil || permission.Toolset{Rules: only}.Offers(ToolSkill)
	if listing.Text == "" || !hasSkillTool {
		return ""
	}
	return "The following skills are available for use with the " + ToolSkill + " tool:\n\n" + listing.Text + s.searchHint(listing)
}

func (s *Session) searchHint(listing *Listing) string {
	if s.options.Search == nil || listing.Cost == listing.FullCost || listing.Omitted > 0 {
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
	for _, skill := range s.Catalog().indexed().winners {
		if !s.offersUser(skill) || skill.bundledOff() { // /doctor still answers, unadvertised
			continue
		}
		fields := skill.file.Fields()
		hint := fields.ArgumentHint
		if hint == "" && len(fields.Arguments) > 0 {
			hint = "[" + strings.Join(fields.Arguments, "] [") + "]"
		}
		menu = append(menu, MenuEntry{
			Skill:        skill,
			Name:         discover.Typable(skill.name),
			Description:  text.OneLine(skill.Description()),
			ArgumentHint: text.OneLine(hint),
			UserOnly:     skill.barredFromModel(),
		})
	}
	slices.SortFunc(menu, func(a, b MenuEntry) int { return strings.Compare(a.Name, b.Name) })
	return menu
}

func (s *Session) offersUser(skill *Skill) bool {
	return skill.UserInvocable() && !s.isForkedFor(skill) && !s.isHostCommand(skill.name)
}

func (s *Session) isHostCommand(name string) bool {
	return slices.ContainsFunc(s.options.HostCommands, func(command string) bool { return text.CleanName(command) == name })
}
