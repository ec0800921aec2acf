package permission

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/skills/skills/internal/shell"
	"github.com/skills/skills/internal/text"
)

// A plainUse is one of a tool that takes neither a command nor a path.
type plainUse struct {
	*Judge
	Use
}

func (u plainUse) restriction(list Decision) *Placed {
	switch {
	case u.Tool == Skill && u.Names != nil:
		return u.SkillRestriction(list, u.Names)
	case family(u.Tool) == agent:
		return cmp.Or(u.find(list, u.Input), u.findLoosely(list))
	}
	return u.find(list, u.Input)
}

// findLoosely matches the name of an agent in every spelling that would start it.
func (u plainUse) findLoosely(list Decision) *Placed {
	name := text.LooseName(text.CleanName(u.Input))
	for _, p := range u.list(list, u.Tool).patterns {
		if shell.Match(text.LooseName(p.text), name) {
			return p.Placed
		}
	}
	return nil
}

// SkillRestriction returns a rule of the Deny or the Ask list that matches any of a skill's names.
func (j *Judge) SkillRestriction(list Decision, names []string) *Placed {
	for _, name := range names {
		if rule := (plainUse{j, Use{Tool: Skill}}).find(list, name); rule != nil {
			return rule
		}
	}
	return nil
}

func (u plainUse) objection() *Verdict { return nil }

func (u plainUse) grant() Verdict {
	if u.Tool == "AskUserQuestion" { // to allow it would be to answer for the user
		return Verdict{Decision: None}
	}
	if rule := u.find(Allow, u.Input); rule != nil {
		return granted(rule)
	}
	return Verdict{Decision: None}
}

func (u plainUse) find(list Decision, input string) *Placed {
	if u.Tool == Skill {
		input = text.CleanName(input)
	}
	return u.list(list, u.Tool).find(input, func(p *pattern) bool {
		domain, isDomain := strings.CutPrefix(strings.ToLower(p.text), "domain:")
		switch {
		case u.Tool == Skill:
			return shell.Glob(p.text, input) || p.text == input+":*"
		case u.Tool == WebFetch && isDomain:
			return matchesEither(list, hosts(input), func(host string) bool { return matchesDomain(domain, host) })
		}
		return shell.Match(p.text, input)
	})
}

// matchesEither judges an input that can be read in several ways. A restriction needs one of them to
// match, and a grant all.
func matchesEither(list Decision, readings []string, matches func(string) bool) bool {
	if list != Allow {
		return slices.ContainsFunc(readings, matches)
	}
	return !slices.ContainsFunc(readings, func(reading string) bool { return !matches(reading) })
}

// skillPattern returns a pattern as a glob. Unlike in a command, "prefix *" is a plain prefix.
func skillPattern(pattern string) string {
	pattern = text.CleanName(pattern)
	if prefix, ok := strings.CutSuffix(pattern, " *"); ok {
		return prefix + "*"
	}
	return pattern
}

// hosts returns the host of a URL as a browser reads it, and as a client does to which a backslash
// is no slash. It takes what [url.Parse] refuses, since the tool that fetches it may not.
func hosts(address string) []string {
	address = strings.NewReplacer("\t", "", "\n", "", "\r", "").Replace(strings.TrimSpace(address))
	scheme, rest, _ := strings.Cut(address, ":")
	isKnownScheme := slices.Contains([]string{"http", "https", "domain"}, strings.ToLower(scheme))
	looksLikeScheme := strings.HasPrefix(rest, "//") && !strings.ContainsAny(scheme, "/?#")
	if isKnownScheme || looksLikeScheme {
		address = rest
	}
	var found []string
	for _, ends := range []string{`/?#\`, "/?#"} {
		authority := strings.TrimLeft(address, `/\`)
		if end := strings.IndexAny(authority, ends); end >= 0 {
			authority = authority[:end]
		}
		host := (&url.URL{Host: authority[strings.LastIndexByte(authority, '@')+1:]}).Hostname()
		if decoded, err := url.PathUnescape(host); err == nil {
			host = decoded
		}
		found = append(found, cleanHost(host))
	}
	return found
}

func cleanHost(host string) string {
	host = strings.ToLower(norm.NFKC.String(strings.TrimSpace(host)))
	return strings.TrimSuffix(strings.ReplaceAll(host, "。", "."), ".")
}

// matchesDomain lets a leading "*." stand for any number of labels, and any other star for part of one.
func matchesDomain(pattern, host string) bool {
	if pattern = cleanHost(pattern); pattern == "*" {
		return true
	}
	want, labels := strings.Split(pattern, "."), strings.Split(host, ".")
	if want[0] == "*" && len(labels) > len(want) {
		labels = labels[len(labels)-len(want):]
	}
	return slices.EqualFunc(want, labels, shell.Glob)
}
