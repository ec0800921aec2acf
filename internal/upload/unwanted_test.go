package upload

import (
	"fmt"
	"strings"
	"testing"

	"github.com/skills/skills/internal/folder"
)

func TestAMarkerIsFoundAnywhereInALargeFile(t *testing.T) {
	const row = "1,2,3,4,5,6,7,8\n"
	for _, rows := range []int{folder.MaxText/len(row) - 1, folder.MaxText / len(row) * 2} {
		data := "a,b,c,d,e,f\n" + strings.Repeat(row, rows) + "<<<<<<< HEAD\n" // the first marker straddles two pieces
		err := CheckMerged([]folder.File{folder.InMemory("data.csv", []byte(data))})
		if want := fmt.Sprintf("data.csv:%d: ", rows+2); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
