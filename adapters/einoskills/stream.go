package einoskills

import (
	"io"

	"github.com/cloudwego/eino/schema"
)

// watch passes a stream on as it arrives, and shows each chunk to see. It calls end once, with the stream's
// first error or with nil at its end. end returns the error to pass on or, at the end, may add a last chunk.
func watch[T any](stream *schema.StreamReader[T], see func(T), end func(failure error) (any, error)) *schema.StreamReader[T] {
	failed := false
	onChunk := func(chunk T) (T, error) {
		see(chunk)
		return chunk, nil
	}
	onError := func(err error) error {
		if !failed {
			failed = true
			_, err = end(err)
		}
		return err
	}
	onEOF := func() (any, error) {
		if failed {
			return nil, io.EOF
		}
		if last, err := end(nil); last != nil || err != nil {
			return last, err
		}
		return nil, io.EOF
	}
	return schema.StreamReaderWithConvert(stream, onChunk, schema.WithErrWrapper(onError), schema.WithOnEOF(onEOF))
}
