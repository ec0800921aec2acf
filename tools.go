package skills

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/skills/skills/internal/permission"
	"github.com/skills/skills/internal/text"
	"github.com/skills/skills/internal/toolcall"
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

// A Dialect is the subset of JSON Schema that a provider takes. The zero Dialect suits Anthropic and MCP.
type Dialect string

// The other dialects.
const (
	DialectOpenAIStrict Dialect = "openai-strict" // every property is required, and an optional one may be null
	DialectGemini       Dialect = "gemini"        // there is no additionalProperties
)

// Tools returns the definitions of the session's tools. They depend on its options alone, so they
// never change, whatever skills come and go.
func (s *Session) Tools() []Tool {
	definitions := []toolcall.Definition{toolcall.Skill()}
	if s.options.FileTool {
		definitions = append(definitions, toolcall.File())
	}
	if s.options.Search != nil {
		definitions = append(definitions, toolcall.Search())
	}
	return convert(definitions, func(d toolcall.Definition) Tool {
		return Tool{d.Name, d.Description, d.Schema(s.options.Dialect == DialectOpenAIStrict, s.options.Dialect == DialectGemini)}
	})
}

// CallTool answers the model's call of one of the session's Tools. ok is false for any other
// name, which is the host's own to answer.
func (s *Session) CallTool(ctx context.Context, name string, input []byte) (result ToolResult, ok bool) {
	var run func(context.Context, toolcall.Input) (ToolResult, error)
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
	in, err := toolcall.Read(input)
	switch {
	case err != nil:
	case name != ToolSkillSearch && strings.TrimSpace(in.Skill) == "":
		err = newError(ErrRequest, "", "the input has no skill")
	default:
		if result, err = run(ctx, in); err == nil {
			return result, true
		} else if name == ToolSkill { // the observer has heard of it
			return refusal(name, err), true
		}
	}
	err = publicError(err, "")
	s.options.Renderer.refuse(ctx, nil, err)
	return refusal(name, err), true
}

// refusal keeps from the model the text of an error that is not this package's own.
func refusal(tool string, err error) ToolResult {
	known := &Error{Message: "the host could not answer the call"}
	errors.As(err, &known)
	return ToolResult{Content: known.forModel() + "\n\n" + advice(tool, known.Code), Err: err}
}

