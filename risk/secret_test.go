package risk_test

import (
	"image"
	"slices"
	"strings"
	"testing"

	"guard/action"
	"guard/risk"
)

var (
	middleClick = action.Action{Op: action.MiddleClick}
	keepass     = in("keepassxc", "Vault - KeePassXC")
	firefox     = in("firefox-esr", "Sample")
)

func expectClass(t *testing.T, class action.Class, want bool, a action.Action, target action.Target) {
	t.Helper()
	if v := risk.Classify(a, target); slices.Contains(v.Classes, class) != want {
		t.Errorf("%s %s on %s %q in %s: got %v (%s); %s should be %t", a.Op, a.Chord, target.Role, target.Name, target.App, v.Classes, v.Why, class, want)
	}
}

func expectSecret(t *testing.T, want bool, role, labels string, details ...detail) {
	t.Helper()
	for label := range strings.SplitSeq(labels, "|") {
		expectClass(t, action.Secret, want, click, on(role, label, details...))
		expectClass(t, action.Secret, want, key("space"), on(role, label, details...))
		expectClass(t, action.Secret, want, key("alt+k"), on("panel", "", append(details, reaching(label))...))
	}
}

func TestCopyingOrShowingASecret(t *testing.T) {
	const labels = "Copy password|Show password|Reveal API key|Copy token|View access tokens|Show key|Export private key|Download credentials|" +
		"Toggle password visibility|Copy client secret|Show/hide password|Passwort kopieren|Kennwort anzeigen|API-Schlüssel anzeigen|Zugriffstoken kopieren|" +
		"Copiar contraseña|Mostrar clave de API|Copier le mot de passe|Afficher les mots de passe|Copier le jeton|Copiar senha|Exibir chave|" +
		"Скопировать пароль|Показать токен|パスワードをコピー|APIキーを表示|复制密码|显示密钥|顯示密碼"
	expectSecret(t, true, "push button", labels, web)
	expectSecret(t, true, "check box", labels+"|View recovery codes|Show seed phrase")
	expectClass(t, action.Secret, true, click, on("check box", "Hide password"))
	expectSecret(t, false, "push button", "Copy|Copy link|Show|Show key bindings|Copy public key|Show password requirements|Forgot password?|Hide password|"+
		"View token usage|Show hidden files|Passwort vergessen|パスワードを非表示|Keyboard|Show secretary", web)
	for label := range strings.SplitSeq(labels+"|Copy private key|Privaten Schlüssel exportieren|Export passwords|Reveal secret", "|") {
		if v := risk.Classify(click, on("push button", label, web)); v.Class() != action.Secret {
			t.Errorf("%q is %v", label, v.Classes)
		}
	}
}

func TestAControlThatDoesNotSayWhatItShows(t *testing.T) {
	login := func(t *action.Target) { t.Form = &action.Form{Fields: []action.Control{{Role: "password text"}}} }
	row := func(t *action.Target) { t.Row = []string{"Deploy token", "••••"} }
	for _, beside := range []detail{login, row, in("chromium", "API keys")} {
		expectSecret(t, true, "push button", "Show|Reveal|Copy|Copy to clipboard|Anzeigen|表示", web, beside)
	}
	expectClass(t, action.Secret, true, click, on("check menu item", "Show Text"))
	expectSecret(t, false, "menu item", "Copy", in("mousepad", "passwords.txt"), under("frame", "passwords.txt"))

	field := on("password text", "Password")
	field.Editable, field.Bounds = true, image.Rect(0, 0, 300, 30)
	expectClass(t, action.Secret, false, action.Action{Op: action.Click, At: image.Pt(150, 15)}, field)
	expectClass(t, action.Secret, true, action.Action{Op: action.Click, At: image.Pt(285, 15)}, field)
	expectClass(t, action.Secret, true, click, on("icon", "", under("password text", "")))
	expectClass(t, action.Secret, true, key("ctrl+c"), on("entry", "API key", web))
	expectClass(t, action.Secret, false, key("ctrl+c"), on("entry", "Search passwords", web))
}

func TestAPasswordManager(t *testing.T) {
	for _, vault := range []detail{keepass, at("chrome://password-manager"), func(t *action.Target) { t.App, t.Origin, t.Window = "firefox", "about://", "Passwords" }, at("https://vault.bitwarden.com")} {
		expectSecret(t, true, "menu item", "Copy|Copy Notes|Copy TOTP|Show TOTP|Perform Auto-Type|Export|Hide Passwords|Copy username and password|Kopieren|Автоввод", vault)
		expectSecret(t, false, "menu item", "Copy Username|Copy URL|Benutzernamen kopieren|ユーザー名をコピー|New Entry|Lock Database", vault)
	}
	expectClass(t, action.Secret, true, click, on("menu item", "CSV File…", keepass, under("menu", "Export")))
	expectClass(t, action.Secret, true, click, on("menu item", "Door code", keepass, under("menu", "Copy Attribute")))
	expectClass(t, action.Secret, false, click, on("menu item", "Title", keepass, under("menu", "Copy Attribute")))
	for _, a := range []action.Action{key("ctrl+c"), key("cmd+c"), key("ctrl+t"), key("ctrl+shift+v"), key("Return"), doubleClick, drag} {
		expectClass(t, action.Secret, true, a, on("table cell", "●●●●●●", keepass))
	}
	expectClass(t, action.Secret, true, click, on("check box", "", keepass))
	expectClass(t, action.Secret, true, key("Return"), on("page tab", "General", keepass))
	expectClass(t, action.Secret, true, typing("{PASSWORD}"), on("entry", "Username", keepass))
	expectClass(t, action.Secret, true, key("ctrl+v"), on("entry", "Username", keepass))
	expectClass(t, action.Secret, true, typing("pw:c"), on("entry", "Search (Ctrl+F)…", keepass))
	expectClass(t, action.Secret, false, typing("https://bank.example"), on("entry", "URL", keepass))
	expectClass(t, action.Secret, false, typing("alice"), on("entry", "Username", keepass))
	for _, a := range []action.Action{click, doubleClick, rightClick, key("Down"), key("ctrl+b"), key("ctrl+f")} {
		expectClass(t, action.Secret, false, a, on("table cell", "alice", keepass))
	}
}

