// Package skillsapi serves a [hosted.Workspace] as the Skills API, so that
// Anthropic's SDKs can upload and manage skills on a server of your own.
//
//	POST, GET     /v1/skills
//	GET, DELETE   /v1/skills/{skill_id}
//	POST, GET     /v1/skills/{skill_id}/versions
//	GET, DELETE   /v1/skills/{skill_id}/versions/{version}
//	GET           /v1/skills/{skill_id}/versions/{version}/content
//
// A version is an id or "latest". The anthropic-beta header changes nothing.
//
// The handler does not authenticate: wrap it in your own middleware. Each
// response has a request-id header; if that middleware sets one, it is kept.
package skillsapi

import (
	"cmp"
	"fmt"
	"maps"
	"mime"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/skills/skills/hosted"
	"github.com/skills/skills/internal/httpserve"
)

// Options are the options of [NewHandler]. Nil means the defaults.
type Options struct {
	// OnError is told the cause of each response with status 500 or 503, and of
	// each damaged skill that a list leaves out. The client is not, since the cause
	// may name paths on the server.
	OnError func(*http.Request, error)
	// MaxUploads is how many uploads of more than 256 KiB are held in memory at
	// once, and likewise how many smaller ones are unpacked at once. Zero means 4.
	MaxUploads int
	// Timeout is how long an upload waits for its turn before it gets a 429, and
	// how long a client may take to send or accept 256 KiB. The latter yields to a
	// ReadTimeout or WriteTimeout of the [http.Server]. Zero means 30 seconds.
	Timeout time.Duration
}

type server struct {
	workspace *hosted.Workspace
	opts      Options
	// Each holds a token for an upload in flight. Small uploads have their own, so
	// that large ones from slow clients do not keep them waiting.
	small, large chan struct{}
}

// An endpoint writes a successful response, or returns an error.
type endpoint func(http.ResponseWriter, *http.Request) error

// NewHandler returns a handler for the Skills API on a workspace.
func NewHandler(workspace *hosted.Workspace, opts *Options) http.Handler {
	s := &server{workspace: workspace, opts: *cmp.Or(opts, &Options{})}
	s.opts.Timeout = cmp.Or(max(s.opts.Timeout, 0), httpserve.Patience)
	uploads := cmp.Or(max(s.opts.MaxUploads, 0), defaultMaxUploads)
	s.small, s.large = make(chan struct{}, uploads), make(chan struct{}, uploads)
	mux := http.NewServeMux()
	for pattern, methods := range map[string]map[string]endpoint{
		"/v1/skills":                                    {"POST": s.uploading(s.createSkill), "GET": s.listSkills},
		"/v1/skills/{skill}":                            {"GET": s.getSkill, "DELETE": s.deleteSkill},
		"/v1/skills/{skill}/versions":                   {"POST": s.uploading(s.createVersion), "GET": s.listVersions},
		"/v1/skills/{skill}/versions/{version}":         {"GET": s.getVersion, "DELETE": s.deleteVersion},
		"/v1/skills/{skill}/versions/{version}/content": {"GET": s.download},
	} {
		mux.Handle(pattern, s.dispatch(methods))
	}
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		WriteError(w, http.StatusNotFound, fmt.Sprintf("there is no endpoint at %.200q", r.URL.Path))
	})
	return httpserve.Pace(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requestID(w)
		mux.ServeHTTP(w, r)
	}), s.opts.Timeout)
}

// dispatch chooses by method here, because the mux would refuse in plain text.
func (s *server) dispatch(methods map[string]endpoint) http.HandlerFunc {
	methods["HEAD"] = methods["GET"]
	allowed := strings.Join(slices.Sorted(maps.Keys(methods)), ", ")
	return func(w http.ResponseWriter, r *http.Request) {
		serve, ok := methods[r.Method]
		if !ok {
			w.Header().Set("Allow", allowed)
			WriteError(w, http.StatusMethodNotAllowed, "this endpoint takes "+allowed)
		} else if err := serve(w, r); err != nil {
			s.fail(w, r, err)
		}
	}
}

