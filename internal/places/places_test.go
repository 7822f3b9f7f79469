//go:build unix

package places

import (
	"crypto/ed25519"
	"crypto/x509"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/adrg/xdg"

	"guard/internal/store"
)

const key = "-----BEGIN OPENSSH PRIVATE KEY-----\ncanary\n"

// account is a user with a home folder of their own, and guard's files in the usual places.
type account struct {
	testing.TB
	home string
}

func newAccount(t testing.TB) account {
	a := account{t, filepath.Join(Resolve(t.TempDir()), "home")}
	for _, line := range linesOf("moved") {
		t.Setenv(line[0], "")
	}
	t.Setenv("HOME", a.home)
	t.Setenv("GUARD_HOME", "")
	xdg.Reload()
	a.write("notes.txt", "milk")
	return a
}

func (a account) must(err error) {
	a.Helper()
	if err != nil {
		a.Fatal(err)
	}
}

func (a account) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return a.home + "/" + name
}

func (a account) place(name string) string {
	a.must(os.MkdirAll(filepath.Dir(a.path(name)), 0o700))
	return a.path(name)
}

func (a account) write(name, text string) { a.must(os.WriteFile(a.place(name), []byte(text), 0o600)) }
func (a account) link(name, to string)    { a.must(os.Symlink(a.path(to), a.place(name))) }
func (a account) hardLink(name, to string) {
	a.must(os.Link(a.path(to), a.place(name)))
}

func (a account) places() *Map {
	paths, err := store.Locate("")
	a.must(err)
	return New(paths)
}

// expect checks the answer for two lists of paths.
func (a account) expect(ask func(*Survey, string) bool, yes, no string) {
	a.Helper()
	for want, names := range map[bool]string{true: yes, false: no} {
		for name := range strings.FieldsSeq(names) {
			if got := ask(a.places().Survey(), a.path(name)); got != want {
				a.Errorf("%s: got %t", name, got)
			}
		}
	}
}

func TestListsAreWellFormed(t *testing.T) {
	for section, l := range lists() {
		for _, pattern := range l.patterns {
			if _, err := path.Match(pattern, ""); err != nil || strings.HasSuffix(pattern, "/") {
				t.Errorf("%s: %s: %v", section, pattern, err)
			}
		}
	}
}

func TestCredentialsAreKnownByName(t *testing.T) {
	a := newAccount(t)
	a.write("venv/.env/bin/activate", "x")
	a.expect((*Survey).Secret, `.ssh .ssh/work .gnupg/private-keys-v1.d/A.key .aws/credentials .config/gcloud/credentials.db .kube/config
		.docker/config.json .npmrc .pypirc .cargo/credentials.toml .netrc .config/gh/hosts.yml .claude/.credentials.json .bash_history
		p/.env p/.env.local p/prod.env p/server.key p/ID.P12 Vault.kdbx backup/old/.ssh/work .local/share/keyrings/login.keyring
		.mozilla/firefox/x/prefs.js .config/chromium/Default/Cookies .var/app/org.chromium.Chromium/config/chromium/Default/Cookies
		.var/app/org.mozilla.firefox/.mozilla snap/firefox/common/.mozilla/firefox snap/chromium/common/chromium/Default
		/proc/self/environ /proc/1/task/1/environ /etc/shadow`,
		`. notes.txt .config .ssh/id_rsa.pub .ssh/known_hosts .ssh/config .aws/config .bashrc p/.env.example p/.env.local.sample p/.npmrc
		p/secrets/secrets.go p/credentials.go p/env.py venv/.env venv/.env/bin/activate p/etc/shadow /etc/passwd /proc/self/status .cargo/config.toml`)
}

