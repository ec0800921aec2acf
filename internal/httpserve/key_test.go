package httpserve

import (
	"net/http"
	"net/http/httptest"
	"testing"
)

func TestTheKeyAsABearerToken(t *testing.T) {
	refuse := func(w http.ResponseWriter, status int, _ string) { w.WriteHeader(status) }
	guarded := requireKey("Key", http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}), refuse)
	for header, accepted := range map[string]bool{
		"Bearer Key": true, "bearer Key": true, "BEARER  Key": true,
		"Bearer key": false, "Bearer ": false, "Basic Key": false, "": false,
	} {
		request := httptest.NewRequest(http.MethodGet, "/", nil)
		request.Header.Set("Authorization", header)
		response := httptest.NewRecorder()
		guarded.ServeHTTP(response, request)
		if accepted != (response.Code == http.StatusOK) {
			t.Errorf("%q got status %d", header, response.Code)
		}
	}
}