func (s *server) createSkill(w http.ResponseWriter, r *http.Request, up upload) error {
	skill, err := s.workspace.Create(r.Context(), up.bundle, &hosted.CreateOptions{
		Title:       cmp.Or(up.displayTitle, up.displayName),
		UniqueTitle: up.displayTitle != "",
	})
	return respond(w, newSkillBody(skill), err)
}

func (s *server) listSkills(w http.ResponseWriter, r *http.Request) error {
	opts, err := listOptions(r)
	if err != nil {
		return err
	}
	var page hosted.Page[hosted.Skill]
	switch source := r.URL.Query().Get("source"); source {
	case "", "custom":
		page, err = s.workspace.Skills(r.Context(), opts)
	case "anthropic", "anthropic_example", "plugin": // a workspace holds none
	default:
		return badRequest("source must be custom or anthropic, not %.80q", source)
	}
	for _, damage := range page.Damaged {
		s.report(w, r, damage)
	}
	return respond(w, newPageBody(page, newSkillBody), err)
}

func (s *server) getSkill(w http.ResponseWriter, r *http.Request) error {
	skill, err := s.workspace.Skill(r.Context(), r.PathValue("skill"))
	return respond(w, newSkillBody(skill), err)
}

func (s *server) deleteSkill(w http.ResponseWriter, r *http.Request) error {
	id := r.PathValue("skill")
	return respond(w, deletedBody{Type: "skill_deleted", ID: id, SkillID: id}, s.workspace.Delete(r.Context(), id))
}

func (s *server) createVersion(w http.ResponseWriter, r *http.Request, up upload) error {
	version, err := s.workspace.AddVersion(r.Context(), r.PathValue("skill"), up.bundle)
	return respond(w, newVersionBody(version), err)
}

func (s *server) listVersions(w http.ResponseWriter, r *http.Request) error {
	opts, err := listOptions(r)
	if err != nil {
		return err
	}
	page, err := s.workspace.Versions(r.Context(), r.PathValue("skill"), opts)
	return respond(w, newPageBody(page, newVersionBody), err)
}

func (s *server) getVersion(w http.ResponseWriter, r *http.Request) error {
	version, err := s.workspace.Version(r.Context(), r.PathValue("skill"), r.PathValue("version"))
	return respond(w, newVersionBody(version), err)
}

func (s *server) deleteVersion(w http.ResponseWriter, r *http.Request) error {
	version, err := s.workspace.DeleteVersion(r.Context(), r.PathValue("skill"), r.PathValue("version"))
	return respond(w, deletedBody{Type: "skill_version_deleted", ID: version.ID, SkillVersionID: version.ID}, err)
}

func (s *server) download(w http.ResponseWriter, r *http.Request) error {
	version, err := s.workspace.Version(r.Context(), r.PathValue("skill"), r.PathValue("version"))
	if err != nil {
		return err
	}
	archive, err := s.workspace.OpenArchive(r.Context(), version)
	if err != nil {
		return err
	}
	defer archive.Close()
	w.Header().Set("Content-Type", "application/zip")
	w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": version.Name + ".zip"}))
	w.Header().Set("ETag", `"`+version.Digest+`"`)
	// No time is given: that of "latest" goes back when a version is deleted.
	http.ServeContent(w, r, "", time.Time{}, archive)
	return nil
}

func listOptions(r *http.Request) (*hosted.ListOptions, error) {
	query := r.URL.Query()
	opts := &hosted.ListOptions{Page: query.Get("page")}
	if text := query.Get("limit"); text != "" {
		var err error
		if opts.Limit, err = strconv.Atoi(text); err != nil || opts.Limit == 0 {
			return nil, badRequest("limit is %.20q, but must be from 1 to 1,000", text)
		}
	}
	return opts, nil
}
