package inspect

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/skills/skills"
	"github.com/skills/skills/internal/settings"
	"github.com/skills/skills/internal/text"
)

const acceptFileVersion = 1

// An acceptFile lists the findings that a person has read and agreed to.
type acceptFile struct {
	Version  int       `json:"version"`
	Accepted []Finding `json:"accepted"`
}

// identity leaves out the message, which is only there for a reader.
func (f Finding) identity() Finding {
	return Finding{Severity: f.Severity, Code: f.Code, Path: f.Path, Line: f.Line, Digest: f.Digest}
}

// AcceptFile returns a file for [AuditResult.Accept] that accepts every finding of this risk or a worse one,
// and those that are accepted already. A finding without a digest cannot be accepted.
func (r *AuditResult) AcceptFile(risk Risk) []byte {
	file := acceptFile{Version: acceptFileVersion, Accepted: []Finding{}}
	for f := range r.findings() {
		if f.Digest != "" && (f.Accepted || f.Severity.rank() <= risk.rank()) {
			entry := f.identity()
			entry.Message = f.Message
			file.Accepted = append(file.Accepted, entry)
		}
	}
	data, _ := json.MarshalIndent(file, "", "  ") // it holds only texts and numbers
	return append(data, '\n')
}

// Accept marks the findings that a file from [AuditResult.AcceptFile] lists, as long as their [Finding.Digest] is the same.
// It returns the file's entries that match nothing. A file that cannot be read changes nothing, and gives [skills.ErrRequest].
func (r *AuditResult) Accept(data []byte) (unused []Finding, err error) {
	file, err := readAcceptFile(data)
	if err != nil {
		return nil, &skills.Error{Code: skills.ErrRequest, Message: "the accepted findings cannot be read: " + err.Error(), Err: err}
	}
	isUsed := map[Finding]bool{}
	for _, entry := range file.Accepted {
		isUsed[entry.identity()] = false
	}
	for f := range r.findings() {
		if _, listed := isUsed[f.identity()]; listed {
			f.Accepted = true
			isUsed[f.identity()] = true
		}
	}
	return slices.DeleteFunc(file.Accepted, func(entry Finding) bool { return isUsed[entry.identity()] }), nil
}

func readAcceptFile(data []byte) (file acceptFile, err error) {
	switch problem := settings.Unmarshal(text.Decode(data), &file); {
	case file.Version > acceptFileVersion:
		return file, fmt.Errorf("the file is of version %d, which only a later release reads", file.Version)
	case problem != nil:
		return file, problem
	case file.Version != acceptFileVersion || file.Accepted == nil:
		return file, errors.New(`the file needs "version": 1 and a list "accepted"`)
	}
	for i, entry := range file.Accepted {
		if entry.Digest == "" {
			return file, fmt.Errorf("entry %d has no digest", i+1)
		}
	}
	return file, nil
}
