// Package skillsapi_test drives both servers of the Skills API, and mounts, with the official SDK.
package skillsapi_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/anthropics/anthropic-sdk-go/v2/packages/respjson"
	"github.com/google/go-cmp/cmp"

	"github.com/skills/skills/hosted"
	"github.com/skills/skills/internal/servertest"
)

const key = "sesame"

// A starter starts a server on an empty workspace, and returns its URL.
type starter func(*testing.T) string

func TestSDK(t *testing.T) {
	for name, prepare := range map[string]func(*testing.T) starter{"skillctl serve": directoryServer, "skills-server": postgresServer} {
		t.Run(name, func(t *testing.T) {
			start := prepare(t)
			for name, test := range map[string]func(*testing.T, starter){
				"lifecycle": testLifecycle, "paging": testPaging, "beta": testBetaService, "refusals": testRefusals,
			} {
				t.Run(name, func(t *testing.T) { test(t, start) })
			}
		})
	}
}

func directoryServer(t *testing.T) starter {
	program := servertest.Build(t, "cmd/skillctl")
	return func(t *testing.T) string {
		url, _ := servertest.Start(t, key, program, "serve", "--workspace", t.TempDir())
		return url
	}
}

func postgresServer(t *testing.T) starter {
	database := servertest.SharedPostgres(t).NewDatabase()
	program := servertest.Build(t, "adapters/pgstore/cmd/skills-server")
	return func(t *testing.T) string {
		url, _ := servertest.Start(t, key, program, "--database", database, "--workspace", t.Name())
		return url
	}
}

func (start starter) client(t *testing.T) *anthropic.Client {
	// Services made one by one read no key or address from the environment.
	opts := []option.RequestOption{option.WithBaseURL(start(t)), option.WithAPIKey(key)}
	return &anthropic.Client{Skills: anthropic.NewSkillService(opts...), Beta: anthropic.NewBetaService(opts...)}
}

