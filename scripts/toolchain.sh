# shellcheck shell=bash
# Finds or makes the toolchain that ./dev works with.  Sourced, with TOP set to
# the checkout.  The system's own is used if it is complete; otherwise a Debian
# trixie root is made in a cache folder and entered through bubblewrap.

top=${top:?}
cache=${GOMP_OFFLOAD_DEV_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/gomp-offload}

# The Debian packages that building, testing and linting need.
packages ()
{
  sed 's/#.*//' "$top/scripts/packages.txt" | xargs -n 1
}

system_is_complete ()
{
  local package
  for package in $(packages); do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2> /dev/null) == installed ]] \
      || return 1
  done
}

# Installs the two programs that make and enter the root.
install_root_tools ()
{
  type -P mmdebstrap bwrap > /dev/null && return
  type -P apt-get > /dev/null \
    || die "install mmdebstrap and bubblewrap, then try again"
  local sudo=()
  if ((EUID != 0)); then
    type -P sudo > /dev/null || die "have root install mmdebstrap, bubblewrap," \
      "uidmap and debian-archive-keyring, then try again"
    sudo=(sudo)
  fi
  say "installing mmdebstrap and bubblewrap"
  { "${sudo[@]}" apt-get -q update \
      && "${sudo[@]}" apt-get -q install -y mmdebstrap bubblewrap uidmap \
           debian-archive-keyring
  } >&2 || die "could not install mmdebstrap and bubblewrap"
}

# Makes the root at ROOT.  It is built beside its final place and then renamed,
# so that an interrupted attempt is never taken for a finished one.
make_root ()
{
  local root=$1 option options=()
  say "making a Debian trixie root in $root (once; about a minute)"
  while read -r option; do
    options+=("--aptopt=$option")
  done < <(apt-config dump 2> /dev/null \
             | grep -E '^Acquire::(https?::Proxy|Check-Valid-Until|Check-Date)')
  rm -rf "$root.new"
  mkdir "$root.new"
  mmdebstrap --variant=apt --format=tar --include="$(packages | paste -sd,)" \
    "${options[@]}" trixie - 2> "$cache/mmdebstrap.log" \
    | tar -x -C "$root.new" --no-same-owner --exclude='./dev/*' \
    || die "mmdebstrap failed; see $cache/mmdebstrap.log"
  mv "$root.new" "$root"
}

# Prints the files of the host's NVIDIA driver, which the root lacks.
driver_libraries ()
{
  PATH=$PATH:/sbin ldconfig -p \
    | awk '/x86-64/ && $1 ~ /^lib(cuda\.so\.1|nvidia-)/ { print $NF }'
}

# Replaces this process with COMMAND..., run where the toolchain is.
enter_toolchain ()
{
  export GOMP_OFFLOAD_DEV_INSIDE=1
  system_is_complete && exec "$@"

  [[ $(uname -sm) == "Linux x86_64" ]] || die "only x86-64 GNU/Linux is supported"
  local root
  root=$cache/trixie-$(packages | sort | sha256sum | cut -c 1-12)
  install_root_tools
  if [[ ! -d $root ]]; then
    bwrap --ro-bind / / true \
      || die "bubblewrap needs user namespaces; see \"Setting up\" in docs/testing.md"
    mkdir -p "$cache"
    (flock 9 && { [[ -d $root ]] || make_root "$root"; }) 9> "$cache/lock" || exit
  fi

  local path binds=()
  for path in usr etc bin sbin lib lib64; do
    binds+=(--ro-bind "$root/$path" "/$path")
  done
  for path in /tmp /sys "${TMPDIR-}" "$HOME" "$top" "$PWD"; do
    case $path in
      # The root is read-only, so a mount point within it must be made first.
      /usr/src/?* | /usr/local/?*) mkdir -p "$root$path" ;;
      # These would hide the toolchain.
      '' | / | /usr | /usr/* | /etc | /etc/*) continue ;;
    esac
    binds+=(--bind-try "$path" "$path")
  done
  for path in $(driver_libraries) $(type -P nvidia-smi); do
    binds+=(--ro-bind "$path" "/opt/driver/${path##*/}")
  done
  binds+=(--ro-bind-try "${CUDA_HOME:-/usr/local/cuda}" /opt/cuda)

  # These describe the host's toolchain.
  unset CC CXX CPATH LIBRARY_PATH LD_PRELOAD PKG_CONFIG_PATH ACLOCAL_PATH
  exec bwrap "${binds[@]}" --dev-bind /dev /dev --proc /proc \
    --ro-bind /etc/passwd /etc/passwd --ro-bind /etc/group /etc/group \
    --die-with-parent --setenv LC_ALL C.UTF-8 \
    --setenv PATH /usr/sbin:/usr/bin:/opt/driver --setenv CUDA_HOME /opt/cuda \
    --setenv LD_LIBRARY_PATH /opt/driver "$@"
}
