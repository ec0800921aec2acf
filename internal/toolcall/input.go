// Package toolcall holds the JSON side of tools: the schemas of the session's own, the reading of
// their input, and the translation of a host's tools into those that rules and hooks know.
package toolcall

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"

	"github.com/skills/skills/internal/diag"
)

// An Input holds the fields of the session's own tools, but for those of [ScriptInput].
type Input struct {
	Skill, Args, Path, Query string
	Offset, Limit            Integer
}

// An Integer also takes 5.0, which JSON does not tell from 5.
type Integer int

// UnmarshalJSON refuses a fraction.
func (n *Integer) UnmarshalJSON(data []byte) error {
	var number float64
	if json.Unmarshal(data, &number) != nil || number != math.Trunc(number) || math.Abs(number) > math.MaxInt32 {
		return fmt.Errorf("%.40s is not a whole number within range", data)
	}
	*n = Integer(number)
	return nil
}

// Read decodes the input of one of the session's own tools.
func Read[In Input | ScriptInput](input []byte) (In, error) {
	var in In
	decoder := json.NewDecoder(bytes.NewReader(input))
	decoder.DisallowUnknownFields() // or "arguments" in place of "args" would be lost in silence
	err := decoder.Decode(&in)
	if err == nil && !json.Valid(input) {
		err = errors.New("there is more after its one JSON object")
	}
	if err != nil {
		return in, diag.Fail(diag.Request, "the input does not fit the tool's schema: %v", err).Because(err)
	}
	return in, nil
}
