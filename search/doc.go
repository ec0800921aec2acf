// Package search finds the skills that fit a task, for collections too large to
// describe in a listing. Give an [Index] to any number of sessions, and each
// offers its model a search tool:
//
//	var index search.Index
//	session := skills.NewSession(catalog, &skills.SessionOptions{Search: index.Search})
//
// # Limits
//
// It matches words, not meanings: there are no synonyms or translations, and
// the forms of a word are found only if they differ in their endings. A query has
// no operators. A skill's supporting files are not read.
//
// # Matching
//
// A query may be one word or a whole task. Case, accents, character width and
// endings such as -s, -ed and -ing make no difference. An identifier such as
// readFile or read_file also matches its parts. Chinese, Japanese, Korean, Thai,
// Lao, Khmer and Burmese match by pairs of characters, so they need no spaces.
//
// In other languages, a word also matches those that start alike and end a
// little differently, as "документы" does "документов". Such a match counts for
// less than the word itself. A word in ASCII is widened so only if no skill has it.
//
// One typing mistake is forgiven in a word of five letters or more, if no skill
// has the word as it was typed: "kuberentes" finds Kubernetes. A mistake is a
// letter that is missing, extra, wrong or swapped with the next.
//
// # Ranking
//
// A skill gets one BM25 score for its name, description and when_to_use, and
// one for its body, and the two are added. Words count for more when they stand
// side by side as they do in the query. A query that is just a skill's name puts
// that skill first. Ties keep the order of the listing. The order may improve
// from one release to the next.
//
// On 857 prompts that authors wrote for their own skills, among 1,072 public
// skills, the first result is the right one for 53%, and one of the first ten
// is for 82%. docs/performance.md has the method.
//
// # Suggestions
//
// A Confident request passes a user's message, which may need no skill. A skill
// is then returned only if it scores nearly as well as the best, and its name,
// description and when_to_use have enough of the message's uncommon words: at
// least two, unless one is its whole name. Words such as "the" and "please" are
// ignored only in English, so small talk in another language can bring up a
// skill that is written in that language.
package search
