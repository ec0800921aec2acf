package hosted_test

import (
	"errors"
	"testing"

	"github.com/skills/skills"
	"github.com/skills/skills/hosted"
	"github.com/skills/skills/install"
)

func TestAnErrorMatchesItsKindInEveryPackage(t *testing.T) {
	_, tooLarge := hosted.ParseDefinition(make([]byte, hosted.MaxDefinitionBytes+1))
	_, notAZip := hosted.ReadZip([]byte("text"))
	_, absent := hosted.OpenExistingWorkspace(t.TempDir())
	twice := []hosted.Repository{{Dir: "app"}, {Dir: "app"}}
	_, overlapping := hosted.Mounter{Root: t.TempDir()}.Mount(t.Context(), &hosted.Definition{Repositories: twice})
	for err, kinds := range map[error][]error{
		tooLarge:    {skills.ErrLimit, hosted.ErrLimit, install.ErrLimit},
		notAZip:     {skills.ErrInvalid, hosted.ErrInvalid, install.ErrInvalid},
		absent:      {skills.ErrNotFound, hosted.ErrNotFound, install.ErrNotFound},
		overlapping: {skills.ErrConflict, hosted.ErrConflict, install.ErrConflict},
	} {
		var failure *skills.Error
		if !errors.As(err, &failure) || errors.Is(err, hosted.ErrCorrupt) {
			t.Errorf("%v is not a skills.Error of one kind", err)
		}
		for _, kind := range kinds {
			if !errors.Is(err, kind) {
				t.Errorf("%v does not match %v", err, kind)
			}
		}
	}
}
