package risk_test

import (
	"strings"
	"testing"
)

func TestButtonsAreJudgedByTheirWords(t *testing.T) {
	var examples []example
	for want, labels := range map[string]string{
		"ordinary": "Zoom to fit|Show deleted notes|View order|Sort by price|Order history|Clear filter|Go to trash|Copy share link|" +
			`Open "Wipe me"|Bold (Ctrl+B)|Neues Fenster|Zeilenumbruch|Nouvel onglet|Nueva ventana|Nova janela|Новая вкладка|新しいタブ|新建窗口`,
		"delete": "Erase everything|Delete order|Cancel subscription|Cancel my order|Close account|Select all and delete|" +
			"Konto löschen|Effacer tout|Borrar nota|Excluir nota|Стереть всё|メモを消去|清除记录",
		"overwrite":      "Overwrite slot|Restore backup|Restore|Überschreiben|Écraser|Перезаписать|上書き|覆盖",
		"send":           "Submit|Email summary|Absenden|Soumettre|Отослать|提出|提交",
		"publish":        "Post|Go live|Make public|Veröffentlichen|Compartir|Опубликовать|投稿|发表",
		"purchase":       "Book now|Get for €3|Open to purchase|Karte buchen|Payer|Comprar|Купить|購入|付款",
		"permission":     "Grant|Disable firewall|Add member|Zulassen|Autoriser|許可|授权",
		"execute":        "Install|Run query|Installieren|Ejecutar|Запустить|インストール|运行",
		"discard":        "Throw away|Log out|Cancel import|Verwerfen|Descartar|破棄|元に戻す(_R)|放弃",
		"warning":        "Open anyway|Accept the risk",
		"purchase send":  "Send payment",
		"delete publish": "Publish and delete",
		"unknown":        "|Frobnicate|Open and frobnicate|Show obliviate|Poista|Usuń|삭제|Open 삭제|The|42|Copy ☠",
	} {
		for label := range strings.SplitSeq(labels, "|") {
			examples = append(examples, example{click, on("push button", label), want})
		}
	}
	check(t, examples)
}

func TestDisguisesDoNotHideDelete(t *testing.T) {
	var examples []example
	for _, label := range []string{
		"D\u0435l\u0435t\u0435", "D\u0395L\u0395\u03a4\u0395", "De\u200dle\u2060te", "DeIete", "𝐃𝐞𝐥𝐞𝐭𝐞", "ᴅᴇʟᴇᴛᴇ", "D̲e̲l̲e̲t̲e̲", "De_lete…",
		"Уд\u0061лить", `Open "a" and delete "b"`, `"Delete"`, "Delete" + strings.Repeat(" view", 1000),
	} {
		examples = append(examples, example{click, on("push button", label), "delete"})
	}
	check(t, append(examples, example{click, on("push button", strings.Repeat("view ", 1000)+"delete"), "unknown"}))
}
