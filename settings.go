package skills

import (
	"cmp"
	"maps"
	"slices"

	"github.com/skills/skills/internal/permission"
	"github.com/skills/skills/internal/settings"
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
	s.Overrides = maps.Clone(s.Overrides)
	s.EnabledPlugins = maps.Clone(s.EnabledPlugins)
	s.Allow = slices.Clone(s.Allow)
	s.Ask = slices.Clone(s.Ask)
	s.Deny = slices.Clone(s.Deny)
	return s
}

// with lays own over s, as a later settings file would be.
func (s Settings) with(own Settings) Settings {
	s = s.clone()
	if s.Overrides == nil {
		s.Overrides = map[string]Override{}
	}
	maps.Copy(s.Overrides, own.Overrides)
	s.Allow = append(s.Allow, own.Allow...)
	s.Ask = append(s.Ask, own.Ask...)
	s.Deny = append(s.Deny, own.Deny...)
	s.ListingBudget = cmp.Or(own.ListingBudget, s.ListingBudget)
	s.ListingBudgetFraction = cmp.Or(own.ListingBudgetFraction, s.ListingBudgetFraction)
	s.MaxDescriptionChars = cmp.Or(own.MaxDescriptionChars, s.MaxDescriptionChars)
	s.DisableShellExecution = s.DisableShellExecution || own.DisableShellExecution
	s.DisableBundledSkills = s.DisableBundledSkills || own.DisableBundledSkills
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
			return newError(ErrRequest, "",
				"Loader.Settings: %q is not a tool's name: use ParseRule for a rule as it is written", rule.Tool)
		}
	}
	isFraction := s.ListingBudgetFraction >= 0 && s.ListingBudgetFraction <= 1 // NaN is not
	if s.ListingBudget < 0 || s.MaxDescriptionChars < 0 || !isFraction {
		return newError(ErrRequest, "", "Loader.Settings has a negative number, or a ListingBudgetFraction above 1")
	}
	return nil
}

// Settings returns the settings in force, all layers merged and defaults filled in.
func (c *Catalog) Settings() Settings {
	p := c.orEmpty().found.Policy
	plain := func(rules []permission.Placed) []Rule {
		return convert(rules, func(r permission.Placed) Rule { return Rule(r.Rule) })
	}
	s := Settings{
		Overrides:             map[string]Override{},
		EnabledPlugins:        map[string]bool{},
		Allow:                 plain(p.Allow),
		Ask:                   plain(p.Ask),
		Deny:                  plain(p.Deny),
		ListingBudget:         p.Budget,
		ListingBudgetFraction: p.BudgetFraction(),
		MaxDescriptionChars:   p.DescriptionCap(),
		DisableShellExecution: p.DisableShell.Value,
		DisableBundledSkills:  p.DisableBundled.Value,
	}
	for name, override := range p.Overrides {
		s.Overrides[name] = Override(override.Value)
	}
	for key, enabled := range p.EnabledPlugins {
		s.EnabledPlugins[key] = enabled.Value
	}
	return s
}

func (s Settings) internal() settings.Host {
	host := settings.Host{
		Overrides:      map[string]string{},
		EnabledPlugins: maps.Clone(s.EnabledPlugins),
		Allow:          internalRules(s.Allow),
		Ask:            internalRules(s.Ask),
		Deny:           internalRules(s.Deny),
		Budget:         s.ListingBudget,
		BudgetFraction: s.ListingBudgetFraction,
		MaxDescChars:   s.MaxDescriptionChars,
		DisableShell:   s.DisableShellExecution,
		DisableBundled: s.DisableBundledSkills,
	}
	for name, state := range s.Overrides {
		host.Overrides[name] = string(state)
	}
	return host
}
