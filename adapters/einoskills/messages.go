package einoskills

import (
	"context"
	"encoding/base64"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/cloudwego/eino/adk"
	"github.com/cloudwego/eino/compose"
	"github.com/cloudwego/eino/schema"

	"github.com/skills/skills"
)

// BeforeModelRewriteState begins the user's turn, and adds what skills and hooks have to say.
func (m *middleware) BeforeModelRewriteState(ctx context.Context, agent *adk.ChatModelAgentState, _ *adk.ModelContext) (context.Context, *adk.ChatModelAgentState, error) {
	r := m.run(ctx)
	unseen, err := r.open(ctx, stored(ctx).Messages)
	if err != nil {
		return ctx, nil, err
	}
	if message := lastFromUser(unseen); message != nil {
		err = r.beginTurn(ctx, textOf(message))
	} else if r.Run.Forking != "" {
		err = r.forkForUser(ctx, nil)
	}
	if err != nil {
		return ctx, nil, errors.Join(err, r.save(ctx)) // it may be an interrupt
	}
	added := r.Run.Pending
	r.Run.Pending, r.Run.Hearings = nil, nil
	if len(added) > 0 {
		err = r.stamp(added[len(added)-1])
	}
	for _, message := range added {
		err = errors.Join(err, adk.SendEvent(ctx, adk.EventFromMessage(message, nil, schema.User, "")))
	}
	next := *agent
	next.Messages = slices.Concat(agent.Messages, added)
	return ctx, &next, errors.Join(err, r.save(ctx))
}

// stored returns the agent's state as it was before the handlers of this request. What they pass
// on will not do: a summary may have replaced the user's message and the state of the conversation.
func stored(ctx context.Context) (state adk.ChatModelAgentState) {
	// It fails only outside a run.
	_ = compose.ProcessState(ctx, func(_ context.Context, s *adk.State) error { //nolint:staticcheck // eino has no other way to it
		state = adk.ChatModelAgentState{Messages: s.Messages, ToolInfos: s.ToolInfos, DeferredToolInfos: s.DeferredToolInfos}
		return nil
	})
	return state
}

func lastFromUser(messages []*schema.Message) *schema.Message {
	for _, message := range slices.Backward(messages) {
		if message.Role == schema.User && message.Extra[AddedKey] == nil {
			return message
		}
	}
	return nil
}

func textOf(message *schema.Message) string {
	texts := []string{message.Content}
	for _, part := range message.UserInputMultiContent {
		texts = append(texts, part.Text)
	}
	return strings.TrimSpace(strings.Join(texts, "\n"))
}

func (r *run) beginTurn(ctx context.Context, text string) error {
	said, err := r.runHooks(ctx, skills.HookEvent{Name: "UserPromptSubmit", Prompt: text})
	if err != nil {
		return err
	}
	if said.Decision == skills.DecisionDeny {
		return &skills.Error{Code: skills.ErrDenied, Message: "a hook blocked the message: " + said.Reason}
	}
	if underAnotherAgent(ctx) {
		r.session.BeginTurn()
		return nil
	}
	invocations, err := r.session.Slash(ctx, text)
	if err != nil {
		return err
	}
	for _, inv := range invocations {
		if inv.Fork != nil { // a fork is never part of a stack
			return r.forkForUser(ctx, inv)
		}
		r.tell(inv.Name, messageOf(inv))
	}
	if len(invocations) > 0 || r.sessionOptions.Search == nil {
		return nil
	}
	note, err := r.session.Suggest(ctx, text)
	r.say(note)
	return err
}

// underAnotherAgent reports whether the agent is a step of a workflow or was handed the conversation.
// Eino then gives it what other agents said in the user's role, which must not invoke as the user.
func underAnotherAgent(ctx context.Context) bool {
	agents := slices.DeleteFunc(slices.Clone(compose.GetCurrentAddress(ctx)), func(s compose.AddressSegment) bool { return s.Type != adk.AddressSegmentAgent })
	return len(agents) > 1
}

func added(text string) *schema.Message {
	message := &schema.Message{Role: schema.User, Content: text, Extra: map[string]any{AddedKey: true}}
	adk.EnsureMessageID(message)
	return message
}

// messageOf returns an invocation's text and images.
func messageOf(inv *skills.Invocation) *schema.Message {
	message := added(inv.Message)
	if inv.Message == "" {
		message.Content = "The skill has no instructions."
	}
	parts := []schema.MessageInputPart{{Type: schema.ChatMessagePartTypeText, Text: message.Content}}
	for _, attachment := range inv.Attachments {
		if attachment.Data != nil {
			data := base64.StdEncoding.EncodeToString(attachment.Data)
			image := &schema.MessageInputImage{MessagePartCommon: schema.MessagePartCommon{Base64Data: &data, MIMEType: attachment.MediaType}}
			parts = append(parts, schema.MessageInputPart{Type: schema.ChatMessagePartTypeImageURL, Image: image})
		}
	}
	if len(parts) > 1 {
		message.Content, message.UserInputMultiContent = "", parts
	}
	return message
}

// say adds a text, if there is one, before the next request.
func (r *run) say(text string) {
	if text == "" {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.Run.Pending = append(r.Run.Pending, added(text))
}

// tell adds, before the next request, a message that the session counts on the model to keep.
func (r *run) tell(skill string, message *schema.Message) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.Run.Pending = append(r.Run.Pending, message)
	r.track(skill, message)
}

func (r *run) track(skill string, message *schema.Message) {
	if r.Told == nil {
		r.Told = map[string]string{}
	}
	maps.DeleteFunc(r.Told, func(_, earlier string) bool { return skill != "" && earlier == skill })
	r.Told[adk.GetMessageID(message)] = skill
}

// carry returns the skills whose text is no longer among messages. It does not matter what took
// them out: eino's summarization, other middleware, or a host that keeps only the answers.
func (r *run) carry(messages []*schema.Message) []*schema.Message {
	lost := map[string]string{}
	maps.Copy(lost, r.Told)
	for _, message := range messages {
		delete(lost, adk.GetMessageID(message))
	}
	if ids := slices.Sorted(maps.Keys(lost)); !slices.Equal(ids, r.carriedFor) {
		r.carried, r.carriedFor = nil, ids
		names := slices.Collect(maps.Values(lost))
		for _, inv := range r.session.Compact() {
			if slices.Contains(names, inv.Name) {
				r.carried = append(r.carried, schema.UserMessage(inv.Message))
			}
		}
	}
	return r.carried
}
