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

    def open(self, *arguments):
        self.output("report", "-o", "page.html", *arguments)
        self.driver.get(Path("page.html").absolute().as_uri())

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

    def tip(self, node):
        self.run_script("arguments[0].scrollIntoView({block: 'center'})", node)
        ActionChains(self.driver, duration=0).move_to_element(node).perform()
        return self.find("#tip").text
