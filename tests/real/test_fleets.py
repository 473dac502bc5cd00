"""Signatures, profiles in the real pprof, and metrics in Debian's Prometheus."""

import http.client
import json
import re
import socket
import subprocess
import time
from contextlib import contextmanager
from urllib.parse import quote

import pytest
import yaml

import harness
from harness.toolchain import TOOLS, required
from product import HEAPROOT, SAMPLE, error, result, run, warning_codes
from soaking import gate

# Of Shop.PriceFeed.PriceChanged. Budgets store it, so it never changes.
EVENT_SIGNATURE = "306d5fbe3fca5e1b"
ALERTS = harness.REPO / "packaging/heaproot-alerts.yml"


def signatures(runtime, gc, folder):
    """Of all leaks that can share a process."""
    shapes = [shape for shape in harness.leak_shapes() if shape not in ("array-pool", "plateau", "blocked-finalizer")]
    with harness.start("Leaks", "--together", *shapes, runtime=runtime, gc=gc) as app:
        result("collect", "-p", app.pid, "-o", folder / "before.hrsnap")
        app.round(3)
        roots = result("diff", folder / "before.hrsnap", f"pid:{app.pid}", "--min-size", "100KB")["growth_roots"]
    # What the runtime notes about the generated types lies in other structures from version to version.
    planted = [root for root in roots if root["shape"] != "runtime_tables" and "GCHeapHash" not in root["name"]]
    return {root["signature"]: root["name"] for root in planted}


def test_a_leak_has_one_signature_on_every_runtime_and_gc(dumps):
    expected = signatures(10, "workstation", dumps)
    assert len(expected) >= 35
    for runtime, gc in [(6, "server"), (8, "segments"), (11, "server")]:
        found = signatures(runtime, gc, dumps)
        assert {key: (expected | found)[key] for key in found.keys() ^ expected.keys()} == {}, runtime


def test_budgets_allow_by_signature(dumps):
    event, quotes = (root["signature"] for root in result("diff", *SAMPLE)["growth_roots"])
    assert event == EVENT_SIGNATURE
    budget = dumps / "leaks.toml"
    budget.write_text(f'[[allow]]\nsignature = "{event}"\nreason = "known"\n')
    one = gate("check", *SAMPLE, "--budget", budget)["result"]
    assert [found["root"] for found in one["violations"]] == ["Shop.QuoteService._byRequest"]
    assert (one["allowances"][0]["signature"], one["allowances"][0]["used"]) == (event, True)

    both = [*SAMPLE, "--budget", budget, "--allow-signature", f"{quotes}=known too"]
    assert gate("check", *both, "--write-budget", dumps / "draft.toml")["result"]["verdict"] == "pass"
    assert gate("check", *SAMPLE, "--budget", dumps / "draft.toml")["result"]["verdict"] == "pass"
    assert gate("check", *both, "--no-live", "CartSession")["result"]["verdict"] == "pass"
    assert "unused_allowance" in warning_codes(gate("check", *SAMPLE, "--allow-signature", f"{'0' * 16}=gone"))

    budget.write_text(budget.read_text() + 'max_growth = "1 MB"\n')
    assert [found["rule"] for found in gate("check", *both)["result"]["violations"]] == ["allow.max_growth"]
    for wrong in ('signature = "Shop.Cart"', f'signature = "{event}"\npath = "Cart._items"'):
        budget.write_text(f'[[allow]]\n{wrong}\nreason = "known"\n')
        assert "signature" in error("check", *SAMPLE, "--budget", budget, status=2)["message"]


def test_sarif_has_the_fingerprint_that_code_scanning_reads():
    def fingerprints(*inputs):
        results = json.loads(run("check", *inputs, "--format", "sarif").stdout)["runs"][0]["results"]
        return [one["partialFingerprints"]["primaryLocationLineHash"] for one in results]

    found = fingerprints(*SAMPLE)
    assert len(set(found)) == 2 and all(re.fullmatch("[0-9a-f]{16}:1", one) for one in found)
    assert fingerprints(harness.REPO / "fixtures/dumps/shop-v4.hrsnap", SAMPLE[1]) == found


def pprof_table(*words):
    """The flat and the cumulative figure of each frame."""
    command = ["go", "tool", "pprof", "-symbolize=none", "-top", "-nodefraction=0", "-nodecount=100000", *words]
    rows = re.findall(
        r"^ *(-?\d+)B? .*?% .*?% +(-?\d+)B? +\S+% +(.*)$", subprocess.check_output(command, text=True), re.M
    )
    return {name: (int(flat), int(cumulative)) for flat, cumulative, name in rows}


