// Package testlimit holds the time limit that the tests of hosted and skillsapi share.
package testlimit

import (
	"runtime/debug"
	"slices"
	"time"
)

// Refusal is how long the refusal of an upload may take: a second, or ten under
// the race detector, which slows the code about that much.
func Refusal() time.Duration {
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		return 10 * time.Second
	}
	return time.Second
}
