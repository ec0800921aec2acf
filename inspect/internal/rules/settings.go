package rules

import (
	"context"

	"github.com/skills/skills"
	"github.com/skills/skills/inspect/internal/content"
	"github.com/skills/skills/inspect/internal/place"
	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/settings"
	"github.com/skills/skills/internal/tree"
)

// Settings checks a settings file in a config folder, as it is read once its project is trusted.
func (c *Checker) Settings(ctx context.Context, file tree.Path) []skills.Diagnostic {
	f := findings{path: file.String()}
	project := c.Folders.Owner(file.Parent())
	layer := settings.Layer{Path: file, Root: project, Trusted: true}
	if place.Same(file.Parent(), c.Personal) {
		layer.Root = tree.Path{}
	}
	var problems diag.List
	// Reading fails only for a managed file.
	_, _ = settings.Read(ctx, []settings.Layer{layer}, settings.Host{}, tree.Path{}, new(settings.Policy), &problems)
	f.adoptPlain(problems)

	data, _ := place.ReadFile(ctx, file) // a failure is among the problems
	f.keyed = decoded(data)
	if file.Base() != settings.LocalName { // which is not shared
		f.checkText(f.keyed, code)
	}
	var keys struct{ Hooks any }
	if settings.Unmarshal([]byte(f.keyed), &keys) == nil {
		folders := map[string]tree.Path{}
		if !layer.Root.IsZero() {
			folders[projectDir] = project
		}
		f.hooksIn(ctx, content.LineOfWord(f.keyed, "hooks"), folders).check(keys.Hooks)
	}
	return f.list
}
