package skillsapi_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"

	"github.com/skills/skills/hosted"
	"github.com/skills/skills/hosted/skillsapi"
)

// The host's middleware decides who may call, and may pick a workspace for each
// customer.
func ExampleNewHandler() {
	dir, err := os.MkdirTemp("", "workspace")
	if err != nil {
		log.Panic(err)
	}
	defer os.RemoveAll(dir)
	workspace, err := hosted.OpenWorkspace(context.Background(), dir)
	if err != nil {
		log.Panic(err)
	}
	byKey := map[string]http.Handler{"key-of-acme": skillsapi.NewHandler(workspace, nil)}

	server := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Request-Id", "req_1") // optional: an id of the host's own
		if api, ok := byKey[r.Header.Get("X-Api-Key")]; ok {
			api.ServeHTTP(w, r)
			return
		}
		skillsapi.WriteError(w, http.StatusUnauthorized, "unknown key")
	})

	for _, key := range []string{"key-of-acme", "guess"} {
		request, response := httptest.NewRequest("GET", "/v1/skills", nil), httptest.NewRecorder()
		request.Header.Set("X-Api-Key", key)
		server.ServeHTTP(response, request)
		fmt.Print(response.Code, " ", response.Body)
	}
	// Output:
	// 200 {"data":[],"next_page":null,"has_more":false}
	// 401 {"type":"error","error":{"type":"authentication_error","message":"unknown key"},"request_id":"req_1"}
}
