package skills

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/permission"
	"github.com/skills/skills/internal/settings"
	"github.com/skills/skills/internal/skillfile"
	"github.com/skills/skills/internal/text"
	"github.com/skills/skills/internal/tree"
)

// Settings are the values of settings.json that concern skills. A zero field sets nothing.
type Settings struct {
	Overrides      map[string]Override // skillOverrides, by name
	EnabledPlugins map[string]bool     // enabledPlugins, by name@marketplace
	// Allow, Ask and Deny add to the permissions of the settings files.
	Allow, Ask, Deny []Rule

	ListingBudget         int     // in characters; SLASH_COMMAND_TOOL_CHAR_BUDGET
	ListingBudgetFraction float64 // skillListingBudgetFraction
	MaxDescriptionChars   int     // skillListingMaxDescChars

	DisableShellExecution bool // disableSkillShellExecution
	DisableBundledSkills  bool // disableBundledSkills
}

func (s Settings) clone() Settings {
	s.Overrides, s.EnabledPlugins = maps.Clone(s.Overrides), maps.Clone(s.EnabledPlugins)
	s.Allow, s.Ask, s.Deny = slices.Clone(s.Allow), slices.Clone(s.Ask), slices.Clone(s.Deny)
	return s
}

func (s Settings) validate() error {
	for _, state := range s.Overrides {
		if err := state.validate(); err != nil {
			return err
		}
	}
	for _, rule := range slices.Concat(s.Allow, s.Ask, s.Deny) {
		if parsed, err := ParseRule(rule.Tool); err != nil || parsed.Tool != rule.Tool {
			return newError(ErrRequest, "", "Loader.Settings: %q is not a tool's name: use ParseRule for a rule as it is written", rule.Tool)
		}
	}
	if s.ListingBudget < 0 || s.MaxDescriptionChars < 0 || !(s.ListingBudgetFraction >= 0 && s.ListingBudgetFraction <= 1) {
		return newError(ErrRequest, "", "Loader.Settings has a negative number, or a ListingBudgetFraction above 1")
	}
	return nil
}

// Settings returns the settings in force, all layers merged and defaults filled in.
func (c *Catalog) Settings() Settings {
	p := c.policy
	plain := func(rules []permission.Placed) []Rule {
		return convert(rules, func(r permission.Placed) Rule { return Rule(r.Rule) })
	}
	s := Settings{
		Overrides: map[string]Override{}, EnabledPlugins: map[string]bool{},
		Allow: plain(p.allow), Ask: plain(p.ask), Deny: plain(p.deny),
		ListingBudget: p.budget, ListingBudgetFraction: p.budgetFraction(), MaxDescriptionChars: p.descriptionCap(),
		DisableShellExecution: p.disableShell.value, DisableBundledSkills: p.disableBundled.value,
	}
	for name, override := range p.overrides {
		s.Overrides[name] = override.value
	}
	for key, enabled := range p.enabledPlugins {
		s.EnabledPlugins[key] = enabled.value
	}
	return s
}

// placed is a setting with where it stands.
type placed[T any] struct {
	value T
	path  string
	line  int
	layer int // counts the files that were applied before
}

// hostSettings stands for a path where a setting comes from [Loader.Settings].
const hostSettings = "the host's settings"

// A policy is the settings in force.
type policy struct {
	overrides        map[string]*placed[Override]
	enabledPlugins   map[string]placed[bool]
	allow, ask, deny []permission.Placed

	budget, maxDescription int
	fraction               float64

	disableShell, disableBundled, pluginsOnly placed[bool]

	withheld map[string]bool   // enabled plugins that an untrusted project turns off
	texts    map[string][]byte // by path: the last of each file that could be parsed
	layers   int
}

func (p *policy) budgetFraction() float64 { return cmp.Or(p.fraction, defaultBudgetFraction) }
func (p *policy) descriptionCap() int     { return cmp.Or(p.maxDescription, defaultDescriptionCap) }

// A layer is one settings file.
type layer struct {
	path             tree.Path
	boundary         tree.Path
	trusted, managed bool
}

