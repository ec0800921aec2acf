// Package junk knows the files and folders that tools leave among a person's work.
// Names are compared without regard to case.
package junk

import (
	"slices"
	"strings"
)

// IsFolder reports whether a folder of this name is filled by a tool: it holds version control,
// installed packages, a cache or an archiver's notes, and nobody's own skills.
func IsFolder(name string) bool {
	switch strings.ToLower(name) {
	case ".git", ".hg", ".svn", "node_modules", ".venv", "venv", ".tox", "site-packages", "__macosx":
		return true
	}
	return isCache(name)
}

// InCache reports whether a path with forward slashes is, or lies in, a folder that a tool makes again when it is gone.
func InCache(path string) bool {
	return slices.ContainsFunc(strings.Split(path, "/"), isCache)
}

func isCache(name string) bool {
	switch strings.ToLower(name) {
	case "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".hypothesis", ".ipynb_checkpoints":
		return true
	}
	return false
}

// IsLitter reports whether a file manager or an archiver leaves a file or folder of this name.
func IsLitter(name string) bool {
	switch strings.ToLower(name) {
	case "__macosx", ".ds_store", "thumbs.db", "desktop.ini", "icon\r":
		return true
	}
	return false
}