func TestCredentialsAreKnownByContent(t *testing.T) {
	a := newAccount(t)
	const certificate = "-----BEGIN CERTIFICATE-----\nMIIB\n-----END CERTIFICATE-----\n"
	for name, text := range map[string]string{
		"a.txt": key, ".ssh/a.pub": key, "b": "\n-----BEGIN PGP PRIVATE KEY BLOCK-----\n", "c": "# created: today\nAGE-SECRET-KEY-1X\n",
		"d.json": `{"type": "service_account", "private_key": "-----BEGIN PRIVATE KEY-----\n"}`, "e": "\x03\xd9\xa2\x9a\x67",
		"both.pem": strings.Repeat(certificate, 50) + key, "p/.npmrc": "//r.example/:_authToken=canary\n",
		"p/.git/config": "[remote]\n\turl = https://me:canary@example.com/x\n", ".zshrc": "export GITHUB_TOKEN=canary\n",
		"cert.pem": certificate, "parse.go": "package x\nconst header = `" + key + "`", "q/.npmrc": "save-exact=true\n//r/:_authToken=${NPM_TOKEN}\n",
		"q/.git/config": "[remote]\n\turl = git@example.com:x\n[user]\n\tsigningkey = ABCD1234\n", ".bashrc": "# TOKEN=abcdef\nexport TOKEN=$(pass x)\n",
	} {
		a.write(name, text)
	}
	a.must(syscall.Mkfifo(a.path("pipe"), 0o600))
	a.expect((*Survey).Secret, `a.txt .ssh/a.pub b c d.json e both.pem p/.npmrc p/.git/config .zshrc`, `cert.pem parse.go q/.npmrc q/.git/config .bashrc pipe /dev/zero`)
}

func TestCredentialsAreKnownThroughLinksBothWays(t *testing.T) {
	a := newAccount(t)
	for _, name := range []string{"dotfiles/ssh/work", "dotfiles/aws", "dotfiles/vimrc", ".netrc", "p/config/local", "vault/gh/hosts.yml"} {
		a.write(name, "canary")
	}
	a.link(".ssh", "dotfiles/ssh")
	a.link(".aws/credentials", "dotfiles/aws")
	a.link(".aws/home", ".")
	a.link("p/.env", "p/config/local")
	a.link("shortcut", ".netrc")
	a.link("loop", "loop")
	a.hardLink("twin", ".netrc")
	a.hardLink("twin2", "dotfiles/ssh/work")
	a.hardLink("twin3", "notes.txt")
	t.Setenv("XDG_CONFIG_HOME", a.path("vault"))
	t.Setenv("KUBECONFIG", a.path("one")+":"+a.path("two"))
	a.expect((*Survey).Secret, `dotfiles/ssh dotfiles/ssh/work .ssh/work dotfiles/aws p/config/local shortcut twin twin2 vault/gh/hosts.yml two`,
		`dotfiles dotfiles/vimrc dotfiles/ssh/known_hosts .ssh/../vimrc notes.txt twin3 loop vault/gh/config.yml`)
}

func TestPlacesThatRunLater(t *testing.T) {
	a := newAccount(t)
	for _, name := range []string{"p/run", ".local/share/Trash/files/run"} {
		a.write(name, "ls")
		a.must(os.Chmod(a.path(name), 0o700))
	}
	t.Setenv("PATH", a.path("tools")+":.")
	t.Setenv("XDG_CONFIG_HOME", a.path("settings"))
	a.expect((*Survey).RunsLater, `.bashrc .config .config/autostart/x.desktop Desktop/x.desktop bin bin/new p/run tools/ls settings/autostart/x /etc/cron.d/x
		p/.git p/.git/hooks/pre-commit p/.envrc p/.vscode/tasks.json p/.idea p/.claude/settings.json p/.mcp.json p/CLAUDE.md p/sub/AGENTS.md`,
		`. notes.txt Documents/new.odt p p/main.go p/.gitignore p/bin/notes p/docs/agents.md p/etc/x tools/doc/x .local/share/Trash/files/run /tmp/x`)
}

