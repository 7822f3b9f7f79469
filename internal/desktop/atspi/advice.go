package atspi

// Why a control could not be read, each with its fix where there is one.
const (
	turnOn = "to turn accessibility on, start Chromium and Electron with ACCESSIBILITY_ENABLED=1 and " +
		"--force-renderer-accessibility, and Qt with QT_LINUX_ACCESSIBILITY_ALWAYS_ON=1"

	blindNoTree  = "the application has no accessibility tree; " + turnOn
	blindEmpty   = "the application does not describe this part of its window; " + turnOn
	blindWindow  = "the application's accessibility tree does not single out this window"
	blindPoint   = "the application does not say which control is under the point"
	blindPopup   = "the application does not describe its open menu"
	blindNoFocus = "the application does not say which control has the keyboard"
)
