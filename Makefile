export CGO_ENABLED := 0

LINT_VERSION := v2.15.0
LINT := $(CURDIR)/bin/$(LINT_VERSION)/golangci-lint

DEMO_PACKAGES := xvfb openbox dbus at-spi2-core thunar xdotool fonts-dejavu-core adwaita-icon-theme librsvg2-common shared-mime-info
TEST_PACKAGES := $(DEMO_PACKAGES) gvfs mousepad zenity featherpad xterm chromium python3-gi gir1.2-gtk-4.0 \
	xauth xinput x11-xkb-utils fonts-noto-cjk

.PHONY: build deps demo test lint bench

build:
	go build -o bin/guard ./cmd/guard

deps:
	@scripts/install-packages $(TEST_PACKAGES)

demo: build
	@scripts/install-packages $(DEMO_PACKAGES)
	@go build -o bin/demo ./internal/demo
	@bin/demo bin/guard demo-prompt.png

# The desktop tests build guard themselves, which the test cache cannot see.
test: deps
	go test -count 1 -timeout 40m ./...

lint: $(LINT)
	go vet ./...
	$(LINT) run ./...
	cd examples/agent && go vet ./... && $(LINT) run ./...

$(LINT):
	GOBIN=$(@D) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINT_VERSION)

bench: deps
	@scripts/install-packages scrot
	go test -run '^$$' -bench . -benchtime 20x ./internal/e2e
