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
