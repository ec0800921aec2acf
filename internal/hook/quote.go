package hook

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/skills/skills/internal/program"
	"github.com/skills/skills/internal/shell"
)

// quoteFolders puts quotes around each bare $CLAUDE_PROJECT_DIR and its like, which bash would split at a space.
func (v Values) quoteFolders(script string) string {
	quotes := v.missingQuotes(script)
	slices.SortFunc(quotes, func(a, b insertion) int { return b.at - a.at })
	for _, quote := range quotes {
		script = script[:quote.at] + quote.text + script[quote.at:]
	}
	return script
}

type insertion struct {
	at   int
	text string
}

func (v Values) missingQuotes(script string) []insertion {
	file, err := shell.ParseBash(script)
	if err != nil {
		return nil // bash will say what is wrong
	}
	var quotes []insertion
	syntax.Walk(file, func(node syntax.Node) bool {
		for _, word := range splitWords(node) {
			quotes = append(quotes, v.aroundFolders(word.Parts, `"`)...)
		}
		switch inner := innerScript(node).(type) {
		case *syntax.SglQuoted:
			for _, quote := range v.missingQuotes(inner.Value) {
				quote.at += int(inner.Right.Offset()) - len(inner.Value)
				quotes = append(quotes, quote)
			}
		case *syntax.DblQuoted:
			written := script[inner.Left.Offset()+1 : inner.Right.Offset()]
			if hasOwnQuotes := strings.ContainsAny(written, `"'`); !hasOwnQuotes {
				quotes = append(quotes, v.aroundFolders(inner.Parts, `\"`)...)
			}
		}
		return true
	})
	return quotes
}

// aroundFolders returns a quote for each end of those parts that are the variable of a folder.
func (v Values) aroundFolders(parts []syntax.WordPart, quote string) []insertion {
	var quotes []insertion
	for _, part := range parts {
		variable, ok := part.(*syntax.ParamExp)
		if !ok || variable.Param == nil {
			continue
		}
		if name := variable.Param.Value; name == "HOME" || v.Folders[name] != "" {
			quotes = append(quotes, insertion{at: int(part.Pos().Offset()), text: quote})
			quotes = append(quotes, insertion{at: int(part.End().Offset()), text: quote})
		}
	}
	return quotes
}

// splitWords returns those words of a node in which bash splits the value of a variable.
func splitWords(node syntax.Node) []*syntax.Word {
	switch node := node.(type) {
	case *syntax.CallExpr:
		return node.Args
	case *syntax.WordIter:
		return node.Items
	case *syntax.Redirect:
		if node.Hdoc == nil {
			return []*syntax.Word{node.Word}
		}
	}
	return nil
}

// innerScript returns the script in a command such as bash -c '...', or nil.
func innerScript(node syntax.Node) syntax.WordPart {
	call, ok := node.(*syntax.CallExpr)
	if !ok || len(call.Args) < 3 || program.Named(call.Args[0].Lit()).Kind != program.Shell {
		return nil
	}
	option, script := call.Args[1].Lit(), call.Args[2]
	if !strings.HasPrefix(option, "-") || !strings.HasSuffix(option, "c") || len(script.Parts) != 1 {
		return nil
	}
	return script.Parts[0]
}
