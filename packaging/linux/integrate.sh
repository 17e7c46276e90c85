#!/bin/sh
# Put Netwright in this user's application menu, and have it open .onnx and .tflite files.
# This is a shell script because the bundle's users need no Python.
#
#   integrate.sh [COMMAND]   COMMAND is the netwright to start: by default the bundle's, or the one on PATH
#   integrate.sh --remove
set -eu

here=$(cd "$(dirname "$0")" && pwd)
data=${XDG_DATA_HOME:-$HOME/.local/share}
entry=$data/applications/netwright.desktop
icon=$data/icons/hicolor/scalable/apps/netwright.svg
types=$data/mime/packages/netwright.xml
metainfo=local.netwright.Netwright.metainfo.xml

fail() {
    echo "$1" >&2
    exit 2
}

if [ "${1-}" = --remove ]; then
    rm -f "$entry" "$icon" "$types" "$data/metainfo/$metainfo"
    outcome="Netwright is no longer in the application menu."
else
    if [ -f "$here/netwright.svg" ]; then
        usual=$here/../netwright drawing=$here/netwright.svg
    else
        usual=netwright drawing=$here/../../resources/icons/netwright.svg
    fi
    program=$(command -v "${1-$usual}") || fail "There is no command “${1-$usual}”; give the path of netwright."
    program=$(realpath --no-symlinks "$program")
    case $program in
        *[\"\`\$\\%]*) fail "A desktop entry cannot safely name $program; move it to a plainer path." ;;
    esac
    install -D -m 644 "$drawing" "$icon"
    install -D -m 644 "$here/netwright.xml" "$types"
    install -D -m 644 "$here/$metainfo" "$data/metainfo/$metainfo"
    mkdir -p "$data/applications"
    { grep -v ^Exec= "$here/netwright.desktop" && printf 'Exec="%s" %%F\n' "$program"; } >"$entry"
    outcome="Netwright is in the application menu, as $program."
fi

[ ! -d "$data/mime/packages" ] || update-mime-database "$data/mime"
[ ! -d "$data/applications" ] || update-desktop-database "$data/applications"
echo "$outcome"
