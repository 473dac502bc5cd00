"""The packages, the man page and the completions."""

import os
import pty
import re
import select
import subprocess

import pytest

import harness
from product import HEAPROOT, SAMPLE, run


def commands():
    def listed(*words):
        return re.findall(
            r"^  (\w+) ", run(*words, "--help").stdout.partition("Commands:")[2].split("\n\n")[0], re.MULTILINE
        )

    return [f"{word} {member}".strip() for word in listed() for member in listed(word) or [""]]


def test_man_page_has_every_command_and_option(dumps):
    run("generate", "man", "-o", dumps / "heaproot.1")
    env = os.environ | {"MANWIDTH": "200"}
    done = subprocess.run(["man", "--warnings", "-l", dumps / "heaproot.1"], capture_output=True, text=True, env=env)
    assert (done.returncode, done.stderr) == (0, "") and "trace alloc" in commands()
    for command in commands():
        assert f"\n   {command}\n" in done.stdout
        for option in re.findall(r"--[a-z-]+", run(*command.split(), "--help").stdout):
            assert option in done.stdout


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("do", "dominators"),
        ("trace c", "collect contention counters"),
        ("trace alloc app.nettrace --sp", "--speedscope"),
        ("check a b --format s", "sarif"),
        ("diff a b --format s", ""),
        ("diff sho", ""),
    ],
)
def test_bash_completion(line, offered):
    script = (
        run("generate", "bash").stdout
        + """
        COMP_WORDS=(heaproot "$@") COMP_CWORD=$#
        _heaproot heaproot "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
        echo "${COMPREPLY[*]}"
    """
    )
    done = subprocess.run(["bash", "-c", script, "bash", *line.split()], capture_output=True, text=True, check=True)
    assert done.stdout.strip() == offered


def test_zsh_completion(dumps):
    run("generate", "zsh", "-o", dumps / "_heaproot")
    (dumps / "one-dump.core").touch()
    setup = f'fpath=({dumps} $fpath); autoload compinit; compinit -u -D; heaproot() {{ echo "<$*>" }}'
    (dumps / ".zshrc").write_text(setup)
    keyboard, terminal = pty.openpty()
    env = {"ZDOTDIR": str(dumps), "HOME": str(dumps), "TERM": "xterm", "PATH": "/usr/bin:/bin"}
    streams = {"stdin": terminal, "stdout": terminal, "stderr": terminal}
    with subprocess.Popen(["setsid", "--ctty", "--wait", "zsh", "-d", "-i"], cwd=dumps, env=env, **streams) as shell:
        try:
            for typed, completed in [
                ("dom\tone\t--dep\t", "dominators one-dump.core --depth"),
                ("trace al\t--spe\t", "trace alloc --speedscope"),
                ("check --format sa\t", "check --format sarif"),
            ]:
                os.write(keyboard, f"heaproot {typed}\n".encode())
                shown = ""
                while not re.search("<.*>", shown) and select.select([keyboard], [], [], 60)[0]:
                    shown += os.read(keyboard, 4096).decode(errors="replace")
                assert f"<{completed}>" in shown
        finally:
            shell.kill()
            os.close(keyboard)
            os.close(terminal)


def test_installed_and_as_a_deb(dumps):
    build = HEAPROOT.parent
    subprocess.run(["cmake", "--install", build, "--prefix", dumps / "prefix"], check=True)
    subprocess.run(["cpack", "--config", build / "CPackConfig.cmake", "-G", "DEB", "-B", dumps], check=True)
    (package,) = dumps.glob("*.deb")
    subprocess.run(["dpkg-deb", "--extract", package, dumps / "root"], check=True)
    assert b"libsqlite3-0" in subprocess.check_output(["dpkg-deb", "--field", package, "Depends"])
    for prefix in (dumps / "prefix", dumps / "root/usr"):
        assert b"PriceChanged" in subprocess.check_output([prefix / "bin/heaproot", "diff", *SAMPLE], cwd=dumps)
        names = {path.name for path in prefix.rglob("*")}
        assert {"heaproot.1", "_heaproot", "HeapCheckpoint.cs", "LICENSE", "llvm-19-dev.txt", "sql.md"} <= names
        assert not any(name.endswith((".h", ".a")) for name in names)


@pytest.mark.slow
@pytest.mark.parametrize("part", ["packages", "user", "clone"])
def test_every_way_to_install(part):
    if part == "packages":
        subprocess.run([harness.REPO / "scripts/package"], check=True)
    done = subprocess.run([harness.REPO / "scripts/check-install", part], capture_output=True, text=True)
    assert done.returncode == 0 and done.stdout.count("ok: ") == {"packages": 4, "user": 2, "clone": 1}[part], (
        done.stderr
    )
