package flow

import "slices"

const (
	// unknownText stands for text that is only known when the script runs.
	unknownText = "$_"
	// tooMany stands for the names that no longer fit into a value, so that padding hides none.
	tooMany  = "more than can be followed"
	maxNames = 50
)

// A value is what is known of a word, a variable, a file or a stream.
type value struct {
	text                string // as far as it is written out
	downloaded, decoded bool
	secrets             []string // the credentials that it may hold
	files               []string // that it may name or hold, and that run if it does
}

// with returns v holding whatever other holds, and with its own text.
func (v value) with(other value) value {
	v.downloaded = v.downloaded || other.downloaded
	v.decoded = v.decoded || other.decoded
	v.secrets = union(v.secrets, other.secrets)
	v.files = union(v.files, other.files)
	return v
}

// from returns v standing for a file as well.
func (v value) from(file string) value { return v.with(value{files: []string{file}}) }

func union(names, more []string) []string {
	if len(names) == 0 {
		return more
	}
	for _, name := range more {
		if len(names) >= maxNames {
			name = tooMany
		}
		if !slices.Contains(names, name) {
			names = append(slices.Clip(names), name)
		}
	}
	return names
}
