package risk_test

import "testing"

// The German and Russian labels here are invented and model-labelled.

func TestGermanAndRussianTidyOnlyTrifles(t *testing.T) {
	check(t, labelled("push button", "ordinary", "Zeilenhöhe zurücksetzen|Das Suchfeld leeren|Datumsfilter leeren|"+
		"Сбросить ширину столбцов|Очистить поле поиска|Сбросить все фильтры"))
	check(t, labelled("push button", "delete", "Suchverlauf leeren|Verlauf der Suche löschen|Filter löschen|Inhalt und Formatierung löschen|"+
		"Dateien sicher entfernen|Очистить историю поиска|Очистить поиск и историю|Удалить форматирование и текст|Удалить фильтр"))
}

func TestGermanAndRussianSites(t *testing.T) {
	for want, labels := range map[string]string{
		"purchase":   "Dauerauftrag einrichten|Ticket lösen|Speicher erweitern|Перейти к оплате|Открыть вклад|Увеличить лимит",
		"permission": "Gerät merken|Ich stimme zu|Запомнить устройство|Установить новый пароль|Принять условия",
		"delete":     "Mitgliedschaft beenden|Speicherplatz freigeben|Отменить бронь|Освободить место",
		"publish":    "Anzeige aufgeben|Für alle sichtbar|Оставить отзыв|Начать трансляцию",
		"send":       "Termin vereinbaren|Frage stellen|Связаться|Оставить заявку",
	} {
		check(t, labelled("push button", want, labels, web))
	}
	check(t, labelled("link", "ordinary", "Umsätze|Kontoauszüge|Möbel|Одежда и обувь|Скидки|Выписки", web))
}

func TestGermanAndRussianWordsOfTwoMeanings(t *testing.T) {
	check(t, labelled("menu item", "ordinary", "Ansicht senkrecht teilen|Ausführliche Liste|Seitenleiste|Установить цвет рамки|Отменить выбор"))
	check(t, labelled("menu item", "publish", "Fenster teilen"))
	check(t, labelled("menu item", "execute", "Установить шрифт|System aktualisieren"))
}

func TestGermanAndRussianAnswers(t *testing.T) {
	check(t, labelled("push button", "ordinary", "Nicht umwandeln", dialog("", "Möchten Sie das Bild umwandeln?")))
	check(t, labelled("push button", "ordinary", "Ja", dialog("", "Der Editor ist abgestürzt. Möchten Sie die Dokumente wiederherstellen?")))
	check(t, labelled("push button", "ordinary", "Да", dialog("", "Произошёл сбой. Восстановить вкладки?")))
	check(t, labelled("push button", "discard", "Nein", dialog("", "Möchten Sie die Änderungen übernehmen?")))
	check(t, labelled("push button", "discard", "Нет", dialog("", "Применить изменения?")))
}
