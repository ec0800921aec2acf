package install

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/skills/skills/internal/settings"
	"github.com/skills/skills/internal/text"
)

// lockVersion is the newest version of the lock. Version 1 lacks the fields files and crlf, and a plugin's merged.
const lockVersion = 2

// pins are the content of a lock, by the name of the folder that each is installed as.
type pins map[string]*pin

// A pin says where an installed folder came from and what it holds. docs/installing.md describes the fields.
type pin struct {
	location
	Path       string     `json:"path"`
	Download   *artifact  `json:"download,omitempty"`
	Plugin     *pluginPin `json:"plugin,omitempty"` // nil for a skill
	Digest     string     `json:"digest"`
	Executable []string   `json:"executable,omitempty"`
	// Files and CRLF hold the sums of the [fingerprints]. Files is nil in a pin from version 1.
	Files map[string]string `json:"files,omitempty"`
	CRLF  map[string]string `json:"crlf,omitempty"`
}

type lockFile struct {
	Version int  `json:"version"`
	Skills  pins `json:"skills"`
}

func (p pins) names() []string { return slices.Sorted(maps.Keys(p)) }

// encode keeps a lock at version 1 for as long as all its pins are.
func (p pins) encode() []byte {
	file := lockFile{Version: 1, Skills: p}
	for _, one := range p {
		if one.Files != nil {
			file.Version = lockVersion
		}
	}
	return encodeJSON(file)
}

// encodeJSON is for the types of this package, which cannot fail to encode.
func encodeJSON(value any) []byte {
	var buf bytes.Buffer
	encoder := json.NewEncoder(&buf)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	_ = encoder.Encode(value)
	return buf.Bytes()
}

// parseLock refuses what it does not understand, since the next write would lose it.
func parseLock(data []byte) (pins, error) {
	data = text.Decode(data)
	if conflictMarker().Match(data) {
		return nil, parseConflict(data)
	}
	return parsePins(data)
}

func parsePins(data []byte) (pins, error) {
	var head struct{ Version int }
	switch problem := settings.Unmarshal(data, &head); {
	case problem != nil:
		return nil, problem
	case head.Version > lockVersion:
		return nil, fmt.Errorf("it has version %d, and this release reads version %d: use a newer one", head.Version, lockVersion)
	case head.Version < 1:
		return nil, fmt.Errorf(`it lacks "version": %d`, lockVersion)
	}
	var file lockFile
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&file); err != nil {
		return nil, err
	}
	checked := pins{}
	for _, name := range file.Skills.names() {
		err := checked.checkName(name)
		if err == nil {
			err = file.Skills[name].check()
		}
		if err != nil {
			return nil, fmt.Errorf("%q: %w", name, err)
		}
		checked[name] = file.Skills[name]
	}
	return checked, nil
}

var (
	folderName    = text.Pattern(`^[\pL\pN_][\pL\pM\pN_.@+ -]*$`)
	windowsDevice = text.Pattern(`(?i)^(con|prn|aux|nul|com\d|lpt\d) *(\.|$)`)
	commitForm    = text.Pattern(`^([0-9a-f]{40}|[0-9a-f]{64})$`)
)

// checkName admits a name that is one folder on every system, and no other pin's folder on any.
func (p pins) checkName(name string) error {
	const maxBytes = 255
	isPlain := folderName().MatchString(name) && len(name) <= maxBytes && norm.NFC.IsNormalString(name)
	failsOnWindows := strings.TrimRight(name, ". ") != name || windowsDevice().MatchString(name)
	if !isPlain || failsOnWindows {
		return errorf(ErrInvalid, "the name is not that of a plain folder on every system")
	}
	if name == "synced" {
		return errorf(ErrInvalid, "the name is reserved, so the skill would not load")
	}
	for other := range p {
		if other != name && strings.EqualFold(other, name) {
			return errorf(ErrConflict, "the name differs from %q only in case, which some systems ignore", other)
		}
	}
	return nil
}

func (p *pin) check() error {
	switch {
	case p == nil || p.Source == "":
		return errors.New("it has no source")
	case p.Kind != kindFolder && p.Kind != kindGit && p.Kind != kindSite:
		return errors.New("its kind must be folder, git or site")
	case p.Kind == kindGit && !commitForm().MatchString(p.Commit):
		return errors.New("its commit must be a full hash")
	case !fs.ValidPath(p.Path) || strings.Contains(p.Path, `\`):
		return errors.New("its path must stay inside the source")
	case p.Kind == kindSite && !isPortableName(p.siteFolder()):
		return errors.New("its path must start with a name from the site's index")
	case !digestForm().MatchString(p.Digest):
		return errors.New("its digest must be sha256: and 64 hexadecimal digits")
	}
	return nil
}

// siteFolder is the name that a site's index has for the pinned skill.
func (p *pin) siteFolder() string {
	name, _, _ := strings.Cut(p.Path, "/")
	return name
}

// equal compares pins as the lock would hold them. Their lists of files may be too long to encode for that.
func (p *pin) equal(other *pin) bool {
	if p == nil || other == nil {
		return p == other
	}
	withoutFiles := func(short pin) []byte {
		short.Files = nil
		return encodeJSON(short)
	}
	return maps.Equal(p.Files, other.Files) && bytes.Equal(withoutFiles(*p), withoutFiles(*other))
}

// digest is empty for no pin.
func (p *pin) digest() string {
	if p == nil {
		return ""
	}
	return p.Digest
}

// revision is the commit or, outside git, the digest.
func (p *pin) revision() string {
	if p != nil && p.Commit != "" {
		return p.Commit
	}
	return p.digest()
}
