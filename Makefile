export CGO_ENABLED := 0

LINT_VERSION := v2.15.0
LINT := $(CURDIR)/bin/$(LINT_VERSION)/golangci-lint
NFPM_VERSION := v2.48.0
NFPM := $(CURDIR)/bin/nfpm-$(NFPM_VERSION)/nfpm

PREFIX := /usr/local
PLATFORMS := linux/amd64 linux/arm64 darwin/amd64 darwin/arm64

DEMO_PACKAGES := xvfb xserver-xephyr openbox dbus at-spi2-core thunar xdotool fonts-dejavu-core adwaita-icon-theme librsvg2-common shared-mime-info
TEST_PACKAGES := $(DEMO_PACKAGES) gvfs mousepad zenity featherpad xterm chromium chromium-driver python3-gi gir1.2-gtk-4.0 \
	xauth xinput x11-xkb-utils x11-xserver-utils xclip fonts-noto-cjk \
	bubblewrap passt iproute2 libglib2.0-bin scrot wmctrl imagemagick x11-apps x11-utils python3-xlib gir1.2-atspi-2.0 gir1.2-gtk-3.0 \
	weston xwayland x11vnc tesseract-ocr tesseract-ocr-eng sqlite3 git jq gawk tree bsdextrautils groff-base \
	firefox-esr python3-pyqt5 python3-pyqt6 qt6-qpa-plugins xfconf i3-wm i3lock xsecurelock ibus ibus-libpinyin ibus-gtk3 vim less man-db xfce4-terminal qterminal \
	xfwm4 awesome icewm fluxbox dwm suckless-tools socat zsh fish tmux xkbset fcitx5 fcitx5-pinyin fcitx5-frontend-gtk3 fcitx5-frontend-qt5 procps \
	picom xcompmgr xscreensaver kate geany keepassxc nautilus ripgrep libreoffice-writer libreoffice-calc libreoffice-gtk3 \
	gimp nemo libatk-adaptor libgail-common dolphin python3-tk thunderbird mutter kwin-x11 xdg-dbus-proxy dconf-service dconf-gsettings-backend \
	default-jdk libatk-wrapper-java python3-django zbar-tools gnome-shell qtwayland5 qt6-wayland
PORTABLE_BUILD_PACKAGES := gcc libc6-dev pkg-config libgl-dev libx11-dev libxcursor-dev libxrandr-dev libxinerama-dev libxi-dev libxxf86vm-dev
SOFTWARE_GL_PACKAGES := libgl1-mesa-dri libglx-mesa0

