package einoskills

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"sync"
	"sync/atomic"

	"github.com/cloudwego/eino/adk"
	"github.com/cloudwego/eino/schema"

	"github.com/skills/skills"
	"github.com/skills/skills/loop"
)

// stateVersion is that of a state's JSON. testdata holds a sample of each.
const stateVersion = 2

// A run is one Run or Resume of an agent.
type run struct {
	*middleware
	parent    *run // set in a fork, and in an agent that a tool started
	catalog   *skills.Catalog
	owner     string
	hostTools []*schema.ToolInfo
	ownNames  []string    // of the tools that the middleware adds
	stateful  atomic.Bool // the conversation has a state already, or a hook has run

	// mu guards the rest against parallel tools. No tool runs during a request to the model.
	mu      sync.Mutex
	opened  bool
	loop    *loop.Loop
	request loop.Request // the latest
	// partlyMapped names the tools whose mappings do not account for all of their input.
	partlyMapped []string
	state
}

// A state is what a run needs beside the catalog.
type state struct {
	Version int             `json:"version"`
	Loop    json.RawMessage `json:"loop"`
	// Told holds the ids of the messages that the loop takes the model to have, each with the name
	// of its skill, or "" for any other.
	Told map[string]string `json:"told,omitempty"`
	// Carried stands in for the messages of Told that are lost, whose ids are in CarriedFor.
	Carried    []loop.Message `json:"carried,omitempty"`
	CarriedFor []string       `json:"carriedFor,omitempty"`
	// Run is left out of a message: only a checkpoint needs it.
	Run progress `json:"run,omitzero"`
}

type progress struct {
	Pending []*schema.Message `json:"pending,omitempty"` // to add before the next request
	Forking string            `json:"forking,omitempty"` // the skill whose fork the user's message started
}

func (r *run) child() *run {
	return &run{middleware: r.middleware, parent: r, catalog: r.catalog, owner: r.owner}
}

// open gives the run its loop, once. It returns the messages that this loop has not seen.
func (r *run) open(ctx context.Context, messages []*schema.Message) (unseen []*schema.Message, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.opened {
		return nil, nil
	}
	tools, err := r.loopTools(ctx)
	if err != nil {
		return nil, err
	}
	r.Told = map[string]string{}
	if unseen, err = r.findState(ctx, messages); err != nil {
		return nil, err
	}
	if r.loop != nil {
		err = r.loop.SetTools(tools)
	} else {
		r.loop, err = loop.New(ctx, r.catalog, r.loopOptions(tools))
	}
	r.opened = err == nil
	return unseen, err
}

// findState takes the state of the checkpoint or of the latest of messages to have one, or gives a
// subagent its loop. It returns the messages that follow that state.
func (r *run) findState(ctx context.Context, messages []*schema.Message) ([]*schema.Message, error) {
	saved, resumed, err := adk.GetRunLocalValue(ctx, StateKey)
	switch {
	case err != nil:
		return nil, err
	case r.loop != nil: // it is a fork's
		return nil, nil
	case resumed:
		return nil, r.restore(saved, true)
	case r.parent != nil: // its messages are a model's words, not the user's
		r.loop = r.parent.loop.Fork("")
		return nil, nil
	}
	return r.restoreLatest(messages)
}

// restoreLatest takes the state of the latest of messages to have one, and returns the messages that follow it.
func (r *run) restoreLatest(messages []*schema.Message) ([]*schema.Message, error) {
	for i := len(messages) - 1; i >= 0; i-- {
		if saved, ok := messages[i].Extra[StateKey]; ok {
			return messages[i+1:], r.restore(saved, false)
		}
	}
	return messages, nil
}

func (r *run) loopOptions(tools []loop.Tool) loop.Options {
	session := r.options.Session
	session.Owner = r.owner
	session.Renderer.Observe = func(ctx context.Context, event skills.Event) {
		if event.Kind == skills.EventHook {
			r.stateful.Store(true)
		}
		if observe := r.options.Session.Renderer.Observe; observe != nil {
			observe(ctx, event)
		}
	}
	return loop.Options{
		Tools:      tools,
		Ask:        r.ask,
		AskAbout:   r.options.Ask,
		Subagent:   r.fork,
		Agents:     r.options.Agents,
		Session:    session,
		AfterHooks: r.options.AfterHooks,
		Saved:      r.Loop,
		PerRequest: true,
	}
}

func (r *run) restore(saved any, fromCheckpoint bool) error {
	text, _ := saved.(string)
	err := json.Unmarshal([]byte(text), &r.state)
	switch {
	case err != nil:
	case r.Version == 1:
		r.Loop, err = loopOfVersion1([]byte(text), fromCheckpoint, r.parent != nil)
	case r.Version != stateVersion:
		err = fmt.Errorf("it has format version %d, and this release reads up to %d", r.Version, stateVersion)
	case r.Loop == nil:
		err = errors.New("it has no loop")
	}
	if err != nil {
		message := fmt.Sprintf("the %s of the conversation cannot be read: %v", StateKey, err)
		return &skills.Error{Code: skills.ErrRequest, Message: message, Err: err}
	}
	if !fromCheckpoint {
		r.Run = progress{}
	}
	r.stateful.Store(true)
	return nil
}

// loopOfVersion1 rewrites a state of version 1, which held a session, as version 1 of a saved loop.
func loopOfVersion1(data []byte, fromCheckpoint, isSubagent bool) (json.RawMessage, error) {
	var old struct {
		Session json.RawMessage
		Run     struct {
			Prompt    string
			Hearings  json.RawMessage
			Continued bool
		}
	}
	if err := json.Unmarshal(data, &old); err != nil {
		return nil, err
	}
	saved := map[string]any{"version": 1, "session": old.Session}
	if fromCheckpoint {
		saved["answers"] = old.Run.Hearings
		saved["continued"] = old.Run.Continued
	}
	if isSubagent {
		saved["subagent"] = loop.Agent{Prompt: old.Run.Prompt}
	}
	return json.Marshal(saved)
}

func (r *run) encode(with progress) (string, error) {
	saved := r.state
	saved.Version = stateVersion
	saved.Run = with
	var err error
	if saved.Loop, err = r.loop.Save(); err != nil {
		return "", err
	}
	data, err := json.Marshal(saved)
	return string(data), err
}

// save puts the state where eino's next checkpoint finds it.
func (r *run) save(ctx context.Context) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	saved, err := r.encode(r.Run)
	if err != nil {
		return err
	}
	return adk.SetRunLocalValue(ctx, StateKey, saved)
}

// stamp puts the state into a message that the host is about to get. A subagent has none for the
// host, nor has a conversation in which skills and hooks have done nothing.
func (r *run) stamp(message *schema.Message) error {
	isBlank := len(r.Told) == 0 && !r.stateful.Load()
	if r.parent != nil || isBlank {
		return nil
	}
	saved, err := r.encode(progress{})
	extra := map[string]any{}
	maps.Copy(extra, message.Extra)
	extra[StateKey] = saved
	message.Extra = extra
	return err
}
