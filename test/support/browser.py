"""Debian's Chromium. Its headless shell costs far less than the whole browser."""

import contextlib
import os
import shutil

from selenium import webdriver
from selenium.webdriver.chrome.service import Service

TIMEOUT_S = 180
WIDTH, HEIGHT = 1400, 800
FLAGS = [
    *(["--no-sandbox"] if os.geteuid() == 0 else []),  # Root cannot have the sandbox.
    "--disable-gpu", "--disable-dev-shm-usage",
    f"--window-size={WIDTH},{HEIGHT}", "--no-proxy-server", "--disable-background-networking",
    "--disable-component-update", "--disable-breakpad", "--disable-sync", "--no-pings",
    # No name resolves, so that neither a page nor the browser can leave this host.
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


class Chromium(webdriver.Chrome):
    def take_errors(self):
        """Returns the pages' errors and warnings since the last call."""
        return self.get_log("browser")

    def set_dark(self, is_dark):
        self.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": [
            {"name": "prefers-color-scheme", "value": "dark" if is_dark else "light"}]})

    def set_size(self, width=WIDTH, height=HEIGHT):
        self.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
            "width": width, "height": height, "deviceScaleFactor": 1, "mobile": False})


@contextlib.contextmanager
def browser():
    """Yields a Selenium driver. It is slow to start, so share one among many tests."""
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium-headless-shell")
    assert options.binary_location, "chromium-headless-shell is not installed"
    for flag in FLAGS:
        options.add_argument(flag)
    with Chromium(service=Service("chromedriver"), options=options) as driver:
        driver.set_page_load_timeout(TIMEOUT_S)
        driver.set_script_timeout(TIMEOUT_S)
        yield driver
