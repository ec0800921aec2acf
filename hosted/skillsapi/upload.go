package skillsapi

import (
	"bytes"
	"errors"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"os"
	"path"
	"strings"
	"time"

	"github.com/skills/skills/hosted"
	"github.com/skills/skills/internal/httpserve"
)

const (
	// maxBodyBytes leaves room for the headers of 10,000 parts or zip entries.
	maxBodyBytes = hosted.MaxBundleBytes + 10_000_000
	// maxParts leaves room for clutter, which does not count as files.
	maxParts = 3 * hosted.MaxBundleFiles
	// smallUploadBytes are read before an upload waits for its turn. That is one
	// stride of [httpserve.Pace], so the wait does not count against the client.
	smallUploadBytes  = httpserve.Stride
	defaultMaxUploads = 4
)

type upload struct {
	bundle                    *hosted.Bundle
	displayName, displayTitle string
}

// uploading makes an endpoint that reads an upload and gives it to store, with
// only a few of them in memory at once.
func (s *server) uploading(store func(http.ResponseWriter, *http.Request, upload) error) endpoint {
	return func(w http.ResponseWriter, r *http.Request) error {
		if r.ContentLength > maxBodyBytes {
			return bodyTooLarge()
		}
		mediaType, params, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
		if mediaType != "multipart/form-data" {
			return badRequest("the body must be multipart/form-data, with the skill in files[]")
		}
		body := http.MaxBytesReader(w, r.Body, maxBodyBytes)
		head, err := io.ReadAll(io.LimitReader(body, smallUploadBytes))
		if err != nil {
			return bodyError(err)
		}
		inFlight := s.large
		if len(head) < smallUploadBytes {
			inFlight = s.small
		}
		select {
		case inFlight <- struct{}{}:
			defer func() { <-inFlight }()
		case <-r.Context().Done():
			return r.Context().Err()
		case <-time.After(s.opts.Timeout):
			w.Header().Set("Retry-After", "1")
			return &requestError{http.StatusTooManyRequests, "too many uploads are in progress; try again"}
		}
		up, err := readUpload(io.MultiReader(bytes.NewReader(head), body), params["boundary"])
		if err != nil {
			return err
		}
		return store(w, r, up)
	}
}

// readUpload streams the form, because ParseMultipartForm would stop at 1,000
// parts and write temporary files.
func readUpload(body io.Reader, boundary string) (upload, error) {
	// Package multipart takes a body that ends within a part's header for a whole
	// form. So only the closing boundary, with its optional line end, may end it.
	form := multipart.NewReader(io.MultiReader(body, strings.NewReader("\r\n"), cutShort{}), boundary)
	var up upload
	var files []hosted.File
	for range maxParts {
		part, err := form.NextPart()
		if errors.Is(err, io.EOF) {
			up.bundle, err = makeBundle(files)
			return up, err
		}
		if err != nil {
			return upload{}, bodyError(err)
		}
		data, err := io.ReadAll(part)
		if err != nil {
			return upload{}, bodyError(err)
		}
		switch part.FormName() {
		case "files[]", "files":
			files = append(files, hosted.File{Path: filePath(part), Data: data})
		case "display_name":
			up.displayName = strings.TrimSpace(string(data))
		case "display_title":
			up.displayTitle = strings.TrimSpace(string(data))
		case "":
			return upload{}, badRequest("a part of the form has no readable Content-Disposition")
		default:
			if filePath(part) != "" {
				return upload{}, badRequest("the file %.200q is in the field %.80q; send files in files[]", filePath(part), part.FormName())
			}
		}
	}
	return upload{}, badRequest("the upload has more than the limit of 10,000 files")
}

type cutShort struct{}

func (cutShort) Read([]byte) (int, error) { return 0, io.ErrUnexpectedEOF }

// filePath returns the file name with its folders, which Part.FileName drops.
func filePath(part *multipart.Part) string {
	_, params, _ := mime.ParseMediaType(part.Header.Get("Content-Disposition"))
	return params["filename"]
}

// makeBundle unpacks a zip only if it comes alone: beside a SKILL.md it is one
// of the skill's files.
func makeBundle(files []hosted.File) (*hosted.Bundle, error) {
	switch {
	case len(files) == 0:
		return nil, badRequest("the form has no files[]; send a zip, or each file with its path as the file name")
	case len(files) == 1 && isZip(files[0]):
		return hosted.ReadZip(files[0].Data)
	}
	return hosted.NewBundle(files)
}

func isZip(f hosted.File) bool {
	return bytes.HasPrefix(f.Data, []byte("PK\x03\x04")) || strings.EqualFold(path.Ext(f.Path), ".zip")
}

func bodyError(err error) error {
	if tooLarge := new(http.MaxBytesError); errors.As(err, &tooLarge) {
		return bodyTooLarge()
	}
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return &requestError{http.StatusRequestTimeout, "the upload arrived too slowly"}
	}
	return badRequest("the multipart body cannot be read: %.200s", err)
}

func bodyTooLarge() error {
	return &requestError{http.StatusRequestEntityTooLarge, "the request is too large: a skill must be under the limit of 30 MB"}
}
