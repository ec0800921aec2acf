package install

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"slices"
	"strings"

	"github.com/skills/skills/internal/text"
)

// A Difference is a folder that is not as the lock pins it.
type Difference struct {
	Name  string `json:"name"`
	State State  `json:"state"`
	// Dir is the installer's folder that holds it, if the installer has several.
	Dir string `json:"dir,omitempty"`
	// Files are those that were added to the folder, changed or removed from it. A pin that was
	// written as version 1 of the lock cannot tell.
	Files []FileChange `json:"files,omitempty"`
}

// String returns a line for a terminal, and one more for each file.
func (d Difference) String() string { return text.OneLine(d.Name+inDir(d.Dir)) + ": " + d.detail() }

func (d Difference) detail() string {
	words := map[Action]string{ActionAdd: "added", ActionUpdate: "changed", ActionRemove: "missing"}
	lines := []string{d.State.meaning()}
	for _, f := range d.Files {
		lines = append(lines, words[f.Action]+": "+text.QuoteIfControl(f.Path))
	}
	return strings.Join(lines, "\n    ")
}

func inDir(dir string) string {
	if dir == "" {
		return ""
	}
	return " in " + dir
}

// difference is for a step that has been examined.
func (s *step) difference() Difference {
	d := Difference{Name: s.name, State: s.state}
	if s.installed == nil || s.before == nil || s.before.Files == nil {
		return d
	}
	onlyLineEndings := s.before.covers(s.installed) && !s.before.lacksExecuteBit(s.installed)
	d.Files = compareFiles(s.before.fingerprints(), s.installed.fingerprints(), func(pinned, found fingerprint) bool {
		if onlyLineEndings {
			return pinned.exact == found.exact
		}
		lostBit := pinned.executable && !found.executable && runtime.GOOS != "windows"
		return pinned.text == found.text && !lostBit
	})
	return d
}

// Check compares the installed folders with the lock. It fetches nothing and writes nothing.
// Folders that were never installed are none of its business, and nor are the caches that tools leave.
func (in *Installer) Check(ctx context.Context) ([]Difference, error) {
	targets, err := in.survey(ctx)
	if err != nil {
		return nil, err
	}
	var differences []Difference
	for _, t := range targets {
		for _, s := range t.steps {
			if s.isNeeded() {
				d := s.difference()
				d.Dir = t.label
				differences = append(differences, d)
			}
		}
	}
	return differences, nil
}

// An Installation is a skill or a plugin that the lock pins.
type Installation struct {
	Name   string `json:"name"`
	Plugin bool   `json:"plugin"`
	// Dir is the installer's folder that holds it, if the installer has several.
	Dir    string `json:"dir,omitempty"`
	Source string `json:"source"`
	Ref    string `json:"ref,omitempty"`
	Commit string `json:"commit,omitempty"`
	Path   string `json:"path"` // within the source
	Digest string `json:"digest"`
	State  State  `json:"state"`
}

// Pin returns the start of the commit or, outside git, of the digest.
func (i Installation) Pin() string { return short(cmp.Or(i.Commit, i.Digest)) }

// Installed returns what the lock pins, in order of name, and how each folder stands to its pin.
// It fetches nothing and writes nothing. Without a lock, nothing is installed.
func (in *Installer) Installed(ctx context.Context) ([]Installation, error) {
	targets, err := in.survey(ctx)
	if err != nil && !errors.Is(err, ErrNotFound) {
		return nil, err
	}
	var all []Installation
	for _, t := range targets {
		for _, s := range slices.DeleteFunc(t.steps, func(s *step) bool { return s.pin == nil }) {
			all = append(all, Installation{
				Name:   s.name,
				Plugin: s.pin.Plugin != nil,
				Dir:    t.label,
				Source: s.pin.Source,
				Ref:    s.pin.Ref,
				Commit: s.pin.Commit,
				Path:   s.pin.Path,
				Digest: s.pin.Digest,
				State:  s.state,
			})
		}
	}
	return all, nil
}

// survey examines the steps that Sync would consider.
func (in *Installer) survey(ctx context.Context) ([]*target, error) {
	folders, err := in.folders(ctx)
	if err != nil {
		return nil, err
	}
	for _, one := range folders {
		if exists(one.path(skillsDir + "/" + journalName)) {
			return nil, errorf(ErrConflict, "a change to %s is under way or was cut short: run sync", one.path(skillsDir))
		}
	}
	targets, err := in.lockedTargets(ctx)
	if err != nil {
		return nil, err
	}
	for _, t := range targets {
		receipts := t.readReceipts(ctx)
		t.steps = syncSteps(t.locked, receipts)
		for _, s := range t.steps {
			if err := s.examine(ctx, t.path(skillsDir), receipts[s.name], t.Force); err != nil {
				return nil, err
			}
		}
	}
	return targets, ctx.Err()
}
