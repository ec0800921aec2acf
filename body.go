package skills

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"strings"

	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/frontmatter"
	"github.com/skills/skills/internal/template"
	"github.com/skills/skills/internal/tree"
)

// A Body is the text of a skill after its frontmatter, before anything is filled in.
type Body struct {
	Text string
	Line int // of the file, where Text starts

	arguments []string
}

// A Span is a placeholder or a command in a [Body].
type Span struct {
	Text   string // a placeholder as written, or a command without its marks
	Offset int    // in the body's Text
	Line   int    // of the file
}

// Body reads the skill's body. It fails with [ErrChanged] if the file is not the one that was loaded.
func (s *Skill) Body(ctx context.Context) (Body, error) {
	data, err := s.contents(ctx, new(diag.List))
	if err != nil {
		return Body{}, err
	}
	body := frontmatter.Split(data).Body
	return Body{string(body), lineAt(data, len(data)-len(body)), s.file.fields().Arguments}, nil
}

// bodyText is Body without the counting of lines.
func (s *Skill) bodyText(ctx context.Context, problems *diag.List) (string, error) {
	data, err := s.contents(ctx, problems)
	return string(frontmatter.Split(data).Body), err
}

// Commands returns what an invocation would run, so that a user can read it before trusting the skill.
func (b Body) Commands() []Span {
	var spans []Span
	for command := range template.Commands(b.Text) {
		spans = append(spans, Span{Text: command.Script, Offset: command.Start})
	}
	return b.numbered(spans)
}

// Placeholders returns the places that arguments would fill.
func (b Body) Placeholders() []Span {
	var spans []Span
	for piece := range template.Pieces(b.Text, template.NewNames(b.arguments)) {
		if piece.Kind != template.Text && piece.Kind != template.Variable {
			spans = append(spans, Span{Text: piece.Text, Offset: piece.Offset})
		}
	}
	return b.numbered(spans)
}

// numbered gives spans, which are in order, their lines.
func (b Body) numbered(spans []Span) []Span {
	newline, line, counted := string(frontmatter.Newline([]byte(b.Text))), b.Line, 0
	for i, span := range spans {
		line, counted = line+strings.Count(b.Text[counted:span.Offset], newline), span.Offset
		spans[i].Line = line
	}
	return spans
}

const (
	maxListedFiles   = 10_000
	maxSkillFileSize = 32 << 20 // above what an upload may hold
)

// folder returns the skill's folder with its links followed.
func (s *Skill) folder(ctx context.Context) (tree.Path, error) {
	switch {
	case s.file.broken != nil:
		return tree.Path{}, s.brokenError()
	case s.file.command || s.file.memory != nil:
		return tree.Path{}, newError(ErrUnknown, s.name, "it is a single file and has no others")
	}
	dir, err := s.file.location.Parent().RealWithin(ctx, s.origin.boundary)
	return dir, s.fileError(ctx, "its folder", err)
}

// Files lists the files in the skill's folder, with slashes, in order. It leaves out .git, links to
// folders and links that lead outside, and fails with [ErrLimit] past 10,000 entries.
func (s *Skill) Files(ctx context.Context) ([]string, error) {
	root, err := s.folder(ctx)
	if err != nil {
		return nil, err
	}
	var names []string
	visited := 0
	var walk func(dir string) error
	walk = func(dir string) error {
		entries, err := root.Child(dir).SortedDir(ctx)
		if err != nil {
			return s.fileError(ctx, dir, err)
		}
		if visited += len(entries); visited > 2*maxListedFiles || len(names) > maxListedFiles {
			return newError(ErrLimit, s.name, "its folder is over the limit of 10,000 files")
		}
		for _, entry := range entries {
			name := path.Join(dir, entry.Name())
			if entry.IsDir() && entry.Name() != ".git" {
				if err := walk(name); err != nil {
					return err
				}
			} else if entry.Type().IsRegular() || entry.Type()&fs.ModeSymlink != 0 && leadsToFile(ctx, root.Child(name), root) {
				names = append(names, name)
			}
		}
		return nil
	}
	if err := walk("."); err != nil {
		return nil, err
	}
	return names, nil
}

func leadsToFile(ctx context.Context, link, boundary tree.Path) bool {
	target, err := link.RealWithin(ctx, boundary)
	if err == nil {
		_, err = target.Stamp(ctx)
	}
	return err == nil
}

// ReadFile reads a file of at most 32 MiB in the skill's folder. The name is relative to that
// folder, or absolute as the model sees it. Neither it nor a link may lead outside.
func (s *Skill) ReadFile(ctx context.Context, name string) ([]byte, error) {
	root, err := s.folder(ctx)
	if err != nil {
		return nil, err
	}
	rel := path.Clean(strings.ReplaceAll(name, `\`, "/"))
	if dir := s.Dir(); dir != "" && tree.IsAbs(name) {
		rel, _ = tree.Below(tree.Slash(dir), tree.Abs(dir, name))
	}
	if !fs.ValidPath(rel) {
		return nil, s.fileError(ctx, name, tree.ErrOutside)
	}
	data, err := root.Child(rel).ReadFile(ctx, root, maxSkillFileSize)
	return data, s.fileError(ctx, name, err)
}

func (s *Skill) fileError(ctx context.Context, name string, err error) error {
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, tree.ErrOutside):
		return newError(ErrDenied, s.name, "%s leads outside the skill's folder: give a path within it", name).because(err)
	case errors.Is(err, tree.ErrTooLarge):
		return newError(ErrLimit, s.name, "%s is over the limit of 32 MiB", name).because(err)
	case tree.IsMissing(err):
		return newError(ErrUnknown, s.name, "%s does not exist: list the skill's files to see which do", name).because(fs.ErrNotExist)
	}
	return newError(ErrUnreadable, s.name, "%s cannot be read: %s", name, diag.Reason(err)).because(err)
}