// advice tells the model what to do after a refusal.
func advice(tool string, code ErrorCode) string {
	switch {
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

func (s *Session) callSkill(ctx context.Context, in toolcall.Input) (ToolResult, error) {
	inv, err := s.Invoke(ctx, in.Skill, in.Args)
	if err != nil {
		return ToolResult{}, err
	}
	return ToolResult{Content: cmp.Or(inv.Message, "The skill has no instructions."), Invocation: inv}, nil
}

// readable returns a skill whose files the model may read: one that it may call unasked, or whose
// instructions it has been given.
func (s *Session) readable(ctx context.Context, name string) (*Skill, error) {
	c := s.Catalog()
	skill, err := c.lookup(name, s.offersModel)
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	given, limits := s.isForkedFor(skill) || s.history.Has(skill.ID()), s.turn.Limits("")
	s.mu.Unlock()
	if given {
		return skill, nil
	}
	if err := skill.admit(CallerModel); err != nil {
		return nil, err
	}
	if verdict := c.decide(ctx, limits, nil, permission.Use{Tool: ToolSkill, Names: skill.ruleNames()}); verdict.Decision != permission.None {
		return nil, newError(ErrHidden, skill.name, "its files can be read once it has been invoked, because of %s", verdict.Restriction())
	}
	return skill, nil
}

func (s *Session) readText(ctx context.Context, skill *Skill, name string) (string, error) {
	now := s.snapshot()
	// A skill or an agent that removes the host's Read tool does not mean the skill's own files.
	limits := permission.Rules{Deny: slices.DeleteFunc(now.turn.Limits("").Deny, permission.Placed.CoversAll)}
	use := permission.Use{Tool: permission.Read, Input: tree.Abs(skill.Dir(), strings.ReplaceAll(name, `\`, "/"))}
	if verdict := now.catalog.decide(ctx, limits, nil, use); verdict.Decision != permission.None {
		return "", newError(ErrDenied, skill.name, "%s cannot be read, because of %s", name, verdict.Restriction())
	}
	data, err := skill.ReadFile(ctx, name)
	decoded := text.Decode(data)
	if bytes.IndexByte(decoded, 0) >= 0 {
		return "", newError(ErrUnreadable, skill.name, "%s is not text: it holds %d bytes of binary data", name, len(data))
	}
	return string(decoded), err
}

func (s *Session) callFile(ctx context.Context, in toolcall.Input) (ToolResult, error) {
	skill, err := s.readable(ctx, in.Skill)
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
			files[i] = text.QuoteIfControl(name)
		}
		content = strings.Join(files, "\n")
	} else if content, err = s.readText(ctx, skill, in.Path); err != nil {
		return ToolResult{}, err
	}
	page, err := toolcall.Page(content, int(in.Offset))
	return ToolResult{Content: page}, publicError(err, skill.name)
}

func (s *Session) callSearch(ctx context.Context, in toolcall.Input) (ToolResult, error) {
	found, err := s.Search(ctx, in.Query, min(int(in.Limit), maxSearchLimit))
	if err != nil {
		return ToolResult{}, err
	}
	return ToolResult{Content: cmp.Or(found.Text, "No skill matches. Try other words, or go on without one.")}, nil
}

// Search lists the skills that the model may call and that best fit a query, best first and with
// no description dropped. A limit below 1 stands for 10. It needs [SessionOptions.Search].
func (s *Session) Search(ctx context.Context, query string, limit int) (Listing, error) {
	return s.search(ctx, SearchRequest{Query: query, Limit: cmp.Or(max(limit, 0), defaultSearchLimit)})
}

// Suggest returns a short note on the skills that fit the user's message and whose descriptions the
// model has not seen, or "" if there are none. Append it to the message: the prompt stays as it is.
// It needs [SessionOptions.Search].
func (s *Session) Suggest(ctx context.Context, message string) (note string, err error) {
	const most, searchedLength = 3, 4000
	if listing := s.Listing(); listing.Cost == listing.FullCost || strings.TrimSpace(message) == "" {
		return "", nil
	}
	found, err := s.search(ctx, SearchRequest{Query: text.FitWidth(message, searchedLength), Limit: most, Confident: true})
	s.mu.Lock()
	defer s.mu.Unlock()
	var unseen []*Skill
	for _, match := range found.Entries {
		id := match.Skill.ID()
		described := slices.ContainsFunc(s.currentListing().Entries, func(e Entry) bool { return e.Name == match.Name && !e.Dropped })
		if !described && !s.suggested[id] && !s.history.Has(id) {
			s.suggested[id], unseen = true, append(unseen, match.Skill)
		}
	}
	if len(unseen) == 0 {
		return "", err
	}
	return "These skills may fit the request, and are available with the " + ToolSkill + " tool:\n\n" + s.describe(unseen...).Text, nil
}

func (s *Session) search(ctx context.Context, request SearchRequest) (Listing, error) {
	switch query := request.Query; {
	case s.options.Search == nil:
		return Listing{}, newError(ErrRequest, "", "the session has no search function")
	case strings.TrimSpace(query) == "":
		return Listing{}, newError(ErrRequest, "", "the query is empty")
	case len(query) > maxArgumentsSize:
		return Listing{}, newError(ErrLimit, "", "the query is over the limit of 1 MiB")
	}
	c := s.Catalog()
	request.Skills = slices.DeleteFunc(c.Skills(), func(skill *Skill) bool { return !s.offersModel(skill) })
	found, err := s.options.Search(ctx, request)
	if err != nil {
		return Listing{}, err
	}
	// The function may answer with the skills of another catalog, whose visibility is not ours.
	var own []*Skill
	for _, skill := range found {
		if skill == nil || len(own) == request.Limit {
			continue
		}
		if skill = c.ByID(skill.ID()); skill != nil && c.indexed().byName[skill.name] == skill && s.offersModel(skill) && !slices.Contains(own, skill) {
			own = append(own, skill)
		}
	}
	return s.describe(own...), nil
}

// describe lists some skills with no description dropped.
func (s *Session) describe(skills ...*Skill) Listing {
	if len(skills) == 0 {
		return Listing{Budget: NoBudget}
	}
	return Lister{Budget: NoBudget, Format: s.options.Lister.Format}.list(skills[0].catalog.found.Policy, skills, s.offersModel)
}
