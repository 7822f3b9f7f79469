package e2e

import (
	"fmt"
	"image"
	"io"
	"net/http"
	"net/http/httptest"
	"path"
	"strconv"
	"testing"
	"time"
)

// loadingSite serves a page of 50 requests, none cached, which loads again whenever load is called.
func loadingSite(s *session) (address string, load func() time.Duration) {
	page := `<!doctype html><title>Shop</title><button>Zork</button> <button>Zoom in</button>`
	for i := range 5 {
		page += fmt.Sprintf(`<link rel=stylesheet href=%d.css><script src=%[1]d.js></script><script src=more%[1]d.js></script>`, i)
	}
	for i := range 24 {
		page += fmt.Sprintf(`<img src=%d.svg>`, i)
	}
	page += `<script>
		const data = [...Array(10).keys()].map((n) => fetch(n + ".json").then((r) => r.text()));
		Promise.all([...data, new Promise((loaded) => onload = loaded)])
			.then(() => fetch("/took?ms=" + performance.now())).then(() => location.reload())</script>`
	took, again := make(chan float64), make(chan struct{})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		kind, body := "text/html", page
		switch path.Ext(r.URL.Path) {
		case ".css":
			kind, body = "text/css", "p { color: grey }"
		case ".js", ".json", ".ico":
			kind, body = "text/javascript", "[]"
		case ".svg":
			kind, body = "image/svg+xml", `<svg xmlns="http://www.w3.org/2000/svg" width="20" height="20"><circle r="20"/></svg>`
		}
		if ms, err := strconv.ParseFloat(r.URL.Query().Get("ms"), 64); err == nil {
			took <- ms
			select {
			case <-again:
			case <-r.Context().Done():
			}
		}
		w.Header().Set("Content-Type", kind)
		_, _ = io.WriteString(w, body)
	}))
	s.Cleanup(func() { server.CloseClientConnections(); server.Close() })
	first := true
	return server.URL, func() time.Duration {
		if !first {
			again <- struct{}{}
		}
		first = false
		return time.Duration(<-took * float64(time.Millisecond))
	}
}

// BenchmarkBrowser compares guard browser with a Chromium that is only readable.
func BenchmarkBrowser(b *testing.B) {
	size := image.Pt(900, 600)
	held, plain := newSession(b), newSession(b)
	address, loadHeld := loadingSite(held)
	held.startGuardBrowser(address, size)
	address, loadPlain := loadingSite(plain)
	plain.startChromium(address, accessibleChromium[:3:3], size)
	for range 5 {
		loadHeld()
		loadPlain()
	}
	b.Run("load", func(b *testing.B) {
		var own, baseline time.Duration
		for b.Loop() {
			time.Sleep(rest)
			own += loadHeld()
			time.Sleep(rest)
			baseline += loadPlain()
		}
		report(b, "load", own, baseline)
	})
	// Elsewhere an unrecognised button would ask, so an everyday one is the baseline of both.
	for name, button := range map[string]string{"everyday": "Zoom in", "unrecognised": "Zork"} {
		b.Run(name, func(b *testing.B) {
			here, there := held.findExactly("Shop", "push button", button), plain.findExactly("Shop", "push button", "Zoom in")
			held.quietly("click", here)
			plain.quietly("click", there)
			var own, baseline time.Duration
			for b.Loop() {
				time.Sleep(rest)
				own += timed(func() { held.tool(guardBinary, "act", "--execute", "click", here) })
				time.Sleep(rest)
				baseline += timed(func() { plain.tool(guardBinary, "act", "--execute", "click", there) })
			}
			report(b, name, own, baseline)
		})
	}
}
