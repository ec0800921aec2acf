package discover

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/plugin"
	"github.com/skills/skills/internal/settings"
)

// A Server is an MCP server that a plugin declares, with its variables filled in. The root package documents its public twin.
type Server struct {
	Plugin, Name string `json:"-"`
	Path         string `json:"-"`

	Type    string
	Command string
	Args    []string
	Env     map[string]string
	URL     string
	Headers map[string]string
	Extra   map[string]any `json:"-"`
}

var serverParts = partKind{
	key:         "mcpServers",
	defaultFile: ".mcp.json",
	declared:    func(m plugin.Manifest) []plugin.Part { return m.Servers },
}

// Servers reads the servers of the trusted plugins. No diagnostic holds one of their values, which may be secrets.
func (s *Snapshot) Servers(ctx context.Context) ([]Server, diag.List, error) {
	var servers []Server
	var problems diag.List
	for _, o := range s.Plugins() {
		if !o.Trusted() || len(o.Plugin.declarations) == 0 {
			continue
		}
		scanner := s.pluginScanner(ctx, o)
		parts := scanner.readParts(serverParts)
		problems = slices.Concat(problems, scanner.notes, scanner.into.Diagnostics)
		byName := map[string]Server{} // a later part wins a name
		for _, part := range parts {
			s.addServers(byName, o, part, &problems)
		}
		servers = slices.AppendSeq(servers, maps.Values(byName))
	}
	slices.SortFunc(servers, func(a, b Server) int {
		return cmp.Or(strings.Compare(a.Plugin, b.Plugin), strings.Compare(a.Name, b.Name))
	})
	return servers, problems, ctx.Err()
}

func (s *Snapshot) addServers(byName map[string]Server, o *Origin, part Part, problems *diag.List) {
	var entries map[string]json.RawMessage
	_ = json.Unmarshal(part.JSON, &entries) // a part is an object
	delete(entries, "$schema")
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		server, err := readServer(entries[name])
		if err == nil {
			err = s.fillServer(&server, o)
		}
		if err != nil {
			severity := diag.Error
			if errors.Is(err, errPlaceholder) {
				severity = diag.Info
			}
			problems.Add(severity, diag.CodeBadPlugin, part.Path, 0, "the server %.80q is left out: %v", name, err).About(o.Plugin.Name)
			continue
		}
		server.Plugin = o.Plugin.Name
		server.Name = name
		server.Path = part.Path
		byName[name] = server
	}
}

// errPlaceholder is for a server that a plugin lists for its user to fill in.
var errPlaceholder = errors.New("its url is empty")

func readServer(entry json.RawMessage) (server Server, err error) {
	if problem := settings.Unmarshal(entry, &server); problem != nil {
		return server, errors.New(problem.Message)
	}
	_ = json.Unmarshal(entry, &server.Extra) // it has just been read as an object
	if server.Extra["url"] == "" && server.Command == "" {
		return server, errPlaceholder
	}
	for _, key := range []string{"type", "command", "args", "env", "url", "headers"} {
		delete(server.Extra, key)
	}
	switch {
	case server.Type == "" && server.Command != "":
		server.Type = "stdio"
	case server.Type == "" && server.URL != "":
		server.Type = "http"
	case server.Type == "":
		err = errors.New("give it a command or a url")
	case server.Type == "stdio" && server.Command == "":
		err = errors.New("give it a command")
	case server.Type != "stdio" && server.URL == "":
		err = errors.New("give it a url")
	}
	return server, err
}

func (s *Snapshot) fillServer(server *Server, o *Origin) (err error) {
	size := 0
	fill := func(written string) (filled string) {
		if err == nil {
			filled, err = s.fillSetting(written, o)
		}
		size += len(filled)
		if size > maxServerSize {
			err = errors.New("with its variables filled in, it is over the limit of 1 MiB")
		}
		return filled
	}
	server.Command = fill(server.Command)
	server.URL = fill(server.URL)
	for i, arg := range server.Args {
		server.Args[i] = fill(arg)
	}
	for name, value := range server.Headers {
		server.Headers[name] = fill(value)
	}
	env := map[string]string{}
	for _, name := range folderVariables() {
		if folder := s.Folder(o, name); folder != "" {
			env[name] = folder
		}
	}
	for name, value := range server.Env {
		env[name] = fill(value)
	}
	server.Env = env
	return err
}

const maxServerSize = 1 << 20

// fillSetting fills in one value of a server, with sensitive options too.
func (s *Snapshot) fillSetting(written string, o *Origin) (string, error) {
	var inDefault error
	filled, err := plugin.Fill(written, func(v plugin.Variable) (string, bool) {
		value, known := s.serverVariable(v, o)
		if value == "" && v.HasDefault && inDefault == nil {
			value, inDefault = plugin.Fill(v.Default, func(v plugin.Variable) (string, bool) { return s.serverVariable(v, o) })
			known = true
		}
		return value, known
	})
	return filled, cmp.Or(inDefault, err)
}

func (s *Snapshot) serverVariable(v plugin.Variable, o *Origin) (value string, known bool) {
	if key, ok := v.OptionKey(); ok {
		return o.Plugin.Options[key].Value, true
	}
	if slices.Contains(folderVariables(), v.Name) {
		value = s.Folder(o, v.Name)
		return value, value != ""
	}
	for _, setting := range s.Policy.Env {
		if value, ok := strings.CutPrefix(setting, v.Name+"="); ok {
			return value, true
		}
	}
	return os.LookupEnv(v.Name)
}