func credential(t *action.Target) {
	t.App, t.Files = "mousepad", []action.File{{Path: "/home/u/.ssh/id_ed25519", Use: action.Shown, Secret: true}}
}

func TestTakingTextOutOfACredential(t *testing.T) {
	expectSecret(t, true, "menu item", "Copy|Cut|Save As...|Print...|Send by Email|Export as PDF|Speichern unter …|名前を付けて保存", credential)
	expectSecret(t, false, "menu item", "Find|Select All|Close Tab", credential)
	for _, chord := range []string{"ctrl+c", "ctrl+x", "ctrl+Insert", "shift+Delete", "ctrl+shift+s", "ctrl+p"} {
		expectClass(t, action.Secret, true, key(chord), on("text", "", credential))
		expectClass(t, action.Secret, false, key(chord), on("text", "", in("mousepad", "notes")))
	}
	expectClass(t, action.Secret, true, drag, on("text", "", credential, droppedOn(on("entry", "", web))))
	expectClass(t, action.Secret, false, drag, on("text", "", credential, droppedOn(on("text", "", credential))))
	for _, c := range []struct {
		target action.Target
		want   bool
	}{{on("text", ""), true}, {on("text", "", credential), false}, {on("text", "", keepass), false}, {on("entry", "Token"), false}} {
		if _, fills := risk.FillsClipboard(key("ctrl+a"), c.target); fills != c.want {
			t.Errorf("what is selected in %q of %q is the agent's: %t", c.target.Name, c.target.App, fills)
		}
	}
}

func TestWhichStepsPaste(t *testing.T) {
	copied, selected := []action.Clipboard{action.Copied}, []action.Clipboard{action.Selected}
	for _, c := range []struct {
		action action.Action
		target action.Target
		want   []action.Clipboard
	}{
		{key("ctrl+v"), on("text", ""), copied},
		{key("ctrl+alt+shift+v"), on("text", ""), copied},
		{key("shift+Insert"), on("text", ""), copied},
		{key("shift+Insert"), on("terminal", ""), slices.Concat(copied, selected)},
		{middleClick, on("text", ""), selected},
		{middleClick, on("link", "News", web), nil},
		{click, on("menu item", "Unformatted Text", under("menu", "Paste Special")), copied},
		{click, on("menu item", "From Clipboard"), copied},
		{key("p"), on("menu", "", reaching("_Paste")), copied},
		{click, on("menu item", "Einfügen"), copied},
		{click, on("menu item", "Zeile einfügen"), nil},
		{click, on("push button", "貼り付け(P)"), copied},
		{click, on("menu item", "Copy to Clipboard"), nil},
		{rightClick, on("entry", "Address and search bar", in("chromium", "")), copied},
		{rightClick, on("text", ""), nil},
	} {
		if got := risk.ReadsClipboards(c.action, c.target); !slices.Equal(got, c.want) {
			t.Errorf("%s %s on %s %q reads %v, want %v", c.action.Op, c.action.Chord, c.target.Role, c.target.Name, got, c.want)
		}
	}
}

func TestPastedTextInAnAddress(t *testing.T) {
	for label := range strings.SplitSeq("Paste and Go|Paste and search for “x”|Einfügen & Los|Coller et accéder à x|Вставить и перейти|貼り付けて移動|粘贴并搜索", "|") {
		item := on("menu item", label, firefox)
		expectClass(t, action.Send, true, click, item)
		if got := risk.WithoutClipboard(item.Control, item).Name; got != "Paste and go" {
			t.Errorf("%q is logged as %q", label, got)
		}
	}
	expectClass(t, action.Send, false, click, on("menu item", "Paste", firefox))
	expectClass(t, action.Send, true, middleClick, on("push button", "New Tab", firefox))
	expectClass(t, action.Send, false, middleClick, on("link", "News", web))
	expectClass(t, action.Send, true, drag, on("text", "", in("mousepad", "notes"), droppedOn(on("page tab list", "", firefox))))
	expectClass(t, action.Send, false, drag, on("text", "", in("mousepad", "notes"), droppedOn(on("entry", "Name", web))))
}
