version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errname
    - errorlint
    - exptostd
    - gocheckcompilerdirectives
    - gocritic
    - intrange
    - makezero
    - mirror
    - misspell
    - modernize
    - nilerr
    - nilnesserr
    - nolintlint
    - predeclared
    - reassign
    - revive
    - rowserrcheck
    - sloglint
    - thelper
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign
  settings:
    # Data flows one way, so each layer imports only those below it.
    depguard:
      rules:
        basics:
          files:
            [
              "**/internal/{text,chat,secret,worth,shrink,parallel}/**",
              "**/internal/store/sqlite/**",
              "**/gist/encoder/**",
              "!$test",
            ]
          list-mode: lax
          allow:
            - compressor/gist/encoder/internal
            - compressor/internal/chat
            - compressor/internal/text
            - compressor/internal/worth
          deny:
            - { pkg: compressor, desc: "text, messages and models know nothing of sessions" }
        libraries:
          files: ["**/{graph,gist,packer}/*.go", "**/internal/{rank,ledger,notes}/*.go", "!$test"]
          list-mode: lax
          allow:
            - compressor/internal/store/sqlite
          deny:
            - { pkg: compressor/internal/store, desc: "the engine hands these packages their input" }
            - { pkg: compressor/internal/engine, desc: "the engine calls these packages" }
            - { pkg: compressor/internal/report, desc: "reports read these packages" }
            - { pkg: compressor/internal/workspace, desc: "a side tool is not on a turn's path" }
        packer:
          files: ["**/packer/*.go", "!$test"]
          deny:
            - { pkg: os, desc: "the packer does no I/O of its own" }
            - { pkg: compressor/internal/store, desc: "the packer does no I/O of its own" }
            - { pkg: compressor/internal/settings, desc: "all that it depends on is in its request" }
        store:
          files: ["**/internal/store/**", "!$test"]
          deny:
            - { pkg: compressor/packer, desc: "the packer's types must not decide the format on disk" }
            - { pkg: compressor/internal/engine, desc: "the engine calls the store" }
        engine:
          files: ["**/internal/engine/*.go", "!$test"]
          deny:
            - { pkg: compressor/internal/report, desc: "reports read the engine" }
            - { pkg: compressor/internal/workspace, desc: "a side tool is not on a turn's path" }
        wire:
          files: ["**/{graph,gist,packer,internal}/**", "!$test"]
          deny:
            - { pkg: compressor/proto, desc: "wire types stay at the edge" }
            - { pkg: compressor/sidecar, desc: "the sidecar calls inwards" }
            - { pkg: google.golang.org/grpc, desc: "gRPC stays at the edge" }
    nolintlint:
      require-explanation: true
      require-specific: true
    thelper:
      benchmark:
        begin: false
  exclusions:
    presets:
      - std-error-handling
    paths:
      - node_modules

formatters:
  enable:
    - gofumpt
    - goimports
  settings:
    gofumpt:
      module-path: compressor
    goimports:
      local-prefixes:
        - compressor

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
