-- Version 1. Ids use the "C" collation, so that they sort bytewise and therefore by time.

CREATE TABLE hosted_skills (
    workspace         text NOT NULL,
    id                text COLLATE "C" NOT NULL,
    name              text NOT NULL,
    title             text NOT NULL,
    latest_version_id text COLLATE "C" NOT NULL,
    created_at        timestamptz NOT NULL,
    updated_at        timestamptz NOT NULL,
    PRIMARY KEY (workspace, id)
);

-- Not unique: only some requests ask for a title of their own.
CREATE INDEX hosted_skills_title ON hosted_skills (title, workspace);

CREATE TABLE hosted_versions (
    workspace   text NOT NULL,
    skill_id    text COLLATE "C" NOT NULL,
    id          text COLLATE "C" NOT NULL,
    description bytea NOT NULL, -- UTF-8; text cannot hold NUL
    digest      text NOT NULL,
    created_at  timestamptz NOT NULL,
    archive     bytea NOT NULL,
    PRIMARY KEY (workspace, skill_id, id),
    FOREIGN KEY (workspace, skill_id) REFERENCES hosted_skills ON DELETE CASCADE
);

-- Uncompressed, so that substring reads only the part that it returns.
ALTER TABLE hosted_versions ALTER COLUMN archive SET STORAGE EXTERNAL;

INSERT INTO hosted_schema (version) VALUES (1);
