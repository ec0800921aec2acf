package process

import (
	"encoding/binary"
	"errors"
	"slices"
	"syscall"
)

// The size of struct kinfo_proc, and the places of kp_proc.p_pid and kp_eproc.e_ppid in it.
const recordSize, pidOffset, parentOffset = 648, 40, 560

func startTime(int) uint64 { return 0 }

// candidates returns every process. None is marked: package syscall cannot read an environment here.
func (tree) candidates() []candidate {
	table, err := syscall.Sysctl("kern.proc.all")
	for tries := 0; errors.Is(err, syscall.ENOMEM) && tries < 10; tries++ { // it grew after it was measured
		table, err = syscall.Sysctl("kern.proc.all")
	}
	data := append([]byte(table), 0) // Sysctl takes the table for a string, and drops its last zero
	if len(data)%recordSize != 0 {
		return nil
	}
	var found []candidate
	for record := range slices.Chunk(data, recordSize) {
		pid, parent := int(binary.NativeEndian.Uint32(record[pidOffset:])), int(binary.NativeEndian.Uint32(record[parentOffset:]))
		if session, err := syscall.Getsid(pid); err == nil && pid > 1 {
			found = append(found, candidate{pid: pid, parent: parent, session: session})
		}
	}
	return found
}
