// Command harness is a small coding agent with skills, on the official Anthropic SDK. It reads one
// message from each line of stdin.
//
//	ANTHROPIC_API_KEY=... go run ./harness -dir /path/to/project
//
// All that concerns skills is in skills.go and, for hooks and permissions, hooks.go; agent.go is an
// ordinary tool loop. The tests drive it against a scripted endpoint.
// With a key it talks to the real API, and that path is untested here.
package main

import (
	"bufio"
	"context"
	"flag"
	"fmt"
	"os"

	"github.com/anthropics/anthropic-sdk-go/v2"
)

func main() {
	dir := flag.String("dir", ".", "the project's directory")
	model := flag.String("model", anthropic.ModelClaudeSonnet5_5, "the model, unless a skill chooses another")
	trust := flag.Bool("trust", false, "let the project's skills run commands and grant tools")
	managedDir := flag.String("managed-dir", "", "the managed directory, in place of the system's")
	flag.Parse()
	if err := chat(context.Background(), *dir, *managedDir, *model, *trust); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func chat(ctx context.Context, dir, managedDir, model string, trust bool) error {
	session, err := openSkills(ctx, dir, managedDir, trust)
	if err != nil {
		return err
	}
	a := &agent{client: anthropic.NewClient(), model: model, dir: dir, skills: session}
	lines := bufio.NewScanner(os.Stdin)
	for fmt.Print("> "); lines.Scan(); fmt.Print("> ") {
		if answer, err := a.send(ctx, lines.Text()); err != nil {
			fmt.Fprintln(os.Stderr, err)
		} else {
			fmt.Println(answer)
		}
	}
	return lines.Err()
}
