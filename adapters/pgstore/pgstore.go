// Package pgstore keeps hosted skills in PostgreSQL, for a service with several
// replicas. Give the store that [Open] returns to [hosted.NewWorkspace].
//
// A write that returns nil has been committed and flushed, even on a server with
// synchronous_commit off. While the database cannot be reached, calls fail with
// [hosted.ErrUnavailable], and they work again as soon as it is back.
package pgstore

import (
	"context"
	"errors"
	"io"
	"net"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/skills/skills/hosted"
	"github.com/skills/skills/internal/errkind"
)

const maxWorkspaceBytes = 255

// A database that has not answered after this long counts as unavailable.
const (
	readTimeout  = 10 * time.Second
	writeTimeout = time.Minute // it may carry 30 MB
)

type store struct {
	pool      *pgxpool.Pool
	workspace string
}

// Open returns the store of one workspace, whose name is a line of up to 255 bytes.
// Workspaces share the tables but cannot see each other's skills, and may share a
// pool, which remains the caller's to close.
//
// The tables are created on first use, in the first schema of the connection's
// search_path. If a later release has made them, the error is [hosted.ErrNewerFormat].
func Open(ctx context.Context, pool *pgxpool.Pool, workspace string) (hosted.Store, error) {
	isLine := utf8.ValidString(workspace) && !strings.ContainsFunc(workspace, unicode.IsControl)
	if !isLine || workspace == "" || len(workspace) > maxWorkspaceBytes {
		return nil, errkind.Errorf(hosted.ErrInvalid, "a workspace's name must be one line of 1 to 255 bytes, not %.80q", workspace)
	}
	s := &store{pool: pool, workspace: workspace}
	if err := s.prepareSchema(ctx); err != nil {
		return nil, err
	}
	return s, nil
}

// call runs one operation within a time limit, and gives its error a kind.
func call(ctx context.Context, timeout time.Duration, operation func(context.Context) error) error {
	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	switch err := operation(limited); {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, pgx.ErrNoRows):
		return hosted.ErrNotFound
	case sqlState(err) == uniqueViolation:
		return errkind.Errorf(hosted.ErrConflict, "the id is taken: %w", err)
	case limited.Err() != nil || isOutage(err):
		return errkind.Errorf(hosted.ErrUnavailable, "the workspace is unavailable: %w", err)
	default:
		return err
	}
}

// Codes from the appendix "PostgreSQL Error Codes" of its manual.
const (
	uniqueViolation = "23505"
	undefinedTable  = "42P01"
)

// transient lists the codes, and classes of codes, of failures that pass.
var transient = []string{
	"08",    // connection exception
	"25006", // read-only transaction: a standby, during a failover
	"25P03", // idle in transaction for too long
	"40",    // transaction rollback
	"53",    // insufficient resources, such as connections
	"55P03", // lock not available
	"57",    // operator intervention: shutting down or starting up
}

func sqlState(err error) string {
	var refusal *pgconn.PgError
	if errors.As(err, &refusal) {
		return refusal.Code
	}
	return ""
}

func isOutage(err error) bool {
	var connect *pgconn.ConnectError
	if errors.As(err, &connect) {
		return true
	}
	if code := sqlState(err); code != "" {
		return slices.ContainsFunc(transient, func(prefix string) bool { return strings.HasPrefix(code, prefix) })
	}
	var network net.Error
	return errors.As(err, &network) || pgconn.SafeToRetry(err) ||
		errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, pgconn.ErrConnClosed)
}

// begin fixes what the locks and promises here rely on, whatever the server's defaults
// are. The timeout frees the locks of a replica that freezes or is cut off.
const begin = `BEGIN ISOLATION LEVEL READ COMMITTED;
	SET LOCAL idle_in_transaction_session_timeout = '60s';
	SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off'`

// transact gives a transaction as long to begin as a read has, so that a database
// that does not answer is soon known to be out.
func (s *store) transact(ctx context.Context, change func(context.Context, pgx.Tx) error) error {
	var tx pgx.Tx
	if err := call(ctx, readTimeout, func(ctx context.Context) (err error) {
		tx, err = s.pool.BeginTx(ctx, pgx.TxOptions{BeginQuery: begin})
		return err
	}); err != nil {
		return err
	}
	return call(ctx, writeTimeout, func(ctx context.Context) error {
		defer func() { _ = tx.Rollback(ctx) }() // it does nothing after a commit, and closes the connection if it fails
		if err := change(ctx, tx); err != nil {
			return err
		}
		return tx.Commit(ctx)
	})
}