func (d *discovery) readSettings() (*policy, error) {
	p := &policy{overrides: map[string]*placed[Override]{}, enabledPlugins: map[string]placed[bool]{}, withheld: map[string]bool{}, texts: map[string][]byte{}}
	for _, l := range d.userLayers() {
		problem := d.applyLayer(p, l)
		if problem == nil {
			continue
		}
		// A slip in an edit must not lift the restrictions of a running session.
		if earlier := d.policy.texts[problem.Path]; earlier != nil {
			problem.Message += "; its earlier settings still apply"
			d.applyText(p, l, earlier)
		}
		d.notes = append(d.notes, *problem)
	}
	p.applyHost(d.Settings)
	layers, err := d.managedLayers()
	if err != nil {
		return nil, err
	}
	for _, l := range layers {
		if problem := d.applyLayer(p, l); problem != nil {
			code := ErrUnreadable
			if problem.Code == diag.CodeLimit {
				code = ErrLimit
			}
			return nil, newError(code, "", "managed settings must apply, but %s: %s", diag.Position(problem.Path, problem.Line), problem.Message)
		}
	}
	return p, nil
}

func (d *discovery) userLayers() []layer {
	var layers []layer
	add := func(folder tree.Path, name string, l layer) {
		var found bool
		if l.path, found = folder.AnyCase(d.ctx, name); found && (len(layers) == 0 || layers[0].path.Key() != l.path.Key()) {
			layers = append(layers, l)
		}
	}
	if !d.personal.IsZero() {
		add(d.personal, "settings.json", layer{trusted: true})
	}
	if !d.dir.IsZero() {
		top := d.project.top(d.dir)
		for i, dir := range []tree.Path{d.dir, top} {
			trusted := d.trusts(dir)
			add(dir.Child(d.Folders[0]), []string{"settings.json", localSettingsName}[i], layer{trusted: trusted, boundary: confine(d.ctx, top, trusted)})
		}
	}
	return layers
}

func (d *discovery) managedLayers() ([]layer, error) {
	if d.managed.IsZero() {
		return nil, nil
	}
	var layers []layer
	if main, found := d.managed.AnyCase(d.ctx, "managed-settings.json"); found {
		layers = append(layers, layer{path: main, trusted: true, managed: true})
	}
	dir := d.managed.Child("managed-settings.d")
	entries, err := dir.SortedDir(d.ctx)
	if _, absent := dir.Lstat(d.ctx); err != nil && !tree.IsMissing(absent) {
		return nil, newError(ErrUnreadable, "", "managed settings must apply, but %s cannot be listed: %s", dir, diag.Reason(err)).because(err)
	}
	for _, entry := range entries {
		if name := entry.Name(); strings.EqualFold(path.Ext(name), ".json") && name[0] != '.' {
			layers = append(layers, layer{path: dir.Child(name), trusted: true, managed: true})
		}
	}
	return layers, nil
}

// applyLayer returns a diagnostic if none of the file applies.
func (d *discovery) applyLayer(p *policy, l layer) *diag.Diagnostic {
	name := l.path.String()
	data, err := l.path.ReadFile(d.ctx, l.boundary, tree.MaxConfigSize)
	if err != nil {
		code, message := tree.DescribeUnread(err)
		return &diag.Diagnostic{Path: name, Line: 0, Severity: diag.Error, Code: code, Message: message}
	}
	return d.applyText(p, l, text.Decode(data))
}

func (d *discovery) applyText(p *policy, l layer, data []byte) *diag.Diagnostic {
	name := l.path.String()
	file, invalid := settings.Parse(data)
	if invalid != nil {
		return &diag.Diagnostic{Path: name, Line: invalid.Line, Severity: diag.Error, Code: diag.CodeBadSettings, Message: invalid.Message}
	}
	if at := strings.IndexRune(string(data), '\uFFFD'); at >= 0 {
		d.notes.Add(diag.Warning, diag.CodeEncoding, name, skillfile.LineAt(data, at), "the file is not UTF-8, so names with accents do not match: save it as UTF-8")
	}
	for _, problem := range file.Problems {
		d.notes.Add(diag.Error, diag.CodeBadSettings, name, problem.Line, "%s", problem.Value)
	}
	if !l.managed && file.PluginsOnly != nil {
		file.PluginsOnly = nil
		d.notes.Add(diag.Warning, diag.CodeIgnoredSetting, name, 0, "strictPluginOnlyCustomization counts only in managed settings")
	}
	if !l.trusted {
		if dropped := p.keepRestrictions(file); len(dropped) > 0 {
			d.notes.Add(diag.Info, diag.CodeIgnoredSetting, name, 0, "the project is not trusted, so its settings can only restrict; ignored: %s", strings.Join(dropped, ", "))
		}
	}
	p.texts[name] = data
	p.apply(file, name, &d.notes)
	return nil
}

