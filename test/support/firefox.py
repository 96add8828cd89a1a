"""Debian's headless Firefox. Debian has no geckodriver, so Selenium speaks Marionette here."""

import contextlib
import json
import os
import socket
import subprocess
import tempfile
import time
from pathlib import Path

from selenium import webdriver
from selenium.common.exceptions import WebDriverException
from selenium.webdriver.remote.command import Command

from browser import HEIGHT, TIMEOUT_S, WIDTH

PREFERENCES = {
    "marionette.port": 0,
    # No name resolves, so that neither a page nor the browser can leave this host.
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.trr.mode": 5,
    # Drawing is most of the cost.
    "layout.frame_rate": 15,
    "ui.caretBlinkTime": 0,
    "ui.prefersReducedMotion": 1,
    "browser.sessionhistory.max_total_viewers": 0,
    "browser.sessionstore.interval": 10**7,
    **dict.fromkeys([
        "app.normandy.enabled", "app.update.auto", "browser.newtabpage.enabled",
        "browser.region.update.enabled", "browser.safebrowsing.malware.enabled",
        "browser.safebrowsing.phishing.enabled", "browser.search.update",
        "datareporting.healthreport.uploadEnabled", "datareporting.policy.dataSubmissionEnabled",
        "datareporting.usage.uploadEnabled", "dom.push.connection.enabled",
        "extensions.systemAddon.update.enabled", "extensions.update.enabled",
        "media.gmp-manager.updateEnabled", "network.captive-portal-service.enabled",
        "network.connectivity-service.enabled", "toolkit.telemetry.enabled",
        "toolkit.telemetry.unified",
        # These only cost time.
        "browser.chrome.site_icons", "extensions.formautofill.addresses.enabled",
        "extensions.formautofill.creditCards.enabled", "browser.preonboarding.enabled",
        "browser.translations.enable", "browser.ml.enable", "browser.formfill.enable",
        "signon.rememberSignons",
        "browser.newtab.preload", "dom.ipc.processPrelaunch.enabled", "fission.autostart",
        "general.smoothScroll", "places.history.enabled",
    ], False),
}
COMMANDS = {
    Command.CLEAR_ELEMENT: "ElementClear",
    Command.CLICK_ELEMENT: "ElementClick",
    Command.FIND_ELEMENT: "FindElement",
    Command.FIND_ELEMENTS: "FindElements",
    Command.GET: "Navigate",
    Command.GET_CURRENT_URL: "GetCurrentURL",
    Command.GET_ELEMENT_PROPERTY: "GetElementProperty",
    Command.GET_ELEMENT_RECT: "GetElementRect",
    Command.GET_ELEMENT_TEXT: "GetElementText",
    Command.GO_BACK: "Back",
    Command.NEW_SESSION: "NewSession",
    Command.PRINT_PAGE: "Print",
    Command.REFRESH: "Refresh",
    Command.SCREENSHOT: "TakeScreenshot",
    Command.SEND_KEYS_TO_ELEMENT: "ElementSendKeys",
    Command.SET_TIMEOUTS: "SetTimeouts",
    Command.W3C_ACTIONS: "PerformActions",
    Command.W3C_CLEAR_ACTIONS: "ReleaseActions",
    Command.W3C_EXECUTE_SCRIPT: "ExecuteScript",
    Command.W3C_EXECUTE_SCRIPT_ASYNC: "ExecuteAsyncScript",
}


class Marionette:
    """A message is its length, a colon and JSON. The commands are WebDriver's, by other names."""

    def __init__(self, stream):
        self.stream = stream
        self.receive()

    def receive(self):
        length = b""
        while (byte := self.stream.read(1)).isdigit():
            length += byte
        assert byte == b":", "Firefox has gone"
        return json.loads(self.stream.read(int(length)))

    def call(self, name, parameters):
        message = json.dumps([0, 0, name, parameters]).encode()
        self.stream.write(b"%d:%b" % (len(message), message))
        self.stream.flush()
        *_, error, result = self.receive()
        if error:
            raise WebDriverException(f"{error['error']}: {error['message']}")
        return result

    def execute(self, command, parameters):
        if command == Command.NEW_SESSION:
            parameters = {}
        parameters.pop("sessionId", None)
        result = self.call("WebDriver:" + COMMANDS[command], parameters)
        return result if isinstance(result, dict) and "value" in result else {"value": result}


class Firefox(webdriver.Remote):
    """Has the methods that browser.Chromium adds to Selenium's."""

    def run_in_browser(self, script, *arguments):
        self.command_executor.call("Marionette:SetContext", {"value": "chrome"})
        try:
            return self.execute_script(script, *arguments)
        finally:
            self.command_executor.call("Marionette:SetContext", {"value": "content"})

    def take_errors(self):
        return self.run_in_browser("""
            const errors = Services.console.getMessageArray().filter(each =>
                each instanceof Ci.nsIScriptError && each.sourceName.startsWith("file:"));
            Services.console.reset();
            return errors.map(String);""")

    def set_dark(self, is_dark):
        self.run_in_browser(
            "gBrowser.selectedBrowser.browsingContext.prefersColorSchemeOverride = arguments[0]",
            "dark" if is_dark else "light")

    def set_size(self, width=WIDTH, height=HEIGHT):
        # A window cannot be as narrow as a phone, but the page's part of it can.
        self.run_in_browser("""
            const [minWidth, minHeight] = [...arguments].map(size => size + "px");
            Object.assign(gBrowser.selectedBrowser.style,
                          {minWidth, minHeight, maxWidth: minWidth, maxHeight: minHeight});
            gBrowser.selectedBrowser.getBoundingClientRect();""", width, height)


def marionette_port(process, profile):
    path, deadline = Path(profile, "MarionetteActivePort"), time.monotonic() + TIMEOUT_S
    while not (path.exists() and path.read_text()):
        assert process.poll() is None and time.monotonic() < deadline, \
            "Firefox did not start:\n" + Path(profile, "log").read_text()
        time.sleep(0.05)
    return int(path.read_text())


@contextlib.contextmanager
def firefox():
    """Yields a Selenium driver. It is slow to start, so share one among many tests."""
    with contextlib.ExitStack() as stack:
        profile = stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
        Path(profile, "user.js").write_text("".join(
            f'user_pref("{name}", {json.dumps(value)});\n' for name, value in PREFERENCES.items()))
        log = stack.enter_context(Path(profile, "log").open("w"))
        process = stack.enter_context(subprocess.Popen(
            ["firefox-esr", "--headless", "--marionette", "--remote-allow-system-access",
             "--no-remote", "--profile", profile],
            stdout=log, stderr=log, cwd=profile, env={
                **os.environ, "HOME": profile, "MOZ_CRASHREPORTER_DISABLE": "1",
                "MOZ_HEADLESS_WIDTH": str(WIDTH + 20), "MOZ_HEADLESS_HEIGHT": str(HEIGHT + 20)}))
        stack.callback(process.kill)
        link = stack.enter_context(
            socket.create_connection(("127.0.0.1", marionette_port(process, profile)), TIMEOUT_S))
        driver = Firefox(Marionette(stack.enter_context(link.makefile("rwb"))),
                         options=webdriver.FirefoxOptions())
        driver.file_detector = webdriver.remote.file_detector.UselessFileDetector()
        driver.set_script_timeout(TIMEOUT_S)
        driver.run_in_browser("gNavToolbox.style.display = 'none'")
        driver.command_executor.call("WebDriver:MaximizeWindow", {})
        driver.set_size()
        yield driver
