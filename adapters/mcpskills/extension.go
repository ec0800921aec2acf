package mcpskills

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skills/skills"
	"github.com/skills/skills/internal/frontmatter"
	"github.com/skills/skills/internal/git"
	"github.com/skills/skills/internal/parallel"
	"github.com/skills/skills/internal/text"
)

const pageSize = 200

func (s *server) listSkills(ctx context.Context, _ *mcp.ServerSession, params *listParams) (*listResult[*entry], error) {
	o, err := s.refresh(ctx)
	if err != nil {
		return nil, err
	}
	// A cursor is the URI at which its page starts, so it outlives a change of the skills.
	first, isCursor := strings.CutPrefix(cmp.Or(cmp.Or(params, &listParams{}).Cursor, scheme), scheme)
	if !isCursor {
		return nil, invalidParams("the cursor is not one of this server's")
	}
	start, _ := slices.BinarySearch(o.roots, first)
	roots := o.roots[start:]
	entries, err := o.entries(ctx, roots[:min(len(roots), pageSize)])
	if err != nil {
		return nil, err
	}
	page := &listResult[*entry]{result: uncached(), Skills: []*entry{}}
	taken, size := 0, 0
	for _, e := range entries {
		if e != nil {
			size += wireSize(e) + len(",")
			if size > maxReply && len(page.Skills) > 0 {
				break
			}
			page.Skills = append(page.Skills, e)
		}
		taken++
	}
	if taken < len(roots) {
		page.NextCursor = scheme + roots[taken]
	}
	return page, nil
}

// entries returns the entry of each root, or nil for a skill that cannot be served.
func (o *offer) entries(ctx context.Context, roots []string) ([]*entry, error) {
	entries := make([]*entry, len(roots))
	ignores := new(git.Ignores)
	err := parallel.Pool{}.Each(ctx, len(roots), func(ctx context.Context, i int) error {
		var err error
		entries[i], err = o.entry(ctx, roots[i], ignores)
		if err != nil && ctx.Err() == nil {
			o.note(o.byRoot[roots[i]], "it is left out of the extension: %v", err)
		}
		return ctx.Err()
	})
	return entries, err
}

func (s *server) getSkill(ctx context.Context, _ *mcp.ServerSession, params *getParams) (*getResult[*entry], error) {
	o, err := s.refresh(ctx)
	if err != nil {
		return nil, err
	}
	uri := cmp.Or(params, &getParams{}).URI
	root, name := o.locate(uri)
	if name != mainFile {
		return nil, invalidParams("there is no skill at %.200q", uri)
	}
	found, err := o.entry(ctx, root, new(git.Ignores))
	if err != nil {
		return nil, s.forClient(err)
	}
	return &getResult[*entry]{result: uncached(), Skill: found}, nil
}

func (s *server) readResource(ctx context.Context, request *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
	o, err := s.refresh(ctx)
	if err != nil {
		return nil, err
	}
	uri := request.Params.URI
	data, err := o.read(ctx, uri)
	if errors.Is(err, skills.ErrUnknown) {
		return nil, invalidParams("there is no file at %.200q", uri)
	}
	if err != nil {
		return nil, s.forClient(err)
	}
	contents, err := contentsOf(uri, data)
	if err != nil {
		return nil, s.forClient(err)
	}
	return &mcp.ReadResourceResult{Cacheable: uncached().Cacheable, Contents: []*mcp.ResourceContents{contents}}, nil
}

func uriOf(root, name string) string {
	return scheme + root + "/" + (&url.URL{Path: name}).EscapedPath()
}

// locate splits a URI into a skill's root and a name below it. Both are empty if it is in no skill.
func (o *offer) locate(uri string) (root, name string) {
	escaped, ours := strings.CutPrefix(uri, scheme)
	place, err := url.PathUnescape(escaped)
	for end := 0; ours && err == nil && end < min(len(place), 2*(maxNameLength+1)); end++ {
		if place[end] == '/' && o.byRoot[place[:end]] != nil {
			return place[:end], place[end+1:]
		}
	}
	return "", ""
}

