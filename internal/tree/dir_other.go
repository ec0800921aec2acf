//go:build !unix

package tree

const directoryOnly = 0
