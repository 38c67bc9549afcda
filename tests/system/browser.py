"""Headless Chromium on a broker's web page."""

import os
import shutil
from urllib.parse import urlencode

from processes import until
from selenium import webdriver
from selenium.webdriver.chrome.service import Service

FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--disable-dev-shm-usage",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-first-run",
]


def program(name):
    path = shutil.which(name)
    assert path, f"{name} is not in PATH: run scripts/install-packages browser"
    return path


class Browser:
    def __init__(self, folder):
        options = webdriver.ChromeOptions()
        options.binary_location = program("chromium")
        options.set_capability("goog:loggingPrefs", {"browser": "WARNING"})
        as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
        for flag in [*FLAGS, *as_root, f"--user-data-dir={folder}"]:
            options.add_argument(flag)
        self.driver = webdriver.Chrome(service=Service(program("chromedriver")), options=options)
        self.url = None
        self.resize(1400, 900)

    def close(self):
        self.driver.quit()

    def resize(self, width, height):
        metrics = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)

    def prefer(self, theme):
        features = [{"name": "prefers-color-scheme", "value": theme}]
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})

    def open(self, view, **params):
        """If the page is loaded already, only the part after # changes."""
        self.driver.get(f"{self.url}/#/{view}?{urlencode(params)}")

    def run(self, script, *arguments):
        return self.driver.execute_script(script, *arguments)

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map((e) => e.textContent)"
        return self.run(script, selector)

    def count(self, selector):
        return self.run("return document.querySelectorAll(arguments[0]).length", selector)

    def see(self, words, selector="main"):
        until(
            lambda: any(words in text for text in self.texts(selector)),
            f"{selector} has {words!r}",
        )

    def find(self, selector, words=None):
        """The first that has just these words, once there is one."""
        script = """return [...document.querySelectorAll(arguments[0])]
            .find((each) => arguments[1] === null || each.textContent === arguments[1])"""
        return until(lambda: self.run(script, selector, words), f"there is a {selector} {words!r}")

    def click(self, selector, words=None):
        self.find(selector, words).click()

    def press(self, *keys):
        self.driver.switch_to.active_element.send_keys(*keys)

    def rows(self, card):
        """Of the table in the card with this title, as {heading: text}."""
        script = """
            const card = [...document.querySelectorAll(".card")]
                .find((each) => each.querySelector("h2")?.textContent === arguments[0]);
            const pairs = (row) => [...row.cells].map((td) => [td.dataset.label, td.textContent]);
            return [...(card?.querySelectorAll("tbody tr") ?? [])].map(pairs);"""
        rows = until(lambda: self.run(script, card), f"the card {card!r} has rows")
        return [dict(row) for row in rows]

    def complaints(self):
        """Uncaught errors and broken policies since the last call. A refused call is neither."""
        return [
            record["message"]
            for record in self.driver.get_log("browser")
            if not (record["source"] == "network" and "berth.v1.Scheduler" in record["message"])
        ]
