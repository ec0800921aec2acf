package hosted

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// readSessionAgents reads the "agent" of a session as the API returns it, followed
// by the agents that it may delegate to.
func readSessionAgents(primary value) []Agent {
	if !primary.isMapping() {
		primary.fail("must be the whole agent, as in the session that the API returns; to give a list, write agents")
		return nil
	}
	multiagent := primary.field("multiagent")
	roster := append([]value{primary}, multiagent.field("agents").list()...)
	for _, key := range []string{"subagents", "workflows"} {
		if group := multiagent.field(key); group.field("type").text() != "disabled" {
			roster = append(roster, group.field("predefined_agents").list()...)
		}
	}
	var agents []Agent
	seen, names := map[string]bool{}, map[string]bool{}
	for _, member := range roster {
		if member.isMapping() && slices.Contains([]string{"advisor", "self"}, member.field("type").text()) {
			continue // an advisor is a model without skills
		}
		if isReference(member) {
			member.fail("only refers to an agent; use the session that the API returns, which has each agent in full")
			return nil
		}
		agent := readAgent(member)
		// One agent may be in several lists, and different ones may share a name.
		if id := member.field("id").text(); id != "" {
			id = strings.TrimSuffix(id+"@"+member.field("version").text(), "@")
			if seen[id] {
				continue
			}
			seen[id] = true
			if names[agent.Name] {
				agent.Name += " (" + id + ")"
			}
		}
		names[agent.Name] = true
		agents = append(agents, agent)
	}
	return agents
}

// isReference reports whether a member of the roster is only an agent's id, bare or in a mapping.
func isReference(member value) bool {
	if !member.isMapping() {
		return true
	}
	return member.field("id").present() && !member.field("name").present()
}

func readAgent(v value) Agent {
	fields := v.fields(othersIgnored, "name", "skills", "tools")
	agent := Agent{
		Name:         fields["name"].requiredText(),
		ReadDisabled: fields["tools"].present() && !hasReadTool(fields["tools"]),
	}
	for _, item := range fields["skills"].list() {
		entry := item.fields(othersRefused, "type", "skill_id", "version")
		a := Attachment{
			Type:    AttachmentType(entry["type"].text()),
			SkillID: entry["skill_id"].requiredText(),
			Version: entry["version"].text(),
		}
		if a.Type != Custom && a.Type != Anthropic {
			entry["type"].fail(fmt.Sprintf("must be custom or anthropic, not %.40q", a.Type))
		}
		agent.Skills = append(agent.Skills, a)
	}
	return agent
}

// sdkConfigs is the key under which encoding/json puts a toolset's configs when it
// marshals a session from Anthropic's Go SDK.
const sdkConfigs = "OfBetaManagedAgentsAgentToolConfigArray"

// hasReadTool looks for the built-in toolset, whose type ends in a date.
func hasReadTool(tools value) bool {
	found := false
	for _, item := range tools.list() {
		toolset := item.fields(othersIgnored, "type", "default_config", "configs")
		if !strings.HasPrefix(toolset["type"].requiredText(), "agent_toolset") {
			continue
		}
		enabled := toolset["default_config"].fields(othersIgnored, "enabled")["enabled"].boolOr(true)
		configs := toolset["configs"]
		if configs.isMapping() && configs.entries()[sdkConfigs] != nil {
			configs = configs.field(sdkConfigs)
		}
		for _, config := range configs.list() {
			tool := config.fields(othersIgnored, "name", "type", "enabled")
			if strings.EqualFold(cmp.Or(tool["name"].text(), tool["type"].text()), "read") {
				enabled = tool["enabled"].boolOr(enabled)
			}
		}
		found = found || enabled
	}
	return found
}
