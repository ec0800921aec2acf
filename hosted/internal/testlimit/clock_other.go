//go:build !unix

package testlimit

import "time"

// Clock returns the time of day, in place of the processor time that Unix reports.
func Clock() time.Duration { return time.Duration(time.Now().UnixNano()) }
