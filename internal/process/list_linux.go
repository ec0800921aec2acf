package process

import (
	"bytes"
	"os"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// startTime returns when a child of this process started. It returns zero if /proc is missing, or
// is that of another namespace, where the same ids mean other processes.
func startTime(pid int) uint64 {
	if s, ok := readStat(pid); ok && s.parent == os.Getpid() {
		return s.started
	}
	return 0
}

// candidates returns the processes in sessions that began with the command or later. It opens
// only one file for an older session, whatever its size.
func (t tree) candidates() []candidate {
	if t.since == 0 {
		return nil
	}
	var found []candidate
	older := map[int]bool{0: true, sessionOf(0): true} // the kernel's, and that of this process
	for _, pid := range t.processIDs() {
		if older[sessionOf(pid)] {
			continue
		}
		switch s, ok := readStat(pid); {
		case !ok:
		case s.started < t.since:
			older[s.session] = true
		default:
			marked := s.session != t.leader && t.marks(pid)
			found = append(found, candidate{pid: pid, parent: s.parent, session: s.session, marked: marked})
		}
	}
	return found
}

// processIDs returns at least the ids of the processes that started since the command did.
func (t tree) processIDs() (ids []int) {
	// Ids are given out in turn, and cannot come round again in a moment. So a quick command
	// need not list every process, which on a busy machine would take longer than it did.
	newest, _ := os.ReadFile("/proc/sys/kernel/ns_last_pid")
	last, err := strconv.Atoi(string(bytes.TrimSpace(newest)))
	if err == nil && t.leader <= last && last < t.leader+1000 && time.Since(t.begun) < 100*time.Millisecond {
		for pid := t.leader; pid <= last; pid++ {
			ids = append(ids, pid)
		}
		return ids
	}
	entries, _ := os.ReadDir("/proc") // a part of them is better than none
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			ids = append(ids, pid)
		}
	}
	return ids
}

// sessionOf returns 0 for a process that has gone.
func sessionOf(pid int) int {
	session, _, errno := syscall.RawSyscall(syscall.SYS_GETSID, uintptr(pid), 0, 0)
	if errno != 0 {
		return 0
	}
	return int(session)
}

// marks reports whether a process has the tree's mark. In the middle of an exec the environment
// reads as empty, and that is just where "setsid program &" is when its shell ends.
func (t tree) marks(pid int) bool {
	for range 100 {
		s, _ := readStat(pid)
		environment, err := readEnvironment(pid)
		if err != nil || len(environment) > 0 || !s.busy {
			return bytes.Contains(environment, []byte(t.mark))
		}
		time.Sleep(time.Millisecond)
	}
	return false
}

// readEnvironment starts with one large read, since an exec between two reads cuts the text short.
func readEnvironment(pid int) ([]byte, error) {
	file, err := os.Open("/proc/" + strconv.Itoa(pid) + "/environ")
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text := bytes.NewBuffer(make([]byte, 0, 128<<10))
	_, err = text.ReadFrom(file)
	return text.Bytes(), err
}

// A stat is a part of /proc/PID/stat, which proc_pid_stat(5) describes.
type stat struct {
	busy            bool // running, or waiting for a disk
	parent, session int
	started         uint64
}

func readStat(pid int) (s stat, ok bool) {
	data, err := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	// These are the fields after the program's name, which may hold any character.
	fields := strings.Fields(string(data[bytes.LastIndexByte(data, ')')+1:]))
	if err != nil || len(fields) < 20 {
		return stat{}, false
	}
	s.busy = fields[0] == "R" || fields[0] == "D"
	s.parent, _ = strconv.Atoi(fields[1])
	s.session, _ = strconv.Atoi(fields[3])
	s.started, err = strconv.ParseUint(fields[19], 10, 64)
	return s, err == nil
}
