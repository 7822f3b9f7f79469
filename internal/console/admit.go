package console

import (
	"encoding/json"
	"errors"
	"fmt"
	"mime"
	"net"
	"net/http"
	"slices"
	"strings"

	"guard/action"
	"guard/confirm/paired"
	"guard/internal/safetext"
)

// This file says who is served, and in what form.

// call is one request of the page.
type call struct {
	*http.Request
	// origin is the console's address as this browser has it.
	origin string
	// device is empty for a route that is open to strangers.
	device paired.Pairing
}

// handler gives what to send: a file, or a value for JSON.
type handler func(call) (any, error)

type file struct {
	kind    string
	content []byte
	// policy, if not empty, is its content security policy.
	policy string
}

// refusal is an error with its HTTP status, in a sentence for the person.
type refusal struct {
	status int
	text   string
}

func (r refusal) Error() string { return r.text }

var errUnpaired = refusal{http.StatusUnauthorized, "This browser is not paired."}

// serve refuses a request that is not the page's own, and then runs h.
func (c *Console) serve(h handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		for name, value := range map[string]string{
			"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff", "Referrer-Policy": "same-origin",
			"Cross-Origin-Opener-Policy": "same-origin", "Cross-Origin-Resource-Policy": "same-origin",
			"Content-Security-Policy": "default-src 'none'; frame-ancestors 'none'",
		} {
			w.Header().Set(name, value)
		}
		if own := c.insteadOfLocalhost(r); own != "" {
			http.Redirect(w, r, own+"/", http.StatusTemporaryRedirect)
			return
		}
		r.Body = http.MaxBytesReader(w, r.Body, maxBodyBytes)
		var value any
		origin, err := c.originOf(r)
		if err == nil {
			value, err = h(call{Request: r, origin: origin})
		}
		if c.ctx.Err() != nil { // it has let go of questions that still wait, so a reply could be false
			panic(http.ErrAbortHandler)
		}
		send(w, value, err)
	}
}

// insteadOfLocalhost gives the numeric address, since that name may lead to another program's socket on the same port.
func (c *Console) insteadOfLocalhost(r *http.Request) string {
	host, port, _ := net.SplitHostPort(r.Host)
	if own := "http://" + net.JoinHostPort(loopback.String(), port); host == "localhost" && slices.Contains(c.Origins, own) {
		return own
	}
	return ""
}

// originOf keeps out a name that was pointed at this machine, and the pages of every other site and port.
func (c *Console) originOf(r *http.Request) (string, error) {
	at := slices.IndexFunc(c.Origins, func(origin string) bool { return strings.HasSuffix(origin, "://"+strings.ToLower(r.Host)) })
	if at < 0 {
		return "", refusal{http.StatusMisdirectedRequest,
			"The console does not answer to this address. If it is yours, name it with --url, and have any proxy pass on the Host header."}
	}
	origin, from := c.Origins[at], r.Header.Get("Origin")
	reads := r.Method == http.MethodGet || r.Method == http.MethodHead
	// A link to the page may be followed from anywhere.
	crosses := r.URL.Path != "/" && !slices.Contains([]string{"", "same-origin"}, r.Header.Get("Sec-Fetch-Site"))
	if crosses || from != origin && (from != "" || !reads) {
		return "", refusal{http.StatusForbidden, "Only the console's own page may ask this."}
	}
	return origin, nil
}

// forPaired runs h only for a browser that is paired at this moment, at this address.
func (c *Console) forPaired(h handler) handler {
	return func(r call) (_ any, err error) {
		if r.device, err = c.deviceOf(r); err != nil {
			return nil, err
		}
		markPaired(r.Request)
		return h(r)
	}
}

func (c *Console) deviceOf(r call) (paired.Pairing, error) {
	credential, ok := strings.CutPrefix(r.Header.Get("Authorization"), "Guard ")
	if !ok {
		return paired.Pairing{}, errUnpaired
	}
	live, err := c.home.Browsers().Live(r.Context())
	if err != nil { // whose text is not for a stranger
		return paired.Pairing{}, refusal{http.StatusServiceUnavailable, "guard cannot read its records. Run “guard doctor”."}
	}
	id, signature, _ := strings.Cut(credential, ".")
	for _, p := range live {
		if p.ID == id && p.Origin == r.origin && p.Signed(paired.Greeting(r.origin, c.challenge), signature) {
			return p, nil
		}
	}
	return paired.Pairing{}, errUnpaired
}

// read decodes the request's body.
func (r call) read(into any) error {
	if kind, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); kind != "application/json" {
		return refusal{http.StatusUnsupportedMediaType, "The request has to be application/json."}
	}
	in := json.NewDecoder(r.Body)
	in.DisallowUnknownFields()
	err := in.Decode(into)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return refusal{http.StatusRequestEntityTooLarge, fmt.Sprintf("The request is past the limit of %d bytes.", maxBodyBytes)}
	} else if err != nil {
		return action.Invalid("cannot read the request: %v", err)
	}
	return nil
}

func send(w http.ResponseWriter, value any, err error) {
	status := http.StatusOK
	if err != nil {
		status, value = statusOf(err), map[string]string{"error": safetext.Line(err.Error(), 1000)}
	}
	body, isFile := value.(file)
	if !isFile {
		body.kind = "application/json"
		body.content, _ = json.Marshal(value) // handlers give only plain data
	}
	if w.Header().Set("Content-Type", body.kind); body.policy != "" {
		w.Header().Set("Content-Security-Policy", body.policy)
	}
	w.WriteHeader(status)
	_, _ = w.Write(body.content) // the browser may have left
}

func statusOf(err error) int {
	if r, ok := errors.AsType[refusal](err); ok {
		return r.status
	}
	if errors.Is(err, action.ErrInvalid) {
		return http.StatusBadRequest
	}
	return http.StatusInternalServerError
}
