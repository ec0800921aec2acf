package settings

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/permission"
	"github.com/skills/skills/internal/text"
	"github.com/skills/skills/internal/tree"
)

// LocalName is the file that holds a user's own settings for a project.
const LocalName = "settings.local.json"

// A Layer is one settings file.
type Layer struct {
	Path     tree.Path
	Boundary tree.Path // links may not leave it; zero if they may
	Root     tree.Path // the folder of the project that it is for; zero for the personal file
	Trusted  bool
	managed  bool
}

// An applied file is kept so that it can be applied again without being read.
type applied struct {
	path, base, root           string // see [permission.Placed]
	trusted, personal, managed bool
	data                       []byte
	broken                     *permission.BrokenFile // set instead of data for a file that has never been parsed
}

// Read merges the layers of the user, the host's own values and the managed files in managedDir, in
// that order. previous is the policy that is being refreshed.
func Read(ctx context.Context, user []Layer, host Host, managedDir tree.Path, previous *Policy, notes *diag.List) (*Policy, error) {
	managed, err := managedLayers(ctx, managedDir)
	if err != nil {
		return nil, err
	}
	var files []applied
	for _, l := range slices.Concat(user, managed) {
		file := applied{
			path:     l.Path.String(),
			root:     l.Root.Shown(),
			trusted:  l.Trusted,
			personal: l.Root.IsZero() && !l.managed,
			managed:  l.managed,
		}
		if file.personal {
			file.base = l.Path.Parent().Shown()
		}
		var problem *diag.Diagnostic
		file.data, problem = l.read(ctx, notes)
		// A slip in an edit, or the moment in which a file is saved, must not lift the restrictions of a running session.
		earlier := slices.IndexFunc(previous.files, func(f applied) bool { return f.path == file.path })
		switch {
		case file.data != nil:
		case earlier >= 0 && problem == nil:
			file.data = previous.files[earlier].data
			file.broken = previous.files[earlier].broken
			notes.Add(diag.Warning, diag.CodeBadSettings, file.path, 0, "the file is empty, so its earlier settings still apply").
				WithFix("write {} to clear them")
		case earlier >= 0 && previous.files[earlier].data != nil:
			file.data = previous.files[earlier].data
			problem.Message = "its earlier settings still apply, because " + problem.Message
		case problem != nil && l.managed:
			return nil, managedFailure(problem)
		case problem != nil:
			file.broken = &permission.BrokenFile{Path: problem.Path, Line: problem.Line, Problem: problem.Message}
			problem.Message += "; until it is mended, every command, attachment and tool call is asked about"
		case l.managed:
			notes.Add(diag.Warning, diag.CodeBadSettings, file.path, 0, "the managed file is empty, so it restricts nothing").
				WithFix("write {} if that is meant")
		}
		if problem != nil {
			*notes = append(*notes, *problem)
		}
		if file.data != nil || file.broken != nil {
			files = append(files, file)
		}
	}
	return merge(files, host, notes), nil
}

// WithHost returns the policy that the same files give with other values of the host.
func (p *Policy) WithHost(host Host) *Policy { return merge(p.files, host, new(diag.List)) }

func merge(files []applied, host Host, notes *diag.List) *Policy {
	p := &Policy{
		Overrides:      map[string]*Setting[string]{},
		EnabledPlugins: map[string]Setting[bool]{},
		Withheld:       map[string]bool{},
		AwaitsTrust:    map[string]bool{},
		options:        map[pluginOption]string{},
		files:          files,
	}
	for ; len(files) > 0 && !files[0].managed; files = files[1:] {
		p.applyFile(files[0], notes)
	}
	p.applyHost(host)
	unmanagedGrants := len(p.Allow)
	for _, file := range files {
		p.applyFile(file, notes)
	}
	if p.ManagedRulesOnly.Value {
		p.Allow = p.Allow[unmanagedGrants:]
	}
	if !p.DisableBundled.Value && p.envDisablesBundled.Value {
		p.DisableBundled = p.envDisablesBundled
	}
	return p
}

func managedFailure(problem *diag.Diagnostic) error {
	kind := diag.Unreadable
	if problem.Code == diag.CodeLimit {
		kind = diag.Limit
	}
	return diag.Fail(kind, "managed settings must apply, but %s: %s", diag.Position(problem.Path, problem.Line), problem.Message)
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
	_, statErr := dir.Lstat(ctx)
	if err != nil && !tree.IsMissing(statErr) {
		const message = "managed settings must apply, but %s cannot be listed: %s"
		return nil, diag.Fail(diag.Unreadable, message, dir, diag.Reason(err)).Because(err)
	}
	for _, entry := range entries {
		if name := entry.Name(); strings.EqualFold(path.Ext(name), ".json") && name[0] != '.' {
			layers = append(layers, Layer{Path: dir.Child(name), Trusted: true, managed: true})
		}
	}
	return layers, nil
}

// read returns the text of a file that can be parsed. It is nil for one that is empty or has a problem.
func (l Layer) read(ctx context.Context, notes *diag.List) (_ []byte, problem *diag.Diagnostic) {
	name := l.Path.String()
	raw, err := l.Path.ReadFile(ctx, l.Boundary, tree.MaxConfigSize)
	if err != nil {
		unread := tree.Unread(name, err, diag.Reason(err))
		return nil, &unread
	}
	data := text.Decode(raw)
	if isEmpty(data) {
		return nil, nil
	}
	if _, invalid := document(data); invalid != nil {
		return nil, &diag.Diagnostic{
			Path:     name,
			Line:     invalid.Line,
			Severity: diag.Error,
			Code:     diag.CodeBadSettings,
			Message:  invalid.Message,
		}
	}
	if at := lostAt(raw, data); at >= 0 {
		notes.Add(diag.Warning, diag.CodeEncoding, name, text.LineAt(data, at),
			"the file is not UTF-8, so names with accents do not match: save it as UTF-8")
	}
	WarnOfComments(name, data, notes, diag.CodeBadSettings)
	return data, nil
}

func (p *Policy) applyFile(a applied, notes *diag.List) {
	if a.broken != nil {
		p.Broken = cmp.Or(p.Broken, a.broken)
		return
	}
	file := parse(a.path, a.data, notes)
	if !a.managed {
		for _, key := range file.Managed.written {
			notes.Add(diag.Warning, diag.CodeIgnoredSetting, a.path, key.Line, "%s counts only in managed settings", key.Value)
		}
		file.Managed = managedKeys{}
	}
	if !a.managed && !a.personal && len(file.PluginOptions) > 0 {
		file.PluginOptions = nil
		notes.Add(diag.Warning, diag.CodeIgnoredSetting, a.path, 0, "pluginConfigs counts only in personal and managed settings")
	}
	if !a.trusted {
		if dropped := p.keepRestrictions(file); len(dropped) > 0 {
			notes.Add(diag.Info, diag.CodeIgnoredSetting, a.path, 0,
				"the project is not trusted, so its settings can only restrict; ignored: %s", strings.Join(dropped, ", ")).Untrusted = true
		}
	}
	p.apply(file, a, notes)
}
