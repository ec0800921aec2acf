package skillfile

import (
	"context"
	"fmt"

	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/frontmatter"
	"github.com/skills/skills/internal/text"
	"github.com/skills/skills/internal/tree"
)

// In the open layout, this key of this file can stand in for disable-model-invocation.
const (
	policyFile  = "agents/openai.yaml"
	KeyImplicit = "allow_implicit_invocation"
)

// A Policy is a file beside a skill that keeps the model from invoking it.
type Policy struct {
	Path  string
	doubt string // why the file counts as a restriction without plainly being one
}

// Equal reports whether two policies, which may be nil, say the same.
func (p *Policy) Equal(other *Policy) bool {
	return p == other || p != nil && other != nil && *p == *other
}

func (p *Policy) diagnostics() (problems diag.List) {
	if p != nil && p.doubt != "" {
		problems.Add(diag.Error, diag.CodeBadValue, p.Path, 0, "%s, so the model cannot invoke the skill", p.doubt).
			WithFix("write %s: true or false, indented below policy:", KeyImplicit)
	}
	return problems
}

var mentionsImplicit = text.Pattern(`(?im)^[^#\n]*allow[_-]implicit[_-]invocation["']?\s*[:=]`)

// ReadPolicy returns nil unless a skill's folder has a policy that restricts it. Like any restriction, it fails closed.
func ReadPolicy(ctx context.Context, folder, boundary tree.Path) *Policy {
	file := folder.Child(policyFile)
	data, err := file.ReadFile(ctx, boundary, tree.MaxConfigSize)
	if tree.IsMissing(err) {
		return nil
	} else if err != nil {
		return &Policy{Path: file.String(), doubt: "the file cannot be read (" + file.Reason(err) + ")"}
	}
	content := string(text.Decode(data))
	if !mentionsImplicit().MatchString(content) {
		return nil
	}
	var written any
	entries, _ := frontmatter.Read(nil, content, nil) // one that is too large gives no value
	for _, entry := range entries {
		if policy, ok := entry.Value().(map[string]any); ok && entry.Key == "policy" {
			written = policy[KeyImplicit]
		}
	}
	switch allowed, ok := text.ParseBool(fmt.Sprint(written)); {
	case !ok:
		return &Policy{Path: file.String(), doubt: "policy." + KeyImplicit + " cannot be read"}
	case !allowed:
		return &Policy{Path: file.String()}
	}
	return nil
}
