package mcpskills

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skills/skills"
	"github.com/skills/skills/rowsource"
)

// The most that one server may list, so that a list without an end does not hang a load.
const (
	maxPages   = 2_000
	maxEntries = 50_000
)

type (
	rawList = listResult[json.RawMessage]
	rawGet  = getResult[json.RawMessage]
)

// A remote shows one server as a table of rows.
type remote struct {
	client  *Client
	label   string
	session *mcp.ClientSession
	wanted  []string // URIs that the host has named
	suspect sync.Map // URIs of the skills whose files did not match the list

	mu   sync.Mutex
	held map[string]*remoteSkill // by name, as last listed
}

func (r *remote) list(ctx context.Context) ([]rowsource.Row, error) {
	byURI, err := r.listed(ctx)
	if err != nil {
		return nil, err
	}
	fetch := slices.DeleteFunc(slices.Clone(r.wanted), func(uri string) bool { return byURI[uri] != nil })
	for uri := range byURI {
		if _, suspect := r.suspect.Load(uri); suspect {
			fetch = append(fetch, uri)
		}
	}
	for _, uri := range fetch {
		if byURI[uri], err = r.get(ctx, uri); err != nil {
			return nil, err
		}
	}
	held := nameSkills(r.label, byURI)
	var rows []rowsource.Row
	for name, skill := range held {
		rows = append(rows, rowsource.Row{Name: name, Revision: skill.revision, Head: skill.head})
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.held = held
	return rows, nil
}

func (r *remote) listed(ctx context.Context) (map[string]*remoteSkill, error) {
	byURI, cursor := map[string]*remoteSkill{}, ""
	for pages := 0; pages < maxPages && len(byURI) <= maxEntries; pages++ {
		page, err := mcp.CallCustomMethod[*listParams, *rawList](ctx, r.session, methodList, &listParams{Cursor: cursor})
		if err != nil {
			return nil, err
		}
		for _, raw := range page.Skills {
			skill := parseEntry(r.label, raw)
			byURI[skill.uri] = skill
		}
		if cursor = page.NextCursor; cursor == "" {
			return byURI, nil
		}
	}
	return nil, fmt.Errorf("the server's list is over the limit of %d skills and %d pages", maxEntries, maxPages)
}

// get fails only if the server does. That it has no such skill is a fault of that skill alone.
func (r *remote) get(ctx context.Context, uri string) (*remoteSkill, error) {
	answer, err := mcp.CallCustomMethod[*getParams, *rawGet](ctx, r.session, methodGet, &getParams{URI: uri})
	if refusal := new(jsonrpc.Error); errors.As(err, &refusal) && refusal.Code == jsonrpc.CodeInvalidParams {
		return &remoteSkill{uri: uri, fault: errors.New("the server has no such skill")}, nil
	} else if err != nil {
		return nil, err
	}
	skill := parseEntry(r.label, answer.Skill)
	if skill.uri != uri {
		return &remoteSkill{uri: uri, fault: errors.New("the server answered with another skill")}, nil
	}
	return skill, nil
}

// skill returns the entry that a row was made from, and never a later one.
func (r *remote) skill(row rowsource.Row) (*remoteSkill, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if skill := r.held[row.Name]; skill != nil && skill.revision == row.Revision {
		return skill, nil
	}
	return nil, fs.ErrNotExist
}

func (r *remote) files(_ context.Context, row rowsource.Row) ([]string, error) {
	skill, err := r.skill(row)
	if err != nil {
		return nil, err
	}
	return slices.Collect(maps.Keys(skill.files)), nil
}

func (r *remote) read(ctx context.Context, row rowsource.Row, name string) ([]byte, error) {
	skill, err := r.skill(row)
	if err != nil {
		return nil, err
	}
	if skill.fault != nil {
		return nil, fmt.Errorf("the entry %.200q is refused: %w", skill.uri, skill.fault)
	}
	data, err := r.fetch(ctx, skill.files[name])
	if err == nil && name == mainFile {
		if data, err = skill.forRuntime(r.label, data); err == nil {
			r.client.remember(data, Content{Server: r.label, URI: skill.uri, Key: skill.key})
		}
	}
	if errors.Is(err, skills.ErrChanged) {
		r.suspect.Store(skill.uri, true)
	}
	return data, err
}

// fetch returns a file only if it is the one that was listed.
func (r *remote) fetch(ctx context.Context, file resource) ([]byte, error) {
	// ReadResource would answer from a cache by URI, which keeps an old version after the list has a new one.
	params := &mcp.ReadResourceParams{URI: file.URI}
	answer, err := mcp.CallCustomMethod[*mcp.ReadResourceParams, *mcp.ReadResourceResult](ctx, r.session, "resources/read", params)
	if err != nil {
		return nil, err
	}
	for _, contents := range answer.Contents {
		if contents == nil {
			continue
		}
		data := contents.Blob
		if data == nil {
			data = []byte(contents.Text)
		}
		if digestOf(data) == file.Digest && (file.Size == nil || *file.Size == len(data)) {
			return data, nil
		}
	}
	return nil, fmt.Errorf("%w: %.200q does not have the size and digest that the server listed, so refresh the skills",
		skills.ErrChanged, file.URI)
}
