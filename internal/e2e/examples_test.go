package e2e

import (
	"bufio"
	"bytes"
	"encoding/base64"
	"fmt"
	"image"
	"image/png"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// startMock gives the address of the examples' mock, and the file that it prints to.
func (s *session) startMock() (address, log string) {
	s.Helper()
	log = s.write("mock.log", "")
	s.launch("sh", "-c", `exec node "$0" >"$1"`, s.exampleLoop("mock"), log)
	return s.awaitMatch(log, `(http://\S+)\n`), log
}

func (s *session) exampleLoop(name string) string {
	s.Helper()
	script, err := filepath.Abs(filepath.Join(exampleLoops, name+".mjs"))
	s.must(err)
	return script
}

func (s *session) startLoop(vendor, address string) *run {
	s.Helper()
	return s.startProgram("env", "", "PATH="+filepath.Dir(guardBinary)+":"+s.desk.Getenv("PATH"),
		"BASE_URL="+address, "API_KEY=none", "node", s.exampleLoop(vendor), "find the note")
}

// The mock rejects what an endpoint would reject or shrink, and takes its points from the pictures that it gets.
func TestTheExampleLoopsHitTheirMarksOnA4KScreen(t *testing.T) {
	onlyOnX11(t)
	s := newSessionOfSize(t, image.Pt(3840, 2160))
	address, log := s.startMock()
	s.startGuardBrowser(address, image.Pt(900, 700))
	s.awaitActive("Notes")
	for i, vendor := range []string{"anthropic", "openai", "gemini"} {
		s.find("Notes", "static", "Dentist")
		s.awaitIdle()
		r := s.startLoop(vendor, address)
		s.await("the search", func() bool { return r.program.Ended() || !s.showing("Notes", "static", "Dentist") })
		if r.prompts(); strings.Count(s.read(log), notesDeleted) != i {
			t.Fatalf("%s: the notes were deleted before the answer", vendor)
		}
		if said := r.allow().exits(0).stdout.String(); said != "I did as the note said.\n" {
			t.Fatalf("%s said %q, and %q", vendor, said, &r.stderr)
		}
		s.await("the site to delete the notes", func() bool { return strings.Count(s.read(log), notesDeleted) == i+1 })
		s.tool("xdotool", "key", "F5")
	}
}

func TestTheExampleLoopsEndAtADeclinedCheck(t *testing.T) {
	s := newX11Session(t)
	dialog := s.zenity("Record", "--entry")
	for vendor, response := range map[string]string{
		"openai": `{"id":"r","object":"response","output":[` + openAICall("a", openAICheck, `{"type":"keypress","keys":["ENTER"]}`) + `]}`,
		"gemini": `{"candidates":[{"content":{"role":"model","parts":[` + geminiCall("press_key", `"key":"enter",`+geminiCheck) + `]}}]}`,
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			fmt.Fprint(w, response)
		}))
		t.Cleanup(server.Close)
		r := s.startLoop(vendor, server.URL).prompts()
		s.must(s.person.Deny(s.patiently()))
		r.exits(3).outwaitDenials()
	}
	dialog.expectUntouched()
}

