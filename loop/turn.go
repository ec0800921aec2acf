package loop

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"unicode"

	"github.com/skills/skills"
)

// The loop's own messages that a host might take for the user's start with these.
const (
	goOnHeading    = "A Stop hook asks you to go on: "
	summaryHeading = "The conversation so far was replaced by this summary:\n\n"
)

// User begins a turn with a message that the user typed. It refreshes the catalog, runs the hooks, and
// invokes the skills of a message such as "/review 12". The text and all that follows from it come with
// the next [Loop.Request]. For a message that is only an image, text is empty.
//
// If it fails, do not call the model. A hook that blocks the message gives [skills.ErrDenied], and a
// /name that is no skill gives [skills.ErrUnknown], unless it begins a sentence such as "/tmp is full".
//
// A new turn ends the last one's restrictions, and a /name in the text unlocks a skill that is only for
// the user. So for words that come from anyone else, use [Loop.Relay].
func (l *Loop) User(ctx context.Context, text string) error {
	fromHooks, err := l.submit(ctx, text)
	if err != nil {
		return err
	}
	stack, args, err := l.session.ParseSlash(text)
	if err != nil && !isProse(text, err) {
		return err
	}
	var messages []Message
	if len(stack) == 0 {
		messages, err = l.ordinaryMessage(ctx, text)
	} else {
		messages, err = l.invokeTyped(ctx, text, stack, strings.TrimSpace(args))
	}
	if err != nil {
		return err
	}
	l.add(fromHooks, Message{Text: text, Given: true})
	l.add(messages...)
	return nil
}

// Relay is [Loop.User] for a message from another agent or a program. It invokes and unlocks no skill.
func (l *Loop) Relay(ctx context.Context, text string) error {
	fromHooks, err := l.submit(ctx, text)
	if err != nil {
		return err
	}
	l.session.BeginTurn()
	l.add(fromHooks, Message{Text: text, Given: true})
	return nil
}

// submit does what precedes any new turn, and returns what the hooks add to the message.
// It fails if the message may not be sent.
func (l *Loop) submit(ctx context.Context, text string) (Message, error) {
	isSummary := strings.HasPrefix(text, summaryHeading) || text != "" && text == l.summary
	switch {
	case l.state.Subagent != nil:
		return Message{}, misuse("a subagent takes no message: its task comes with its first Request")
	case isSummary || strings.HasPrefix(text, goOnHeading):
		return Message{}, misuse("a summary or a hook's reason must not begin a turn: it reaches the model through Request")
	}
	l.locked(func() {
		l.state.Stopped = ""
		l.state.Continued = false
		l.summary = ""
		l.ownTools = nil
	})
	if !l.options.PerRequest {
		change, err := l.session.Refresh(ctx)
		if err != nil {
			return Message{}, err
		}
		l.add(Message{Text: change.Note, Lasting: true})
	}
	if err := l.start(ctx); err != nil {
		return Message{}, err
	}
	return l.askPromptHooks(ctx, skills.HookEvent{Name: "UserPromptSubmit", Prompt: text})
}

func (l *Loop) askPromptHooks(ctx context.Context, event skills.HookEvent) (Message, error) {
	result, err := l.runHooks(ctx, event)
	if result.Decision == skills.DecisionDeny {
		return Message{}, denial("a hook blocked the message: " + objection(result))
	}
	return Message{Text: result.Context}, err
}

// isProse reports whether a message that starts with an unknown /name is a sentence, such as
// "/tmp is full, why?". Any other is a command, as "/deploy prod" is, which the model must not try in the skill's place.
func isProse(text string, unknown error) bool {
	var refusal *skills.Error
	if !errors.As(unknown, &refusal) {
		return false
	}
	words := strings.Fields(text)
	if _, err := os.Stat(strings.TrimRight(words[0], ".,:;!?")); err == nil && len(words) > 1 {
		return true
	}
	if len(refusal.Candidates) > 0 {
		return false
	}
	unlikeAName := func(r rune) bool { return unicode.IsPunct(r) && !strings.ContainsRune("/-_:", r) }
	return strings.ContainsFunc(words[0], unlikeAName) || len(words) > 1 && isVerb(words[1])
}

// isVerb reports a word that goes on with a sentence about a folder or a route, which need not be on this machine.
func isVerb(word string) bool {
	verbs := strings.Fields("is isn't was wasn't has hasn't does doesn't can't won't seems looks keeps contains returns gives fails")
	return slices.Contains(verbs, strings.ReplaceAll(word, "’", "'"))
}

