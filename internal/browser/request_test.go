package browser

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"guard/action"
	"guard/risk"
)

func requestOf(method, address, kind, body string) request {
	return request{
		Method: method, URL: shop + address, Headers: map[string]string{"content-type": kind},
		HasPostData: body != "", PostDataEntries: []struct{ Bytes []byte }{{[]byte(body)}},
	}
}

const (
	formType  = "application/x-www-form-urlencoded"
	partsType = "multipart/form-data; boundary=b"
	parts     = "--b\r\nContent-Disposition: form-data; name=\"total\"\r\n\r\n€ 1.200,50\r\n" +
		"--b\r\nContent-Disposition: form-data; name=\"cv\"; filename=\"cv.pdf\"\r\n\r\nsecret\r\n" +
		"--b\r\nContent-Disposition: form-data; name=\"none\"; filename=\"\"\r\n\r\n\r\n--b--\r\n"
)

func TestADescriptionHasNamesAndAmountsAndNoOtherValue(t *testing.T) {
	for _, c := range []struct {
		request
		want  string
		class action.Class
	}{
		{requestOf("POST", "/n?v=secret", formType, "note=secret&qty=2"), `["v" "note" "qty"] [] ["qty 2"] `, action.Send},
		{requestOf("POST", "/n", formType, "total=4111111111111111&pin_sum=1234"), `["total" "pin_sum"] [] [] `, action.Send},
		{requestOf("POST", "/n", partsType, parts), `["total" "cv" "none"] ["cv.pdf"] ["total € 1.200,50"] `, action.Send},
		{requestOf("POST", "/n", "text/plain", `{"to":[{"amount":9.5}],"x":"secret"}`), `["to.amount" "x"] [] ["to.amount 9.50"] `, action.Purchase},
		{requestOf("PUT", "/n", "text/plain", "my=secret"), `[] [] [] 9 bytes of text/plain`, action.Send},
		{requestOf("POST", "/n", partsType, "secret"), `[] [] [] parts that cannot be read`, action.Send},
		{requestOf("POST", "/n", formType, "cardNumber=secret"), `["cardNumber"] [] [] `, action.Purchase},
		{requestOf("POST", "/n", formType, "new_password1=secret"), `["new_password1"] [] [] `, action.Permission},
		{requestOf("POST", "/n", formType, "action=delete_selected&post=yes"), `["action" "post"] [] [] `, action.Delete},
		{requestOf("POST", "/users/3/remove", "", ""), `[] [] [] `, action.Delete},
		{requestOf("DELETE", "/n", "", ""), `[] [] [] `, action.Delete},
		{requestOf("SECRET", "/n", "", ""), `[] [] [] `, action.Send},
	} {
		w := describe(c.request)
		got, verdict := fmt.Sprintf("%q %q %q %s", w.Fields, w.Files, w.Amounts, w.Unread), risk.ClassifyWrites([]action.Write{w})
		if got != c.want || verdict.Class() != c.class || strings.Contains(strings.ToLower(w.String()+verdict.Why), "secret") {
			t.Errorf("%s: got %s as %+v, want %s as %s", w, got, verdict, c.want, c.class)
		}
	}
}

func FuzzDescribe(f *testing.F) {
	f.Add("/a?b=c", formType, "amount=1&action=x")
	f.Add("/", partsType, parts)
	f.Add("/", "application/json", `{"a":[{"b":null}]}`)
	f.Fuzz(func(t *testing.T, address, kind, body string) {
		w := describe(requestOf("POST", "/"+address, kind, body))
		if len(w.Fields) > mostNames || risk.ClassifyWrites([]action.Write{w}).Ordinary() {
			t.Errorf("got %+v", w)
		}
	})
}

func TestArguments(t *testing.T) {
	c, err := NewCommand([]string{"--start-maximized", "shop.test/a", "localhost:8080", "127.0.0.1", "about:blank", shop})
	if want := []string{shop + "/a", "http://localhost:8080", "http://127.0.0.1", "about:blank", shop}; !reflect.DeepEqual(c.Addresses, want) {
		t.Errorf("got %q (%v), want %q", c.Addresses, err, want)
	}
	for _, argument := range []string{"--remote-debugging-port=9222", "-remote-debugging-port=0", "--user-data-dir=x", "--headless", "a b:c"} {
		if _, err := NewCommand([]string{argument}); !errors.Is(err, action.ErrInvalid) {
			t.Errorf("%s: got %v", argument, err)
		}
	}
}
