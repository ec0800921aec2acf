package hosted

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/skills/skills/internal/disk"
)

// A dirTransaction writes to a workspace directory whose lock is held.
type dirTransaction struct {
	root *os.Root
}

func (tx dirTransaction) insert(rec *record, archive []byte) error {
	staged := path.Join(stagingDir, rec.ID)
	if err := tx.root.Mkdir(staged, 0o777); err != nil {
		return err
	}
	if err := tx.write(path.Join(staged, archiveName(rec.latest())), archive); err != nil {
		return err
	}
	if err := tx.writeJSON(path.Join(staged, recordFile), rec); err != nil {
		return err
	}
	if err := tx.syncDir(staged); err != nil {
		return err
	}
	if err := disk.MkdirAll(filepath.Join(tx.root.Name(), skillsDir)); err != nil {
		return err
	}
	return tx.publish(staged, path.Join(skillsDir, rec.ID))
}

func (tx dirTransaction) replace(rec *record, archive []byte) error {
	dir := path.Join(skillsDir, rec.ID)
	if archive != nil {
		// No reader looks at the archive until the record names it.
		if err := tx.write(path.Join(dir, archiveName(rec.latest())), archive); err != nil {
			return err
		}
		if err := tx.syncDir(dir); err != nil {
			return err
		}
	}
	if err := tx.publishJSON(path.Join(dir, recordFile), rec); err != nil {
		return err
	}
	tx.sweep(dir, rec)
	return nil
}

// sweep removes the archives of deleted versions and of interrupted writes.
// The change is made by now, so a failure only leaves work for the next sweep.
func (tx dirTransaction) sweep(dir string, rec *record) {
	live := make(map[string]bool, len(rec.Versions))
	for _, v := range rec.Versions {
		live[archiveName(v.ID)] = true
	}
	entries, _ := fs.ReadDir(tx.root.FS(), dir)
	for _, e := range entries {
		if strings.HasPrefix(e.Name(), versionPrefix) && !live[e.Name()] {
			_ = tx.root.Remove(path.Join(dir, e.Name()))
		}
	}
}

func (tx dirTransaction) remove(skillID string) error {
	err := tx.root.Rename(path.Join(skillsDir, skillID), path.Join(stagingDir, skillID))
	if errors.Is(err, fs.ErrNotExist) {
		return unknownSkill(skillID)
	}
	if err != nil {
		return err
	}
	return tx.syncDir(skillsDir)
}

func (tx dirTransaction) publishJSON(name string, value any) error {
	staged := path.Join(stagingDir, path.Base(name))
	if err := tx.writeJSON(staged, value); err != nil {
		return err
	}
	return tx.publish(staged, name)
}

func (tx dirTransaction) publish(staged, name string) error {
	if err := tx.root.Rename(staged, name); err != nil {
		return err
	}
	return tx.syncDir(path.Dir(name))
}

func (tx dirTransaction) writeJSON(name string, value any) error {
	data, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	return tx.write(name, append(data, '\n'))
}

func (tx dirTransaction) write(name string, data []byte) error {
	f, err := tx.root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = f.Write(data)
	return errors.Join(err, f.Sync(), f.Close())
}

func (tx dirTransaction) syncDir(name string) error {
	return disk.SyncDir(filepath.Join(tx.root.Name(), name))
}
