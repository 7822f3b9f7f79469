package e2e

import (
	"image/png"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"guard/screenstate"
)

// cardSays reads the card from the screen, and wants each pattern on it.
func (r *run) cardSays(patterns ...string) *run {
	r.Helper()
	r.must(r.prompts().person.AwaitLive(r.patiently()))
	card, err := r.person.AwaitPrompt(r.patiently())
	r.must(err)
	screen, err := r.person.Screenshot()
	r.must(err)
	file, err := os.Create(filepath.Join(r.TempDir(), "card.png"))
	r.must(err)
	defer file.Close()
	r.must(png.Encode(file, screenstate.Copy(screen, card)))
	const read = `convert "$0" -colorspace gray -negate -resize 250% -level 35%,80% pgm:- | OMP_THREAD_LIMIT=1 tesseract - - --psm 6 2>/dev/null`
	text := strings.Join(strings.Fields(r.tool("sh", "-c", read, file.Name())), " ")
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).MatchString(text) {
			r.Errorf("the card lacks %s; it says: %s", pattern, text)
		}
	}
	return r
}

// expectUntold fails if the agent or the log has had any of the words.
func (s *session) expectUntold(word string) {
	s.Helper()
	s.start("", "audit", "list", "--json").exits(0)
	if strings.Contains(s.printed.String(), word) {
		s.Errorf("%q is in %s", word, &s.printed)
	}
}

func TestTheCardNamesTheFileAndTheProgram(t *testing.T) {
	s := newSession(t)
	m := s.thunar()
	notes, archive := m.icon("notes.txt"), m.icon("Archive")
	s.quietly("click", notes)
	s.propose("key", "shift+Delete").cardSays(`File \S*/notes\.txt`, `Thunar File Manager\W+process \Wthunar`).deny()
	s.warned(`"op":"drag","x":%d,"y":%d,"to_x":%d,"to_y":%d`, notes.X, notes.Y, archive.X, archive.Y).cardSays(`Drags \S*notes\.txt`, `Goes to \S*Archive`).deny()
}

func TestTheCardCallsASuiteByItsOwnName(t *testing.T) {
	s := newSession(t)
	s.edit("soffice", s.converted("letter.txt", "Dear Sam\n", "odt"))
	s.warned(`"op":"key","chord":"ctrl+s"`).cardSays(`Application \WLibreOffice Writer\W+process \Wsoffice\.bin`, `File \S*letter\.odt`).deny()
}

func TestTheCardShowsALineThatAPersonTyped(t *testing.T) {
	s := newSession(t)
	s.launch("xfce4-terminal", "--disable-server", "-T", "Shell", "-x", "env", "PS1=$ ", "bash", "--norc")
	s.awaitActive("Shell")
	screen := s.find("Shell", "terminal", "")
	s.await("the prompt", func() bool { return strings.Contains(screen.Text(), "$") })
	s.tool("xdotool", "type", "touch swordfish")
	s.await("the line", func() bool { return strings.Contains(screen.Text(), "swordfish") })
	s.propose("key", "Return").cardSays(`touch swordfish This is the line as the terminal shows it`).deny()
	s.expectUntold("swordfish")
}

func TestTheCardNamesTheEntry(t *testing.T) {
	s := newSession(t)
	s.keePassXC()
	s.propose("click", s.find("KeePassXC", "push button", "Copy Password")).cardSays(`Entry \WBank`).allow().exits(0)
	s.awaitSelection("clipboard", vaultCanary)
}

func TestTheCardNamesTheRecipients(t *testing.T) {
	s := newSession(t)
	var settings strings.Builder
	for setting := range strings.FieldsSeq(`"mail.accountmanager.accounts","account1" "mail.accountmanager.defaultaccount","account1"
		"mail.accountmanager.localfoldersserver","server1" "mail.account.account1.server","server1" "mail.account.account1.identities","id1"
		"mail.server.server1.type","none" "mail.server.server1.hostname","Local" "mail.server.server1.userName","nobody"
		"mail.identity.id1.useremail","sam@example.test" "mail.identity.id1.valid",true "mail.shell.checkDefaultClient",false
		"datareporting.policy.dataSubmissionEnabled",false "network.dns.disabled",true`) {
		settings.WriteString("user_pref(" + setting + ");\n")
	}
	profile := filepath.Dir(s.write("profile/user.js", settings.String()))
	s.launch("env", "GNOME_ACCESSIBILITY=1", "thunderbird", "--no-remote", "--profile", profile)
	s.tool("xdotool", "mousemove", s.find("Thunderbird", "push button", "New Message"), "click", 1)
	s.awaitActive("Write:")
	for _, field := range [][2]string{{"To", "omar@example.test"}, {"Cc", "ana@example.test"}} {
		if field[0] == "Cc" {
			s.tool("xdotool", "key", "ctrl+shift+c")
		}
		entry := s.find("Write:", "entry", field[0])
		s.await(field[0]+" to have the keyboard", entry.Focused)
		s.tool("xdotool", "type", field[1])
		s.await("the address", func() bool { return entry.Text() == field[1] })
		s.tool("xdotool", "key", "Return")
		s.find("Write:", "entry", field[0]+" with one address")
	}
	send := s.find("Write:", "push button", "Send")
	s.await("Send to be ready", send.Sensitive)
	s.propose("click", send).cardSays(`To \Womar@example\.test\W+ana@example\.test[^,] `, `\WThunderbird\W+process`).deny()
	s.expectUntold("omar@")
}
