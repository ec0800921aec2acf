package process

import (
	"os"
	"runtime"
	"slices"
	"strings"
)

// Environ returns base with the variables vars added, and folders at the end of its PATH.
// Of two entries for one key, the later counts.
func Environ(base, vars, folders []string) []string {
	env := slices.Concat(base, vars)
	if env == nil {
		env = []string{} // nil would stand for the environment of this process
	}
	if len(folders) == 0 {
		return env
	}
	path := "/usr/local/bin:/usr/bin:/bin" // a PATH of only the folders would hide a shell's default one
	for _, entry := range env {
		if key, value, _ := strings.Cut(entry, "="); key == "PATH" || runtime.GOOS == "windows" && strings.EqualFold(key, "PATH") {
			path = value
		}
	}
	const separator = string(os.PathListSeparator)
	for _, folder := range folders {
		if !strings.Contains(folder, separator) { // its second half would be a relative entry
			path = strings.TrimPrefix(path+separator+folder, separator)
		}
	}
	return append(env, "PATH="+path)
}
