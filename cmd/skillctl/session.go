package main

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skills/skills"
	"github.com/skills/skills/internal/cli"
)

// maxRequestSize holds the largest arguments however JSON escapes them.
const maxRequestSize = 16 << 20

type request struct {
	Op string

	Input, Skill, Args string // of the user and the model
	Name               string // of an agent
	Path, Query        string
	Limit              int
	State              json.RawMessage

	Event, Source, Agent, Tool string
	ToolInput, ToolResponse    json.RawMessage
	AgentID, Trigger, Reason   string
	LastMessage                string
	StopHookActive             bool
}

// lacks returns the field that the request's op needs, if it is empty.
func (r request) lacks() string {
	switch {
	case r.Op == "model" && r.Skill == "":
		return "skill"
	case r.Op == "agent" && r.Name == "":
		return "name"
	case r.Op == "touch" && r.Path == "":
		return "path"
	case r.Op == "permit" && r.Tool == "":
		return "tool"
	case r.Op == "hook" && r.Event == "":
		return "event"
	}
	return ""
}

func (r request) hookEvent() skills.HookEvent {
	return skills.HookEvent{
		Name:           r.Event,
		Tool:           r.Tool,
		ToolInput:      r.ToolInput,
		ToolResponse:   r.ToolResponse,
		Prompt:         r.Input,
		Source:         r.Source,
		Trigger:        r.Trigger,
		Reason:         r.Reason,
		AgentID:        cmp.Or(r.AgentID, r.Agent),
		AgentType:      r.Agent,
		StopHookActive: r.StopHookActive,
		LastMessage:    r.LastMessage,
	}
}

type server struct {
	session *skills.Session
	options *skills.SessionOptions
	shared  *cli.Flags
}

func (c *call) sessionCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "session",
		Short:             "Run a session over JSON lines",
		Example:           "  skillctl session --trust < requests.jsonl",
		Args:              operands(0, 0),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return c.runSession(cmd.Context())
		},
	}
}

func (c *call) runSession(ctx context.Context) error {
	options, err := c.shared.SessionOptions(ctx)
	if err != nil {
		return err
	}
	catalog, err := c.shared.Load(ctx)
	if err != nil {
		return err
	}
	s := server{session: skills.NewSession(catalog, options), options: options, shared: &c.shared}
	defer func() { _ = s.session.Close(ctx) }() // its runner stops what it is told to
	for line := range readLines(ctx, c.stdin) {
		answer, err := s.answer(ctx, line)
		if err != nil {
			answer = errorReply(err)
		}
		if err := c.printJSON(answer); err != nil {
			return err
		}
	}
	return nil
}

// readLines yields the lines that are not blank, each cut one byte past the limit. It reads aside,
// because a read of stdin cannot be interrupted and a signal must still end the program.
func readLines(ctx context.Context, stdin io.Reader) func(yield func([]byte) bool) {
	lines := make(chan []byte)
	go func() {
		defer close(lines)
		reader := bufio.NewReader(stdin)
		for more := true; more; {
			var line []byte
			line, more = readLine(reader)
			select {
			case lines <- bytes.TrimPrefix(line, []byte("\uFEFF")):
			case <-ctx.Done():
				return
			}
		}
	}()
	return func(yield func([]byte) bool) {
		for {
			select {
			case line, open := <-lines:
				blank := len(bytes.TrimSpace(line)) == 0
				if !open || !blank && !yield(line) {
					return
				}
			case <-ctx.Done():
				return
			}
		}
	}
}

func readLine(reader *bufio.Reader) (line []byte, more bool) {
	for {
		part, err := reader.ReadSlice('\n')
		room := maxRequestSize + 1 - len(line)
		line = append(line, part[:min(len(part), room)]...)
		if !errors.Is(err, bufio.ErrBufferFull) {
			return line, err == nil
		}
	}
}

func badRequest(format string, args ...any) error {
	return &skills.Error{Code: skills.ErrRequest, Message: fmt.Sprintf(format, args...)}
}

