package einoskills

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"sync"

	"github.com/cloudwego/eino/adk"
	"github.com/cloudwego/eino/schema"

	"github.com/skills/skills"
)

// stateVersion is that of a state's JSON. testdata holds a sample of each.
const stateVersion = 1

// A run is one Run or Resume of an agent.
type run struct {
	*middleware
	parent         *run // set in a fork, and in an agent that a tool started
	catalog        *skills.Catalog
	sessionOptions skills.SessionOptions

	// mu guards the rest against parallel tools. No tool runs during a request to the model.
	mu      sync.Mutex
	session *skills.Session
	state

	carried    []*schema.Message // what stands in for the messages carriedFor
	carriedFor []string
}

// A state is what a run needs beside the catalog.
type state struct {
	Version int             `json:"version"`
	Session json.RawMessage `json:"session"`
	// Told holds the ids of the messages that the session takes the model to have, each with the name
	// of its skill, or "" for a note on new skills.
	Told map[string]string `json:"told,omitempty"`
	// Run is left out of a message: only a checkpoint needs it.
	Run progress `json:"run,omitzero"`
}

type progress struct {
	Prompt    string             `json:"prompt,omitempty"`    // of a fork's agent
	Pending   []*schema.Message  `json:"pending,omitempty"`   // to add before the next request
	Hearings  map[string]hearing `json:"hearings,omitempty"`  // of the calls since the last request
	Forking   string             `json:"forking,omitempty"`   // the skill whose fork the user's message started
	Continued bool               `json:"continued,omitempty"` // a Stop hook has blocked
}

func (r *run) child() *run {
	return &run{middleware: r.middleware, parent: r, catalog: r.catalog, sessionOptions: r.sessionOptions}
}

// open gives the run its session: that of the checkpoint, a subagent's, that of the latest of
// messages to have one, or a new one. It returns the messages that this session has not seen.
func (r *run) open(ctx context.Context, messages []*schema.Message) (unseen []*schema.Message, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.session != nil {
		return nil, nil
	}
	saved, resumed, err := adk.GetRunLocalValue(ctx, StateKey)
	switch {
	case err != nil:
		return nil, err
	case resumed:
		return nil, r.restore(ctx, saved)
	case r.parent != nil: // its messages are a model's words, not the user's
		r.session = r.parent.session.Fork(nil)
		return nil, nil
	}
	for i := len(messages) - 1; i >= 0; i-- {
		if saved, ok := messages[i].Extra[StateKey]; ok {
			err := r.restore(ctx, saved)
			r.Run = progress{}
			return messages[i+1:], err
		}
	}
	r.session = skills.NewSession(r.catalog, &r.sessionOptions)
	return messages, nil
}

func (r *run) restore(ctx context.Context, saved any) error {
	text, _ := saved.(string)
	err := json.Unmarshal([]byte(text), &r.state)
	if err == nil && r.Version != stateVersion {
		err = fmt.Errorf("it has format version %d, and this release reads %d", r.Version, stateVersion)
	}
	if err != nil {
		return &skills.Error{Code: skills.ErrRequest, Message: fmt.Sprintf("the %s of the conversation cannot be read: %v", StateKey, err), Err: err}
	}
	r.session, err = skills.ResumeSession(ctx, r.catalog, r.Session, &r.sessionOptions)
	return err
}

func (r *run) encode(with progress) (string, error) {
	session, err := r.session.Save()
	if err != nil {
		return "", err
	}
	data, err := json.Marshal(state{stateVersion, session, r.Told, with})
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
// host, nor has a conversation in which skills have done nothing.
func (r *run) stamp(message *schema.Message) error {
	if r.parent != nil || len(r.Told) == 0 {
		return nil
	}
	saved, err := r.encode(progress{})
	extra := map[string]any{}
	maps.Copy(extra, message.Extra)
	extra[StateKey], message.Extra = saved, extra
	return err
}
