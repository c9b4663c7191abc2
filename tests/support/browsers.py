"""Chromium and Firefox through WebDriver, behind the few calls that the page's tests and its benchmark make."""

import os
import shutil

from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

PROGRAMS = {
    "chromium": (["chromium", "chromium-browser"], ["chromedriver"]),
    "firefox": (["firefox-esr", "firefox"], ["geckodriver"]),
}
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic", "--disable-sync"]
WATCH = """() => {
  window.problems = [];
  for (const kind of ["error", "securitypolicyviolation"]) addEventListener(kind, (e) => problems.push(e.message ?? e.blockedURI));
}"""


def started(name, is_dark=False):
    """The browser of this name with no window, or None if it or its driver is not installed."""
    browser, driver = (next(filter(None, map(shutil.which, names)), None) for names in PROGRAMS[name])
    if not (browser and driver):
        return None
    options = webdriver.ChromeOptions() if name == "chromium" else webdriver.FirefoxOptions()
    options.binary_location, options.enable_bidi = browser, True
    options.add_argument("--headless")
    if name == "firefox":
        options.set_preference("layout.css.prefers-color-scheme.content-override", 0 if is_dark else 1)
        session = webdriver.Firefox(options, webdriver.FirefoxService(driver))
    else:
        is_root = hasattr(os, "geteuid") and os.geteuid() == 0
        for argument in [*QUIET, *["--no-sandbox"] * is_root, *["--force-dark-mode"] * is_dark]:
            options.add_argument(argument)
        session = webdriver.Chrome(options, webdriver.ChromeService(driver))
    session.script.pin(WATCH)
    return session


class Page:
    def __init__(self, session, address, width=1100):
        self.session = session
        session.get("about:blank")
        self.resize(width)
        session.get(address)

    def resize(self, width):
        size = {"width": width, "height": 800}
        self.session.browsing_context.set_viewport(self.session.current_window_handle, size)
        self.wait_for(f"innerWidth === {width}")
        self.session.execute_async_script("requestAnimationFrame(() => requestAnimationFrame(arguments[0]))")

    def evaluate(self, expression):
        return self.session.execute_script(f"return {expression}")

    def wait_for(self, expression):
        WebDriverWait(self.session, 30, poll_frequency=0.02).until(lambda _: self.evaluate(expression))

    def all(self, selector):
        return self.session.find_elements(By.CSS_SELECTOR, selector)

    def one(self, selector):
        return self.session.find_element(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        script = (
            "return [...document.querySelectorAll(arguments[0])].map((e) => e.innerText ?? e.textContent)"
        )
        return self.session.execute_script(script, selector)

    def text(self, selector):
        return self.texts(selector)[0]

    def click(self, selector):
        """Click an element, clear of the bar that sticks to the top."""
        self.session.execute_script("arguments[0].scrollIntoView({ block: 'center' })", self.one(selector))
        self.one(selector).click()

    def fill(self, selector, *keys):
        """Type over what a box holds."""
        self.session.execute_script("arguments[0].focus(); arguments[0].select()", self.one(selector))
        webdriver.ActionChains(self.session).send_keys(*keys).perform()
