package search_test

import (
	"context"
	"fmt"
	"log"
	"testing/fstest"

	"github.com/skills/skills"
	"github.com/skills/skills/search"
)

func ExampleIndex() {
	ctx := context.Background()
	loader := skills.Loader{Sources: []skills.Source{{FS: fstest.MapFS{
		"charts/SKILL.md":  {Data: []byte("---\ndescription: Draw charts.\n---\nLabel both axes.")},
		"release/SKILL.md": {Data: []byte("---\ndescription: Ship a version.\n---\nUpdate the changelog, then tag.")},
	}}}}
	catalog, err := loader.Load(ctx)
	if err != nil {
		log.Fatal(err)
	}

	var index search.Index // one for all sessions
	session := skills.NewSession(catalog, &skills.SessionOptions{Search: index.Search})

	// The model does the same through its search tool.
	found, err := session.Search(ctx, "tagging and changelogs", 5)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(found.Text)
	// Output: - release: Ship a version.
}

func ExampleIndex_Search_confident() {
	pdf, err := skills.Parse("pdf", []byte("---\ndescription: Merge and split PDF files.\n---\nThanks to qpdf, that is easy."), nil)
	if err != nil {
		log.Fatal(err)
	}
	var index search.Index
	for _, message := range []string{"please mrege these PDFs", "thanks, that was easy"} {
		found, err := index.Search(context.Background(), skills.SearchRequest{Query: message, Skills: []*skills.Skill{pdf}, Confident: true})
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(len(found), "for", message)
	}
	// Output:
	// 1 for please mrege these PDFs
	// 0 for thanks, that was easy
}
