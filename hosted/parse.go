package hosted

import (
	"cmp"
	"fmt"
	"strings"
)

// ParseDefinition reads a session from YAML or JSON that has "agents" and
// "resources", in the field names of the Managed Agents API. It skips what does
// not concern skills, such as an agent's model or a file resource. The error
// matches [ErrInvalid].
func ParseDefinition(data []byte) (*Definition, error) {
	var doc document
	top := doc.parse(data).fields(othersIgnored, "agents", "resources")
	var def Definition
	for _, item := range top["agents"].list() {
		def.Agents = append(def.Agents, readAgent(item))
	}
	if len(def.Agents) == 0 {
		top["agents"].fail("must list at least one agent")
	}
	for _, item := range top["resources"].list() {
		switch kind := item.fields(othersIgnored, "type")["type"]; kind.text() {
		case "github_repository", "":
			def.Repositories = append(def.Repositories, readRepository(item))
		case "file", "memory_store":
		default:
			kind.fail("must be github_repository, file or memory_store")
		}
	}
	if doc.err != nil {
		return nil, doc.err
	}
	return &def, nil
}

// ParseAgent reads one agent, as [ParseDefinition] reads each of its agents.
func ParseAgent(data []byte) (Agent, error) {
	var doc document
	agent := readAgent(doc.parse(data))
	if doc.err != nil {
		return Agent{}, doc.err
	}
	return agent, nil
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

// hasReadTool looks for the built-in toolset, whose type ends in a date.
func hasReadTool(tools value) bool {
	found := false
	for _, item := range tools.list() {
		toolset := item.fields(othersIgnored, "type", "default_config", "configs")
		if !strings.HasPrefix(toolset["type"].requiredText(), "agent_toolset") {
			continue
		}
		enabled := toolset["default_config"].fields(othersIgnored, "enabled")["enabled"].boolOr(true)
		for _, config := range toolset["configs"].list() {
			tool := config.fields(othersIgnored, "name", "type", "enabled")
			if strings.EqualFold(cmp.Or(tool["name"].text(), tool["type"].text()), "read") {
				enabled = tool["enabled"].boolOr(enabled)
			}
		}
		found = found || enabled
	}
	return found
}

func readRepository(v value) Repository {
	fields := v.fields(othersRefused, "type", "url", "mount_path", "checkout", "authorization_token")
	repo := Repository{
		URL:       fields["url"].requiredText(),
		MountPath: fields["mount_path"].text(),
		Token:     Token(fields["authorization_token"].text()),
	}
	repo.Branch, repo.Commit = readCheckout(fields["checkout"])
	return repo
}

// readCheckout takes the API's object, or plain text: a full commit hash or
// else a branch.
func readCheckout(v value) (branch, commit string) {
	if !v.isMapping() {
		ref := v.text()
		if (len(ref) == 40 || len(ref) == 64) && isHex(strings.ToLower(ref)) {
			return "", ref
		}
		return ref, ""
	}
	switch kind := v.fields(othersIgnored, "type")["type"]; kind.text() {
	case "branch":
		branch = v.fields(othersRefused, "type", "name")["name"].requiredText()
	case "commit":
		commit = v.fields(othersRefused, "type", "sha")["sha"].requiredText()
	default:
		kind.fail("must be branch or commit")
	}
	return branch, commit
}
