package mcpskills

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skills/skills"
	"github.com/skills/skills/rowsource"
)

// A Client makes sources of MCP servers, and knows which of their skills one user has approved.
// It is safe for concurrent use.
type Client struct {
	approve func(context.Context, Content) (skills.Powers, error)

	mu      sync.Mutex
	labels  map[string]bool
	fetched map[string]Content  // by the digest of the main file as the runtime was given it
	judged  map[string]*answers // by the skill's id
}

// answers say, by key, whether each version of one server's skill was last allowed to run commands.
type answers struct {
	server string
	mayRun map[string]bool
}

// Content is one version of a server's skill, for the host to approve.
type Content struct {
	Skill  *skills.Skill
	Server string // the host's own label for it
	URI    string
	// Key is a hash of Server, URI, and the URI and digest of each of the skill's files. Store an
	// approval under it, and any change to the skill revokes that approval.
	Key string
}

// NewClient teaches an MCP client the extension's methods. approve is asked at each invocation of a
// server's skill what that content may do beyond giving the model its text. If it is nil, nothing.
func NewClient(client *mcp.Client, approve func(ctx context.Context, content Content) (skills.Powers, error)) *Client {
	// These fail only for the name of a standard method.
	_ = mcp.AddSendingCustomMethod[*listParams, *rawList](client, methodList)
	_ = mcp.AddSendingCustomMethod[*getParams, *rawGet](client, methodGet)
	return &Client{approve: approve, labels: map[string]bool{}, fetched: map[string]Content{}, judged: map[string]*answers{}}
}

// Source returns a server's skills as an untrusted source. session must come from the MCP client given
// to [NewClient]. label is the host's own name for the server, and starts each skill's name: the skill
// at skill://pdf/SKILL.md is "label:pdf". uris are further skills, which the server need not list.
//
// A load or a refresh lists the skills. An entry that is malformed, or whose files have no digests,
// is a diagnostic and costs no other.
func (c *Client) Source(label string, session *mcp.ClientSession, uris ...string) (skills.Source, error) {
	if !regexp.MustCompile(`^[A-Za-z0-9][\w.-]*$`).MatchString(label) {
		return skills.Source{}, fmt.Errorf("the label %q must start with a letter or a digit, and hold only those and . _ -", label)
	}
	if about := session.InitializeResult(); about == nil || about.Capabilities == nil || about.Capabilities.Extensions[extensionID] == nil {
		return skills.Source{}, fmt.Errorf("the server %s does not declare the extension %s", label, extensionID)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.labels[label] = true
	r := &remote{client: c, label: label, session: session, wanted: slices.Clone(uris)}
	source := rowsource.Table{List: r.list, Read: r.read, Files: r.files}.Source(label)
	source.KeepDuplicates = true // so that even a local skill called label:pdf keeps its name
	return source, nil
}

func (c *Client) remember(main []byte, content Content) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.fetched[digestOf(main)] = content
}

// Trust is the function for [skills.Renderer.Trust]. It puts a server's skill to the approve function
// of [NewClient], and leaves any other skill as trusted as it was loaded.
func (c *Client) Trust(ctx context.Context, skill *skills.Skill, digest string) (powers skills.Powers, err error) {
	c.mu.Lock()
	content, isRemote := c.fetched["sha256:"+digest]
	c.mu.Unlock()
	switch {
	case !isRemote && skill.Trusted():
		return skills.AllPowers, nil
	case !isRemote:
		return 0, nil
	case c.approve != nil:
		content.Skill = skill
		if powers, err = c.approve(ctx, content); err != nil {
			return 0, err
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.judged[skill.ID()] == nil {
		c.judged[skill.ID()] = &answers{server: content.Server, mayRun: map[string]bool{}}
	}
	c.judged[skill.ID()].mayRun[content.Key] = powers&skills.PowerCommands != 0
	return powers, nil
}

// Invoked returns the labels of the servers whose skills a session or its forks have invoked, and whether
// all of those skills are approved to run commands. If they are not, ask the user before each of the
// model's shell calls, whatever [skills.Session.Permit] says: a skill's text can ask for one.
// A skill counts as unapproved while any version of it that the client has seen is.
func (c *Client) Invoked(session *skills.Session) (servers []string, approved bool) {
	catalog := session.Catalog()
	invoked := session.Invoked()
	c.mu.Lock()
	defer c.mu.Unlock()
	approved = true
	for _, id := range invoked {
		if known := c.judged[id]; known != nil {
			servers = append(servers, known.server)
			approved = approved && !slices.Contains(slices.Collect(maps.Values(known.mayRun)), false)
		} else if label := c.labelOf(catalog.ByID(id)); label != "" {
			servers = append(servers, label)
			approved = false
		}
	}
	slices.Sort(servers)
	return slices.Compact(servers), approved
}

// labelOf is empty unless the skill, which may be nil, is a server's.
func (c *Client) labelOf(skill *skills.Skill) string {
	if skill != nil && skill.Dir() == "" {
		if label, _, _ := strings.Cut(skill.Path(), ":"); c.labels[label] {
			return label
		}
	}
	return ""
}