def test_pprof_opens_two_profiles_and_subtracts_them(dumps):
    before, after = (dumps / f"{name}.pb.gz" for name in ("before", "after"))
    for dump, profile in zip(SAMPLE, (before, after), strict=True):
        result("convert", dump, "-o", profile)
    table = pprof_table("-unit=B", after)
    assert sum(flat for flat, _ in table.values()) == result("dominators", SAMPLE[1])["live_bytes"]
    assert "System.Action<System.Decimal>" in table
    assert pprof_table("-sample_index=inuse_objects", after)["Shop.CartSession"][0] == 22_000

    change = pprof_table("-unit=B", "-base", before, after)
    for root in result("diff", *SAMPLE)["growth_roots"]:
        frame = next(name for name in change if name.endswith(root["field"]))
        assert change[frame][1] == pytest.approx(root["bytes_delta"], rel=0.001)
    assert pprof_table("-unit=B", after, after)["Shop.CartSession"][0] == 2 * table["Shop.CartSession"][0]


def prometheus_program(name):
    return required(TOOLS / "prometheus/usr/bin" / name, "Debian's Prometheus")


def get(port, path, host="127.0.0.1", **headers):
    connection = http.client.HTTPConnection(host, port, timeout=30)
    try:
        connection.request("GET", path, headers=headers)
        reply = connection.getresponse()
        return reply.status, reply.read().decode()
    finally:
        connection.close()


@contextmanager
def running(*command):
    with subprocess.Popen(
        list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    ) as child:
        try:
            yield child
        finally:
            child.terminate()


@contextmanager
def watching(app, folder, *options):
    """Gives the port."""
    words = ["watch", "-p", app.pid, "--interval", "1s", "--keep", 4, "-o", folder, "--metrics-port", 0, *options]
    with running(HEAPROOT, *words) as watch:
        yield int(re.search(r":(\d+)/metrics", watch.stderr.readline())[1])


def test_prometheus_scrapes_the_leak(dumps):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        own_port = probe.getsockname()[1]
    file = dumps / "heaproot.prom"
    with harness.start("Leaks", "event", "leaky") as app, watching(app, dumps, "--metrics-file", file) as port:
        job = {"job_name": "shop", "scrape_interval": "1s", "static_configs": [{"targets": [f"127.0.0.1:{port}"]}]}
        (dumps / "prometheus.yml").write_text(yaml.dump({"scrape_configs": [job], "rule_files": [str(ALERTS)]}))
        options = [f"--config.file={dumps}/prometheus.yml", f"--storage.tsdb.path={dumps}/data"]
        with running(
            prometheus_program("prometheus"), *options, f"--web.listen-address=127.0.0.1:{own_port}"
        ) as server:
            assert any("ready to receive" in line for line in server.stderr)

            def query(expression):
                return json.loads(get(own_port, "/api/v1/query?query=" + quote(expression))[1])["data"]["result"]

            for _ in range(300):
                app.round()
                time.sleep(0.3)
                if found := query("heaproot_growth_root_growth_bytes > 1e5 and heaproot_growth_root_steady == 1"):
                    break
            (leak,) = (row["metric"] for row in found)
            assert (leak["name"], leak["shape"]) == ("Leaks.PriceFeed.PriceChanged", "event")
            parts = {row["metric"]["part"]: float(row["value"][1]) for row in query("heaproot_memory_bytes")}
            assert len(parts) == 10 and parts["gc_live"] > 100_000

        assert get(port, "/metrics", Host="rebound.example")[0] == 403 and get(port, "/")[0] == 404
        with pytest.raises(ConnectionRefusedError):
            get(port, "/metrics", "127.0.0.2")
        assert "cannot listen" in error("watch", "-p", app.pid, "-o", dumps, "--metrics-port", port)["message"]
        with watching(app, dumps / "second", "--metrics-address", "127.0.0.2") as other:
            assert get(other, "/metrics", "127.0.0.2")[0] == 200
    assert leak["signature"] in file.read_text()
    subprocess.run([prometheus_program("promtool"), "check", "metrics"], input=file.read_bytes(), check=True)


def test_the_alert_fires_for_steady_growth_alone(dumps):
    def series(name, steady):
        labels = f'{{instance="a",name="{name}",signature="s"}}'
        return [
            {"series": f"heaproot_growth_root_growth_bytes{labels}", "values": "20000000x60"},
            {"series": f"heaproot_growth_root_steady{labels}", "values": f"{steady}x60"},
        ]

    alert = {
        "exp_labels": {"severity": "warning", "instance": "a", "name": "Leak", "signature": "s"},
        "exp_annotations": {
            "summary": "Leak keeps growing on a",
            "description": "It gained 20MB across the kept snapshots. Its signature is s.",
        },
    }
    case = {
        "interval": "1m",
        "input_series": series("Leak", 1) + series("Cache", 0),
        "alert_rule_test": [{"eval_time": "45m", "alertname": "DotnetMemoryLeak", "exp_alerts": [alert]}],
    }
    (dumps / "test.yml").write_text(yaml.dump({"rule_files": [str(ALERTS)], "tests": [case]}))
    for words in (["check", "rules", ALERTS], ["test", "rules", dumps / "test.yml"]):
        subprocess.run([prometheus_program("promtool"), *words], check=True)
