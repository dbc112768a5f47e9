version: "2"

run:
  timeout: 15m
  allow-parallel-runners: true
  build-tags: [buildonly, clinfo, oclgrind, remote]

linters:
  default: standard # errcheck, govet, ineffassign, staticcheck, unused
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - forbidigo
    - gocheckcompilerdirectives
    - gocritic
    - intrange
    - makezero
    - nilerr
    - nolintlint
    - revive
    - testifylint
    - unconvert
    - usetesting
    - wastedassign
  settings:
    depguard:
      rules:
        unsafe-imports:
          files: ["$all", "!**/internal/cl/**", "!**/internal/memview/**", "!**/examples/clblast/**"] # cgo imports it
          deny:
            - pkg: unsafe
              desc: unsafe belongs in internal/cl and internal/memview
        below-checkers:
          files: ["**/ccl/*.go", "**/internal/launch/**", "**/internal/mem/**", "**/internal/reclaim/**", "**/internal/sched/**", "**/internal/command/**", "**/internal/staging/**", "**/internal/compiler/**", "**/internal/signature/**", "**/internal/source/**", "**/internal/worksize/**", "**/internal/clc/**", "**/internal/quirks/**", "**/internal/registry/**", "**/internal/cl/**", "!$test"]
          deny:
            - {pkg: github.com/goccl/goccl/internal/hazard, desc: imports point down the table in docs/architecture.md}
            - {pkg: github.com/goccl/goccl/internal/sanitize, desc: imports point down the table in docs/architecture.md}
        below-ccl:
          files: ["**/internal/hazard/**", "**/internal/sanitize/**", "**/internal/launch/**", "**/internal/mem/**", "**/internal/reclaim/**", "**/internal/sched/**", "**/internal/command/**", "**/internal/staging/**", "**/internal/compiler/**", "**/internal/signature/**", "**/internal/source/**", "**/internal/worksize/**", "**/internal/clc/**", "**/internal/quirks/**", "**/internal/registry/**", "**/internal/cl/**", "!$test"]
          deny:
            - {pkg: github.com/goccl/goccl/ccl, desc: imports point down the table in docs/architecture.md}
            - {pkg: github.com/goccl/goccl/kernels, desc: imports point down the table in docs/architecture.md}
            - {pkg: github.com/goccl/goccl/memcheck, desc: imports point down the table in docs/architecture.md}
        below-launch:
          files: ["**/internal/mem/**", "**/internal/reclaim/**", "**/internal/sched/**", "**/internal/command/**", "**/internal/staging/**", "**/internal/compiler/**", "**/internal/signature/**", "**/internal/source/**", "**/internal/worksize/**", "**/internal/clc/**", "**/internal/quirks/**", "**/internal/registry/**", "**/internal/cl/**", "!$test"]
          deny:
            - {pkg: github.com/goccl/goccl/internal/launch, desc: imports point down the table in docs/architecture.md}
        below-mem:
          files: ["**/internal/reclaim/**", "**/internal/sched/**", "**/internal/command/**", "**/internal/staging/**", "**/internal/compiler/**", "**/internal/signature/**", "**/internal/source/**", "**/internal/worksize/**", "**/internal/clc/**", "**/internal/quirks/**", "**/internal/registry/**", "**/internal/cl/**", "!$test"]
          deny:
            - {pkg: github.com/goccl/goccl/internal/mem$, desc: imports point down the table in docs/architecture.md}
        below-sched:
          files: ["**/internal/command/**", "**/internal/staging/**", "**/internal/compiler/**", "**/internal/signature/**", "**/internal/source/**", "**/internal/worksize/**", "**/internal/clc/**", "**/internal/quirks/**", "**/internal/registry/**", "**/internal/cl/**", "!$test"]
          deny:
            - {pkg: github.com/goccl/goccl/internal/reclaim, desc: imports point down the table in docs/architecture.md}
            - {pkg: github.com/goccl/goccl/internal/sched, desc: imports point down the table in docs/architecture.md}
        below-command:
          files: ["**/internal/compiler/**", "**/internal/signature/**", "**/internal/source/**", "**/internal/worksize/**", "**/internal/clc/**", "**/internal/quirks/**", "**/internal/registry/**", "**/internal/cl/**", "!$test"]
          deny:
            - {pkg: github.com/goccl/goccl/internal/command, desc: imports point down the table in docs/architecture.md}
            - {pkg: github.com/goccl/goccl/internal/staging, desc: imports point down the table in docs/architecture.md}
        below-compiler:
          files: ["**/internal/clc/**", "**/internal/quirks/**", "**/internal/registry/**", "**/internal/cl/**", "!$test"]
          deny:
            - {pkg: github.com/goccl/goccl/internal/compiler, desc: imports point down the table in docs/architecture.md}
            - {pkg: github.com/goccl/goccl/internal/signature, desc: imports point down the table in docs/architecture.md}
            - {pkg: github.com/goccl/goccl/internal/source, desc: imports point down the table in docs/architecture.md}
            - {pkg: github.com/goccl/goccl/internal/worksize, desc: imports point down the table in docs/architecture.md}
        command-dependencies:
          files: ["$all", "!**/cmd/**"]
          deny:
            - pkg: gonum.org
              desc: only the command may depend on the plotting library
            - pkg: github.com/alecthomas/kong
              desc: only the command may depend on the command-line parser
    errcheck:
      exclude-functions:
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
    forbidigo:
      forbid:
        - pattern: ^(fmt\.Print(f|ln)?|print|println)$
          msg: the library never prints
    gocritic:
      disabled-checks: [ifElseChain, singleCaseSwitch]
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      rules:
        - name: context-as-argument
          arguments: [{allowTypesBefore: "*testing.T,testing.TB"}]
        - name: error-return
        - name: error-strings
        - name: exported
          arguments: [disableStutteringCheck]
        - name: indent-error-flow
        - name: package-comments
        - name: receiver-naming
        - name: superfluous-else
        - name: unreachable-code
    testifylint:
      # Tests compare floats exactly on purpose, and choose assert or require case by case.
      disable: [float-compare, require-error]
  exclusions:
    generated: lax
    presets: [std-error-handling]
    rules:
      - path: ^(bench|cmd|examples|scripts)/|_test\.go$
        linters: [forbidigo]
      - path: example.*_test\.go$
        linters: [gocritic]
        text: exitAfterDefer

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
