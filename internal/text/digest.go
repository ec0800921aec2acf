package text

import (
	"crypto/sha256"
	"encoding/hex"
)

// Digest returns the SHA-256 of data in hexadecimal.
func Digest[Data string | []byte](data Data) string {
	sum := sha256.Sum256([]byte(data))
	return hex.EncodeToString(sum[:])
}
