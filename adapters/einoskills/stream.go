package einoskills

import (
	"io"

	"github.com/cloudwego/eino/schema"
)

// watch passes a stream on as it arrives, and shows each chunk to see. If the stream ends without an
// error, end may add a last chunk or an error.
func watch[T any](stream *schema.StreamReader[T], see func(T), end func() (any, error)) *schema.StreamReader[T] {
	failed := false
	return schema.StreamReaderWithConvert(stream, func(chunk T) (T, error) {
		see(chunk)
		return chunk, nil
	}, schema.WithErrWrapper(func(err error) error {
		failed = true
		return err
	}), schema.WithOnEOF(func() (any, error) {
		if !failed {
			if last, err := end(); last != nil || err != nil {
				return last, err
			}
		}
		return nil, io.EOF
	}))
}
