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

	"github.com/skills/skills/loop"
)

// BeforeModelRewriteState begins the user's turn, and adds what skills and hooks have to say.
func (m *middleware) BeforeModelRewriteState(
	ctx context.Context, agent *adk.ChatModelAgentState, _ *adk.ModelContext,
) (context.Context, *adk.ChatModelAgentState, error) {
	r := m.run(ctx)
	unseen, err := r.open(ctx, stored(ctx).Messages)
	if err != nil {
		return ctx, nil, err
	}
	if message := lastFromUser(unseen); message != nil {
		err = r.beginTurn(ctx, textOf(message))
	} else if r.Run.Forking != "" {
		err = r.resumeTypedFork(ctx)
	}
	if err == nil {
		r.request, err = r.loop.Request(ctx)
	}
	if err != nil {
		return ctx, nil, errors.Join(err, r.save(ctx)) // it may be an interrupt
	}
	added := r.takeMessages()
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
	if underAnotherAgent(ctx) {
		return r.loop.Relay(ctx, text)
	}
	err := r.loop.User(typedForkAddress(ctx), text)
	if stack, _, _ := r.loop.Session().ParseSlash(text); isInterrupt(err) && len(stack) > 0 {
		r.Run.Forking = stack[0].Name()
	}
	return err
}

// underAnotherAgent reports whether the agent is a step of a workflow or was handed the conversation.
// Eino then gives it what other agents said in the user's role, which must not invoke as the user.
func underAnotherAgent(ctx context.Context) bool {
	agents := 0
	for _, segment := range compose.GetCurrentAddress(ctx) {
		if segment.Type == adk.AddressSegmentAgent {
			agents++
		}
	}
	return agents > 1
}

// takeMessages returns the messages to add before this request, and notes those that the model must keep.
func (r *run) takeMessages() []*schema.Message {
	added := r.Run.Pending
	r.Run.Pending = nil
	for _, m := range r.request.Messages {
		if m.Given { // eino has it already
			continue
		}
		message := einoMessage(m)
		added = append(added, message)
		if m.Lasting {
			maps.DeleteFunc(r.Told, func(_, skill string) bool { return skill != "" && skill == m.Skill })
			r.Told[adk.GetMessageID(message)] = m.Skill
		}
	}
	return added
}

func einoMessage(m loop.Message) *schema.Message {
	message := &schema.Message{Role: schema.User, Content: m.Text, Extra: map[string]any{AddedKey: true}}
	adk.EnsureMessageID(message)
	if len(m.Images) == 0 {
		return message
	}
	parts := []schema.MessageInputPart{{Type: schema.ChatMessagePartTypeText, Text: m.Text}}
	for _, image := range m.Images {
		data := base64.StdEncoding.EncodeToString(image.Data)
		parts = append(parts, schema.MessageInputPart{
			Type:  schema.ChatMessagePartTypeImageURL,
			Image: &schema.MessageInputImage{MessagePartCommon: schema.MessagePartCommon{Base64Data: &data, MIMEType: image.MediaType}},
		})
	}
	message.Content, message.UserInputMultiContent = "", parts
	return message
}

// carry returns what stands in for the lasting messages that are no longer among messages. It does not
// matter what took them out: eino's summarization, other middleware, or a host that keeps only the answers.
func (r *run) carry(ctx context.Context, messages []*schema.Message) ([]*schema.Message, error) {
	lost := maps.Clone(r.Told)
	for _, message := range messages {
		delete(lost, adk.GetMessageID(message))
	}
	if len(lost) == 0 {
		return nil, nil
	}
	ids := slices.Sorted(maps.Keys(lost))
	if slices.ContainsFunc(ids, func(id string) bool { return !slices.Contains(r.CarriedFor, id) }) {
		err := r.loop.Compact(ctx, loop.Auto, nil)
		if err == nil {
			r.request, err = r.loop.Request(ctx)
		}
		if err != nil {
			return nil, err
		}
		r.Carried, r.CarriedFor = r.request.Messages, ids
	}
	var carried []*schema.Message
	lostSkills := slices.Collect(maps.Values(lost))
	for _, m := range r.Carried {
		if m.Skill == "" || slices.Contains(lostSkills, m.Skill) {
			carried = append(carried, schema.UserMessage(m.Text))
		}
	}
	return carried, nil
}
