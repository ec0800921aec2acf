package agent

import (
	"context"
	"errors"

	"github.com/skills/skills"
	"github.com/skills/skills/loop"
)

// open loads the skills and plugins, and starts the conversation or continues a saved one.
func (a *agent) open(ctx context.Context, saved []byte) error {
	catalog, err := a.loader.Load(ctx)
	if err != nil {
		return err
	}
	options := loop.Options{System: a.system(), Tools: a.tools(), Ask: a.ask, AfterHooks: a.showHooks, Saved: saved}
	options.Subagent = func(ctx context.Context, child *loop.Loop) (string, error) { return converse(ctx, child, a.newChat()) }
	options.Session = skills.SessionOptions{FileTool: true, Renderer: skills.Renderer{Runner: a.runner}}
	a.loop, err = loop.New(ctx, catalog, options)
	return err
}

// send takes a line that the user typed, and returns the model's answer.
func (a *agent) send(ctx context.Context, line string) (string, error) {
	if line == "/compact" {
		return "Compacted.", a.loop.Compact(ctx, loop.Manual, a.summarize)
	}
	if err := a.loop.User(ctx, line); err != nil {
		return "", err
	}
	return converse(ctx, a.loop, a.chat)
}

// converse lets the model work until it has an answer. It serves the main conversation and each subagent.
func converse(ctx context.Context, l *loop.Loop, chat Chat) (string, error) {
	for range maxRequests {
		request, err := l.Request(ctx)
		if err != nil {
			return "", err
		}
		answer, calls, err := chat.Send(ctx, request)
		if err != nil {
			return "", err
		}
		if len(calls) > 0 {
			chat.AddResults(l.Calls(ctx, calls))
		} else if done, err := l.Stop(ctx, answer); done || err != nil {
			return answer, err
		}
	}
	return "", errors.New("the model is still at work: send a message to let it go on")
}
