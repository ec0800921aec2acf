package text

import (
	"strings"
	"testing"
)

func TestTwoSpacesAreFoundAtEveryOffset(t *testing.T) {
	const line = "a b!c d e!f g h i j k l m n o p"
	for i := 1; i < len(line)-1; i++ {
		spaced := line[:i] + "  " + line[i:]
		if got, want := OneLine(spaced), strings.Join(strings.Fields(spaced), " "); got != want {
			t.Errorf("OneLine(%q) = %q, want %q", spaced, got, want)
		}
	}
}
