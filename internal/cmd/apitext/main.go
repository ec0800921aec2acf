// Command apitext prints the API of the module in the working directory, one line for each exported name.
// A line ends in "// manual" if one of the files given as arguments shows that name.
package main

import (
	"fmt"
	"go/importer"
	"go/token"
	"io"
	"log"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
)

// A feature is one exported name, with all that a program can depend on.
type feature struct {
	name        string // such as Session.Invoke
	declaration string
}

func main() {
	log.SetFlags(0)
	shown := namesShown(os.Args[1:])
	archives := map[string]string{}
	for _, line := range goList("-export", "-deps", "-f", "{{.ImportPath}} {{.Export}}") {
		path, archive, _ := strings.Cut(line, " ")
		archives[path] = archive
	}
	loader := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) {
		return os.Open(archives[path])
	})
	for _, path := range goList("-f", `{{if and .GoFiles (ne .Name "main")}}{{.ImportPath}}{{end}}`) {
		if slices.Contains(strings.Split(path, "/"), "internal") {
			continue
		}
		pkg, err := loader.Import(path)
		if err != nil {
			log.Fatal(err)
		}
		for _, f := range features(pkg) {
			line := pkg.Name() + "." + f.name + " " + f.declaration
			if shown[f.name[strings.LastIndex(f.name, ".")+1:]] {
				line += " // manual"
			}
			fmt.Println(line)
		}
	}
}

func goList(args ...string) []string {
	cmd := exec.Command("go", slices.Concat([]string{"list"}, args, []string{"./..."})...)
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	if err != nil {
		log.Fatal(err)
	}
	return strings.FieldsFunc(string(out), func(r rune) bool { return r == '\n' })
}

// namesShown returns the names that stand as code in some files: after a dot or a backtick, or as the key of a literal.
func namesShown(files []string) map[string]bool {
	asCode := regexp.MustCompile("[.`]([A-Z]\\w*)|\\b([A-Z]\\w*):")
	shown := map[string]bool{}
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			log.Fatal(err)
		}
		for _, match := range asCode.FindAllStringSubmatch(string(data), -1) {
			shown[match[1]+match[2]] = true
		}
	}
	return shown
}
