// Package agent is a small coding agent for any provider. It reads one message from each line of its
// input. Its skill support is in skills.go. The rest is its tools, its terminal, and the flags that say
// where skills are and how commands run.
package agent

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/skills/skills"
	"github.com/skills/skills/loop"
)

const maxRequests = 50

// A Chat is the history of one conversation in a provider's form. Its JSON is what -state keeps.
type Chat interface {
	// Send adds the request's messages to the history, calls the model, and adds its reply.
	Send(ctx context.Context, request loop.Request) (answer string, calls []loop.Call, err error)
	// AddResults adds the results of the reply's calls.
	AddResults(results []loop.Result)
}

// A Provider returns an empty chat. An empty baseURL or model stands for its default.
type Provider func(baseURL, model string) Chat

type agent struct {
	dir, stateFile string
	loader         *skills.Loader
	runner         skills.Runner
	newChat        func() Chat

	in   *bufio.Scanner
	out  io.Writer
	loop *loop.Loop
	chat Chat
}

// Run runs the agent with a command line, until its input ends.
func Run(ctx context.Context, provider Provider, args []string, in io.Reader, out io.Writer) error {
	a := &agent{in: bufio.NewScanner(in), out: out}
	if err := a.configure(ctx, provider, args); err != nil {
		return err
	}
	a.chat = a.newChat()
	saved, err := a.readState()
	if err != nil {
		return err
	}
	if err := a.open(ctx, saved); err != nil {
		return err
	}
	return errors.Join(a.serve(ctx), a.loop.Close(ctx))
}

func (a *agent) system() string { return "You are a coding agent working in " + a.dir + "." }

func (a *agent) serve(ctx context.Context) error {
	for {
		line, ok := a.readLine("> ")
		if !ok {
			return a.in.Err()
		}
		if line == "" {
			continue
		}
		answer, err := a.send(ctx, line)
		if err != nil {
			answer = "error: " + err.Error()
		}
		fmt.Fprintln(a.out, answer)
		if err := a.writeState(); err != nil {
			return err
		}
	}
}

func (a *agent) readLine(prompt string) (string, bool) {
	fmt.Fprint(a.out, prompt)
	ok := a.in.Scan()
	return strings.TrimSpace(a.in.Text()), ok
}

func (a *agent) ask(_ context.Context, question loop.Question) (bool, error) {
	line, _ := a.readLine(fmt.Sprintf("May %s run with %q? Asked because %q. [y/N] ", question.Tool, question.Input, question.Reason))
	return strings.EqualFold(line, "y"), a.in.Err()
}

// showHooks prints what hooks have to tell the user. This agent cannot run a hook that is not a command.
func (a *agent) showHooks(_ context.Context, _ skills.HookEvent, result *skills.HookResult) error {
	for _, failure := range result.Failures {
		fmt.Fprintf(a.out, "a hook failed: %q\n", failure.Error())
	}
	if result.SystemMessage != "" {
		fmt.Fprintf(a.out, "a hook says: %q\n", result.SystemMessage)
	}
	result.Unanswered = result.Unanswered || len(result.ForHost) > 0
	return nil
}

// summarize has the model sum the conversation up, and then empties the history.
func (a *agent) summarize(ctx context.Context) (string, error) {
	order := loop.Message{Text: "Sum up this conversation, with all that is needed to go on with the work."}
	summary, _, err := a.chat.Send(ctx, loop.Request{System: a.system(), Messages: []loop.Message{order}})
	if err == nil {
		a.chat = a.newChat()
	}
	return summary, err
}

const stateVersion = 1

type state struct {
	Version int             `json:"version"`
	Chat    Chat            `json:"chat"`
	Loop    json.RawMessage `json:"loop"`
}

// readState fills the chat from the state file, if there is one, and returns the saved loop.
func (a *agent) readState() ([]byte, error) {
	data, err := os.ReadFile(a.stateFile)
	if a.stateFile == "" || errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	saved := state{Chat: a.chat}
	if err := json.Unmarshal(data, &saved); err != nil || saved.Version != stateVersion {
		return nil, fmt.Errorf("%s is not a conversation that this program saved", a.stateFile)
	}
	return saved.Loop, nil
}

func (a *agent) writeState() error {
	if a.stateFile == "" {
		return nil
	}
	saved, err := a.loop.Save()
	if err != nil {
		return err
	}
	data, err := json.Marshal(state{Version: stateVersion, Chat: a.chat, Loop: saved})
	if err != nil {
		return err
	}
	if err := os.WriteFile(a.stateFile+".new", data, 0o600); err != nil {
		return err
	}
	return os.Rename(a.stateFile+".new", a.stateFile)
}
