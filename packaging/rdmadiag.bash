# shellcheck shell=bash
# Bash completion for rdmadiag, which answers from its own command table.
_rdmadiag() {
    mapfile -t COMPREPLY < <("$1" completion -- "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -o default -F _rdmadiag rdmadiag
