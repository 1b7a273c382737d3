#!/bin/sh
# Copies the extension into a PostgreSQL installation: sh install.sh [PG_CONFIG]. DESTDIR is put before its folders.
set -eu
pg_config=@pg_config@
[ -x "$pg_config" ] || pg_config=pg_config
pg_config=${1:-$pg_config}
if ! version=$("$pg_config" --version); then
    echo "Give the path of the server's pg_config: sh $0 PATH" >&2
    exit 1
fi
case $version in
"PostgreSQL "@major@[!0-9]*) ;;
*)
    echo "This was built for PostgreSQL @major@, and $pg_config is of $version. Run udf build again, with --pg-config $pg_config." >&2
    exit 1
    ;;
esac

libraries=${DESTDIR:-}$("$pg_config" --pkglibdir)
scripts=${DESTDIR:-}$("$pg_config" --sharedir)/extension
if ! mkdir -p "$libraries" "$scripts" 2>/dev/null || [ ! -w "$libraries" ] || [ ! -w "$scripts" ]; then
    echo "Cannot write to $libraries and $scripts. Run this with sudo." >&2
    exit 1
fi
cd "$(dirname "$0")"
# install makes new files, so a session that has the old ones open goes on.
install -m 755 @binaries@ "$libraries"
install -m 644 @scripts@ "$scripts"
echo Installed @name@ @version@ for "$version".