func (s *server) answer(ctx context.Context, line []byte) (any, error) {
	if len(line) > maxRequestSize {
		return nil, &skills.Error{Code: skills.ErrLimit, Message: "the request is over the limit of 16 MiB"}
	}
	var r request
	if err := json.Unmarshal(line, &r); err != nil {
		return nil, badRequest("a request is one JSON object on a line: %v", err)
	}
	if field := r.lacks(); field != "" {
		return nil, badRequest("%s needs %q", r.Op, field)
	}
	return s.dispatch(ctx, r)
}

func (s *server) dispatch(ctx context.Context, r request) (any, error) {
	switch session := s.session; r.Op {
	case "list":
		return listingReply(session.Listing()), nil
	case "prompt":
		return reply{"text": session.Prompt()}, nil
	case "menu":
		return reply{"entries": orEmpty(session.Menu())}, nil
	case "user":
		invocations, err := session.Slash(ctx, r.Input)
		return invocationsReply(invocations...), err
	case "model":
		inv, err := session.Invoke(ctx, r.Skill, r.Args)
		if err != nil {
			return nil, err
		}
		return invocationsReply(inv), nil
	case "touch":
		change, err := session.Touch(ctx, r.Path)
		return changeReply(change), err
	case "refresh":
		change, err := session.Refresh(ctx)
		return changeReply(change), err
	case "permit":
		permission := session.Permit(ctx, skills.ToolUse{Tool: r.Tool, Input: r.Input})
		return reply{"decision": permission.Decision, "rule": permission.Rule, "origin": permission.Origin}, permission.Err
	case "hook":
		result, err := session.RunHooks(ctx, r.hookEvent())
		return hookReply(result), err
	case "agents":
		agents, err := session.Agents(ctx)
		return reply{"entries": orEmpty(agents)}, err
	case "agent":
		inv, err := session.InvokeAgent(ctx, r.Name, r.Input)
		if err != nil {
			return nil, err
		}
		return agentReply(inv), nil
	case "servers":
		servers, diagnostics, err := session.Catalog().Servers(ctx)
		return reply{"entries": orEmpty(servers), "diagnostics": orEmpty(diagnostics)}, err
	case "suggest":
		note, err := session.Suggest(ctx, r.Input)
		return reply{"note": note}, err
	case "forget":
		session.Forget(strings.Fields(r.Skill)...)
		return reply{}, nil
	case "compact":
		return invocationsReply(session.Compact()...), nil
	case "diagnostics":
		diagnostics, err := allDiagnostics(ctx, session.Catalog())
		return reply{"diagnostics": orEmpty(diagnostics)}, err
	case "search":
		found, err := session.Search(ctx, r.Query, r.Limit)
		return listingReply(found), err
	case "save":
		state, err := session.Save()
		return reply{"state": json.RawMessage(state)}, err
	case "resume":
		err := s.resume(ctx, r.State)
		return reply{"promptChanged": s.session.PromptChanged()}, err
	}
	return nil, badRequest("there is no op %q: use list, prompt, menu, user, model, touch, refresh, permit, hook, "+
		"agents, agent, servers, forget, compact, diagnostics, search, suggest, save or resume", r.Op)
}

// allDiagnostics adds what a load does not read: the agents and the servers.
func allDiagnostics(ctx context.Context, catalog *skills.Catalog) ([]skills.Diagnostic, error) {
	_, ofAgents, err := catalog.Agents(ctx)
	if err != nil {
		return nil, err
	}
	_, ofServers, err := catalog.Servers(ctx)
	return slices.Concat(catalog.Diagnostics(), ofAgents, ofServers), err
}

func (s *server) resume(ctx context.Context, state []byte) error {
	catalog, err := s.shared.Load(ctx)
	if err != nil {
		return err
	}
	session, err := skills.ResumeSession(ctx, catalog, state, s.options)
	if err != nil {
		return err
	}
	earlier := s.session
	s.session = session
	return earlier.Close(ctx)
}
