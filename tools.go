package skills

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/skills/skills/internal/permission"
	"github.com/skills/skills/internal/text"
	"github.com/skills/skills/internal/tree"
)

// The names of the tools that a session gives the model.
const (
	ToolSkill       = "Skill"
	ToolSkillFile   = "SkillFile"   // with [SessionOptions.FileTool]
	ToolSkillSearch = "SkillSearch" // with [SessionOptions.Search]
)

const (
	defaultSearchLimit = 10
	maxSearchLimit     = 50
	filePageLength     = 50_000
)

// A Tool is a tool definition that any provider's API can be given.
type Tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	InputSchema json.RawMessage `json:"inputSchema"` // JSON Schema
}

// A ToolResult is the answer to a tool call.
type ToolResult struct {
	// Content goes back to the model. For a refusal, it says what to do next.
	Content string
	// Err is set for a refusal or a failure: mark the result as an error.
	Err error
	// Invocation is set if a skill was invoked. If it has a Fork, run that and send its answer
	// in place of Content.
	Invocation *Invocation
}

// A SearchFunc ranks skills for a query, best first.
type SearchFunc func(ctx context.Context, request SearchRequest) ([]*Skill, error)

// A SearchRequest is one search by one session.
type SearchRequest struct {
	Query  string
	Limit  int
	Skills []*Skill // those that the session's model may call, in listing order; any other result is dropped
	// Confident says that Query is a user's message, which may need no skill at all. It asks for only
	// the skills that fit it well, and for none if none does.
	Confident bool
}

// Tools returns the definitions of the session's tools. They depend on its options alone, so they
// never change, whatever skills come and go.
func (s *Session) Tools() []Tool {
	tools := []Tool{{
		ToolSkill,
		"Invoke a skill: a set of instructions for one kind of task. The available skills are listed in the conversation. " +
			"When one fits the task, invoke it before you do anything else, and follow the instructions that come back. Use only names that you were given.",
		schema(`"skill":{"type":"string","description":"The skill's name, exactly as listed."},`+
			`"args":{"type":"string","description":"Arguments for the skill, as a user would type them."}`, "skill"),
	}}
	if s.options.FileTool {
		tools = append(tools, Tool{
			ToolSkillFile,
			"Read a file that comes with a skill, such as a reference or a script that its instructions mention. Leave out the path to list its files.",
			schema(`"skill":{"type":"string","description":"The skill's name."},`+
				`"path":{"type":"string","description":"The file, relative to the skill's folder."},`+
				`"offset":{"type":"integer","minimum":0,"description":"Where to go on in a long file, as the previous result said."}`, "skill"),
		})
	}
	if s.options.Search != nil {
		tools = append(tools, Tool{
			ToolSkillSearch,
			"Search the full text of all skills for those that fit a task. Returns their names and descriptions, best first.",
			schema(`"query":{"type":"string","description":"The task in a sentence or two, with the tools, formats and terms that it involves."},`+
				`"limit":{"type":"integer","minimum":1,"maximum":50,"description":"How many results to return. The default is 10."}`, "query"),
		})
	}
	return tools
}

func schema(properties, required string) json.RawMessage {
	return json.RawMessage(`{"type":"object","properties":{` + properties + `},"required":["` + required + `"],"additionalProperties":false}`)
}

// toolInput holds the fields of every tool.
type toolInput struct {
	Skill, Args, Path, Query string
	Offset, Limit            int
}

// CallTool answers the model's call of one of the session's Tools. ok is false for any other
// name, which is the host's own to answer.
func (s *Session) CallTool(ctx context.Context, name string, input []byte) (result ToolResult, ok bool) {
	var run func(context.Context, toolInput) (ToolResult, error)
	switch {
	case name == ToolSkill:
		run = s.callSkill
	case name == ToolSkillFile && s.options.FileTool:
		run = s.callFile
	case name == ToolSkillSearch && s.options.Search != nil:
		run = s.callSearch
	default:
		return ToolResult{}, false
	}
	var in toolInput
	decoder := json.NewDecoder(bytes.NewReader(input))
	decoder.DisallowUnknownFields() // or "arguments" in place of "args" would be lost in silence
	err := decoder.Decode(&in)
	switch {
	case err != nil:
		err = newError(ErrRequest, "", "the input does not fit the tool's schema: %v", err).because(err)
	case name != ToolSkillSearch && strings.TrimSpace(in.Skill) == "":
		err = newError(ErrRequest, "", "the input has no skill")
	default:
		result, err = run(ctx, in)
	}
	if err != nil {
		result = ToolResult{Content: err.Error() + "\n\n" + advice(name, err), Err: err}
	}
	return result, true
}

// advice tells the model what to do after a refusal.
func advice(tool string, err error) string {
	var refusal *Error
	if !errors.As(err, &refusal) {
		refusal = &Error{}
	}
	switch code := refusal.Code; {
	case code == ErrRequest:
		return "Correct the input and call the tool again."
	case tool == ToolSkillFile && code != ErrHidden:
		return "Call the tool with a listed skill and no path to see which files you can read."
	case code == ErrUnknown:
		return "Use a name exactly as it is listed, or go on without a skill."
	case code == ErrHidden, code == ErrDenied, code == ErrUntrusted:
		return "Do not call it again or work around this. Go on without the skill, and tell the user if the task needs it."
	case code == ErrUnsafe:
		return "Call it again with plainer arguments, or go on without it."
	}
	return "Tell the user what went wrong, and go on without the skill if you can."
}

