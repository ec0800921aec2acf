package discover

import (
	"slices"

	"github.com/skills/skills/internal/plugin"
	"github.com/skills/skills/internal/settings"
)

// An Option is one that a plugin declares in its userConfig.
type Option struct {
	Value     string // the user's, or else the default
	HasValue  bool
	SetByUser bool
	Sensitive bool // Value must reach no model, log, error or saved state
}

// pluginOptions settles the values of ${user_config.KEY}. An untrusted plugin gets only its own
// defaults, since it could take another's name and leave out that a value is sensitive.
func (d *discovery) pluginOptions(key string, declared map[string]plugin.Option, trusted bool) map[string]Option {
	options := map[string]Option{}
	for name, declaration := range declared {
		option := Option{Sensitive: declaration.IsSensitive()}
		if value, set := d.policy.PluginOption(key, name); set && trusted {
			option.Value = value
			option.HasValue, option.SetByUser = true, true
		} else {
			option.Value, option.HasValue = settings.OptionText(declaration.Default)
		}
		options[name] = option
	}
	return options
}

// UserConfig returns the value of ${user_config.KEY} in a text for the model, or a note in the place of
// a sensitive one. known is false if the plugin of o declares no such option, or it has no value.
func (s *Snapshot) UserConfig(o *Origin, key string) (value string, known bool) {
	option := o.Plugin.Options[key]
	if option.Sensitive {
		return "[the option " + key + " is sensitive, so its value is not shown]", true
	}
	return option.Value, option.HasValue
}

// IsUnset reports whether a variable stands for an option that the plugin declares, and that has no value.
func (p Plugin) IsUnset(variable string) bool {
	key, isOption := plugin.Variable{Name: variable}.OptionKey()
	option, declared := p.Options[key]
	return isOption && declared && !option.HasValue
}

// Folders returns those of the plugin's root and its data folder that have a path.
func (p Plugin) Folders() []string {
	return slices.DeleteFunc([]string{p.Root.Shown(), p.Data}, func(folder string) bool { return folder == "" })
}

// folderVariables are those that [Snapshot.Folder] knows.
func folderVariables() []string {
	return []string{"CLAUDE_PROJECT_DIR", "CLAUDE_PLUGIN_ROOT", "CLAUDE_PLUGIN_DATA"}
}

// Folder returns the folder that a variable stands for in all files of an origin, or "" if there is none.
func (s *Snapshot) Folder(o *Origin, variable string) string {
	switch variable {
	case "CLAUDE_PROJECT_DIR":
		return s.Layout.ProjectDir
	case "CLAUDE_PLUGIN_ROOT":
		return o.Plugin.Root.Shown()
	case "CLAUDE_PLUGIN_DATA":
		return o.Plugin.Data
	}
	return ""
}
