package loop

import (
	"context"
	"encoding/json"

	"github.com/skills/skills"
)

// stateVersion is that of the saved form. testdata holds a sample of each.
const stateVersion = 1

// The sources of a SessionStart event.
const (
	sourceStartup = "startup"
	sourceResume  = "resume"
	sourceCompact = "compact"
)

// A state is what a loop knows beside its session. Its JSON is part of the saved form.
type state struct {
	// Start is the source of the start event that is still to be reported, if one is.
	Start    string    `json:"start,omitempty"`
	Subagent *subagent `json:"subagent,omitempty"`
	Pending  []Message `json:"pending,omitempty"` // for the next request

	// These hold until the user's next message.
	Continued bool   `json:"continued,omitempty"` // a Stop hook has made the model go on
	Stopped   string `json:"stopped,omitempty"`   // why a hook has stopped the agent

	// These hold until the next request.
	Replied bool               `json:"replied,omitempty"` // the model has answered the last one
	Answers map[string]answers `json:"answers,omitempty"` // by the key of a call that has not finished
	Settled []string           `json:"settled,omitempty"` // batch ids of the calls whose skills are applied or refused
}

type savedLoop struct {
	Version   int             `json:"version"`
	Session   json.RawMessage `json:"session"`
	HadRunner bool            `json:"hadRunner,omitempty"`
	HadTools  bool            `json:"hadTools,omitempty"`
	state
}

// Save returns the conversation's state as JSON, for [Options.Saved]. It may be called at any time.
// The history is the host's to keep. Keep the state as safe: whoever can edit it can take a guard away.
func (l *Loop) Save() ([]byte, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	session, err := l.session.Save()
	if err != nil {
		return nil, err
	}
	return json.Marshal(savedLoop{
		Version:   stateVersion,
		Session:   session,
		HadRunner: l.options.Session.Renderer.Runner != nil,
		HadTools:  len(l.tools) > 0,
		state:     l.state,
	})
}

func (l *Loop) resume(ctx context.Context, catalog *skills.Catalog) error {
	var saved savedLoop
	err := json.Unmarshal(l.options.Saved, &saved)
	renderer := l.options.Session.Renderer
	lostRunner := saved.HadRunner && renderer.Runner == nil && renderer.Withhold&skills.PowerHooks == 0
	switch {
	case saved.Version > stateVersion && saved.Session != nil:
		return misuse("the saved loop has format version %d, and this release reads up to %d: use a newer one", saved.Version, stateVersion)
	case err != nil:
		return misuse("the saved loop cannot be read: %v", err)
	case saved.Version < 1 || saved.Session == nil:
		return misuse("Options.Saved is not a result of Loop.Save")
	case lostRunner:
		return misuse("the conversation had a Runner, and its hooks cannot run without one: " +
			"set Options.Session.Renderer.Runner, or withhold skills.PowerHooks")
	case saved.HadTools && len(l.options.Tools) == 0:
		return misuse("the conversation had tools, and a saved state does not hold them: set Options.Tools")
	}
	l.state = saved.state
	if l.state.Start == "" && l.state.Subagent == nil && !l.options.PerRequest {
		l.state.Start = sourceResume
	}
	l.session, err = skills.ResumeSession(ctx, catalog, saved.Session, &l.options.Session)
	return err
}
