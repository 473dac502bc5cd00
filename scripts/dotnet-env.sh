# shellcheck shell=bash
# Sourced by the scripts that use .NET: selects the SDK that install-dotnet chose.

tools=${HEAPROOT_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/heaproot/tools}

export DOTNET_ROOT=$tools/dotnet-sdk
export PATH=$DOTNET_ROOT:$PATH
export DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_NOLOGO=1 DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=1
export DOTNET_GENERATE_ASPNET_CERTIFICATE=false DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1
# No build process may outlive the script that started it.
export DOTNET_CLI_USE_MSBUILD_SERVER=0 MSBUILDDISABLENODEREUSE=1
