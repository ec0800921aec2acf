package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/skills/skills/internal/httpserve"
	"github.com/skills/skills/internal/servertest"
)

func TestUsageAndCopy(t *testing.T) {
	t.Setenv(httpserve.KeyVariable, "")
	database := "--database=" + servertest.SharedPostgres(t).NewDatabase()
	sample := "--copy-from=" + servertest.Path(t, "hosted/testdata/workspace-v1")
	for _, tt := range []struct {
		args   []string
		status int
		output string
	}{
		{nil, 2, "--database"},
		{[]string{database, "--addr=:0"}, 2, httpserve.KeyVariable},
		{[]string{"--database=postgres://u:s3cret@/db?host=" + t.TempDir()}, 1, "unavailable"},
		{[]string{"--database=postgres://u:s3cret@/db?port=x"}, 1, "port"},
		{[]string{database, "--copy-from=" + filepath.Join(t.TempDir(), "typo")}, 1, "workspace was not found"},
		{[]string{database, "--copy-from="}, 1, "needs a directory"},
		{[]string{database, sample}, 0, `"default": 2`},
		{[]string{database, sample}, 0, `"default": 0`},
		{[]string{database, sample, "--workspace=other"}, 0, `"other": 2`},
	} {
		var output strings.Builder
		status := run(t.Context(), tt.args, &output, &output)
		if status != tt.status || !strings.Contains(output.String(), tt.output) || strings.Contains(output.String(), "s3cret") {
			t.Errorf("%q: status %d, want %d and %q in:\n%s", tt.args, status, tt.status, tt.output, &output)
		}
	}
}
