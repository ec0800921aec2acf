package hosted

import (
	"crypto/rand"
	"fmt"
	"strings"
	"time"
)

const (
	skillPrefix   = "skill_"
	versionPrefix = "skver_"
	idDigits      = 24
)

// newID returns an id that sorts by time: 14 hexadecimal digits of microseconds
// and 10 random ones.
func newID(prefix string, t time.Time) string {
	var random [5]byte
	rand.Read(random[:])
	return fmt.Sprintf("%s%014x%x", prefix, t.UnixMicro(), random)
}

// nowAfter returns the present, but a time after t even if the clock has gone
// back or another machine's runs ahead, so that the ids of versions stay in order.
func nowAfter(t time.Time) time.Time {
	return time.UnixMicro(max(time.Now().UnixMicro(), t.UnixMicro()+1)).UTC()
}

func isID(prefix, id string) bool {
	digits, ok := strings.CutPrefix(id, prefix)
	return ok && len(digits) == idDigits && isHex(digits)
}

func isHex(s string) bool { return strings.Trim(s, "0123456789abcdef") == "" }
