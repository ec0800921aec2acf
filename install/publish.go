package install

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skills/skills"
	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/disk"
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
	o, err := s.offer(ctx)
	if err != nil {
		return nil, err
	}
	if len(names) == 0 {
		if err := o.dropUnwanted(ctx); err != nil {
			return nil, err
		}
	}
	chosen, err := o.choose(names)
	if err != nil {
		return nil, err
	}
	result := &Publication{Index: filepath.Join(dir, indexDir, indexFile), Notes: remarks(o.Contents)}
	listed, archives := index{Schema: indexSchema}, map[string][]byte{}
	var problems []error
	for _, skill := range chosen {
		entry, archive, err := o.archive(ctx, skill, dir, &result.Notes)
		switch i := slices.IndexFunc(listed.Skills, func(e indexEntry) bool { return e.Name == entry.Name }); {
		case err != nil:
			problems = append(problems, fmt.Errorf("%s: %w", skill.File, err))
		case i < 0:
			listed.Skills, archives[entry.URL] = append(listed.Skills, entry), archive
		case listed.Skills[i].Digest != entry.Digest:
			problems = append(problems, errorf(ErrConflict, "%s: another skill is called %s too", skill.File, entry.Name))
		}
	}
	if len(problems) > 0 {
		return nil, fmt.Errorf("nothing was published. Mend these skills, or name only the others:\n%w", errors.Join(problems...))
	}
	slices.SortFunc(listed.Skills, func(a, b indexEntry) int { return strings.Compare(a.Name, b.Name) })
	for _, entry := range listed.Skills {
		result.Skills = append(result.Skills, entry.Name)
		if err := disk.Write(filepath.Join(dir, indexDir, entry.URL), archives[entry.URL]); err != nil {
			return nil, err
		}
	}
	return result, disk.Write(result.Index, encodeJSON(listed)) // last, so that it never lists what is not there
}

// dropUnwanted leaves out the skills that their author would not commit, such as drafts and those of installed packages.
func (o offer) dropUnwanted(ctx context.Context) error {
	unwanted, err := upload.Unwanted(ctx, o.root.Name())
	if err != nil {
		return err
	}
	o.Drop(func(skill repo.Skill) bool {
		for name := skill.File; name != "." && skill.Dir != ""; name = path.Dir(name) {
			if info, err := o.root.Lstat(name); err == nil && unwanted(name, fs.FileInfoToDirEntry(info)) {
				o.Problems = append(o.Problems, skills.Diagnostic{
					Path: skill.Dir, Severity: skills.SeverityInfo, Code: diag.CodeSkipped,
					Message: "the skill is left out, since git ignores it or it is not meant to be shared: name it to publish it",
				})
				return true
			}
		}
		return false
	})
	return nil
}

func (o offer) archive(ctx context.Context, skill repo.Skill, out string, notes *[]string) (indexEntry, []byte, error) {
	if skill.Dir == "" {
		return indexEntry{}, nil, errorf(ErrInvalid, "it is a command file, and an index holds only skills")
	}
	files, err := o.publicFiles(ctx, skill.Dir, out, notes)
	if err != nil {
		return indexEntry{}, nil, err
	}
	if skill.Plugin != nil {
		if need := o.needOfPlugin(skill, files); need != "" {
			return indexEntry{}, nil, errorf(ErrInvalid, "it %s, and an index cannot hold its plugin", need)
		}
	}
	parsed, err := parseSkill(files)
	if err != nil {
		return indexEntry{}, nil, err
	}
	front, entry := parsed.Frontmatter(), indexEntry{Name: folderFor(skill)}
	if !isPortableName(entry.Name) {
		entry.Name = front.Name
	}
	entry.Description, _ = text.Ellipsize(text.OneLine(parsed.Description()), maxDescriptionLength, "…")
	switch {
	case !isPortableName(entry.Name):
		return entry, nil, errorf(ErrInvalid, "rename it: in an index, %s", portableNameRule)
	case entry.Description == "":
		return entry, nil, errorf(ErrInvalid, "give it a description")
	case front.Name == "" || front.Description == "":
		*notes = append(*notes, fmt.Sprintf("%s: other installers pass over a skill unless its frontmatter has a name and a description", skill.File))
	}
	archive := upload.Zip("", files)
	digest := digestOfBytes(archive)
	entry.artifact = artifact{Type: typeArchive, URL: entry.Name + "-" + short(digest) + ".zip", Digest: digest}
	return entry, archive, nil
}

// publicFiles reads a skill without what its author would not commit, and without earlier output.
func (o offer) publicFiles(ctx context.Context, dir, out string, notes *[]string) ([]upload.File, error) {
	folder, err := fs.Sub(o.root.FS(), dir)
	if err != nil {
		return nil, err
	}
	unwanted, err := upload.Unwanted(ctx, filepath.Join(o.root.Name(), dir))
	if err != nil {
		return nil, err
	}
	var m upload.Manifest
	output, _ := os.Stat(filepath.Join(out, indexDir)) // nil the first time
	err = m.AddFS(folder, func(name string, entry fs.DirEntry) bool {
		if unwanted(name, entry) {
			*notes = append(*notes, fmt.Sprintf("%q is left out, since git ignores it or it is not meant to be shared", path.Join(dir, name)))
			return true
		}
		info, _ := entry.Info()
		return os.SameFile(info, output)
	})
	if err != nil {
		return nil, err
	}
	skill, err := m.Skill()
	return skill.Files, err
}
