package pgstore

import (
	"context"
	_ "embed"
	"errors"

	"github.com/jackc/pgx/v5"

	"github.com/skills/skills/hosted"
	"github.com/skills/skills/internal/errkind"
)

const schemaVersion = 1

//go:embed schema.sql
var schema string

const selectSchemaVersion = `SELECT version FROM hosted_schema`

// prepareSchema looks before it creates, so a role that may not create tables can
// use those that another has made.
func (s *store) prepareSchema(ctx context.Context) error {
	err := call(ctx, readTimeout, func(ctx context.Context) error {
		return checkSchema(s.pool.QueryRow(ctx, selectSchemaVersion))
	})
	if sqlState(err) != undefinedTable {
		return err
	}
	return s.transact(ctx, func(ctx context.Context, tx pgx.Tx) error {
		// IF NOT EXISTS alone fails when two replicas start at once.
		if _, err := tx.Exec(ctx, `SELECT pg_advisory_xact_lock(hashtextextended('hosted_schema', 0));
			CREATE TABLE IF NOT EXISTS hosted_schema (version integer NOT NULL)`); err != nil {
			return err
		}
		err := checkSchema(tx.QueryRow(ctx, selectSchemaVersion))
		if errors.Is(err, errNoVersion) {
			_, err = tx.Exec(ctx, schema)
		}
		return err
	})
}

var errNoVersion = errkind.Errorf(hosted.ErrCorrupt, "the workspace is damaged: the table hosted_schema states no version")

func checkSchema(row pgx.Row) error {
	var version int
	err := row.Scan(&version)
	switch {
	case errors.Is(err, pgx.ErrNoRows):
		return errNoVersion
	case version > schemaVersion:
		return errkind.Errorf(hosted.ErrNewerFormat,
			"the database has schema version %d, but this release knows up to version %d; upgrade it", version, schemaVersion)
	}
	return err
}