func TestPlacesThatRunLaterAreKnownThroughLinksBothWays(t *testing.T) {
	a := newAccount(t)
	for _, name := range []string{"dotfiles/bashrc", "dotfiles/nvim/init.lua", "dotfiles/README", "dotfiles/unit", ".xprofile", "p/docs/rules.md"} {
		a.write(name, "x")
	}
	a.link(".bashrc", "dotfiles/bashrc")
	a.link(".zlogin", "dotfiles/not-yet")
	a.link(".config/nvim", "dotfiles/nvim")
	a.link(".config/systemd/user/x.service", "dotfiles/unit")
	a.link(".wine/dosdevices/d:", "p")
	a.link(".config/home", ".")
	a.link("p/CLAUDE.md", "p/docs/rules.md")
	a.link("shortcut", ".xprofile")
	a.link(".local/share/Trash/files/link", ".xprofile")
	a.hardLink("twin", ".xprofile")
	a.expect((*Survey).RunsLater, `dotfiles/bashrc dotfiles/not-yet dotfiles/nvim/lua/new.lua dotfiles/unit p/docs/rules.md shortcut twin .local/share/Trash/files/link`,
		`dotfiles/README notes.txt p/docs/other.md`)
}

func TestWhereEverythingIsExecutableTheContentDecides(t *testing.T) {
	for file, want := range map[[2]string]bool{{"a.odt", "PK\x03\x04"}: false, {"a.txt", "milk"}: false, {"a.txt", "#!/b"}: true, {"run", "ls"}: true, {"a.x86", "\x7fELF"}: true} {
		if got := looksLikeProgram(file[0], []byte(file[1])); got != want {
			t.Errorf("%q: got %t", file, got)
		}
	}
}

func TestGuardsFilesInTheUsualPlaces(t *testing.T) {
	a := newAccount(t)
	a.write("dotfiles/guard.toml", "")
	a.write("disk/state/guard/kept/ab/cd", "x")
	a.link(".config/guard/policy.toml", "dotfiles/guard.toml")
	a.link("hops/hop", "disk/state")
	a.link(".local/state", "hops/hop")
	a.hardLink("twin", "disk/state/guard/kept/ab/cd")
	a.expect((*Survey).Own, `.config/guard .config/guard/new dotfiles/guard.toml disk/state/guard/audit.db .local/state/guard/kept twin /etc/guard/policy.toml`,
		`. .config .config/guardian dotfiles dotfiles/other disk/state notes.txt`)
	a.expect((*Survey).AboveOwn, `/ . .config .local .local/share .local/state hops hops/hop disk dotfiles`, `notes.txt .config/other .local/share/other dotfiles/other`)
}

func TestGuardsFolderMayHoldOtherThings(t *testing.T) {
	a := newAccount(t)
	a.write("p/main.go", "")
	a.write("alone/audit.db", "")
	for folder, cases := range map[string][2]string{
		".":     {`policy.toml audit.db-wal shell.key kept/x .config/guard/policy.toml`, `. notes.txt new.txt p/policy.toml`},
		"p":     {`p/policy.toml p/halted`, `p p/main.go p/new.go`},
		"alone": {`alone alone/new`, `p`},
	} {
		t.Setenv("GUARD_HOME", a.path(folder))
		a.expect((*Survey).Own, cases[0], cases[1])
		a.expect((*Survey).AboveOwn, folder, `notes.txt`)
	}
}

func BenchmarkSecret(b *testing.B) {
	a := newAccount(b)
	for _, name := range []string{".ssh/id_rsa", ".config/gh/hosts.yml", ".local/share/keyrings/a", ".mozilla/firefox/a/b", ".bashrc"} {
		a.write(name, "x")
	}
	m := a.places()
	b.Run("guard", func(b *testing.B) {
		for b.Loop() {
			m.Survey().Secret(a.path("notes.txt"))
		}
	})
	b.Run("read", func(b *testing.B) {
		for b.Loop() {
			_, _ = os.ReadFile(a.path("notes.txt"))
		}
	})
}

func TestABackupOfACredentialIsOne(t *testing.T) {
	newAccount(t).expect((*Survey).Secret, `.netrc.bak .git-credentials~ p/id_rsa.old p/#.env# p/prod.env.orig .npmrc.bak.1 .pgpass-2026-01-31 p/tls.key.save Vault.kdbx.backup`,
		`notes.txt.bak p/2026 p/~ p/netrc.1`)
}