// wantComplete checks that each response had every field of the SDK's type, in a form that it reads.
func wantComplete(t *testing.T, responses ...any) {
	t.Helper()
	for _, response := range responses {
		fields := reflect.ValueOf(response).Elem().FieldByName("JSON")
		for i := range fields.NumField() {
			if name := fields.Type().Field(i); name.Type == reflect.TypeFor[respjson.Field]() && !fields.Field(i).Interface().(respjson.Field).Valid() {
				t.Errorf("the %T lacks %s", response, name.Name)
			}
		}
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func same[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func wantAPIError(t *testing.T, err error, status int, errorType anthropic.ErrorType, cause string) {
	t.Helper()
	var apiErr *anthropic.Error
	if !errors.As(err, &apiErr) || apiErr.StatusCode != status || apiErr.Type() != errorType || !strings.Contains(apiErr.Message, cause) {
		t.Errorf("error = %v, want a %d %s about %q", err, status, errorType, cause)
		return
	}
	var body anthropic.ErrorResponse
	check(t, body.UnmarshalJSON([]byte(apiErr.RawJSON())))
	wantComplete(t, &body)
	same(t, "request id in the header", apiErr.Response.Header.Get("Request-Id"), body.RequestID)
}

func skillText(name, description string) string {
	return fmt.Sprintf("---\nname: %s\ndescription: %s\n---\nBody.\n", name, description)
}

func loose(name, description string) []io.Reader {
	return []io.Reader{
		anthropic.File(strings.NewReader(skillText(name, description)), name+"/SKILL.md", "text/markdown"),
		anthropic.File(strings.NewReader("print(1)\n"), name+"/scripts/run.py", "text/x-python"),
	}
}

func packed(t *testing.T, name, description string) []byte {
	b, err := hosted.NewBundle([]hosted.File{
		{Path: "SKILL.md", Data: []byte(skillText(name, description))},
		{Path: "scripts/run.py", Data: []byte("print(1)\n")},
	})
	check(t, err)
	return b.Zip()
}

func testLifecycle(t *testing.T, start starter) {
	ctx, api := t.Context(), start.client(t).Skills
	zipped, err := api.New(ctx, anthropic.SkillNewParams{
		Files:       []io.Reader{anthropic.File(bytes.NewReader(packed(t, "zipped", "One.")), "zipped.zip", "application/zip")},
		DisplayName: anthropic.String("From a zip"),
	})
	check(t, err)
	skill, err := api.New(ctx, anthropic.SkillNewParams{Files: loose("report", "Version 0.")})
	check(t, err)
	same(t, "display names", []string{zipped.DisplayName, skill.DisplayName}, []string{"From a zip", "report"})
	same(t, "source", skill.Source.Type, anthropic.SkillSourceTypeCustom)

	versions := []string{skill.LatestVersionID}
	for i := 1; i < 5; i++ {
		description := fmt.Sprintf("Version %d.", i)
		v, err := api.Versions.New(ctx, skill.ID, anthropic.SkillVersionNewParams{Files: loose("report", description)})
		check(t, err)
		same(t, "version", []string{v.SkillID, v.Name, v.Description}, []string{skill.ID, "report", description})
		wantComplete(t, v)
		versions = slices.Insert(versions, 0, v.ID)
	}
	var pages [][]string
	page, err := api.Versions.List(ctx, skill.ID, anthropic.SkillVersionListParams{Limit: anthropic.Int(2)})
	for ; page != nil && err == nil; page, err = page.GetNextPage() {
		var ids []string
		for _, v := range page.Data {
			ids = append(ids, v.ID)
		}
		pages = append(pages, ids)
	}
	check(t, err)
	same(t, "pages of versions", pages, slices.Collect(slices.Chunk(versions, 2)))

	gone, err := api.Versions.Delete(ctx, versions[0], anthropic.SkillVersionDeleteParams{SkillID: skill.ID})
	check(t, err)
	same(t, "deleted version", []string{gone.SkillVersionID, string(gone.Type)}, []string{versions[0], "skill_version_deleted"})
	now, err := api.Get(ctx, skill.ID, anthropic.SkillGetParams{})
	check(t, err)
	same(t, "latest version", now.LatestVersionID, versions[1])
	if skill.CreatedAt.IsZero() || !now.UpdatedAt.After(skill.CreatedAt) {
		t.Errorf("created at %v, updated at %v", skill.CreatedAt, now.UpdatedAt)
	}

	deleted, err := api.Delete(ctx, skill.ID, anthropic.SkillDeleteParams{})
	check(t, err)
	same(t, "deleted skill", []string{deleted.SkillID, string(deleted.Type)}, []string{skill.ID, "skill_deleted"})
	wantComplete(t, skill, now, gone, deleted)
	_, err = api.Versions.Get(ctx, versions[1], anthropic.SkillVersionGetParams{SkillID: skill.ID})
	wantAPIError(t, err, http.StatusNotFound, anthropic.ErrorTypeNotFoundError, skill.ID)
}

func testPaging(t *testing.T, start starter) {
	ctx, api := t.Context(), start.client(t).Skills
	var want, got []string
	for i := range 23 {
		skill, err := api.New(ctx, anthropic.SkillNewParams{Files: loose(fmt.Sprint("s", i), "D.")})
		check(t, err)
		want = slices.Insert(want, 0, skill.ID)
	}
	first, err := api.List(ctx, anthropic.SkillListParams{})
	check(t, err)
	same(t, "default page size", len(first.Data), 20)

	pager := api.ListAutoPaging(ctx, anthropic.SkillListParams{Limit: anthropic.Int(5), Source: anthropic.String("custom")})
	for pager.Next() {
		got = append(got, pager.Current().ID)
	}
	check(t, pager.Err())
	same(t, "skills", got, want)
}

func testBetaService(t *testing.T, start starter) {
	for name, opts := range map[string][]option.RequestOption{
		"no header": nil,
		"header":    {option.WithHeader("anthropic-beta", "skills-2025-10-02")},
	} {
		t.Run(name, func(t *testing.T) {
			ctx, api := t.Context(), start.client(t).Beta.Skills
			// A plain reader goes out with an empty file name.
			skill, err := api.New(ctx, anthropic.BetaSkillNewParams{Files: []io.Reader{bytes.NewReader(packed(t, "report", "One."))}}, opts...)
			check(t, err)
			same(t, "source", skill.Source.Type, anthropic.BetaSkillSourceTypeCustom)
			added, err := api.Versions.New(ctx, skill.ID, anthropic.BetaSkillVersionNewParams{Files: loose("report", "Two.")}, opts...)
			check(t, err)
			latest, err := api.Versions.Get(ctx, "latest", anthropic.BetaSkillVersionGetParams{SkillID: skill.ID}, opts...)
			check(t, err)
			same(t, "latest", latest.ID, added.ID)

			var archives [][]byte
			pager := api.Versions.ListAutoPaging(ctx, skill.ID, anthropic.BetaSkillVersionListParams{Limit: anthropic.Int(1)}, opts...)
			for pager.Next() {
				response, err := api.Versions.Download(ctx, pager.Current().ID, anthropic.BetaSkillVersionDownloadParams{SkillID: skill.ID}, opts...)
				check(t, err)
				archive, err := io.ReadAll(response.Body)
				check(t, errors.Join(err, response.Body.Close()))
				archives = append(archives, archive)
			}
			check(t, pager.Err())
			same(t, "downloads", archives, [][]byte{packed(t, "report", "Two."), packed(t, "report", "One.")})

			gone, err := api.Versions.Delete(ctx, added.ID, anthropic.BetaSkillVersionDeleteParams{SkillID: skill.ID}, opts...)
			check(t, err)
			deleted, err := api.Delete(ctx, skill.ID, anthropic.BetaSkillDeleteParams{}, opts...)
			check(t, err)
			wantComplete(t, skill, added, gone, deleted)
			_, err = api.Get(ctx, skill.ID, anthropic.BetaSkillGetParams{}, opts...)
			wantAPIError(t, err, http.StatusNotFound, anthropic.ErrorTypeNotFoundError, skill.ID)
		})
	}
}

func testRefusals(t *testing.T, start starter) {
	ctx, api := t.Context(), start.client(t).Skills
	skill, err := api.New(ctx, anthropic.SkillNewParams{Files: loose("report", "D.")})
	check(t, err)
	_, badName := api.New(ctx, anthropic.SkillNewParams{Files: loose("Bad_Name", "D.")})
	_, renamed := api.Versions.New(ctx, skill.ID, anthropic.SkillVersionNewParams{Files: loose("other", "D.")})
	_, only := api.Versions.Delete(ctx, skill.LatestVersionID, anthropic.SkillVersionDeleteParams{SkillID: skill.ID})
	for cause, err := range map[string]error{"Bad_Name/SKILL.md": badName, `must have the name "report"`: renamed, "only version": only} {
		wantAPIError(t, err, http.StatusBadRequest, anthropic.ErrorTypeInvalidRequestError, cause)
	}
	_, err = api.List(ctx, anthropic.SkillListParams{}, option.WithAPIKey("guess"))
	wantAPIError(t, err, http.StatusUnauthorized, anthropic.ErrorTypeAuthenticationError, "key")
}
