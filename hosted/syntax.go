package hosted

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"gopkg.in/yaml.v3"
)

// parseNode reads one YAML or JSON document. An empty text gives nil.
func parseNode(data []byte) (*yaml.Node, error) {
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, err
	}
	if json.Valid(data) {
		// Not all JSON is YAML: an escaped surrogate pair, for one.
		var tree any
		decoder := json.NewDecoder(bytes.NewReader(data))
		decoder.UseNumber()
		if err := decoder.Decode(&tree); err != nil {
			return nil, err
		}
		return jsonNode(tree), nil
	}
	var found *yaml.Node
	for decoder := yaml.NewDecoder(bytes.NewReader(data)); ; {
		var doc yaml.Node
		switch err := decoder.Decode(&doc); {
		case errors.Is(err, io.EOF):
			return found, nil
		case err != nil:
			return nil, err
		case doc.Content[0].ShortTag() == "!!null":
		case found != nil:
			return nil, fmt.Errorf("line %d: a second document starts here", doc.Line)
		default:
			found = doc.Content[0]
		}
	}
}

// jsonNode converts decoded JSON. Node.Encode goes through YAML text, which it
// cannot read back if a string of several lines starts with white space.
func jsonNode(tree any) *yaml.Node {
	node := &yaml.Node{Kind: yaml.ScalarNode}
	switch tree := tree.(type) {
	case nil:
		node.Tag = "!!null"
	case []any:
		node.Kind = yaml.SequenceNode
		for _, item := range tree {
			node.Content = append(node.Content, jsonNode(item))
		}
	case map[string]any:
		node.Kind = yaml.MappingNode
		for key, item := range tree {
			node.Content = append(node.Content, jsonNode(key), jsonNode(item))
		}
	default:
		node.Tag, node.Value = "!!str", fmt.Sprint(tree)
	}
	return node
}
