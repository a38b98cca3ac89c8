# Bash completion for advmpi. It needs no other package.

# Sets the caller's actions, options (by action), names (by letter) and values (by option).
_advmpi_tables() {
    : The build puts the option table here.
}

# _advmpi_offer KIND: completes the caller's current word. KIND is a list of words, or <file>,
# <directory>, <program> or <text>.
_advmpi_offer() {
    case $1 in
    '<text>') return ;;
    '<file>') mapfile -t COMPREPLY < <(compgen -f -- "$current") ;;
    '<directory>') mapfile -t COMPREPLY < <(compgen -d -- "$current") ;;
    '<program>') mapfile -t COMPREPLY < <(compgen -c -d -- "$current") ;;
    *)
        mapfile -t COMPREPLY < <(compgen -W "$1" -- "$current")
        return
        ;;
    esac
    compopt -o filenames 2>/dev/null
    return 0
}

_advmpi() {
    local current=${COMP_WORDS[COMP_CWORD]} actions='' action='' awaited='' name word i
    local -A options=() names=() values=()
    _advmpi_tables
    COMPREPLY=()
    # Bash makes words of their own of "=" and ":".
    [[ $current != [=:] ]] || current=''
    for ((i = 1; i < COMP_CWORD; i++)); do
        word=${COMP_WORDS[i]}
        if [[ $word == [=:] ]]; then
            awaited=${awaited:-<text>}
        elif [[ $awaited ]]; then
            awaited=''
        elif [[ $word == -- ]] && ((i + 1 == COMP_CWORD)); then
            awaited='<program>'
        elif [[ $word != -* || $word == -- || $word == - ]]; then
            awaited='<file>'
            break
        else
            name=${word#-} name=${name#-} name=${names[$name]:-$name}
            [[ " $actions " != *" --$name "* ]] || action+=" ${options[$name]}"
            awaited=${values[$name]-}
        fi
    done
    if [[ $awaited ]]; then
        _advmpi_offer "$awaited"
    elif [[ $current && $current != -* ]]; then
        _advmpi_offer '<program>'
    else
        # One dash is as good as two.
        [[ $current != -[!-]* ]] || current=-$current
        _advmpi_offer "${action:-$actions ${options[*]}}"
    fi
}

complete -F _advmpi advmpi
