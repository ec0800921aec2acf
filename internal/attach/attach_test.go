package attach

import (
	"fmt"
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/tree"
)

// attachFrom attaches what mentions name in the folder "skill", which links may not leave.
func attachFrom(t *testing.T, files fstest.MapFS, mentions ...string) (message string, err error) {
	t.Helper()
	folder := tree.InFS(files, "/").Child("skill")
	targets, err := Find(t.Context(), mentions, func(path string) Place {
		return Place{Shown: path, File: folder.Child(path), Boundary: folder}
	})
	if err != nil {
		t.Fatal(err)
	}
	_, message, err = ReadAll(t.Context(), targets, new(diag.List))
	return message, err
}

func TestAFolderBeyondTheBoundaryIsNotListed(t *testing.T) {
	message, err := attachFrom(t, fstest.MapFS{
		"skill/own/notes.md": {},
		"skill/out":          {Data: []byte("../private"), Mode: fs.ModeSymlink},
		"private/salaries":   {},
	}, "own", "out")
	if err != nil || !strings.Contains(message, "notes.md") || !strings.Contains(message, "out is not attached") {
		t.Errorf("got %q, %v", message, err)
	}
	if strings.Contains(message, "salaries") {
		t.Errorf("a folder outside was listed: %q", message)
	}
}

func TestAllAttachmentsHaveALimit(t *testing.T) {
	if testing.Short() {
		t.Skip("it goes past a limit")
	}
	image := make([]byte, maxImageSize)
	copy(image, "GIF89a")
	files := fstest.MapFS{}
	var mentions []string
	for i := range maxAttachments {
		mentions = append(mentions, fmt.Sprint(i, ".gif"))
		files["skill/"+mentions[i]] = &fstest.MapFile{Data: image}
	}
	if _, err := attachFrom(t, files, mentions[:4]...); err != nil {
		t.Errorf("20 MiB: %v", err)
	}
	if _, err := attachFrom(t, files, mentions...); !strings.Contains(fmt.Sprint(err), "limit of 20 MiB") {
		t.Errorf("250 MiB: %v", err)
	}
}
