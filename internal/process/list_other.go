//go:build unix && !linux && !darwin

package process

func startTime(int) uint64 { return 0 }

// candidates returns none, so only the command's own process group is killed.
func (tree) candidates() []candidate { return nil }
