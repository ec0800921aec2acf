package hosted

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"gopkg.in/yaml.v3"
)

// parseNode reads one YAML or JSON document from decoded text, whose source was
// valid UTF-8 or not. An empty text gives nil.
func parseNode(data []byte, validUTF8 bool) (*yaml.Node, error) {
	if json.Valid(data) {
		// Not all JSON is YAML: an escaped surrogate pair, for one.
		decoder := json.NewDecoder(bytes.NewReader(data))
		decoder.UseNumber()
		return jsonNode(decoder)
	}
	if before, _, found := bytes.Cut(data, []byte("\uFFFD")); found && !validUTF8 {
		return nil, fmt.Errorf("line %d is not UTF-8; save the file as UTF-8", 1+bytes.Count(before, []byte("\n")))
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

// jsonNode reads the next JSON value by tokens: decoding into a map would keep
// only the last of a repeated key.
func jsonNode(decoder *json.Decoder) (*yaml.Node, error) {
	token, err := decoder.Token()
	if err != nil {
		return nil, err
	}
	node := &yaml.Node{}
	switch token {
	case json.Delim('['):
		node.Kind = yaml.SequenceNode
	case json.Delim('{'):
		node.Kind = yaml.MappingNode
	case nil:
		return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!null"}, nil
	default:
		return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Style: yaml.DoubleQuotedStyle, Value: fmt.Sprint(token)}, nil
	}
	for decoder.More() {
		item, err := jsonNode(decoder)
		if err != nil {
			return nil, err
		}
		node.Content = append(node.Content, item)
	}
	_, err = decoder.Token() // the closing bracket
	return node, err
}
