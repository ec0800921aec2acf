package pgstore

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/skills/skills/hosted"
	"github.com/skills/skills/internal/errkind"
)

// write runs change in a transaction. A change to a skill's versions locks the
// skill's row first, so changes to one skill take turns and others do not wait.
func (s *store) write(ctx context.Context, change func(context.Context, pgx.Tx) error) error {
	return s.transact(ctx, func(ctx context.Context, tx pgx.Tx) error {
		// A later release may have converted the tables since they were opened.
		if err := checkSchema(tx.QueryRow(ctx, selectSchemaVersion)); err != nil {
			return err
		}
		return change(ctx, tx)
	})
}

func (s *store) CreateSkill(ctx context.Context, skill hosted.Skill, version hosted.Version, archive []byte, uniqueTitle bool) error {
	return s.write(ctx, func(ctx context.Context, tx pgx.Tx) error {
		if err := s.claimTitle(ctx, tx, skill.Title, uniqueTitle); err != nil {
			return err
		}
		if _, err := tx.Exec(ctx, `INSERT INTO hosted_skills (workspace, `+skillColumns+`) VALUES ($1, $2, $3, $4, $5, $6, $7)`,
			s.workspace, skill.ID, skill.Name, skill.Title, skill.LatestVersionID, skill.CreatedAt, skill.UpdatedAt); err != nil {
			return err
		}
		return s.insertVersion(ctx, tx, version, archive)
	})
}

// claimTitle locks a title until the transaction ends. Those who do not mind sharing
// the title share the lock.
func (s *store) claimTitle(ctx context.Context, tx pgx.Tx, title string, unique bool) error {
	key := s.workspace + "\n" + title
	if !unique {
		_, err := tx.Exec(ctx, `SELECT pg_advisory_xact_lock_shared(hashtextextended($1, 0))`, key)
		return err
	}
	if _, err := tx.Exec(ctx, `SELECT pg_advisory_xact_lock(hashtextextended($1, 0))`, key); err != nil {
		return err
	}
	// A statement of its own, so that it sees what was committed during the wait.
	var holder string
	err := tx.QueryRow(ctx, `SELECT coalesce((SELECT id FROM hosted_skills WHERE workspace = $1 AND title = $2 LIMIT 1), '')`,
		s.workspace, title).Scan(&holder)
	if holder != "" {
		return errkind.Errorf(hosted.ErrConflict, "%s has it already", holder)
	}
	return err
}

func (s *store) AddVersion(ctx context.Context, version hosted.Version, archive []byte) error {
	return s.write(ctx, func(ctx context.Context, tx pgx.Tx) error {
		if err := found(tx.Exec(ctx, `UPDATE hosted_skills
			SET latest_version_id = greatest(latest_version_id, $3), updated_at = greatest(updated_at, $4)
			WHERE workspace = $1 AND id = $2`, s.workspace, version.SkillID, version.ID, version.CreatedAt)); err != nil {
			return err
		}
		return s.insertVersion(ctx, tx, version, archive)
	})
}

func (s *store) insertVersion(ctx context.Context, tx pgx.Tx, v hosted.Version, archive []byte) error {
	_, err := tx.Exec(ctx, `INSERT INTO hosted_versions (workspace, skill_id, id, description, digest, created_at, archive)
		VALUES ($1, $2, $3, $4, $5, $6, $7)`, s.workspace, v.SkillID, v.ID, []byte(v.Description), v.Digest, v.CreatedAt, archive)
	return err
}

func (s *store) DeleteVersion(ctx context.Context, skillID, version string) (deleted hosted.Version, err error) {
	err = s.write(ctx, func(ctx context.Context, tx pgx.Tx) error {
		err := found(tx.Exec(ctx, `SELECT FROM hosted_skills WHERE workspace = $1 AND id = $2 FOR UPDATE`, s.workspace, skillID))
		if err != nil {
			return err
		}
		if deleted, err = scanVersion(tx.QueryRow(ctx, selectVersion, s.workspace, skillID, version)); err != nil {
			return err
		}
		var latest string
		if err := tx.QueryRow(ctx, `SELECT coalesce(max(id), '') FROM hosted_versions WHERE workspace = $1 AND skill_id = $2 AND id <> $3`,
			s.workspace, skillID, deleted.ID).Scan(&latest); err != nil {
			return err
		}
		if latest == "" {
			return hosted.ErrConflict
		}
		_, err = tx.Exec(ctx, `WITH gone AS (DELETE FROM hosted_versions WHERE workspace = $1 AND skill_id = $2 AND id = $3)
			UPDATE hosted_skills SET latest_version_id = $4, updated_at = greatest(updated_at + interval '1 microsecond', $5)
			WHERE workspace = $1 AND id = $2`, s.workspace, skillID, deleted.ID, latest, time.Now())
		return err
	})
	return deleted, err
}

func (s *store) DeleteSkill(ctx context.Context, skillID string) error {
	return s.write(ctx, func(ctx context.Context, tx pgx.Tx) error {
		return found(tx.Exec(ctx, `DELETE FROM hosted_skills WHERE workspace = $1 AND id = $2`, s.workspace, skillID))
	})
}

// found makes an error of a statement that matched no row.
func found(result pgconn.CommandTag, err error) error {
	if err == nil && result.RowsAffected() == 0 {
		return hosted.ErrNotFound
	}
	return err
}
