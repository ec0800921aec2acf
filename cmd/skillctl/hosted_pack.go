package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/skills/skills/hosted"
)

func runPack(_ context.Context, c *call) error {
	output := c.flags.String("o", "", "the `file` to write, or - for standard output (default <name>.zip)")
	operands, err := c.parse(1, 1)
	if err != nil {
		return err
	}
	bundle, err := hosted.ReadDir(operands[0])
	if err != nil {
		return err
	}
	if *output == "-" {
		_, err := c.stdout.Write(bundle.Zip())
		return err
	}
	target, err := packTarget(operands[0], *output, bundle.Name())
	if err != nil {
		return err
	}
	if err := os.WriteFile(target, bundle.Zip(), 0o666); err != nil {
		return err
	}
	if c.json {
		return c.printJSON(map[string]string{"name": bundle.Name(), "path": target, "sha256": bundle.Digest()})
	}
	return c.print(target)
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
	switch inside := err == nil && filepath.IsLocal(rel); {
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
