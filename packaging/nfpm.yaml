# Read by scripts/dist, from the folder that it has staged.
name: guard
arch: ${ARCH}
version: ${VERSION}
section: utils
priority: optional
maintainer: The guard developers
description: |
  safety gate for desktop GUI agents
  guard finds out locally what an agent's click or key would hit, asks before
  anything that is hard to undo, and keeps an audit log. It needs X11.
depends: [at-spi2-core]
recommends: [bubblewrap, passt, xclip, tesseract-ocr, xserver-xephyr, openbox, dbus]
suggests: [fonts-noto-cjk, nodejs]
umask: 0o022
contents:
  - {src: guard, dst: /usr/bin/guard}
  - {src: man1, dst: /usr/share/man/man1}
  - {src: completions/guard, dst: /usr/share/bash-completion/completions/guard}
  - {src: completions/_guard, dst: /usr/share/zsh/vendor-completions/_guard}
  - {src: completions/guard.fish, dst: /usr/share/fish/vendor_completions.d/guard.fish}
  # Not under /etc: it loosens a restriction for all of bubblewrap, which is the administrator's choice.
  - {src: apparmor, dst: /usr/share/guard/apparmor}
  - {src: README.md, dst: /usr/share/doc/guard/README.md}
  - {src: CHANGELOG.md, dst: /usr/share/doc/guard/CHANGELOG.md}
  - {src: docs, dst: /usr/share/doc/guard/docs}
