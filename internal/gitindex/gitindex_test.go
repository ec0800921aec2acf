package gitindex

import (
	"encoding/binary"
	"slices"
	"testing"
)

// oneEntry returns an index of version 2 or 4 that lists the file "a".
func oneEntry(version uint32) []byte {
	header := binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32([]byte("DIRC"), version), 1)
	name := "a\x00"
	if version == 4 {
		name = "\x00a\x00"
	}
	return slices.Concat(header, make([]byte, 40+sha1Size), []byte{0, 1}, []byte(name), make([]byte, sha1Size))
}

func TestAnIndexThatIsCutShortIsAnError(t *testing.T) {
	for _, version := range []uint32{2, 4} {
		data := oneEntry(version)
		if found, err := parse(data, sha1Size); err != nil || !slices.Equal(found.names, []string{"a"}) {
			t.Errorf("version %d: got %v, %v", version, found, err)
		}
		for size := range len(data) {
			if _, err := parse(data[:size], sha1Size); err == nil {
				t.Errorf("version %d: no error for the first %d bytes", version, size)
			}
		}
	}
}
