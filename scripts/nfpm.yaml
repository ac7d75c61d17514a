# The Debian package. scripts/release sets the variables and gathers the files.
name: jitdash
arch: ${ARCH}
version: ${VERSION}
version_schema: none
section: admin
priority: optional
maintainer: The jitdash authors
license: MIT
description: |-
  terminal dashboard for Ruby JIT rollouts
  jitdash reads Prometheus, compares a baseline with a candidate, and says
  whether the candidate is faster, what it costs, and whether it is safe.
recommends: [ca-certificates]
contents:
  - {src: jitdash, dst: /usr/bin/jitdash, file_info: {mode: 0755}}
  - {src: jitdash.1.gz, dst: /usr/share/man/man1/jitdash.1.gz, file_info: &readable {mode: 0644}}
  - {src: completion.bash, dst: /usr/share/bash-completion/completions/jitdash, file_info: *readable}
  - {src: completion.zsh, dst: /usr/share/zsh/vendor-completions/_jitdash, file_info: *readable}
  - {src: completion.fish, dst: /usr/share/fish/vendor_completions.d/jitdash.fish, file_info: *readable}
  - {src: LICENSE, dst: /usr/share/doc/jitdash/copyright, file_info: *readable}
