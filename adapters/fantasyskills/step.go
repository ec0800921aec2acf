package fantasyskills

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"charm.land/fantasy"

	"github.com/skills/skills/loop"
)

// prepareStep gives a step the loop's prompt, messages, tools and model. The host's own PrepareStep
// comes in between, and the tools that it chooses are guarded like any others.
func (r *run) prepareStep(
	ctx context.Context, step fantasy.PrepareStepFunctionOptions,
) (context.Context, fantasy.PrepareStepResult, error) {
	var prepared fantasy.PrepareStepResult
	if n := len(step.Steps); n > 0 {
		r.endStep(step.Steps[n-1])
	}
	if err := r.nextRequest(ctx, nil); err != nil {
		return ctx, prepared, err
	}
	messages := slices.Concat(r.system(r.options.System), r.history)
	if prepare := r.call.PrepareStep; prepare != nil {
		var err error
		step = fantasy.PrepareStepFunctionOptions{Steps: r.steps, StepNumber: len(r.steps), Model: r.model, Messages: messages}
		if ctx, prepared, err = prepare(ctx, step); err != nil {
			return ctx, prepared, err
		}
	}
	if prepared.Messages == nil {
		prepared.Messages = messages
	}
	if err := r.setMessages(ctx, &prepared); err != nil {
		return ctx, prepared, err
	}
	if err := r.setTools(ctx, &prepared); err != nil {
		return ctx, prepared, err
	}
	r.batch = &batch{}
	prepared.Model = r.stepModel(prepared.Model)
	return ctx, prepared, nil
}

// nextRequest takes the loop's next request, and adds its messages to the history. It leaves out the
// skills that are present.
func (r *run) nextRequest(ctx context.Context, present []string) (err error) {
	if r.request, err = r.loop.Request(ctx); err != nil {
		return err
	}
	for _, m := range r.Unsure {
		if !digestsOf(r.history)[digest(m.Text)] {
			r.add(m)
		}
	}
	r.Unsure = nil
	for _, m := range r.request.Messages {
		if !m.Given && !slices.Contains(present, m.Skill) {
			r.add(m)
		}
	}
	return nil
}

func (r *run) add(m loop.Message) {
	var files []fantasy.FilePart
	for _, image := range m.Images {
		files = append(files, fantasy.FilePart{Data: image.Data, MediaType: image.MediaType})
	}
	message := fantasy.NewUserMessage(m.Text, files...)
	r.added = append(r.added, message)
	r.history = append(r.history, message)
	if m.Lasting {
		maps.DeleteFunc(r.Told, func(_, skill string) bool { return skill != "" && skill == m.Skill })
		r.Told[digest(m.Text)] = m.Skill
		r.lasting = append(r.lasting, m)
	}
}

// doubtLasting follows a call that failed, whose messages the host may or may not have kept.
func (r *run) doubtLasting() {
	for _, m := range r.lasting {
		delete(r.Told, digest(m.Text))
		if m.Skill == "" {
			r.Unsure = append(r.Unsure, m)
		} else {
			r.loop.Session().Forget(m.Skill)
		}
	}
}

// system returns the system message, if there is one. own is the host's part, which an agent's prompt replaces.
func (r *run) system(own string) []fantasy.Message {
	if r.loop.Agent().Prompt != "" {
		own = ""
	}
	prompt := strings.Trim(own+"\n\n"+r.request.System, "\n")
	if prompt == "" {
		return nil
	}
	return []fantasy.Message{fantasy.NewSystemMessage(prompt)}
}

// setMessages adds to a step's messages the skills and the start text that are no longer among them.
// It does not matter what took them out: a summary, the host's PrepareStep, or a host that keeps only the answers.
func (r *run) setMessages(ctx context.Context, prepared *fantasy.PrepareStepResult) error {
	before := r.request.System
	told := len(r.Told)
	kept := digestsOf(prepared.Messages)
	maps.DeleteFunc(r.Told, func(text, _ string) bool { return !kept[text] })
	if len(r.Told) < told {
		if err := r.loop.Compact(ctx, loop.Auto, nil); err != nil {
			return err
		}
		present := slices.DeleteFunc(slices.Collect(maps.Values(r.Told)), func(skill string) bool { return skill == "" })
		earlier := len(r.added)
		if err := r.nextRequest(ctx, present); err != nil {
			return err
		}
		prepared.Messages = slices.Concat(prepared.Messages, r.added[earlier:])
	}
	startsWithSystem := len(prepared.Messages) > 0 && prepared.Messages[0].Role == fantasy.MessageRoleSystem
	if startsWithSystem && prepared.System == nil && r.request.System == before {
		return nil // it is the one that prepareStep wrote, perhaps with the host's cache marks
	}
	own := r.options.System
	if prepared.System != nil {
		own = *prepared.System
	}
	if startsWithSystem {
		prepared.Messages = prepared.Messages[1:]
	}
	prepared.Messages = slices.Concat(r.system(own), prepared.Messages)
	prepared.System = nil // or fantasy would put it in the place of the first message
	return nil
}

func textsOf(message fantasy.Message) []string {
	var texts []string
	for _, part := range message.Content {
		if text, ok := fantasy.AsMessagePart[fantasy.TextPart](part); ok {
			texts = append(texts, text.Text)
		}
	}
	return texts
}

// digestsOf returns the digests of the texts in the user's role.
func digestsOf(messages []fantasy.Message) map[string]bool {
	digests := map[string]bool{}
	for _, message := range messages {
		if message.Role != fantasy.MessageRoleUser {
			continue
		}
		for _, text := range textsOf(message) {
			digests[digest(text)] = true
		}
	}
	return digests
}

func digest(text string) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(strings.TrimSpace(text))))
}