// keepRestrictions removes from file what would loosen p, and names it.
func (p *policy) keepRestrictions(file *settings.File) (dropped []string) {
	drop := func(loosens bool, key string) bool {
		if loosens {
			dropped = append(dropped, key)
		}
		return loosens
	}
	maps.DeleteFunc(file.Overrides, func(name string, state settings.Text) bool {
		return drop(Override(state.Value).strictness() < p.strictest(name).strictness(), "skillOverrides."+name)
	})
	maps.DeleteFunc(file.EnabledPlugins, func(key string, enabled bool) bool {
		p.withheld[key] = p.withheld[key] || !enabled && p.enabledPlugins[key].value
		return enabled && (p.enabledPlugins[key].value || drop(true, "enabledPlugins."+key))
	})
	if file.DisableShell != nil && drop(!*file.DisableShell && p.disableShell.value, "disableSkillShellExecution") {
		file.DisableShell = nil
	}
	if file.DisableBundled != nil && drop(!*file.DisableBundled && p.disableBundled.value, "disableBundledSkills") {
		file.DisableBundled = nil
	}
	drop(len(file.Allow) > 0, "permissions.allow")
	drop(file.BudgetFraction != 0, "skillListingBudgetFraction")
	drop(file.MaxDescChars != 0, "skillListingMaxDescChars")
	file.Allow, file.BudgetFraction, file.MaxDescChars = nil, 0, 0
	slices.Sort(dropped)
	return dropped
}

// strictest is the override that a skill listed under name would have, qualified or not.
func (p *policy) strictest(name string) Override {
	if override := p.override(name, name[strings.LastIndexByte(name, ':')+1:]); override != nil {
		return override.value
	}
	return OverrideOn
}

func (p *policy) apply(file *settings.File, path string, notes *diag.List) {
	p.layers++
	for name, state := range file.Overrides {
		p.overrides[name] = &placed[Override]{Override(state.Value), path, state.Line, p.layers}
	}
	for key, enabled := range file.EnabledPlugins {
		p.enabledPlugins[key] = placed[bool]{value: enabled, path: path}
	}
	addRules := func(list *[]permission.Placed, texts []settings.Text) {
		for _, written := range texts {
			rule, applies, err := permission.ReadRule(written.Value, list != &p.allow)
			if err != nil {
				notes.Add(diag.Error, diag.CodeBadSettings, path, written.Line, "%v", err)
			}
			if applies {
				*list = append(*list, permission.Placed{Rule: rule, Origin: path, Line: written.Line})
			}
		}
	}
	addRules(&p.allow, file.Allow)
	addRules(&p.ask, file.Ask)
	addRules(&p.deny, file.Deny)
	p.fraction, p.maxDescription = cmp.Or(file.BudgetFraction, p.fraction), cmp.Or(file.MaxDescChars, p.maxDescription)
	set := func(flag *placed[bool], value *bool) {
		if value != nil {
			*flag = placed[bool]{value: *value, path: path}
		}
	}
	set(&p.disableShell, file.DisableShell)
	set(&p.disableBundled, file.DisableBundled)
	set(&p.pluginsOnly, file.PluginsOnly)
}

func (p *policy) applyHost(s Settings) {
	file := &settings.File{Overrides: map[string]settings.Text{}, EnabledPlugins: s.EnabledPlugins,
		BudgetFraction: s.ListingBudgetFraction, MaxDescChars: s.MaxDescriptionChars}
	for name, state := range s.Overrides {
		file.Overrides[norm.NFC.String(name)] = settings.Text{Value: string(state)}
	}
	if s.DisableShellExecution {
		file.DisableShell = &s.DisableShellExecution
	}
	if s.DisableBundledSkills {
		file.DisableBundled = &s.DisableBundledSkills
	}
	p.apply(file, hostSettings, nil)
	p.budget = s.ListingBudget
	p.allow = append(p.allow, permission.Place(internalRules(s.Allow), hostSettings)...)
	p.ask = append(p.ask, permission.Place(internalRules(s.Ask), hostSettings)...)
	p.deny = append(p.deny, permission.Place(internalRules(s.Deny), hostSettings)...)
}