// ordinaryMessage begins a turn with a message that invokes no skill, and returns what is to follow it.
func (l *Loop) ordinaryMessage(ctx context.Context, text string) ([]Message, error) {
	_, err := l.session.Slash(ctx, "> "+text) // quoted, a slash at its start is no command
	if err != nil || l.options.Session.Search == nil {
		return nil, err
	}
	note, err := l.session.Suggest(ctx, text)
	return []Message{{Text: note}}, err
}

// invokeTyped begins a turn with the skills that the user typed, and returns what is to follow that line.
func (l *Loop) invokeTyped(ctx context.Context, text string, stack []*skills.Skill, args string) ([]Message, error) {
	var messages []Message
	for _, skill := range stack {
		if skill.Frontmatter().Fork && l.options.Subagent == nil {
			return nil, noSubagent(skill.Name())
		}
		event := skills.HookEvent{Name: "UserPromptExpansion", Prompt: text, CommandName: skill.Name(), CommandArgs: args}
		fromHooks, err := l.askPromptHooks(ctx, event)
		if err != nil {
			return nil, err
		}
		messages = append(messages, fromHooks)
	}
	invocations, err := l.session.Slash(ctx, text)
	if err != nil {
		return nil, err
	}
	for _, inv := range invocations {
		if inv.Fork != nil { // a fork is never part of a stack
			answer, err := l.runSubagent(ctx, inv)
			var refusal *Refusal
			if errors.As(err, &refusal) { // its words are for a model
				err = refusal.Err
			}
			return append(messages, Message{Text: "The skill " + inv.Name + " ran in a subagent, which answered:\n\n" + answer}), err
		}
		messages = append(messages, messageOf(inv))
	}
	return messages, nil
}

// Stop runs the Stop hooks on an answer that calls no tool. If done is false and there is no error,
// a hook wants the model to go on, and its reason comes with the next [Loop.Request]. A hook may never
// be content, so bound the number of requests.
func (l *Loop) Stop(ctx context.Context, answer string) (done bool, err error) {
	event := skills.HookEvent{Name: "Stop", LastMessage: answer}
	if l.state.Subagent != nil {
		event.Name = "SubagentStop"
	}
	l.locked(func() {
		event.StopHookActive = l.state.Continued
		l.state.Replied = true
	})
	result, err := l.report(ctx, event)
	if err != nil || result.Decision != skills.DecisionDeny {
		return err == nil, err
	}
	l.add(Message{Text: goOnHeading + result.Reason})
	l.locked(func() { l.state.Continued = true })
	return false, nil
}

// A Trigger says why a conversation is compacted. Hooks match on it.
type Trigger string

// The triggers.
const (
	Auto   Trigger = "auto"   // the context is full
	Manual Trigger = "manual" // the user asked for it
)

// Compact replaces the conversation by a summary. summarize writes the summary, and then empties the
// host's history. The next [Loop.Request] brings the summary, the skills that still apply and the text of
// the start hooks. The turn and its restrictions go on. If summarize fails, nothing changes.
//
// If something else has shortened the history already, summarize is nil.
func (l *Loop) Compact(ctx context.Context, trigger Trigger, summarize func(context.Context) (string, error)) error {
	if _, err := l.report(ctx, skills.HookEvent{Name: "PreCompact", Trigger: string(trigger)}); err != nil {
		return err
	}
	var messages []Message
	if summarize != nil {
		summary, err := summarize(ctx)
		if err != nil {
			return err
		}
		l.summary = summary
		messages = append(messages, Message{Text: summaryHeading + summary})
	}
	l.startAgainWith(messages)
	_, err := l.report(ctx, skills.HookEvent{Name: "PostCompact", Trigger: string(trigger)})
	return err
}

// startAgainWith puts messages and the skills that a compaction carries before all else that the model is yet to get.
func (l *Loop) startAgainWith(messages []Message) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, inv := range l.session.Compact() {
		if !slices.ContainsFunc(l.state.Pending, func(m Message) bool { return m.Skill == inv.Name }) {
			messages = append(messages, messageOf(inv))
		}
	}
	l.state.Pending = append(messages, l.state.Pending...)
	if agent := l.state.Subagent; agent != nil {
		l.addStartText(agent.StartText)
	} else if l.state.Start != sourceStartup {
		l.state.Start = sourceCompact
	}
}
