"""--html, as headless Chromium builds it."""
import os
import resource
import shutil
import subprocess
from html.parser import HTMLParser

import pytest
from logs import PORT_DOWN, dmesg, nvme_failed
from test_cluster import mostly_culprit, write_job

MARKUP = "<script>document.title='run'</script><img src=//192.0.2.1/x onerror='x'>\" & '"
ROWS = ["00000000 00000000 00000000 00000000"] * 3 + ["00000000 93005204 0a000167 0044e6d2"]


class Page(HTMLParser):
    """Each element as (tag, attributes, the text that it starts with)."""

    def __init__(self, markup):
        super().__init__()
        self.elements, self.text = [], ""
        self.feed(markup)

    def handle_starttag(self, tag, attributes):
        self.elements.append([tag, dict(attributes), None])

    def handle_data(self, data):
        self.text += data
        if self.elements and self.elements[-1][2] is None:
            self.elements[-1][2] = data

    def all(self, tag, style=None):
        return [element for element in self.elements if element[0] == tag and style in (None, element[1].get("class"))]


@pytest.fixture
def render(rdmadiag, tmp_path):
    chromium = shutil.which("chromium") or pytest.skip("chromium is not installed")

    def load(*words, **options):
        rdmadiag.run(*words, "--html", tmp_path / "page.html", **options)
        flags = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
                 "--disable-component-update", "--disable-sync", f"--user-data-dir={tmp_path}/profile"]
        flags += ["--no-sandbox"] if os.geteuid() == 0 else []
        page = Page(subprocess.run([chromium, *flags, "--dump-dom", (tmp_path / "page.html").as_uri()],
                                   capture_output=True, text=True, timeout=120, check=True).stdout)
        assert not [element for element in page.elements if {"src", "href"} & set(element[1]) or element[0] == "script"]
        return page
    return load


@pytest.mark.full
def test_markup_in_a_log_stays_text_and_cqe_bytes_are_coloured(render):
    lines = ["mlx5_0:dump_cqe:262:(pid 0): dump error cqe " + MARKUP, *ROWS, nvme_failed(5)]
    page = render("log", stdin=dmesg(*((900 + number / 100, line) for number, line in enumerate(lines))))
    assert MARKUP in page.text and page.all("title")[0][2] == "rdmadiag log"
    assert "local protection error" in page.all("h1")[0][2]
    coloured = {text: attributes["class"] for _, attributes, text in page.all("span") if "title" in attributes}
    assert len({coloured[byte] for byte in ("93", "52", "04", "0a", "67")}) == 5


@pytest.mark.full
def test_512_hosts_fit_one_screen_with_the_trigger_apart(render, tmp_path):
    (tmp_path / "logs").mkdir()
    page = render("log", write_job(tmp_path / "logs", mostly_culprit, PORT_DOWN))
    assert page.all("h1")[0][2].startswith("node17 is the peer")
    assert float(page.all("svg")[0][1]["viewbox"].split()[3]) < 450
    assert (len(page.all("circle", "trigger")), len(page.all("circle", "error"))) == (1, 511)


@pytest.mark.full
def test_doctor_leads_with_what_failed(render, root):
    page = render("doctor", "--from", root / "examples/sosreport-node07", status=1)
    assert "failed" in page.all("h1")[0][2]
    assert page.text.index("pcie_link") < page.text.index("Passed")


@pytest.mark.full
def test_replay_has_a_lane_for_each_end(render):
    page = render("replay", "--ulp", "nvme", "--outage", "30")
    assert "the QP survivesno" in page.text
    assert {"local", "peer"} <= {text for _, _, text in page.all("text")}


def test_a_failed_write_leaves_the_old_page(rdmadiag, tmp_path):
    (tmp_path / "page.html").write_text("old")
    done = rdmadiag.run("log", "--html", tmp_path / "page.html", "--force", stdin=nvme_failed(4), status=2,
                        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)))
    assert "cannot write" in done.stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
