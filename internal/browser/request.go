package browser

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"mime"
	"mime/multipart"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"guard/action"
	"guard/internal/safetext"
	"guard/risk"
)

// This file says what a request would send, without its values.

const (
	// mostRead, in bytes, is how much of a body is searched for fields, and of a value for what it says.
	mostRead, longestValue = 4 << 20, 200
	mostNames              = 200
)

// request is as Chromium gives it. A file on disk is an entry with no bytes.
type request struct {
	Method, URL     string
	Headers         map[string]string
	HasPostData     bool
	PostDataEntries []struct{ Bytes []byte }
}

func (r request) reads() bool {
	return r.Method == "GET" || r.Method == "HEAD" || r.Method == "OPTIONS"
}

func (r request) header(name string) string {
	for key, value := range r.Headers {
		if strings.EqualFold(key, name) {
			return value
		}
	}
	return ""
}

func (r request) body() (body []byte) {
	for _, entry := range r.PostDataEntries {
		body = append(body, entry.Bytes...)
	}
	return body
}

// originOf gives a WebSocket's as that of the server's pages.
func originOf(address string) string {
	u, err := url.Parse(strings.TrimPrefix(address, "blob:"))
	if err != nil || u.Scheme == "" {
		return "unknown origin"
	}
	return strings.Replace(u.Scheme, "ws", "http", 1) + "://" + u.Host
}

type digest [sha256.Size]byte

// likeness tells a retry from another write: same is of all but its times, and shape of where it goes and what it names.
type likeness struct{ same, shape digest }

var (
	fleeting = pattern(`WebKitFormBoundary\w+|\d{4}-\d\d-\d\dT[\d:.]+|\d{10,}|0\.\d{8,}`)
	// A sum is short, so no card's or account's number passes for one.
	sum = pattern(`^[-+]?(\p{Sc}|[A-Z]{3})? ?\d{1,9}([ ,.']\d{3}){0,2}([.,]\d{1,2})? ?(\p{Sc}|[A-Z]{3})?$`)
)

func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

func newWrite(r request, t *tab, now time.Time) *write {
	w := &write{Write: describe(r), tab: t, came: now, reads: r.reads()}
	address := w.Method + " " + w.Origin + w.Path
	_, query, _ := strings.Cut(r.URL, "?")
	// Patterns are slow, and a body that long is told by its beginning.
	const mostCompared = 256 << 10
	body := r.body()
	rest := fleeting().ReplaceAll(append([]byte(query+"\n"), body[:min(len(body), mostCompared)]...), nil)
	w.same, w.shape = sha256.Sum256(append([]byte(address), rest...)), sha256.Sum256(fmt.Append(nil, address, w.Fields, w.Commands))
	w.ofNewPage = t != nil && r.header("Referer") == t.document && t.document != t.before
	return w
}

// fields gathers a write's description.
type fields struct{ action.Write }

func describe(r request) action.Write {
	f := fields{action.Write{Method: r.Method, Origin: originOf(r.URL)}}
	// A page can make up a method, which the log would keep.
	if !slices.Contains([]string{"GET", "POST", "PUT", "PATCH", "DELETE", action.Message, action.Download}, r.Method) {
		f.Method, f.Commands = "OTHER", []string{r.Method}
	}
	if u, err := url.Parse(r.URL); err == nil {
		f.Path = u.Path
		f.addQuery(u.RawQuery)
	}
	if override := r.header("X-HTTP-Method-Override"); override != "" {
		f.Commands = append(f.Commands, override)
	}
	body := r.body()
	kind, parameters, _ := mime.ParseMediaType(r.header("Content-Type")) // without one it is unread
	var value any
	switch isSmall := len(body) <= mostRead; {
	case kind == "multipart/form-data":
		f.addParts(multipart.NewReader(bytes.NewReader(body), parameters["boundary"]))
	case isSmall && json.Unmarshal(body, &value) == nil && bytes.ContainsAny(body, "{"):
		f.addJSON("", value)
	case isSmall && kind == "application/x-www-form-urlencoded" && bytes.ContainsRune(body, '='):
		f.addQuery(string(body))
	case len(body) > 0:
		f.Unread = fmt.Sprintf("%d bytes of %s", len(body), cmp.Or(kind, "data"))
	case r.HasPostData:
		f.Unread = "a file or a stream of " + cmp.Or(kind, "data")
	}
	return f.Write
}

// addQuery keeps the order, which url.ParseQuery does not. A part with no = may be a token, so it names no field.
func (f *fields) addQuery(query string) {
	for pair := range strings.SplitSeq(query, "&") {
		name, value, isField := strings.Cut(pair, "=")
		name, _ = url.QueryUnescape(name)
		if value, _ = url.QueryUnescape(value); isField {
			f.add(name, value)
		} else if name != "" {
			f.Commands = with(f.Commands, name)
		}
	}
}

func (f *fields) addParts(parts *multipart.Reader) {
	for {
		part, err := parts.NextRawPart()
		if err != nil {
			if err != io.EOF { //nolint:errorlint // a wrapped one means that the body is cut short
				f.Unread = "parts that cannot be read"
			}
			return
		}
		if name := part.FileName(); name != "" {
			f.Files = with(f.Files, name)
			f.add(part.FormName(), "")
			continue
		}
		value, _ := io.ReadAll(io.LimitReader(part, longestValue+1)) // the next part reports a fault
		f.add(part.FormName(), string(value))
	}
}

func (f *fields) addJSON(name string, value any) {
	switch value := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			f.addJSON(strings.TrimPrefix(name+"."+key, "."), value[key])
		}
	case []any:
		for _, item := range value {
			f.addJSON(name, item)
		}
	case float64:
		f.add(name, strings.TrimSuffix(fmt.Sprintf("%.2f", value), ".00"))
	default:
		f.add(name, fmt.Sprint(value))
	}
}

func (f *fields) add(name, value string) {
	if name == "" || len(f.Fields) >= mostNames {
		return
	}
	f.Fields = with(f.Fields, safetext.RedactName(name))
	switch role := risk.FieldRoleOf(name); {
	case role == risk.AmountField && sum().MatchString(value):
		f.Amounts = with(f.Amounts, safetext.RedactName(name)+" "+value)
	case role == risk.CommandField:
		f.Commands = with(f.Commands, value)
	}
}

func with(names []string, name string) []string {
	if name = safetext.Shorten(name, longestValue); len(names) >= mostNames || slices.Contains(names, name) {
		return names
	}
	return append(names, name)
}
