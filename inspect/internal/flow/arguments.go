package flow

import (
	"slices"
	"strings"
)

func texts(words []value) []string {
	all := make([]string, len(words))
	for i, word := range words {
		all[i] = word.text
	}
	return all
}

func joined(words []value) value {
	all := value{text: strings.Join(texts(words), " ")}
	for _, word := range words {
		all = all.with(word)
	}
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
		isLong := slices.Contains(long, strings.ToLower(name))
		isShort := short != "" && len(short) <= longestCluster && strings.Contains(letters, short[len(short)-1:])
		switch {
		case isLong && hasValue:
			return value{text: attached}.with(arg), true
		case i+1 < len(args) && (isLong || isShort):
			return args[i+1], true
		}
	}
	return value{}, false
}

// readFiles returns the arguments that may name a file which a program reads. A pattern names none, nor does what is left out.
func readFiles(program string, args []value) []value {
	hasPatternFirst := slices.Contains([]string{"grep", "egrep", "rg", "sed", "jq", "yq"}, program) && !hasOption(args, "ef")
	var files []value
	option := ""
	for _, arg := range args {
		name, _, _ := strings.Cut(arg.text, "=")
		switch {
		case strings.HasPrefix(arg.text, "-"):
			option = arg.text
			if !excludes(program, name) {
				files = append(files, arg)
			}
		case excludes(program, option):
			if program != "zip" { // whose -x takes a list
				option = ""
			}
		case hasPatternFirst:
			hasPatternFirst = false
		default:
			files = append(files, arg)
		}
	}
	return files
}

func excludes(program, option string) bool {
	return option == "--exclude" || option == "--exclude-dir" || option == "--ignore" || program == "zip" && option == "-x"
}
