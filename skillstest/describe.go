package skillstest

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/skills/skills"
	"github.com/skills/skills/internal/text"
)

// describe writes all that a model or a host gets from an invocation.
func describe(listing skills.Listing, inv *skills.Invocation) string {
	var out strings.Builder
	for _, entry := range listing.Entries {
		if entry.Skill.ID() == inv.Skill.ID() {
			out.WriteString(section("listing", "- "+entry.Name+": "+entry.Description))
		}
	}
	out.WriteString(section("effects", effects(inv)))
	if inv.Fork != nil && inv.Fork.Definition != nil {
		out.WriteString(section("agent", inv.Fork.Definition.Prompt))
		for _, preloaded := range inv.Fork.Definition.Preloaded {
			out.WriteString(section("preloaded: "+preloaded.Name, preloaded.Message))
		}
	}
	return out.String() + section("message", inv.Message)
}

func effects(inv *skills.Invocation) string {
	var out strings.Builder
	line := func(key string, value any) {
		if value != "" {
			fmt.Fprintf(&out, "%s: %v\n", key, value)
		}
	}
	rules := func(key string, rules []skills.Rule) {
		for _, rule := range rules {
			line(key, rule)
		}
	}
	rules("allow", inv.AllowedTools)
	rules("disallow", inv.DisallowedTools)
	line("model", inv.Model)
	line("effort", string(inv.Effort))
	if inv.Hooks != nil {
		hooks, _ := text.JSON(inv.Hooks) // they hold the types of encoding/json
		line("hooks", strings.TrimSpace(string(hooks)))
	}
	if fork := inv.Fork; fork != nil {
		line("fork", fork.Agent)
		line("background", fork.Background)
		if fork.Definition != nil && fork.Definition.Tools != nil {
			line("agent's tools", fork.Definition.Tools)
		}
	}
	for _, attachment := range inv.Attachments {
		if attachment.Data != nil {
			line("image", fmt.Sprintf("%s (%s, SHA-256 %.6x)", attachment.Path, attachment.MediaType, sha256.Sum256(attachment.Data)))
		}
	}
	return out.String()
}

func section(title, content string) string {
	if content == "" {
		return ""
	}
	return "-- " + title + " --\n" + strings.TrimRight(content, "\r\n") + "\n"
}
