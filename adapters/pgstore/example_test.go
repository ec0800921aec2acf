package pgstore_test

import (
	"context"
	"log"
	"net/http"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/skills/skills/adapters/pgstore"
	"github.com/skills/skills/hosted"
	"github.com/skills/skills/hosted/skillsapi"
)

func ExampleOpen() {
	ctx := context.Background()
	pool, err := pgxpool.New(ctx, "postgres:///skills")
	if err != nil {
		log.Panic(err)
	}
	defer pool.Close()
	store, err := pgstore.Open(ctx, pool, "acme")
	if err != nil {
		log.Panic(err)
	}
	workspace := hosted.NewWorkspace(store)
	log.Print(http.ListenAndServe("127.0.0.1:8080", skillsapi.NewHandler(workspace, nil)))
}
