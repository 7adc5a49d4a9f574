"""The monitor behind nginx, which adds TLS, set up as docs/monitor.md says."""

import re
import shutil
import socket
import subprocess

import pytest
from playwright.sync_api import expect

from deploy.local_stack import free_port
from tests.services import PATIENCE, wait_until
from tests.streams.web.harness import edit, event, require, show, speaker_row
from tests.support import ROOT

NGINX = shutil.which("nginx") or shutil.which("/usr/sbin/nginx")
CONFIGURATION = """
daemon off;
master_process off;
pid nginx.pid;
events {}
http {
  access_log off;
  client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
  server {
    listen 127.0.0.1:PORT ssl;
    ssl_certificate certificate.pem;
    ssl_certificate_key key.pem;
    LOCATION
  }
}
"""


@pytest.fixture
def start_proxy(tmp_path):
    require(NGINX and shutil.which("openssl"), "this test needs nginx and openssl")
    started = []

    def start(monitor):
        certificate = "req -x509 -newkey rsa:2048 -nodes -subj /CN=127.0.0.1 -keyout key.pem -out certificate.pem"
        subprocess.run(["openssl", *certificate.split()], cwd=tmp_path, check=True, capture_output=True)
        location = re.search(r"```nginx\n(.*?)```", (ROOT / "docs" / "monitor.md").read_text(), re.DOTALL)[1]
        port = free_port()
        text = CONFIGURATION.replace("PORT", str(port)).replace("LOCATION", location.replace("8700", str(monitor.port)))
        (tmp_path / "nginx.conf").write_text(text)
        started.append(subprocess.Popen([NGINX, "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"]))

        def is_listening():
            assert started[-1].poll() is None, "nginx ended"
            with socket.socket() as probe:
                return probe.connect_ex(("127.0.0.1", port)) == 0

        wait_until(is_listening, "nginx")
        return f"https://127.0.0.1:{port}/rolecall/"

    yield start
    for process in started:
        process.terminate()
        process.wait(PATIENCE)


def test_the_page_is_live_and_can_be_edited_through_a_tls_proxy(page, start_monitor, start_proxy, talk):
    lines = show(talk)
    monitor = start_monitor("-", "--token", "open-sesame").wait_until_ready()
    page.goto(start_proxy(monitor))
    page.get_by_label("Access token").fill("open-sesame")
    page.keyboard.press("Enter")
    monitor.say(event("open", talk), lines[0])
    page.get_by_role("link", name=talk).click()
    # A proxy that buffered would hold back changes as small as these.
    for said in (2, 3):
        monitor.say(lines[said - 1])
        expect(page.locator(".line")).to_have_count(said)
    edit(page, "SPEAKER_00", name="Mimi")
    expect(speaker_row(page, "Mimi")).to_be_visible()

    monitor.stop()

    expect(page.locator("#stale")).to_contain_text("connection to the monitor is lost")
    edit(page, "SPEAKER_00", name="Unsent")
    expect(page.locator("dialog .failure")).to_have_text("Not saved. The monitor cannot be reached.")
