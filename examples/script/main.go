// Command script runs a Python script that is built into the program, in the sandbox, as a model would call it.
// It needs Linux, bubblewrap and python3.
package main

import (
	"context"
	"embed"
	"fmt"
	"io"
	"log"
	"os"

	"github.com/skills/skills"
	"github.com/skills/skills/sandbox"
)

//go:embed skills
var bundled embed.FS

func main() {
	if err := run(context.Background(), os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, out io.Writer) error {
	loader := &skills.Loader{Sources: []skills.Source{{FS: bundled, Folder: "skills", Trusted: true}}}
	catalog, err := loader.Load(ctx)
	if err != nil {
		return err
	}
	runner, err := sandbox.New(ctx, sandbox.Options{})
	if err != nil {
		return err
	}
	session := skills.NewSession(catalog, &skills.SessionOptions{
		Renderer:   skills.Renderer{Runner: runner},
		ScriptTool: true,
	})

	// A model makes these two calls. The first grants the second.
	for _, call := range []struct{ tool, input string }{
		{skills.ToolSkill, `{"skill": "word-count"}`},
		{skills.ToolSkillScript, `{"skill": "word-count", "path": "scripts/count.py", "args": ["2"], "input": "to be or not to be"}`},
	} {
		result, _ := session.CallTool(ctx, call.tool, []byte(call.input))
		if result.Err != nil {
			return result.Err
		}
		fmt.Fprintf(out, "%s:\n%s\n\n", call.tool, result.Content)
	}
	return nil
}
