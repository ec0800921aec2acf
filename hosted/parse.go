package hosted

import (
	"strings"
)

// MaxDefinitionBytes is the size of the largest text that [ParseDefinition] and
// [ParseAgent] read.
const MaxDefinitionBytes = 4 << 20

// ParseDefinition reads a session from YAML or JSON in the field names of the
// Managed Agents API. Beside "resources" it has a list of "agents" or, as in a
// session that the API returns, one "agent" whose "multiagent" holds the others.
// What does not concern skills is skipped, such as a model or a file resource.
// The error matches [ErrInvalid] or [ErrLimit].
func ParseDefinition(data []byte) (*Definition, error) {
	var doc document
	top := doc.parse(data).fields(othersIgnored, "agent", "agents", "resources")
	var def Definition
	if top["agent"].present() {
		if top["agents"].present() {
			top["agent"].fail("cannot stand beside agents; choose one")
		}
		def.Agents = readSessionAgents(top["agent"])
	}
	for _, item := range top["agents"].list() {
		def.Agents = append(def.Agents, readAgent(item))
	}
	if len(def.Agents) == 0 {
		top["agents"].fail("must list at least one agent")
	}
	for _, item := range top["resources"].list() {
		switch kind := item.field("type"); kind.text() {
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

func readRepository(v value) Repository {
	fields := v.fields(othersRefused, "type", "url", "mount_path", "checkout", "authorization_token", "id", "created_at", "updated_at")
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
	switch kind := v.field("type"); kind.text() {
	case "branch":
		branch = v.fields(othersRefused, "type", "name")["name"].requiredText()
	case "commit":
		commit = v.fields(othersRefused, "type", "sha")["sha"].requiredText()
	default:
		// The SDK's zero value, with every key empty, stands for null.
		fields := v.fields(othersIgnored, "name", "sha")
		isNull := kind.present() && kind.text()+fields["name"].text()+fields["sha"].text() == ""
		if !isNull {
			kind.fail("must be branch or commit")
		}
	}
	return branch, commit
}
