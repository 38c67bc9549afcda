# shellcheck shell=bash disable=SC2154 # the tables are written before this text
# _berth_next has the words that may follow the start of a command's name, and _berth_flags each
# command's flags. _berth_offers has a kind and its words, for operands and for flags' values.

# Usage: _berth_offer KIND [WORD]...
_berth_offer() {
    local kind=$1
    shift

    case $kind in
    files) _filedir ;;
    folders) _filedir -d ;;
    words) mapfile -t COMPREPLY < <(compgen -W "$*" -- "$cur") ;;
    list)
        local last=${cur##*,}
        mapfile -t COMPREPLY < <(compgen -P "${cur%"$last"}" -W "$*" -- "$last")
        ;;
    esac
}

# shellcheck disable=SC2086 # the tables hold lists of words
_berth() {
    # shellcheck disable=SC2034 # bash-completion sets them all
    local cur prev words cword split
    _init_completion -s -n : || return

    local command=berth at=1
    while ((at < cword)) && [[ ${_berth_next[$command]-} ]]; do
        command+=" ${words[at++]}"
    done

    if [[ $prev == -* && ${_berth_offers["$command $prev"]-} ]]; then
        _berth_offer ${_berth_offers["$command $prev"]}
    elif [[ $cur == -* ]]; then
        _berth_offer words ${_berth_flags[$command]-}
    elif [[ ${_berth_next[$command]-} ]]; then
        _berth_offer words ${_berth_next[$command]}
    else
        _berth_offer ${_berth_offers[$command]-nothing}
    fi
}

complete -F _berth berth
