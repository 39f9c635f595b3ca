# shellcheck shell=bash
# The system packages that Vulkiln needs, by their Debian names, and how to install them. Other scripts source this.

# shellcheck disable=SC2034 # The scripts that source this file use the lists.
{
    # A linker, the Vulkan loader, drivers (a software one among them), the libraries that winit opens, and what
    # sound and gamepads are built against.
    run_packages=(gcc libc6-dev libvulkan1 mesa-vulkan-drivers libx11-6 libx11-xcb1 libxcursor1 libxi6
        libxkbcommon0 libxkbcommon-x11-0 libwayland-client0 pkg-config libasound2-dev libudev-dev)
    # Validation, display servers that need no screen, and a build system that drives the compiler.
    test_packages=(vulkan-validationlayers xvfb xdotool weston make)
    # Debian's build of SwiftShader, a second driver. Other distributions do not package it.
    optional_test_packages=(chromium-common)
}

say() {
    printf '%s: %s\n' "${0##*/}" "$*" >&2
}

has() {
    command -v "$1" >/dev/null
}

require_cargo() {
    has cargo || PATH=$PATH:${CARGO_HOME:-$HOME/.cargo}/bin
    if ! has cargo; then
        say "error: Rust is not installed; get it from https://rustup.rs"
        exit 1
    fi
}

as_root() {
    if ((EUID == 0)); then
        "$@"
    elif has sudo; then
        sudo "$@"
    else
        say "error: sudo is not installed; run this as root and try again: $*"
        exit 1
    fi
}

is_installed() {
    [[ $(dpkg-query --show --showformat='${db:Status-Status}\n' "$1" 2>/dev/null) =~ (^|$'\n')installed ]]
}

is_offered() {
    [[ $(LC_ALL=C apt-cache policy "$1" 2>/dev/null) =~ Candidate:\ [^\(] ]]
}

update_package_lists() {
    # One unreachable source fails the update, though the others may well have all that is needed.
    [[ ${lists_updated-} ]] || as_root apt-get update -qq || say "warning: some package lists could not be updated"
    lists_updated=true
}

# Installs those of the named packages that are missing. Without apt, names them and goes on.
install_packages() {
    if ! has apt-get || ! has dpkg-query; then
        say "this system has no apt; if something is missing, install its counterparts of: $*"
        return
    fi
    local package missing=()
    for package; do
        is_installed "$package" || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    say "installing ${missing[*]}"
    update_package_lists
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${missing[@]}" >/dev/null
}

# Installs those of the named packages that this distribution offers.
install_offered_packages() {
    has apt-get || return 0
    local package
    for package; do
        # Elsewhere a package that is never offered would cost a password at every run.
        if [[ ${CI-} == true ]] && ! is_installed "$package"; then
            update_package_lists
        fi
        if is_offered "$package"; then
            install_packages "$package"
        fi
    done
}
