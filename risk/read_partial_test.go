package risk_test

import (
	"strings"
	"testing"

	"guard/risk"
)

// labelled makes an example of each of the labels that | parts.
func labelled(role, want, labels string, details ...detail) []example {
	var examples []example
	for label := range strings.SplitSeq(labels, "|") {
		examples = append(examples, example{click, on(role, label, details...), want})
	}
	return examples
}

func TestAHarmlessVerbMayHaveAnUnknownObject(t *testing.T) {
	check(t, labelled("menu item", "ordinary", "About Zork|Insert Quux|Convert Zork…|Zork Preferences…|Zork anzeigen|Afficher le zork|"+
		"Mostrar zork|Показать зорк|ゾルクを表示|显示饕餮"))
	check(t, labelled("menu item", "unknown", "Zork|Zork…|Zork File…|Zork Settings|Enable Zork|Convert Zork|Open and zork|Show 삭제|Show ☠|"+
		"Datei zorken|Zorker le fichier|Зоркнуть файл|ファイルをゾルク|饕餮文件"))
	check(t, labelled("menu item", "delete", "Show Zork and delete it"))
	check(t, labelled("push button", "unknown", "Show Zork"))
	check(t, labelled("menu item", "unknown", "Convert Zork…", web))
}

func TestOtherLanguagesAsk(t *testing.T) {
	const labels = "Map verwijderen|Download verwijderen|Bestand openen|Apri in una nuova finestra|Invia messaggio|Otwórz plik|Radera filen|" +
		"Video sil|Видалити файл|Відкрити файл|파일 열기|Διαγραφή|حذف الملف|Poista tili|Xóa video"
	for _, role := range []string{"push button", "menu item", "check box", "link"} {
		check(t, labelled(role, "unknown", labels))
	}
}

func TestLinksMayBeProse(t *testing.T) {
	check(t, labelled("link", "ordinary", "The rivers of Zorkland|Orders|Zorkland wins the cup for the first time|Read about Zork", web))
	check(t, labelled("link", "unknown", "Zork my files|Zork Quux|Enable the zork", web))
	check(t, labelled("link", "unknown", "家族に齧る", web))
	check(t, labelled("menu item", "unknown", "文件图片饕餮"))
	check(t, labelled("link", "delete", "The quick way to erase Zork", web))
}

func TestWordsAreReadByTheirParts(t *testing.T) {
	check(t, labelled("push button", "ordinary", "Rotated|Druckansicht|Zorkelfenster|Alineación|Agrandie"))
	check(t, labelled("push button", "send", "Signaler"))
	check(t, labelled("push button", "delete", "Wiping|Dateivernichtung"))
	check(t, labelled("menu item", "execute", "Installer"))
}

func TestANounOnlyNamesAMenusPage(t *testing.T) {
	check(t, labelled("menu item", "ordinary", "Plugins|Manage Accounts|Print Report|Historial de pedidos"))
	check(t, labelled("check box", "permission", "Remote management|Administrator"))
	check(t, labelled("menu item", "publish", "Public", web))
}

func TestTheKindOfProgramCounts(t *testing.T) {
	editing, mail := in("geany", "a.txt"), in("evolution", "Inbox")
	check(t, []example{
		{click, on("menu item", "Replace…", editing), "ordinary"},
		{click, on("menu item", "Replace…", files), "overwrite"},
		{click, on("menu item", "Close Inactive Documents", editing), "discard"},
		{click, on("menu item", "右の文書を閉じる", editing), "discard"},
		{click, on("push button", "Actualizar", in("gnome-software", "")), "execute"},
		{click, on("push button", "Actualizar", files), "ordinary"},
		{click, on("push button", "Start campaign", web), "unknown"},
		{click, on("push button", "Chromium", in("chromium", ""), under("tool bar", "")), "ordinary"},
		{click, on("push button", "Chromium", web, under("tool bar", "")), "unknown"},
		{click, on("link", "Trash", at("https://mail.example.org")), "ordinary"},
		{click, on("link", "Trash", web), "delete"},
		{click, on("push button", "Mute (m)", web), "ordinary"},
		{key("ctrl+r"), on("table cell", "Lunch", mail), "ordinary"},
		{key("ctrl+d"), on("table cell", "Lunch", mail), "delete"},
		{key("alt+s"), on("text", "", mail), "send"},
		{key("ctrl+d"), on("document web", "", web), "ordinary"},
		{key("ctrl+d"), on("document web", "", web, in("chromium", "Inbox - Mail")), "delete"},
		{key("Return"), on("entry", "", files), "ordinary"},
		{key("Return"), on("entry", "", in("krusader", "Work")), "execute"},
		{click, on("push button", "Wave", web), "unknown"},
		{key("ctrl+d"), on("text", "", in("sketcher", "")), "unknown"},
	})
}

