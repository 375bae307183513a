#!/bin/bash
# Follows the README in a new minimal Debian 12 that has only git and make added, and then tries
# the package in a second one that has nothing added. Needs root and debootstrap.
# shellcheck disable=SC2016
set -euo pipefail

if [[ $# != 1 || -e $1 ]]; then
    echo "usage: $0 NEW-FOLDER" >&2
    exit 2
fi
folder=$(realpath "$1")
checkout=$(cd "$(dirname "$0")/../.." && pwd)

# The mounts are private to the command, and end with it.
inside() {
    unshare --mount bash -c 'mount -t proc proc "$0/proc" && mount --rbind /dev "$0/dev" &&
        exec chroot "$0" env -u MAKEFLAGS PATH=/usr/sbin:/usr/bin HOME=/root bash -euxc "$1"' "$@"
}

mkdir "$folder"
debootstrap --variant=minbase bookworm "$folder/bare"
# As in a container: a package's services are not started.
printf '#!/bin/sh\nexit 101\n' | install /dev/stdin "$folder/bare/usr/sbin/policy-rc.d"
cp -a "$folder/bare" "$folder/builder"
git clone --bare --no-local "$checkout" "$folder/builder/orrery.git"

inside "$folder/builder" 'apt-get update; apt-get install --yes git make
    git clone file:///orrery.git /root/orrery; cd /root/orrery; make run; make deb'
cp "$folder"/builder/root/orrery/build/orrery_*.deb "$folder/bare/orrery.deb"
inside "$folder/bare" 'apt-get update; apt-get install --yes /orrery.deb; cd /tmp
    orrery test /usr/share/orrery/examples; orrery fuzz --runs 20
    export ORRERY_PASSWORD=secret PGPASSWORD=secret
    coproc NODE { exec orrery start --store store --listen 127.0.0.1:0; }
    trap "kill $NODE_PID" EXIT; read -r _ url <&"${NODE[0]}"; orrery conform "$url"'
# npm trusts what this machine does, which matters behind a proxy.
cp /etc/ssl/certs/ca-certificates.crt "$folder/builder/host.crt"
inside "$folder/builder" 'cd /root/orrery; NODE_EXTRA_CA_CERTS=/host.crt make test'