func (s *Session) callSkill(ctx context.Context, in toolInput) (ToolResult, error) {
	inv, err := s.Invoke(ctx, in.Skill, in.Args)
	if err != nil {
		return ToolResult{}, err
	}
	return ToolResult{Content: cmp.Or(inv.Message, "The skill has no instructions."), Invocation: inv}, nil
}

// readable returns a skill whose files the model may read: one that it may call, or whose
// instructions it has been given.
func (s *Session) readable(name string) (*Skill, error) {
	skill, err := s.Catalog().lookup(name, s.offersModel)
	if err != nil {
		return nil, err
	}
	id := skill.ID()
	s.mu.Lock()
	given := s.isForkedFor(skill) || slices.ContainsFunc(s.history, func(r record) bool { return r.ID == id })
	s.mu.Unlock()
	if given {
		return skill, nil
	}
	if v := skill.judge(permission.Rules{Ask: skill.catalog.found.Policy.Ask}); v.Decision == permission.Ask {
		return nil, newError(ErrHidden, skill.name, "its files can be read once it has been invoked, because of %s in %s", v.Rule, v.Rule.Origin)
	}
	return skill, skill.admit(CallerModel)
}

func (s *Session) callFile(ctx context.Context, in toolInput) (ToolResult, error) {
	skill, err := s.readable(in.Skill)
	if err != nil {
		return ToolResult{}, err
	}
	var content string
	if in.Path == "" || in.Path == "." {
		files, err := skill.Files(ctx)
		if err != nil {
			return ToolResult{}, err
		}
		for i, name := range files {
			files[i] = asOneLine(name)
		}
		content = strings.Join(files, "\n")
	} else if content, err = s.readText(ctx, skill, in.Path); err != nil {
		return ToolResult{}, err
	}
	if in.Offset < 0 || in.Offset > len(content) {
		return ToolResult{}, newError(ErrRequest, skill.name, "the offset must be from 0 to %d", len(content))
	}
	page, cut := text.Ellipsize(content[in.Offset:], filePageLength, "")
	if cut {
		page += fmt.Sprintf("\n\n[There is more: call again with offset %d.]", in.Offset+len(page))
	}
	return ToolResult{Content: cmp.Or(strings.ToValidUTF8(page, ""), "[The file has nothing more.]")}, nil
}

func (s *Session) readText(ctx context.Context, skill *Skill, name string) (string, error) {
	if dir := skill.Dir(); dir != "" {
		path := tree.Abs(dir, strings.ReplaceAll(name, `\`, "/"))
		c := s.Catalog()
		s.mu.Lock()
		// A skill that removes the host's Read tool does not mean its own files.
		ofTurn := slices.DeleteFunc(s.turn.disallowed(""), func(r permission.Placed) bool { return r.CoversAll() })
		s.mu.Unlock()
		rules := permission.Rules{Deny: slices.Concat(c.found.Policy.Deny, c.found.Policy.Ask, ofTurn)}
		if v := permission.Decide(ctx, c.found.Layout.Places(), rules, permission.Use{Tool: permission.Read, Input: path}); v.Decision == permission.Deny {
			return "", newError(ErrDenied, skill.name, "%s cannot be read, because of %s in %s", name, v.Rule, v.Rule.Origin)
		}
	}
	data, err := skill.ReadFile(ctx, name)
	if err != nil {
		return "", err
	}
	decoded := text.Decode(data)
	if bytes.IndexByte(decoded, 0) >= 0 {
		return "", newError(ErrUnreadable, skill.name, "%s is not text: it holds %d bytes of binary data", name, len(data))
	}
	return string(decoded), nil
}

func (s *Session) callSearch(ctx context.Context, in toolInput) (ToolResult, error) {
	found, err := s.Search(ctx, in.Query, min(in.Limit, maxSearchLimit))
	if err != nil {
		return ToolResult{}, err
	}
	return ToolResult{Content: cmp.Or(found.Text, "No skill matches. Try other words, or go on without one.")}, nil
}

// Search lists the skills that the model may call and that best fit a query, best first and with
// no description dropped. A limit below 1 stands for 10. It needs [SessionOptions.Search].
func (s *Session) Search(ctx context.Context, query string, limit int) (Listing, error) {
	switch {
	case s.options.Search == nil:
		return Listing{}, newError(ErrRequest, "", "the session has no search function")
	case strings.TrimSpace(query) == "":
		return Listing{}, newError(ErrRequest, "", "the query is empty")
	case len(query) > maxArgumentsSize:
		return Listing{}, newError(ErrLimit, "", "the query is over the limit of 1 MiB")
	}
	c, limit := s.Catalog(), cmp.Or(max(limit, 0), defaultSearchLimit)
	offered := slices.DeleteFunc(c.Skills(), func(skill *Skill) bool { return !s.offersModel(skill) })
	found, err := s.options.Search(ctx, SearchRequest{Query: query, Limit: limit, Skills: offered})
	if err != nil {
		return Listing{}, err
	}
	// The function may answer with the skills of another catalog, whose visibility is not ours.
	var own []*Skill
	for _, skill := range found {
		if skill == nil || len(own) == limit {
			continue
		}
		if skill = c.ByID(skill.ID()); skill != nil && c.byName[skill.name] == skill && s.offersModel(skill) && !slices.Contains(own, skill) {
			own = append(own, skill)
		}
	}
	return Lister{Budget: NoBudget, Format: s.options.Lister.Format}.list(c.found.Policy, own, s.offersModel), nil
}
