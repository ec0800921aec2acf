package pgstore_test

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/skills/skills/adapters/pgstore"
	"github.com/skills/skills/hosted"
	"github.com/skills/skills/hosted/storetest"
	"github.com/skills/skills/internal/servertest"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantKind(t *testing.T, err, kind error) {
	t.Helper()
	if !errors.Is(err, kind) {
		t.Errorf("error = %v, want %v", err, kind)
	}
}

func connect(t testing.TB, url string) *pgxpool.Pool {
	t.Helper()
	pool, err := pgxpool.New(t.Context(), url)
	check(t, err)
	t.Cleanup(pool.Close)
	return pool
}

func open(t testing.TB, pool *pgxpool.Pool, name string) *hosted.Workspace {
	t.Helper()
	store, err := pgstore.Open(t.Context(), pool, name)
	check(t, err)
	return hosted.NewWorkspace(store)
}

// The database's defaults are ones that the store must not depend on.
func TestStore(t *testing.T) {
	pool := connect(t, servertest.SharedPostgres(t).NewDatabase()+"&pool_max_conns=8&default_transaction_isolation=serializable&timezone=Asia/Tokyo")
	storetest.Run(t, func(t *testing.T) hosted.Store {
		store, err := pgstore.Open(t.Context(), pool, "O'Brien "+rand.Text())
		check(t, err)
		return store
	})
}

func TestReplicasStartAtOnce(t *testing.T) {
	url := servertest.SharedPostgres(t).NewDatabase()
	var replicas sync.WaitGroup
	start := make(chan struct{})
	for range 8 {
		pool := connect(t, url)
		check(t, pool.Ping(t.Context()))
		replicas.Go(func() {
			<-start
			_, err := pgstore.Open(t.Context(), pool, "w")
			wantKind(t, err, nil)
		})
	}
	close(start)
	replicas.Wait()
}

func TestRefusals(t *testing.T) {
	ctx := t.Context()
	pool := connect(t, servertest.SharedPostgres(t).NewDatabase())
	for _, name := range []string{"", "a\x00", "\xff"} {
		_, err := pgstore.Open(ctx, pool, name)
		wantKind(t, err, hosted.ErrInvalid)
	}
	opened := open(t, pool, "w")
	_, err := pool.Exec(ctx, "UPDATE hosted_schema SET version = 2")
	check(t, err)
	_, err = pgstore.Open(ctx, pool, "w")
	wantKind(t, err, hosted.ErrNewerFormat)
	wantKind(t, opened.Delete(ctx, "skill_000000000000000000000000"), hosted.ErrNewerFormat)
}

// content returns all that a workspace holds.
func content(t *testing.T, w *hosted.Workspace) (all []any) {
	t.Helper()
	skills, err := w.Skills(t.Context(), nil)
	check(t, err)
	for _, skill := range skills.Items {
		versions, err := w.Versions(t.Context(), skill.ID, nil)
		check(t, err)
		for _, v := range versions.Items {
			archive, err := w.Archive(t.Context(), v)
			check(t, err)
			all = append(all, skill, v, archive)
		}
	}
	return all
}

// schema-v1.sql is a dump of the directory sample as the first schema held it. Never
// write it again: it stands for the databases that users have.
func TestVersion1Samples(t *testing.T) {
	dir := t.TempDir()
	check(t, os.CopyFS(dir, os.DirFS(servertest.Path(t, "hosted/testdata/workspace-v1"))))
	sample, err := hosted.OpenWorkspace(t.Context(), dir)
	check(t, err)
	want := content(t, sample)

	server := servertest.SharedPostgres(t)
	url := server.NewDatabase()
	server.Psql("-d", url, "-f", "testdata/schema-v1.sql")
	pool := connect(t, url)
	copied := open(t, pool, "copied")
	if added, err := copied.CopyFrom(t.Context(), sample); added != 2 || err != nil {
		t.Fatalf("copied %d versions (%v), want 2", added, err)
	}
	for name, w := range map[string]*hosted.Workspace{"dumped": open(t, pool, "default"), "copied": copied} {
		if diff := cmp.Diff(want, content(t, w)); diff != "" {
			t.Errorf("the %s workspace (-want +got):\n%s", name, diff)
		}
	}
}

// A pool whose only connection is taken stands in for a database that does not answer.
func TestAWriteThatCannotBeginFailsAsSoonAsARead(t *testing.T) {
	t.Parallel()
	pool := connect(t, servertest.SharedPostgres(t).NewDatabase()+"&pool_max_conns=1")
	w := open(t, pool, "a")
	taken, err := pool.Acquire(t.Context())
	check(t, err)
	defer taken.Release()
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Second) // less than a write has
	defer cancel()
	wantKind(t, w.Delete(ctx, "skill_0663780a4b49776993c3fd60"), hosted.ErrUnavailable)
}
