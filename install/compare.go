package install

import (
	"bytes"
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/skills/skills/internal/folder"
	"github.com/skills/skills/internal/text"
)

// A fingerprint is what a lock records of one file. Its sums are short, since they only tell which files differ.
// Whether any does is for the folder's digest to say.
type fingerprint struct {
	text, exact string // see [folder.Sums]
	executable  bool
}

// fingerprints are those of a folder, by path.
type fingerprints map[string]fingerprint

func fingerprintOf(f folder.File) fingerprint {
	const digits = 16
	return fingerprint{text: f.Sums.Text[:digits], exact: f.Sums.Exact[:digits], executable: f.Executable}
}

func fingerprintsOf(files []folder.File) fingerprints {
	prints := make(fingerprints, len(files))
	for _, f := range files {
		prints[f.Path] = fingerprintOf(f)
	}
	return prints
}

// fingerprints is empty for a pin that version 1 of the lock holds.
func (p *pin) fingerprints() fingerprints {
	prints := make(fingerprints, len(p.Files))
	for name, sum := range p.Files {
		prints[name] = fingerprint{text: sum, exact: cmp.Or(p.CRLF[name], sum)}
	}
	for _, name := range p.Executable {
		if known, listed := prints[name]; listed {
			known.executable = true
			prints[name] = known
		}
	}
	return prints
}

// record makes the pin that of files, which have their sums.
func (p *pin) record(files []folder.File) {
	p.Digest = folder.Digest(files)
	p.Files = make(map[string]string, len(files))
	p.CRLF = map[string]string{}
	for _, f := range files {
		known := fingerprintOf(f)
		p.Files[f.Path] = known.text
		if known.exact != known.text {
			p.CRLF[f.Path] = known.exact
		}
		if f.Executable {
			p.Executable = append(p.Executable, f.Path)
		}
	}
}

func identical(before, after fingerprint) bool { return before == after }

// compareFiles returns the files that are new, gone or not the same, in order of path.
func compareFiles(before, after fingerprints, same func(before, after fingerprint) bool) []FileChange {
	var changes []FileChange
	for name, is := range after {
		if was, existed := before[name]; !existed {
			changes = append(changes, FileChange{Path: name, Action: ActionAdd})
		} else if !same(was, is) {
			changes = append(changes, FileChange{Path: name, Action: ActionUpdate})
		}
	}
	for name := range before {
		if _, exists := after[name]; !exists {
			changes = append(changes, FileChange{Path: name, Action: ActionRemove})
		}
	}
	slices.SortFunc(changes, func(a, b FileChange) int { return strings.Compare(a.Path, b.Path) })
	return changes
}

// A differ shows how texts change, until it has no room left.
type differ struct{ room int }

func newDiffer() *differ { return &differ{room: 8 << 20} }

// explain sets the change's Diff, or else its Remark. A file that is not in before is shown whole.
func (d *differ) explain(change *FileChange, before, after []folder.File) error {
	old, existed := fileAt(before, change.Path)
	if !existed {
		old = folder.InMemory(change.Path, nil)
	}
	next, _ := fileAt(after, change.Path)
	if max(old.Size, next.Size) > folder.MaxText {
		change.Remark = "too large to show"
		return nil
	}
	oldText, oldErr := readText(old)
	nextText, nextErr := readText(next)
	if err := cmp.Or(oldErr, nextErr); err != nil {
		return err
	}
	switch {
	case !existed && change.Action == ActionAdd && len(nextText) == 0:
		change.Remark = "empty"
	case isBinary(change.Path, nextText):
		change.Remark = "binary"
	case existed && old.Executable != next.Executable && old.Sums == next.Sums:
		change.Remark = "only its execute bit"
	case bytes.Equal(oldText, nextText):
		change.Remark = "only its line endings or encoding"
	case d.room <= 0:
		change.Remark = "not shown, since the changes before it are too long"
	default:
		edits := udiff.Lines(string(oldText), string(nextText))
		diff, err := udiff.ToUnified("a/"+change.Path, "b/"+change.Path, string(oldText), edits, udiff.DefaultContextLines)
		change.Diff = diff
		d.room -= len(diff)
		return err
	}
	return nil
}

// readText decodes a file as the loader would, and gives it LF line endings.
func readText(f folder.File) ([]byte, error) {
	data, err := f.Head(folder.MaxText)
	return bytes.ReplaceAll(text.Decode(data), []byte("\r\n"), []byte("\n")), err
}

// isBinary is never true of Markdown or a script, where a zero byte would hide what a model reads or a shell runs.
func isBinary(name string, data []byte) bool {
	isRead := slices.Contains([]string{".md", ".sh"}, strings.ToLower(path.Ext(name))) || bytes.HasPrefix(data, []byte("#!"))
	return !isRead && bytes.IndexByte(data, 0) >= 0
}