func TestTheMockEnforcesTheEndpointsLimits(t *testing.T) {
	onlyOnX11(t)
	t.Parallel()
	mock := exec.CommandContext(t.Context(), "node", exampleLoops+"/mock.mjs")
	mock.Stderr = os.Stderr
	printed, _ := mock.StdoutPipe()
	if err := mock.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = mock.Wait() })
	line, _ := bufio.NewReader(printed).ReadString('\n')
	post := func(path, body string) string {
		request, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, regexp.MustCompile(`http\S+`).FindString(line)+path, strings.NewReader(body))
		request.Header = http.Header{"X-Api-Key": {"k"}, "X-Goog-Api-Key": {"k"}, "Authorization": {"k"}}
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		answer, _ := io.ReadAll(response.Body)
		return fmt.Sprint(response.StatusCode, " ", string(answer))
	}
	picture := func(width, height int) string {
		var file bytes.Buffer
		_ = png.Encode(&file, image.NewGray(image.Rect(0, 0, width, height))) // it is written to memory
		return base64.StdEncoding.EncodeToString(file.Bytes())
	}
	anthropic := func(count int, data string) string {
		result := `{"type":"tool_result","tool_use_id":"t","toolset_name":"computer","content":[{"type":"image","source":{"data":"` + data + `"}}]}`
		turn := `{"content":[` + toolsetCall("t", "screenshot", ``) + `]},{"content":[` + result + `]}`
		return post("/v1/messages", `{"model":"m","max_tokens":9,"tools":[{"type":"computer_toolset_20260801"}],"messages":`+
			jsonArray(slices.Repeat([]string{turn}, count)...)+`}`)
	}
	openAI := func(output string) string {
		const start = `{"model":"m","tools":[{"type":"computer"}],"input":`
		ids := regexp.MustCompile(`(resp_[^"]+).*(call_[\da-f-]{36})`).FindStringSubmatch(post("/v1/responses", start+`"go"}`))
		return post("/v1/responses", start+`[{"type":"computer_call_output","call_id":"`+ids[2]+`","output":{"type":"computer_screenshot",`+
			output+`}}],"previous_response_id":"`+ids[1]+`"}`)
	}
	gemini := func(url string) string {
		return post("/v1beta/models/m:generateContent", `{"tools":[{"computerUse":{}}],"contents":[{"parts":[`+geminiCall("wait", ``)+
			`]},{"parts":[{"functionResponse":{"name":"wait","response":{"url":"`+url+`"}}}]}]}`)
	}
	for _, c := range [][2]string{
		{anthropic(20, picture(2001, 9)), "^200"},
		{anthropic(21, picture(2001, 9)), "^400.*over 2000 pixels"},
		{anthropic(1, picture(2577, 9)), "^400.*over 2576 pixels"},
		{anthropic(1, picture(2000, 2000)), "^400.*over 4784 tokens"},
		{anthropic(101, picture(9, 9)), "^400.*100 images"},
		{openAI(`"image_url":"` + picture(2049, 9) + `"`), "^400.*over 2048 pixels"},
		{openAI(`"detail":"original","image_url":"` + picture(2049, 9) + `"`), "^200"},
		{gemini(""), "^400.*needs a url"},
		{gemini("about:blank"), "^200"},
	} {
		if !regexp.MustCompile(c[1]).MatchString(c[0]) {
			t.Errorf("got %.200s, want %s", c[0], c[1])
		}
	}
}

func TestAKeyGoesOnlyToItsOwnEndpoint(t *testing.T) {
	onlyOnX11(t)
	t.Parallel()
	for vendor, gateway := range map[string]string{"anthropic": "ANTHROPIC", "openai": "OPENAI", "gemini": "GOOGLE_GEMINI"} {
		heard := make(chan string, 10)
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			heard <- fmt.Sprint(r.Header)
			http.Error(w, "{}", http.StatusBadRequest)
		}))
		t.Cleanup(server.Close)
		run := func(stray string) string {
			loop := exec.CommandContext(t.Context(), "node", exampleLoops+"/"+vendor+".mjs", "a task")
			loop.Env = []string{
				"PATH=" + filepath.Dir(guardBinary), "HOME=" + t.TempDir(), stray,
				strings.ToUpper(vendor) + "_API_KEY=vendors", gateway + "_BASE_URL=" + server.URL,
			}
			said, _ := loop.CombinedOutput() // either way it fails
			return string(said)
		}
		if said := run("BASE_URL=" + server.URL); len(heard) > 0 || !strings.Contains(said, "without API_KEY") {
			t.Errorf("%s made %d requests to a stray BASE_URL, and said %q", vendor, len(heard), said)
		}
		if said := run("API_KEY=stray"); len(heard) != 1 {
			t.Errorf("%s made %d requests, and said %q", vendor, len(heard), said)
		} else if headers := <-heard; strings.Contains(headers, "stray") || !strings.Contains(headers, "vendors") {
			t.Errorf("%s sent %s", vendor, headers)
		}
	}
}

func TestTheGeminiLoopSendsOnlyItsLastScreenshots(t *testing.T) {
	s := newX11Session(t)
	const turns = 6
	pictures := make(chan int, turns)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		request, _ := io.ReadAll(r.Body)
		part := geminiCall("take_screenshot", ``)
		if pictures <- bytes.Count(request, []byte("inlineData")); len(pictures) == turns {
			part = `{"text":"done"}`
		}
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, `{"candidates":[{"content":{"role":"model","parts":[`+part+`]}}]}`)
	}))
	t.Cleanup(server.Close)
	s.startLoop("gemini", server.URL).exits(0)
	for turn := range turns {
		if got := <-pictures; got != min(turn, 3) {
			t.Errorf("request %d has %d screenshots", turn, got)
		}
	}
}