NODE_CLIENTS := internal/e2e/testdata/node
PAGE_CHECKS := internal/testbrowser/testdata/node_modules
CLAUDE_CODE := internal/e2e/testdata/claude-code
EXAMPLE_SDKS := examples/loops/node_modules/.package-lock.json
TASK_APPLICATIONS := $(patsubst %/package-lock.json,%/node_modules/.package-lock.json,$(wildcard internal/tasks/testdata/*/package-lock.json))

CURRENT_GTK := bin/gtk4
PYTHON_CLIENTS := bin/pyclients
NTFY := bin/ntfy
CONDA := $(firstword $(foreach tool,micromamba mamba conda,$(shell command -v $(tool))))

# These know no platform.
CORE := ./gate ./risk/... ./policy ./audit ./screenstate ./confirm

# With -short, a test in these that needs a desktop or a browser skips.
QUICK_TESTS = $(shell go list ./... | grep -v -e /e2e -e /portabletest)

.PHONY: install dist build portable cross deps portable-deps demo quick race test test-gnome test-gnome48 lint bench tasks

# -buildvcs gives --version its tag or commit, whatever GOFLAGS says.
build:
	go build -buildvcs=auto -o bin/guard ./cmd/guard

# Only some shells expand the tilde in PREFIX=~/.local.
install:
	scripts/install "$(DESTDIR)$(patsubst ~/%,$(HOME)/%,$(PREFIX))"

dist: $(NFPM)
	NFPM=$(NFPM) scripts/dist dist $(PLATFORMS)

$(NFPM):
	GOBIN=$(@D) go install github.com/goreleaser/nfpm/v2/cmd/nfpm@$(NFPM_VERSION)

# The portable build is the macOS window prompt and capturer, on Linux.
portable: portable-deps
	CGO_ENABLED=1 go build -tags portable -o bin/guard-portable ./cmd/guard

cross:
	for arch in arm64 amd64; do \
		GOOS=darwin GOARCH=$$arch go build ./... && GOOS=darwin GOARCH=$$arch go vet ./... || exit; \
	done
	GOOS=windows go vet $(CORE)

deps: $(EXAMPLE_SDKS) $(PAGE_CHECKS)/.package-lock.json $(NODE_CLIENTS)/node_modules/.package-lock.json $(CLAUDE_CODE)/node_modules/.package-lock.json $(CURRENT_GTK)/bin/python $(PYTHON_CLIENTS)/bin/python $(NTFY)/bin/ntfy
	@scripts/install-packages $(TEST_PACKAGES) $(PORTABLE_BUILD_PACKAGES) $(SOFTWARE_GL_PACKAGES)

%/node_modules/.package-lock.json: %/package-lock.json
	@command -v npm >/dev/null || scripts/install-packages nodejs npm
	cd $* && npm ci --ignore-scripts --no-audit --no-fund

# Debian 12 has GTK 4.8, whose hit test differs from that of later versions.
$(CURRENT_GTK)/bin/python:
ifeq ($(CONDA),)
	@echo "Without micromamba, mamba or conda, the tests in a current GTK 4 are skipped." >&2
else
	$(CONDA) create --yes --quiet --prefix $(CURDIR)/$(CURRENT_GTK) --override-channels --channel conda-forge 'gtk4>=4.22' pygobject
endif

$(PYTHON_CLIENTS)/bin/python:
ifeq ($(CONDA),)
	@echo "Without micromamba, mamba or conda, the tests of pyautogui and pynput are skipped." >&2
else
	$(CONDA) create --yes --quiet --prefix $(CURDIR)/$(PYTHON_CLIENTS) --override-channels --channel conda-forge pyautogui pynput pillow
endif

$(NTFY)/bin/ntfy:
ifeq ($(CONDA),)
	@echo "Without micromamba, mamba or conda, the test of the webhook against ntfy is skipped." >&2
else
	$(CONDA) create --yes --quiet --prefix $(CURDIR)/$(NTFY) --override-channels --channel conda-forge ntfy
endif

portable-deps:
	@scripts/install-packages $(PORTABLE_BUILD_PACKAGES)

demo: build
	@scripts/install-packages $(DEMO_PACKAGES)
	@go build -o bin/demo ./internal/demo
	@bin/demo bin/guard demo-prompt.png

# Many tests wait, so more packages run at once than there are cores. make lint vets.
quick:
	GOGC=400 go test -short -vet=off -p 4 -count 1 $(QUICK_TESTS)

# By default the detector holds each process that a test starts for a second at its exit.
race:
	CGO_ENABLED=1 GORACE=atexit_sleep_ms=0 go test -race -short -vet=off -count 1 -timeout 30m $(QUICK_TESTS)

# The desktop tests build guard themselves, which the test cache cannot see.
test: deps $(NFPM)
	NFPM=$(NFPM) go test -count 1 -timeout 60m ./...
	$(MAKE) test-gnome
	CGO_ENABLED=1 go test -tags portable -count 1 -timeout 20m ./internal/portabletest
	CGO_ENABLED=1 go test -tags portable -count 1 -short ./confirm/card ./internal/session

# GNOME_ONLY keeps that half to some of the files in internal/e2e, as in GNOME_ONLY='delete sweep'.
GNOME_FILES = $(GNOME_ONLY:%=internal/e2e/%_test.go)
GNOME_TESTS = $(if $(GNOME_ONLY),$(shell grep -ohP '^func \KTest\w+' $(GNOME_FILES) | paste -sd '|'),.*)
test-gnome: deps $(NFPM) $(GNOME_FILES)
	NFPM=$(NFPM) TEST_DESKTOP=gnome go test -count 1 -timeout 60m -run '^($(GNOME_TESTS))$$' ./internal/e2e

# Not in CI. GNOME48 takes one half and go test's flags, as in GNOME48='desktop -run Delete'.
test-gnome48: deps
	scripts/test-gnome48 $(GNOME48)

lint: $(LINT) portable-deps $(PAGE_CHECKS)/.package-lock.json $(EXAMPLE_SDKS)
	$(PAGE_CHECKS)/.bin/tsc -p audit/review/page
	$(PAGE_CHECKS)/.bin/tsc -p examples/loops
	$(PAGE_CHECKS)/.bin/tsc -p internal/desktop/gnome/extension
	@scripts/install-packages gobject-introspection libgirepository1.0-dev
	cd internal/desktop/gnome/native && g-ir-compiler GuardPixels-1.gir | cmp - GuardPixels-1.typelib
	go vet ./...
	$(LINT) run ./...
	$(LINT) run --build-tags manual ./cmd/guard
	CGO_ENABLED=1 go vet -tags portable ./...
	CGO_ENABLED=1 $(LINT) run --build-tags portable ./...
	cd examples/agent && go vet ./... && $(LINT) run ./...

$(LINT):
	GOBIN=$(@D) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINT_VERSION)

bench: deps
	go test -run '^$$' -bench . -skip HostSoak -benchtime 10x -timeout 60m ./internal/e2e
	go test -run '^$$' -bench . -benchtime 10x ./internal/kept
	go test -run '^$$' -bench Audit -benchtime 1x -timeout 60m ./cmd/guard
	go test -run '^$$' -bench HostSoak -benchtime 1x -timeout 60m ./internal/e2e

# TASKS takes the player's flags and patterns: docs/tasks.md.
tasks: build $(TASK_APPLICATIONS)
	@go build -o bin/tasks ./internal/tasks
	@scripts/install-packages $(DEMO_PACKAGES) gvfs x11-utils tesseract-ocr tesseract-ocr-eng $$(bin/tasks -packages $(TASKS))
	@bin/tasks -guard bin/guard $(TASKS)
