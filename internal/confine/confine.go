// Package confine turns permission rules into the mounts that make them hold in a sandbox.
//
// The root package knows the rules and the folders that a command needs, and package sandbox knows the
// machine. The one passes its part to the other as a [Scope], in the context of a Runner's call.
package confine

import (
	"context"
	"slices"
	"sync"

	"github.com/skills/skills/internal/permission"
)

// A Scope is what the commands of one invocation need, and the rules that bind them.
type Scope struct {
	Places   permission.Places
	Rules    permission.Rules
	Work     []string // the working and added directories
	Read     []string // the folders of skills and plugins
	Programs []string // the scripts of a hook that the user has set up
	Own      []string // what the library itself gives a command to write, such as a plugin's data

	mu   sync.Mutex
	last *plan // looking through a tree is slow, so the next command uses this again
}

type plan struct {
	host   *Host
	ask    []permission.Placed
	mounts []Mount
	// history hides git's copies of hidden files. Git can do little then, so a harmless git command is spared.
	history []Mount
}

// A Host is what a sandbox shows to every command.
type Host struct {
	Home string // appears empty
	// System are the system's folders. They are too large to look through,
	// so only a rule that spells out a place in one applies there.
	System []string
	// Programs gives what each folder on PATH needs, itself included. Rules apply as in System.
	Programs    map[string][]string
	Read, Write []string
	Hide        []string
}

// A Kind says what a command finds at a path.
type Kind uint8

// The kinds of mount. The zero Kind stands for a path that is not in the sandbox.
const (
	Readable Kind = iota + 1
	Writable
	Empty    // a folder with nothing in it but further mounts
	Unlisted // like Empty, but it cannot be listed, so it does not pass for an empty folder
	Hidden   // it is there, and cannot be opened
	Link
)

// A Mount is a path with no link in it, and what a command finds there and below.
type Mount struct {
	Path   string
	Kind   Kind
	IsDir  bool   // for Hidden
	Target string // for Link
}

// Mounts returns the files of a command's sandbox, each folder before what is in it.
func (s *Scope) Mounts(ctx context.Context, host *Host) ([]Mount, error) {
	rules := s.Rules
	judged := callIn(ctx).judged
	if judged != nil {
		rules.Ask = permission.Unasked(ctx, s.Places, rules.Ask, *judged)
	}
	planned, err := s.plan(ctx, host, rules, judged != nil)
	if err != nil {
		return nil, err
	}
	if len(planned.history) == 0 || judged != nil && permission.ReadsNothingRestricted(ctx, s.Places, rules, *judged) {
		return planned.mounts, nil
	}
	return slices.Concat(planned.mounts, planned.history), nil
}

func (s *Scope) plan(ctx context.Context, host *Host, rules permission.Rules, isJudged bool) (*plan, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	sameRule := func(a, b permission.Placed) bool { return a.Rule == b.Rule }
	if s.last != nil && s.last.host == host && slices.EqualFunc(s.last.ask, rules.Ask, sameRule) {
		return s.last, nil
	}
	fileRules := permission.NewFileRules(ctx, s.Places, rules)
	planner := newPlanner(ctx, fileRules)
	planner.hidesWork = isJudged && fileRules.ForbidAllReads() // a hook would lose its own script
	mounts, err := planner.plan(s, host)
	if err != nil {
		return nil, err
	}
	history := planner.history(s.Work)
	if err := ctx.Err(); err != nil { // an index was not read to its end
		return nil, err
	}
	s.last = &plan{host: host, ask: rules.Ask, mounts: mounts, history: history}
	return s.last, nil
}

// A call is what the context of a Runner's call holds.
type call struct {
	scope  func() *Scope
	judged *permission.Use
}

type contextKey struct{}

func callIn(ctx context.Context) call {
	c, _ := ctx.Value(contextKey{}).(call)
	return c
}

// With returns a context for the commands of a scope. The scope is made when a sandbox first asks for it.
func With(ctx context.Context, scope func() *Scope) context.Context {
	return context.WithValue(ctx, contextKey{}, call{scope: sync.OnceValue(scope)})
}

// Judged returns a context for one command that has been before the rules, as a hook has not. The user has
// agreed to the ask rules that it met, so those hide nothing from it.
func Judged(ctx context.Context, command permission.Use) context.Context {
	return context.WithValue(ctx, contextKey{}, call{scope: callIn(ctx).scope, judged: &command})
}

// From returns the scope in a context, or nil.
func From(ctx context.Context) *Scope {
	if scope := callIn(ctx).scope; scope != nil {
		return scope()
	}
	return nil
}