func (o *offer) read(ctx context.Context, uri string) ([]byte, error) {
	root, name := o.locate(uri)
	switch name {
	case "":
		return nil, skills.ErrUnknown
	case mainFile:
		data, _, err := o.mainFile(ctx, root)
		return data, err
	}
	names, err := o.supportingFiles(ctx, o.byRoot[root], new(git.Ignores))
	if err != nil || !slices.Contains(names, name) {
		return nil, cmp.Or[error](err, skills.ErrUnknown)
	}
	return o.byRoot[root].ReadFile(ctx, name)
}

// entry reads each file of a skill anew, since no refresh sees a change to any but the main one.
func (o *offer) entry(ctx context.Context, root string, ignores *git.Ignores) (*entry, error) {
	skill := o.byRoot[root]
	data, listed, err := o.mainFile(ctx, root)
	if err != nil {
		return nil, err
	}
	names, err := o.supportingFiles(ctx, skill, ignores)
	if err != nil {
		return nil, err
	}
	if len(names) >= maxFiles {
		return nil, errSkillTooLarge
	}
	e := &entry{URI: uriOf(root, mainFile), Frontmatter: listed}
	if err := e.add(e.URI, data); err != nil {
		return nil, err
	}
	for _, name := range names {
		data, err := skill.ReadFile(ctx, name)
		if err != nil {
			return nil, err
		}
		if err := e.add(uriOf(root, name), data); err != nil {
			return nil, err
		}
	}
	return e, nil
}

var errSkillTooLarge = &skills.Error{
	Code:    skills.ErrLimit,
	Message: fmt.Sprintf("it is over the limit of %d files and %d MiB", maxFiles, maxBytes>>20),
}

// add lists a file, unless the skill would be too large with it or no reply could carry it.
func (e *entry) add(uri string, data []byte) error {
	size := len(data)
	e.size += size
	if e.size > maxBytes {
		return errSkillTooLarge
	}
	if !fitsAsBlob(data) { // it may still fit as text
		if _, err := contentsOf(uri, data); err != nil {
			return err
		}
	}
	e.Resources = append(e.Resources, resource{URI: uri, Digest: digestOf(data), Size: &size})
	return nil
}

// mainFile returns the author's own bytes if they meet the extension's rules. Otherwise it returns the
// same body, below a frontmatter that meets them and says what the runtime understood.
func (o *offer) mainFile(ctx context.Context, root string) ([]byte, fields, error) {
	skill := o.byRoot[root]
	name := path.Base(root)
	// A command has no folder to read from. Body comes second, to fail if the file has changed meanwhile.
	original, _ := skill.ReadFile(ctx, ownFile(skill))
	body, err := skill.Body(ctx)
	if err != nil {
		return nil, nil, err
	}
	description, cut := text.Ellipsize(cmp.Or(skill.Description(), name), maxDescriptionLength, "...")
	if cut {
		o.note(skill, "the extension gets the first %d characters of its description", maxDescriptionLength)
	}
	if !isRootOf(root, skill) {
		o.note(skill, "the extension does not allow its name, and serves it as %s", uriOf(root, mainFile))
	}
	written := writtenFields(frontmatter.Split(original))
	declared, _ := written["description"].(string)
	fits := strings.TrimSpace(declared) == description && utf8.RuneCountInString(declared) <= maxDescriptionLength
	if written["name"] == name && fits && isPortable(original) {
		return original, written, nil
	}
	o.note(skill, "the extension gets its frontmatter rewritten as strict YAML, with a description and the name %s", name)
	meant := meantFields(skill.Frontmatter())
	meant["name"] = name
	meant["description"] = description
	return []byte(meant.head() + body.Text), meant, nil
}
