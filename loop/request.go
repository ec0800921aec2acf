package loop

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/skills/skills"
)

// A Request is what the host needs for its next call of the model.
type Request struct {
	// System is the whole system prompt. It keeps its bytes until [Loop.Compact], so a prompt cache holds.
	System string
	// Messages are new. Add them to the history in the user's role, after the results of any tools.
	Messages []Message
	// Tools are the host's and the loop's own, less those that are forbidden now.
	Tools []skills.Tool
	// Model and Effort are what a skill or an agent asks for, as its author wrote it, such as "opus".
	// They are empty for the host's own choice.
	Model  string
	Effort skills.Effort
}

// A Message is a text for the model, in the user's role.
type Message struct {
	Text   string  `json:"text"`
	Images []Image `json:"images,omitempty"`
	// Given marks the text that the host gave to [Loop.User] or [Loop.Relay]. A user interface can hide the others.
	Given bool `json:"given,omitempty"`
	// Skill is the name of the skill whose instructions the message holds, if it does.
	Skill string `json:"skill,omitempty"`
	// Lasting says that the loop counts on the model to keep the message. If it leaves the history,
	// call [Loop.Compact].
	Lasting bool `json:"lasting,omitempty"`
}

// An Image is a picture that a skill attaches.
type Image struct {
	MediaType string `json:"mediaType"`
	Data      []byte `json:"data"`
}

// Request prepares the next call of the model. Each message is returned once, so keep the result for a retry.
//
// It fails if a hook has stopped the agent, with [skills.ErrDenied], and if a subagent has used up its
// turns, with [ErrMaxTurns]. The turn is over then, and the user's next message begins another.
func (l *Loop) Request(ctx context.Context) (Request, error) {
	if err := l.halted(ctx); err != nil {
		return Request{}, err
	}
	if err := l.start(ctx); err != nil {
		return Request{}, err
	}
	tools, err := l.allTools(ctx)
	if err != nil {
		return Request{}, err
	}
	turn := l.session.Turn()
	own := cmp.Or(l.Agent().Prompt, l.options.System)
	request := Request{
		System: strings.Trim(own+"\n\n"+l.session.Prompt(), "\n"),
		Model:  turn.Model,
		Effort: turn.Effort,
	}
	for _, tool := range tools {
		if !l.session.Removes(tool.Name) {
			offered := skills.Tool{Name: tool.Name, Description: tool.Description, InputSchema: tool.InputSchema}
			request.Tools = append(request.Tools, offered)
		}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if err := l.countTurn(); err != nil {
		return Request{}, err
	}
	request.Messages, l.state.Pending = l.state.Pending, nil
	l.state.Answers = nil
	l.state.Settled = nil
	l.skillCalls = nil
	return request, nil
}

// start reports the start of the conversation or the subagent, if that is still to do.
func (l *Loop) start(ctx context.Context) error {
	event := skills.HookEvent{Name: "SessionStart"}
	l.locked(func() { event.Source = l.state.Start })
	if event.Source == "" {
		return nil
	}
	if l.state.Subagent != nil {
		event = skills.HookEvent{Name: "SubagentStart"}
	}
	result, err := l.runHooks(ctx, event)
	if err != nil {
		return err
	}
	l.locked(func() {
		l.state.Start = ""
		if agent := l.state.Subagent; agent != nil {
			agent.StartText = result.Context
		}
		l.addStartText(result.Context)
	})
	return nil
}

// addStartText keeps the text of start hooks for the next request. l.mu is held.
func (l *Loop) addStartText(text string) {
	// A compaction may have come before the model got the text of the last start.
	l.state.Pending = slices.DeleteFunc(l.state.Pending, func(m Message) bool { return m.Lasting && m.Text == text })
	if text != "" {
		l.state.Pending = append(l.state.Pending, Message{Text: text, Lasting: true})
	}
}

// add keeps messages for the next request. It leaves out those without text.
func (l *Loop) add(messages ...Message) {
	messages = slices.DeleteFunc(messages, func(m Message) bool { return m.Text == "" })
	l.locked(func() { l.state.Pending = append(l.state.Pending, messages...) })
}

// messageOf returns the text and the images of an invocation.
func messageOf(inv *skills.Invocation) Message {
	message := Message{Text: cmp.Or(inv.Message, "The skill has no instructions."), Skill: inv.Name, Lasting: true}
	for _, attachment := range inv.Attachments {
		if attachment.Data != nil {
			message.Images = append(message.Images, Image{MediaType: attachment.MediaType, Data: attachment.Data})
		}
	}
	return message
}
