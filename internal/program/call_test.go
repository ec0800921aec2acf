package program

import (
	"strings"
	"testing"
)

func TestRead(t *testing.T) {
	for command, want := range map[string]string{
		"sudo -u app X=1 rm x":                 "rest rm x",
		"sudo -s":                              "input",
		"timeout -s KILL 5 rm x":               "rest rm x",
		"flock -w 1 /tmp/l -c line":            "code line",
		"flock /tmp/l rm -c x":                 "rest rm -c x",
		"su - root --command=line":             "code line",
		"watch -n 1 rm x":                      "code rm x",
		"ssh -p 22 host rm x":                  "code rm x",
		"/usr/bin/python3.12 -uc line a":       "code line rest a",
		"python3 -m pytest -c file":            "rest -c file",
		"python3 -W ignore run.py -c a":        "script rest run.py -c a",
		"python3 - a":                          "input rest - a",
		"perl -MJSON -i.bake -lane one -e two": "code one code two",
		"node --input-type module -pe line":    "code line",
		"node -p -e line":                      "code line",
		"node --eval=line a":                   "code line rest a",
		"deno eval --quiet line":               "code line",
		"deno run -":                           "input rest -",
		"awk -F : -v x=1 line file":            "code line rest file",
		"awk -f file.awk file":                 "rest file",
	} {
		words := strings.Fields(command)
		args := words[1:]
		call := Named(words[0]).Read(args)
		var got []string
		for _, code := range call.Code {
			got = append(got, "code", code.Text(args))
		}
		if call.Input {
			got = append(got, "input")
		}
		if call.Script {
			got = append(got, "script")
		}
		if call.Rest < len(args) {
			got = append(append(got, "rest"), args[call.Rest:]...)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %q, want %q", command, got, want)
		}
	}
}
