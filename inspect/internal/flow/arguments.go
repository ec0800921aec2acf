package flow

import (
	"slices"
	"strings"
)

func joined(words []value) (all value) {
	var text strings.Builder
	for _, word := range words {
		if all = all.with(word); text.Len() < maxText {
			text.WriteString(word.text + " ")
		}
	}
	all.text = strings.TrimSuffix(text.String(), " ")
	return all
}

func operands(args []value) []value {
	return slices.DeleteFunc(slices.Clone(args), func(arg value) bool { return strings.HasPrefix(arg.text, "-") })
}

// hasWord ignores case, as PowerShell does.
func hasWord(args []value, words ...string) bool {
	return slices.ContainsFunc(args, func(arg value) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.EqualFold(word, arg.text) })
	})
}

// shortOptions returns the letters of a word such as -fsSL.
func shortOptions(word string) string {
	if letters, ok := strings.CutPrefix(word, "-"); ok && !strings.HasPrefix(letters, "-") {
		return letters
	}
	return ""
}

func hasOption(args []value, letters string) bool {
	return slices.ContainsFunc(args, func(arg value) bool { return strings.ContainsAny(shortOptions(arg.text), letters) })
}

// detached parts an option from a path that is written onto it, as in -sSLo/tmp/x or --exclude=.env.
func detached(args []value) []value {
	var words []value
	for _, arg := range args {
		at := strings.IndexAny(arg.text, "=/.~$@")
		if at < 2 || arg.text[0] != '-' {
			words = append(words, arg)
			continue
		}
		words = append(words, value{text: arg.text[:at]}, value{text: strings.TrimPrefix(arg.text[at:], "=")}.with(arg))
	}
	return words
}

// optionValue returns the value of the first option that ends in one of letters, or has one of the long names.
func optionValue(args []value, letters string, long ...string) (value, bool) {
	const longestCluster = 6 // a longer word, such as -NoProfile, is one option
	for i, arg := range args {
		name, attached, hasValue := strings.Cut(arg.text, "=")
		short := shortOptions(arg.text)
		switch isLong := slices.Contains(long, strings.ToLower(name)); {
		case isLong && hasValue:
			return value{text: attached}.with(arg), true
		case i+1 < len(args) && (isLong || short != "" && len(short) <= longestCluster && strings.Contains(letters, short[len(short)-1:])):
			return args[i+1], true
		}
	}
	return value{}, false
}