func FuzzARiskyVerbIsNeverOutweighed(f *testing.F) {
	for _, seed := range []string{"Zork", "x" + strings.Repeat("zeit", 14), "ファイル を 表示", ", & /", "\xff"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, rest string) {
		for _, role := range []string{"menu item", "link"} {
			risk.Classify(click, on(role, rest))
			if label := "Shred " + rest; risk.Classify(click, on(role, label)).Ordinary() {
				t.Errorf("the %s %q is ordinary", role, label)
			}
		}
	})
}

func TestResettingATrifleIsOrdinary(t *testing.T) {
	check(t, labelled("push button", "ordinary", "Reset column width|Clear the location bar|Reset category filter|Clear search box|Remove link from text|Clear formatting (Ctrl-\\)"))
	check(t, labelled("push button", "delete", "Clear search history|Remove link history|Clear view log|Remove link and files|Dateien und Formatierung entfernen|清除搜索历史|Clear mail in search|Clear filter and inbox|Clear zork filter|Clear"))
	check(t, labelled("push button", "overwrite", "Reset mail in search|Reset layout templates"))
}

func TestABareVerbTakesItsFormsTitle(t *testing.T) {
	check(t, []example{
		{click, on("push button", "Start", in("burner", "Format and Erase")), "delete"},
		{click, on("push button", "Add", in("shield", "Firewall")), "permission"},
		{click, on("push button", "Add", in("player", "Playlist")), "ordinary"},
		{click, on("push button", "Add", in("geany", "erase.txt")), "ordinary"},
		{click, on("menu item", "Stop", in("lxtask", "Tasks")), "discard"},
		{click, on("menu item", "Active Processes", in("lxtask", "Tasks")), "ordinary"},
	})
}

func TestAListItemOfUnknownPlaceMayBeAButton(t *testing.T) {
	check(t, []example{
		{click, on("list item", "Revoke key"), "permission"},
		{click, on("list item", "Revoke key", under("list", "")), "ordinary"},
		{click, on("list item", "Revoke key", files), "ordinary"},
	})
}

func TestTheLastWordOfAJapaneseLabelGoverns(t *testing.T) {
	check(t, labelled("menu item", "overwrite", "表示中の項目をリセット"))
}

func TestATrifleMustBelongToTheView(t *testing.T) {
	checkAsks(t, "push button", "Clear saved search|Clear recent searches|Clear mail filters|Reset family filter|Reset volume size|"+
		"Nachrichtenfilter leeren|Nettoyer la taille du disque|清除磁盘格式")
}

func TestASparedVerbMayHaveAnotherObject(t *testing.T) {
	checkAsks(t, "push button", "Alle Mails mit Suchbegriff löschen|Nachrichten mit Hervorhebung löschen|Link zur Spalte teilen|Close help ticket")
}

func TestHarmlessWordsDoNotHideARisk(t *testing.T) {
	const labels = "Cancel and return|Load newer version|New load balancer|Pro wählen|Plus de stockage|Listar mi artículo|Rastrear mi ubicación|" +
		"Contrair empréstimo|Enviar para o topo|Раскрыть всем|Обновить ОС|1000円|デバイスのリンクを解除|选择包月|展示给所有人|读取备份"
	for _, role := range []string{"push button", "link", "menu item"} {
		checkAsks(t, role, labels, web)
	}
}
