package install

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skills/skills/internal/disk"
	"github.com/skills/skills/internal/folder"
	"github.com/skills/skills/internal/repo"
	"github.com/skills/skills/internal/text"
	"github.com/skills/skills/internal/upload"
)

// A Publication is what [Source.Publish] wrote.
type Publication struct {
	Index  string   `json:"index"`  // the index's file
	Skills []string `json:"skills"` // their names in it
	// Notes say what was left out, and what other installers would pass over.
	Notes []string `json:"notes,omitempty"`
}

// Publish writes a well-known index of the source's skills below dir, with one zip for each, for any
// static web server to serve. Names choose skills as for [Installer.Add]. The same skills always give
// the same files. Archives that are there already stay, so that older pins can still be restored.
func (s *Source) Publish(ctx context.Context, dir string, names ...string) (*Publication, error) {
	s.isLocalWork = true                                // even a repository may hold what should not be shared
	s.output, _ = os.Stat(filepath.Join(dir, indexDir)) // nil the first time
	o, err := s.offer(ctx)
	if err != nil {
		return nil, err
	}
	chosen, err := o.choose(ctx, names)
	if err != nil {
		return nil, err
	}
	if len(chosen.skills) == 0 {
		return nil, o.nothingIn(chosen)
	}
	store, err := newSpool()
	if err != nil {
		return nil, err
	}
	defer store.close()
	p := publisher{offer: o, store: store, notes: chosen.notes, archives: map[string]io.Reader{}}
	var problems []error
	for _, skill := range chosen.skills {
		if err := p.add(ctx, skill); err != nil {
			problems = append(problems, fmt.Errorf("%s: %w", skill.File, err))
		}
	}
	if len(problems) > 0 {
		return nil, fmt.Errorf("nothing was published. Mend these skills, or name only the others:\n%w", errors.Join(problems...))
	}
	return p.write(filepath.Join(dir, indexDir))
}

// A publisher collects a site, so that nothing is written unless all can be.
type publisher struct {
	offer
	store    *spool
	entries  []indexEntry
	archives map[string]io.Reader // by the entry's name
	notes    []string
}

func (p *publisher) add(ctx context.Context, skill repo.Skill) error {
	if skill.Dir == "" {
		return errorf(ErrInvalid, "it is a command file, and an index holds only skills")
	}
	files, notes, err := p.list(ctx, skill.Dir, nil)
	if err != nil {
		return err
	}
	p.notes = append(p.notes, notes...)
	if err := upload.CheckMerged(files); err != nil {
		return err
	}
	if skill.Plugin != nil {
		if need := p.needOfPlugin(skill, files); need != "" {
			return errorf(ErrInvalid, "it %s, and an index cannot hold its plugin", need)
		}
	}
	entry, err := p.describe(skill, files)
	if err != nil {
		return err
	}
	hash := sha256.New()
	archive, err := p.store.write(func(w io.Writer) error { return upload.WriteZip(io.MultiWriter(w, hash), "", files) })
	if err != nil {
		return err
	}
	digest := folder.Named(hash)
	entry.artifact = artifact{Type: typeArchive, URL: entry.Name + "-" + short(digest) + ".zip", Digest: digest}
	switch i := slices.IndexFunc(p.entries, func(e indexEntry) bool { return e.Name == entry.Name }); {
	case i < 0:
		p.entries = append(p.entries, entry)
		p.archives[entry.Name] = archive
	case p.entries[i].Digest != entry.Digest:
		return errorf(ErrConflict, "another skill is called %s too", entry.Name)
	}
	return nil
}

// describe returns a skill's entry, without its artifact.
func (p *publisher) describe(skill repo.Skill, files []folder.File) (indexEntry, error) {
	parsed, err := parseSkill(files)
	if err != nil {
		return indexEntry{}, err
	}
	front := parsed.Frontmatter()
	entry := indexEntry{Name: skill.Folder()}
	if !isPortableName(entry.Name) {
		entry.Name = front.Name
	}
	entry.Description, _ = text.Ellipsize(text.OneLine(parsed.Description()), maxDescriptionLength, "…")
	switch {
	case !isPortableName(entry.Name):
		return entry, errorf(ErrInvalid, "rename it: in an index, %s", portableNameRule)
	case entry.Description == "":
		return entry, errorf(ErrInvalid, "give it a description")
	case front.Name == "" || front.Description == "":
		p.notes = append(p.notes, skill.File+": other installers pass over a skill unless its frontmatter has a name and a description")
	}
	return entry, nil
}

// write writes the index last, so that it never lists what is not there.
func (p *publisher) write(dir string) (*Publication, error) {
	result := &Publication{Index: filepath.Join(dir, indexFile), Notes: p.notes}
	slices.SortFunc(p.entries, func(a, b indexEntry) int { return strings.Compare(a.Name, b.Name) })
	for _, entry := range p.entries {
		result.Skills = append(result.Skills, entry.Name)
		if err := disk.WriteFrom(filepath.Join(dir, entry.URL), p.archives[entry.Name]); err != nil {
			return nil, err
		}
	}
	return result, disk.Write(result.Index, encodeJSON(index{Schema: indexSchema, Skills: p.entries}))
}