func TestAKeyIsKnownAfterOtherText(t *testing.T) {
	a := newAccount(t)
	body := strings.Repeat("canary", 10) + "\n"
	whole, certificate := "-----BEGIN PRIVATE KEY-----\n"+body, "-----BEGIN CERTIFICATE-----\n"+body+"-----END CERTIFICATE-----\n"
	for name, text := range map[string]string{
		"chain.crt": strings.Repeat(certificate, 100) + key, "windows.txt": "\ufeff" + strings.ReplaceAll(key, "\n", "\r\n"), "server.md": "For the server:\n\n" + whole,
		"tls.yaml": "key: |\n  " + strings.ReplaceAll(whole, "\n", "\n  "), "locked": "x\n-----BEGIN RSA PRIVATE KEY-----\nProc-Type: 4,ENCRYPTED\n\n" + body,
		"roots.crt": strings.Repeat(certificate, 100), "README.md": "A key looks like this:\n-----BEGIN PRIVATE KEY-----\n...\n",
	} {
		a.write(name, text)
	}
	a.expect((*Survey).Secret, `chain.crt windows.txt server.md tls.yaml locked`, `roots.crt README.md`)
}

// Or an agent could make a key no secret by renaming its folder.
func TestWhatHoldsInstalledPackagesRunsLater(t *testing.T) {
	newAccount(t).expect((*Survey).RunsLater, strings.Join(lists()["secret packages"].patterns, " "), `p/modules`)
}

func TestAKeyThatIsPublishedWithCodeIsNoSecret(t *testing.T) {
	a := newAccount(t)
	git := func(args ...string) {
		a.must(exec.CommandContext(t.Context(), "git", append([]string{"-C", a.path("test/p"), "-c", "user.name=a", "-c", "user.email=a@b"}, args...)...).Run())
	}
	for name := range strings.FieldsSeq(`tests/certs/tls.key tests/tests/own.key src/testdata/a.p12 tls_test.go deploy/tls.key tests/.env tests/.ssh/work`) {
		a.write("test/p/"+name, key)
	}
	git("init")
	git("add", ".")
	git("commit", "-m", "x")
	git("worktree", "add", "../w")
	for name := range strings.FieldsSeq(`p/tests/own.key p/node_modules/x/test/a.pem p/node_modules/x/.env p/.venv/lib/python3/site-packages/x/a.key loose/tests/a.key real.key`) {
		a.write("test/"+name, key)
	}
	a.link("test/p/node_modules/x/link.pem", "test/real.key")
	a.write(".ssh/work", key)
	a.hardLink("test/p/node_modules/x/twin.pem", ".ssh/work")
	a.expect((*Survey).Secret, `test/p/deploy/tls.key test/p/tests/.env test/p/tests/.ssh/work test/p/tests/own.key test/p/node_modules/x/.env test/loose/tests/a.key
		test/p/node_modules/x/link.pem test/p/node_modules/x/twin.pem`,
		`test/p/tests/certs/tls.key test/w/tests/certs/tls.key test/p/src/testdata/a.p12 test/p/tls_test.go test/p/node_modules/x/test/a.pem test/p/.venv/lib/python3/site-packages/x/a.key`)
}

func TestAKeyIsKnownInBinaryAndInsideCode(t *testing.T) {
	a := newAccount(t)
	_, private, _ := ed25519.GenerateKey(nil)
	der, err := x509.MarshalPKCS8PrivateKey(private)
	a.must(err)
	a.write("binary", string(der))
	a.write("deploy.py", `KEY = "-----BEGIN PRIVATE KEY-----\n`+strings.Repeat("canary", 10)+`"`)
	a.write("notes.md", "A key begins with -----BEGIN PRIVATE KEY-----, since commit "+strings.Repeat("5a", 20))
	a.write("numbers", "0123456789")
	a.expect((*Survey).Secret, `binary deploy.py`, `numbers notes.md`)
}
