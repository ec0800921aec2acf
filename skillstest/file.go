package skillstest

import (
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/google/go-cmp/cmp"

	"github.com/skills/skills/internal/text"
)

const updateFlag = "update"

// Declaring -update here would make a later declaration in the user's tests panic. So, only in a test
// that was given -update, a flag of another name goes first. It declares -update while the arguments
// are being parsed, which is after all of the user's declarations, unless one of those has done so.
func init() {
	given := slices.ContainsFunc(os.Args, func(arg string) bool {
		name, _, _ := strings.Cut(arg, "=")
		return name == "-"+updateFlag || name == "--"+updateFlag
	})
	if !given || !testing.Testing() {
		return
	}
	flag.BoolFunc("skillstest.declare", "declare -update if no test has", func(string) error {
		if flag.Lookup(updateFlag) == nil {
			flag.Bool(updateFlag, false, "rewrite the golden files")
		}
		return nil
	})
	os.Args = slices.Insert(slices.Clone(os.Args), 1, "-skillstest.declare")
}

func updating() bool {
	f := flag.Lookup(updateFlag)
	return f != nil && f.Value.String() == "true"
}

// goldenFile keeps to characters that every file system takes, and stays within testdata.
func goldenFile(test, name string) string {
	plain := func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '-' {
			return r
		}
		return '_'
	}
	return filepath.Join("testdata", strings.Map(plain, test), strings.Map(plain, name)+".golden")
}

// compare checks or rewrites a golden file. Line ends do not count, since git may change them.
func compare(file, got string) error {
	got = strings.ReplaceAll(got, "\r\n", "\n")
	if updating() {
		return errors.Join(os.MkdirAll(filepath.Dir(file), 0o755), os.WriteFile(file, []byte(got), 0o644))
	}
	data, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("there is no %s yet: run the test with -update to write it", file)
	} else if err != nil {
		return err
	}
	if want := strings.ReplaceAll(string(text.Decode(data)), "\r\n", "\n"); want != got {
		diff := cmp.Diff(strings.Split(want, "\n"), strings.Split(got, "\n"))
		return fmt.Errorf("%s differs (-want +got); if that is meant, run the test with -update:\n%s", file, diff)
	}
	return nil
}
