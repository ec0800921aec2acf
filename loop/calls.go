package loop

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/skills/skills"
)

// A Call is the model's call of a tool.
type Call struct {
	ID    string // the provider's
	Name  string
	Input json.RawMessage
}

func (c Call) key() string { return c.ID + " " + c.Name + " " + string(c.Input) }

// A Result answers a [Call].
type Result struct {
	ID string
	// Content is for the model, whether or not the call succeeded.
	Content string
	// Err is set if the call was refused or failed, so mark the result as an error. It is a [*Refusal],
	// or the error of the tool, Ask, the subagent or the context.
	Err error
}

// A Refusal is an answer to a call that the model should hear of, and that is no reason to end the turn.
type Refusal struct {
	Content string // for the model
	Err     error  // the cause, usually a [*skills.Error]
}

func (r *Refusal) Error() string { return r.Content }

// Unwrap returns the cause.
func (r *Refusal) Unwrap() error { return r.Err }

func refuse(cause *skills.Error) *Refusal {
	return &Refusal{Content: "The tool did not run: " + cause.Message, Err: cause}
}

// Calls answers all the calls of one reply of the model, and returns a result for each, in their order.
// Each call passes the hooks, the rules and, if need be, the user, and then runs with the input that they saw.
//
// The calls that invoke a skill go first, so that its restrictions bind the rest. The others run in their
// order, and neighbours that are [Tool.Parallel] at the same time. If a tool panics, so does Calls.
func (l *Loop) Calls(ctx context.Context, calls []Call) []Result {
	results := make([]Result, len(calls))
	var rest []int
	for i, call := range calls {
		if l.appliesSkill(call) {
			results[i] = l.call(ctx, call)
		} else {
			rest = append(rest, i)
		}
	}
	var running group
	for _, i := range rest {
		if len(rest) > 1 && l.isParallel(calls[i].Name) {
			running.Go(func() { results[i] = l.call(ctx, calls[i]) })
		} else {
			running.Wait()
			results[i] = l.call(ctx, calls[i])
		}
	}
	running.Wait()
	return results
}

// A group is a WaitGroup whose Wait passes a panic on. In a goroutine of ours, the host could not recover from it.
type group struct {
	running  sync.WaitGroup
	panicked atomic.Value
}

func (g *group) Go(run func()) {
	g.running.Go(func() {
		defer func() {
			if cause := recover(); cause != nil {
				g.panicked.Store(fmt.Sprintf("%v\n\n%s", cause, debug.Stack()))
			}
		}()
		run()
	})
}

func (g *group) Wait() {
	g.running.Wait()
	if cause := g.panicked.Load(); cause != nil {
		panic(cause)
	}
}

func (l *Loop) isParallel(name string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.ContainsFunc(l.tools, func(t Tool) bool { return t.Name == name && t.Parallel })
}

func (l *Loop) call(ctx context.Context, call Call) Result {
	admitted, err := l.Admit(ctx, call, nil)
	if err != nil {
		return failed(call, "The tool did not run, because the host has stopped the call.", err)
	}
	output, failure := admitted.Run(ctx)
	err = admitted.Finish(ctx, output, failure)
	switch {
	case failure != nil && admitted.own: // the error may hold the host's secrets
		return failed(call, "The host could not complete the call.", errors.Join(failure, err))
	case failure != nil:
		return failed(call, strings.TrimSpace(output+"\n"+failure.Error()), errors.Join(failure, err))
	case err != nil:
		return failed(call, output+"\n\nThe tool ran, but a step that follows it failed.", err)
	}
	return Result{ID: call.ID, Content: output}
}

// failed returns a result with the content of a refusal or, for any other error, the content given.
func failed(call Call, content string, err error) Result {
	var refusal *Refusal
	if errors.As(err, &refusal) {
		content = refusal.Content
	}
	return Result{ID: call.ID, Content: content, Err: err}
}

// appliesSkill reports whether a call may change what the turn allows. A fork changes only its subagent's.
func (l *Loop) appliesSkill(call Call) bool {
	if call.Name != skills.ToolSkill {
		return false
	}
	use, err := l.session.ToolUse(call.Name, call.Input)
	if err != nil {
		return true
	}
	skill, err := l.session.Catalog().Lookup(use.Input)
	return err != nil || !skill.Frontmatter().Fork
}

// A skillCall lets the calls of a batch that a framework starts at once wait for one that applies a skill.
type skillCall struct {
	begun, ended chan struct{}
	begin, end   func() // they close the channels
}

func (l *Loop) skillCall(id string) *skillCall {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.skillCalls == nil {
		l.skillCalls = map[string]*skillCall{}
	}
	if l.skillCalls[id] == nil {
		c := &skillCall{begun: make(chan struct{}), ended: make(chan struct{})}
		c.begin = sync.OnceFunc(func() { close(c.begun) })
		c.end = sync.OnceFunc(func() { close(c.ended) })
		l.skillCalls[id] = c
	}
	return l.skillCalls[id]
}

// batchID tells a call from the others of its batch. That is its id where that will do, since a framework may
// rewrite the input. But some providers give no ids, or the tool's name for one.
func batchID(call Call, batch []Call) string {
	namesakes := 0
	for _, other := range batch {
		if other.ID == call.ID {
			namesakes++
		}
	}
	if namesakes > 1 {
		return call.key()
	}
	return call.ID
}

// settle records that a call has applied its skill, or never will.
func (l *Loop) settle(id string) {
	l.locked(func() { l.state.Settled = append(l.state.Settled, id) })
	l.skillCall(id).end()
}

func (l *Loop) isSettled(id string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Contains(l.state.Settled, id)
}

// awaitSkills waits until the skills that go before a call are applied, and refuses the call if one is not.
func (l *Loop) awaitSkills(ctx context.Context, call Call, batch []Call) error {
	const patience = 2 * time.Second // for a call to begin: a framework may run it later, or never
	for _, other := range batch {
		if !l.appliesSkill(other) {
			continue
		}
		id := batchID(other, batch)
		if id == batchID(call, batch) {
			return nil // the skills after it wait in their turn
		}
		if l.isSettled(id) {
			continue
		}
		progress := l.skillCall(id)
		select {
		case <-progress.begun:
			select {
			case <-progress.ended:
			case <-ctx.Done():
			}
		case <-time.After(patience):
		case <-ctx.Done():
		}
		if !l.isSettled(id) {
			return refuse(denial("a skill that was invoked with it has to apply first: call the tool again"))
		}
	}
	return nil
}
