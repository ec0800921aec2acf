package settings

import (
	"context"
	"path"
	"strings"

	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/text"
	"github.com/skills/skills/internal/tree"
)

// LocalName is the file that holds a user's own settings for a project.
const LocalName = "settings.local.json"

// A Layer is one settings file.
type Layer struct {
	Path     tree.Path
	Boundary tree.Path // links may not leave it; zero if they may
	Trusted  bool
	Personal bool
	managed  bool
}

// Read merges the layers of the user, the host's own values and the managed files in managedDir, in
// that order. previous is the policy that is being refreshed.
func Read(ctx context.Context, user []Layer, host Host, managedDir tree.Path, previous *Policy, notes *diag.List) (*Policy, error) {
	p := &Policy{Overrides: map[string]*Setting[string]{}, EnabledPlugins: map[string]Setting[bool]{}, Withheld: map[string]bool{}, texts: map[string][]byte{}}
	p.options = map[pluginOption]string{}
	for _, l := range user {
		problem := p.applyLayer(ctx, l, notes)
		if problem == nil {
			continue
		}
		// A slip in an edit must not lift the restrictions of a running session.
		if earlier := previous.texts[problem.Path]; earlier != nil {
			problem.Message += "; its earlier settings still apply"
			p.applyText(l, earlier, notes)
		}
		*notes = append(*notes, *problem)
	}
	p.applyHost(host)
	unmanagedGrants := len(p.Allow)
	layers, err := managedLayers(ctx, managedDir)
	if err != nil {
		return nil, err
	}
	for _, l := range layers {
		if problem := p.applyLayer(ctx, l, notes); problem != nil {
			code := diag.Unreadable
			if problem.Code == diag.CodeLimit {
				code = diag.Limit
			}
			return nil, diag.Fail(code, "managed settings must apply, but %s: %s", diag.Position(problem.Path, problem.Line), problem.Message)
		}
	}
	if p.ManagedRulesOnly.Value {
		p.Allow = p.Allow[unmanagedGrants:]
	}
	return p, nil
}

func managedLayers(ctx context.Context, managedDir tree.Path) ([]Layer, error) {
	if managedDir.IsZero() {
		return nil, nil
	}
	var layers []Layer
	if main, found := managedDir.AnyCase(ctx, "managed-settings.json"); found {
		layers = append(layers, Layer{Path: main, Trusted: true, managed: true})
	}
	dir := managedDir.Child("managed-settings.d")
	entries, err := dir.SortedDir(ctx)
	if _, absent := dir.Lstat(ctx); err != nil && !tree.IsMissing(absent) {
		return nil, diag.Fail(diag.Unreadable, "managed settings must apply, but %s cannot be listed: %s", dir, diag.Reason(err)).Because(err)
	}
	for _, entry := range entries {
		if name := entry.Name(); strings.EqualFold(path.Ext(name), ".json") && name[0] != '.' {
			layers = append(layers, Layer{Path: dir.Child(name), Trusted: true, managed: true})
		}
	}
	return layers, nil
}

// applyLayer returns a diagnostic if none of the file applies.
func (p *Policy) applyLayer(ctx context.Context, l Layer, notes *diag.List) *diag.Diagnostic {
	name := l.Path.String()
	data, err := l.Path.ReadFile(ctx, l.Boundary, tree.MaxConfigSize)
	if err != nil {
		code, message := tree.DescribeUnread(err)
		return &diag.Diagnostic{Path: name, Line: 0, Severity: diag.Error, Code: code, Message: message}
	}
	return p.applyText(l, text.Decode(data), notes)
}

func (p *Policy) applyText(l Layer, data []byte, notes *diag.List) *diag.Diagnostic {
	name := l.Path.String()
	file, invalid := Parse(data)
	if invalid != nil {
		return &diag.Diagnostic{Path: name, Line: invalid.Line, Severity: diag.Error, Code: diag.CodeBadSettings, Message: invalid.Message}
	}
	if at := strings.IndexRune(string(data), '\uFFFD'); at >= 0 {
		notes.Add(diag.Warning, diag.CodeEncoding, name, text.LineAt(data, at), "the file is not UTF-8, so names with accents do not match: save it as UTF-8")
	}
	for _, problem := range file.Problems {
		notes.Add(diag.Error, diag.CodeBadSettings, name, problem.Line, "%s", problem.Value)
	}
	if !l.managed {
		for _, key := range file.Managed.written {
			notes.Add(diag.Warning, diag.CodeIgnoredSetting, name, key.Line, "%s counts only in managed settings", key.Value)
		}
		file.Managed = ManagedKeys{}
	}
	if !l.managed && !l.Personal && len(file.PluginOptions) > 0 {
		file.PluginOptions = nil
		notes.Add(diag.Warning, diag.CodeIgnoredSetting, name, 0, "pluginConfigs counts only in personal and managed settings")
	}
	if !l.Trusted {
		if dropped := p.keepRestrictions(file); len(dropped) > 0 {
			notes.Add(diag.Info, diag.CodeIgnoredSetting, name, 0, "the project is not trusted, so its settings can only restrict; ignored: %s", strings.Join(dropped, ", "))
		}
	}
	p.texts[name] = data
	base := ""
	if l.Personal {
		base = l.Path.Parent().Shown()
	}
	p.apply(file, name, base, notes)
	return nil
}
