package skills

import (
	"bytes"
	"context"
	"slices"
	"strings"

	"github.com/skills/skills/internal/permission"
	"github.com/skills/skills/internal/text"
	"github.com/skills/skills/internal/toolcall"
	"github.com/skills/skills/internal/tree"
)

// readable returns a skill whose files the model may read: one that it may call unasked, or whose
// instructions it has been given.
func (s *Session) readable(ctx context.Context, name string) (*Skill, error) {
	c := s.Catalog()
	skill, err := c.lookup(name, s.offersModel)
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	given := s.isForkedFor(skill) || s.history.Has(skill.ID())
	limits := s.turn.Limits("")
	s.mu.Unlock()
	if given {
		return skill, nil
	}
	if err := skill.checkCaller(CallerModel); err != nil {
		return nil, err
	}
	use := permission.Use{Tool: ToolSkill, Names: skill.ruleNames()}
	if verdict := c.applyRules(ctx, limits, nil, use); verdict.Decision != permission.None {
		return nil, newError(ErrHidden, skill.name, "its files can be read once it has been invoked, because %s", verdict.Reason())
	}
	return skill, nil
}

func (s *Session) readText(ctx context.Context, skill *Skill, name string) (string, error) {
	now := s.snapshot()
	// A skill or an agent that removes the host's Read tool does not mean the skill's own files.
	limits := permission.Rules{Deny: slices.DeleteFunc(now.turn.Limits("").Deny, permission.Placed.CoversAll)}
	use := permission.Use{Tool: permission.Read, Input: tree.Abs(skill.Dir(), strings.ReplaceAll(name, `\`, "/"))}
	if verdict := now.catalog.applyRules(ctx, limits, nil, use); verdict.Decision != permission.None {
		return "", newError(ErrDenied, skill.name, "%s cannot be read, because %s", name, verdict.Reason())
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
