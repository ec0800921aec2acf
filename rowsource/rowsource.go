// Package rowsource makes a [skills.Source] of skills that are kept in a database, or behind any
// other service that can list them with a revision.
//
// A load or a refresh calls List once, and fetches the SKILL.md of only those rows whose revision is
// new to it. Any other file is fetched when it is asked for. If List fails, a refresh keeps the skills
// that it had, and the load of a managed source fails. The text of an error goes to the host, never to the model.
package rowsource

import (
	"context"

	"github.com/skills/skills"
)

// A Row is one skill.
type Row struct {
	Name string
	// Revision must change whenever one of the skill's files does. A row without one is fetched at every refresh.
	Revision string
	// Head, if set beside a Revision, is the start of SKILL.md up to the end of its frontmatter. A load
	// then fetches nothing, so it is for Read to refuse a revision that it no longer has.
	Head []byte
}

// A Table says how to reach the rows. Its functions may be called from several goroutines at once.
type Table struct {
	// List returns every row.
	List func(ctx context.Context) ([]Row, error)
	// Read returns a file of a row, such as "SKILL.md" or "scripts/run.sh". For a file or a revision
	// that is gone it returns an error that wraps [io/fs.ErrNotExist].
	Read func(ctx context.Context, row Row, file string) ([]byte, error)
	// Files returns the paths of a row's files, with slashes. If it is nil, a row has only its SKILL.md.
	Files func(ctx context.Context, row Row) ([]string, error)
}

// Source returns the table as an untrusted source in the project's scope. Set its Scope, Trusted or
// KeepDuplicates as you need, but leave its FS, Folder, Skills and Commands as they are.
func (t Table) Source(name string) skills.Source {
	return skills.Source{Name: name, FS: tableFS{context.Background(), &listing{table: t}}}
}
