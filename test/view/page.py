"""Opens the page of statreg report as a file, in the browser that PAGE_BROWSER names."""

import atexit
import contextlib
import functools
import os
from pathlib import Path

from browser import browser
from command import CommandTest
from firefox import firefox
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.actions.action_builder import ActionBuilder
from selenium.webdriver.common.actions.pointer_input import PointerInput
from selenium.webdriver.common.by import By


@functools.cache
def shared_driver():
    stack = contextlib.ExitStack()
    atexit.register(stack.close)
    start = {"chromium": browser, "firefox": firefox}[os.environ["PAGE_BROWSER"]]
    return stack.enter_context(start())


class PageTest(CommandTest):
    @classmethod
    def setUpClass(cls):
        cls.driver = shared_driver()

    def open(self, *arguments, address=""):
        # A new name each time, or the browser might only go to another part of the old page.
        self.page = Path(f"page{len(os.listdir())}.html")
        self.output("report", "-o", self.page, *arguments)
        self.driver.get(self.page.absolute().as_uri() + (address and "#" + address))

    def tearDown(self):
        self.assertEqual(self.driver.take_errors(), [])
        self.assertEqual(self.run_script("return performance.getEntriesByType('resource')"), [])

    def run_script(self, *script):
        return self.driver.execute_script(*script)

    def find(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def each(self, selector, expression):
        return self.run_script(
            "return [...document.querySelectorAll(arguments[0])]"
            f".filter(node => node.getClientRects().length).map(node => {expression})", selector)

    def texts(self, selector):
        return [" ".join(text.split())
                for text in self.each(selector, "node.innerText ?? node.textContent")]

    def click(self, selector, text):
        self.each(selector, "node")[self.texts(selector).index(text)].click()

    def search(self, text):
        box = self.find("#search")
        self.run_script("arguments[0].focus(); arguments[0].select()", box)
        box.send_keys(text or Keys.DELETE)

    def paste_search(self, text):
        self.run_script("""const box = document.getElementById("search");
            box.value = arguments[0];
            box.dispatchEvent(new Event("input"));""", text)

    def tap(self, node):
        actions = ActionBuilder(self.driver, mouse=PointerInput("touch", "finger"), duration=0)
        actions.pointer_action.move_to(node).pointer_down().pointer_up()
        actions.perform()

    def hover(self, node):
        ActionChains(self.driver, duration=0).move_to_element(node).perform()

    def tip(self, node):
        """Only pretends to move the mouse there, which is far quicker than hover."""
        return self.run_script("""
            arguments[0].scrollIntoView({block: "center"});
            const {x, y, width, height} = arguments[0].getBoundingClientRect();
            const [clientX, clientY] = [Math.floor(x + width / 2), Math.floor(y + height / 2)];
            document.elementFromPoint(clientX, clientY).dispatchEvent(new PointerEvent(
                "pointermove", {clientX, clientY, pointerType: "mouse", bubbles: true}));
            const tip = document.getElementById("tip");
            return tip.hidden ? "" : tip.innerText;""", node)
