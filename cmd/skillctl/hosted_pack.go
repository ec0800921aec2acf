package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/skills/skills/hosted"
	"github.com/skills/skills/internal/disk"
	"github.com/skills/skills/internal/text"
	"github.com/skills/skills/internal/upload"
)

func (c *call) packCommand() *cobra.Command {
	var output string
	var all bool
	cmd := &cobra.Command{
		Use:     "pack DIR",
		Short:   "Check a skill's folder and write a zip to upload",
		Example: "  skillctl pack ./report -o report.zip",
		Args:    operands(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return c.pack(cmd.Context(), args[0], output, all)
		},
	}
	cmd.Flags().StringVarP(&output, "output", "o", "", "the `file` to write, or - for standard output (default <name>.zip)")
	cmd.Flags().BoolVar(&all, "all", false, "keep what git ignores, and files such as .env and node_modules")
	return cmd
}

func (c *call) pack(ctx context.Context, dir, output string, all bool) error {
	var bundle *hosted.Bundle
	var leftOut []string
	var err error
	if all {
		bundle, err = readAll(dir)
	} else {
		bundle, leftOut, err = hosted.PackDir(ctx, dir)
	}
	if err != nil {
		return err
	}
	if len(leftOut) > 0 {
		c.warn("Left out (pass --all to keep them):")
		for _, name := range leftOut {
			c.warn("  " + text.OneLine(name))
		}
	}
	if output == "-" {
		_, err := c.stdout.Write(bundle.Zip())
		return err
	}
	target, err := packTarget(dir, output, bundle.Name())
	if err != nil {
		return err
	}
	if err := writeZip(target, bundle.Zip()); err != nil {
		return err
	}
	if c.json {
		return c.printJSON(packReply{Name: bundle.Name(), Path: target, SHA256: bundle.Digest(), LeftOut: leftOut})
	}
	return c.print(target)
}

// readAll leaves nothing out, but refuses an unfinished merge as [hosted.PackDir] does.
func readAll(dir string) (*hosted.Bundle, error) {
	bundle, err := hosted.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	var files []upload.File
	for _, file := range bundle.Files() {
		files = append(files, upload.File(file))
	}
	return bundle, upload.CheckMerged(upload.Streams(files))
}

type packReply struct {
	Name    string   `json:"name"`
	Path    string   `json:"path"`
	SHA256  string   `json:"sha256"`
	LeftOut []string `json:"leftOut,omitempty"`
}

// writeZip keeps the earlier zip if it fails. A link, a pipe or a device stays what it is.
func writeZip(target string, archive []byte) error {
	if info, err := os.Stat(target); err == nil && !info.Mode().IsRegular() {
		return os.WriteFile(target, archive, 0o666)
	}
	if resolved, err := filepath.EvalSymlinks(target); err == nil {
		target = resolved
	}
	return disk.Write(target, archive)
}

// packTarget keeps the zip out of the skill's folder, where the next pack would take it in.
func packTarget(dir, output, name string) (string, error) {
	skillDir, err := physicalPath(dir)
	if err != nil {
		return "", err
	}
	outputDir, err := physicalPath(filepath.Dir(output))
	if err != nil {
		return "", err
	}
	rel, err := filepath.Rel(skillDir, outputDir)
	inside := err == nil && filepath.IsLocal(rel)
	switch {
	case inside && output != "":
		return "", usageError(fmt.Sprintf("%s is inside the skill's folder: choose another -o", output))
	case inside:
		return filepath.Join(filepath.Dir(skillDir), name+".zip"), nil
	case output == "":
		return name + ".zip", nil
	}
	return output, nil
}

func physicalPath(dir string) (string, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(dir)
}
