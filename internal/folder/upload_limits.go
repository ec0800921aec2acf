package folder

// MaxUploadBytes is what the files of an upload together must stay below. It also bounds the copy of a skill
// that is made to run one of its scripts.
const MaxUploadBytes = 30_000_000
